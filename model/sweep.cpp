#include "model/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "model/level.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr std::array<std::string_view, 8> outcome_names = {
    "ok", "partial", "build_failed", "build_timeout", "run_failed", "run_timeout", "dropped", "duplicate"};

}  // namespace

std::string_view name_of(Outcome outcome) { return outcome_names.at(static_cast<size_t>(outcome)); }

std::optional<Outcome> outcome_named(std::string_view name) {
  const auto* const found = std::ranges::find(outcome_names, name);
  if (found == outcome_names.end()) return std::nullopt;
  return static_cast<Outcome>(found - outcome_names.begin());
}

bool is_failure(Outcome outcome) {
  return outcome >= Outcome::build_failed && outcome <= Outcome::run_timeout;
}

void Measurement::summarize(const std::vector<float>& times) {
  count = static_cast<uint32_t>(times.size());
  center = level_of(times);
  mean = tunedb::mean(times);
  noise = relative_noise(times);
}

uint32_t Sweep::add_subbench(const Subbench& subbench) {
  const auto found = std::ranges::find(subbenches, subbench.name, &Subbench::name);
  const auto index = static_cast<uint32_t>(found - subbenches.begin());
  if (found == subbenches.end()) {
    subbenches.push_back(subbench);
  } else {
    found->merge(subbench);
  }
  return index;
}

uint32_t Sweep::add_state(uint32_t subbench, const Point& point) {
  if (state_by_key.empty()) {
    for (uint32_t i = 0; i < states.size(); ++i) state_by_key.emplace(state_key(i), i);
  }
  const auto [entry, is_new] =
      state_by_key.emplace(tunedb::state_key(subbenches[subbench].name, point), states.size());
  if (is_new) states.push_back({subbench, point});
  return entry->second;
}

uint32_t Sweep::add_workload(const Point& workload) {
  const auto found = std::ranges::find_if(
      workloads, [&](const Point& other) { return std::ranges::is_permutation(other, workload); });
  const auto index = static_cast<uint32_t>(found - workloads.begin());
  if (found == workloads.end()) workloads.push_back(workload);
  return index;
}

std::string Sweep::state_key(uint32_t state) const {
  return tunedb::state_key(subbench_name(state), states[state].point);
}

std::string Sweep::describe_state(uint32_t state) const {
  return title_of(benchmark + "." + subbench_name(state), states[state].point);
}

Samples Sweep::samples(const Measurement& measurement) const {
  return measurement.has_samples() ? source->samples(*this, measurement) : Samples{};
}

const Commit& Sweep::commit_of(int64_t run) const {
  static const Commit none;
  const auto found = runs.find(run);
  return found == runs.end() ? none : found->second.commit;
}

NamedValues Sweep::values_in(std::string_view variant) const {
  return space ? space->values_in(variant) : Space().values_in(variant);
}

std::string state_key(std::string_view subbench, const Point& point) {
  return std::string(subbench) + '\x1d' + identity(point);
}

void label_revisions(std::vector<Sweep>& sweeps) {
  std::map<std::array<std::string_view, 4>, std::string_view> first_seen;
  for (Sweep& sweep : sweeps) {
    sweep.label = sweep.revision;
    if (sweep.fingerprint.empty()) continue;
    const auto first =
        first_seen
            .insert({{sweep.benchmark, sweep.toolkit, sweep.revision, sweep.device.name}, sweep.fingerprint})
            .first;
    if (first->second != sweep.fingerprint) sweep.label += "+" + sweep.fingerprint.substr(0, 8);
  }
}

std::string title_of(std::string_view benchmark, const Point& workload) {
  return workload.empty() ? std::string(benchmark) : fmt::format("{}[{}]", benchmark, describe(workload));
}

std::string cccl_state_name(std::string_view benchmark, std::string_view subbench, const Point& state) {
  std::string name = fmt::format("{}.{}-", benchmark, subbench);
  for (const Coordinate& c : state)
    name += fmt::format("{}{}={}", &c == state.data() ? "" : " ", c.column(), c.value);
  name = replace_all(name, " ", "___");
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

}  // namespace tunedb
