#include "model/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "model/level.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr std::array<std::string_view, 5> status_names = {"FAST", "SLOW", "SAME", "AMBG", "????"};

constexpr std::array<std::string_view, 8> outcome_names = {
    "ok", "partial", "build_failed", "build_timeout", "run_failed", "run_timeout", "dropped", "duplicate"};

}  // namespace

std::string_view name_of(Status status) { return status_names.at(static_cast<size_t>(status)); }

std::optional<Status> status_named(std::string_view name) {
  return enumerator_named<Status>(status_names, name);
}

void Measurement::summarize_metrics(const MetricValues& observed) {
  Metrics typical;
  MetricRanges varied;
  for (const auto& [name, values] : observed) {
    if (values.empty()) continue;
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
      typical.emplace(name, unknown);
      continue;
    }
    typical.emplace(name, median(values));
    const auto [least, greatest] = std::ranges::minmax(values);
    if (least < greatest) varied.emplace(name, MetricRange{least, greatest});
  }
  metrics = typical.empty() ? nullptr : std::make_shared<const Metrics>(std::move(typical));
  ranges = varied.empty() ? nullptr : std::make_shared<const MetricRanges>(std::move(varied));
}

std::string_view name_of(Outcome outcome) { return outcome_names.at(static_cast<size_t>(outcome)); }

std::optional<Outcome> outcome_named(std::string_view name) {
  return enumerator_named<Outcome>(outcome_names, name);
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
  return as_word(replace_all(name, " ", "___"));
}

int architecture_of(const Device& device) {
  if (device.architecture != 0 || device.is_cpu) return device.architecture;
  static const std::vector<std::pair<Regex, int>> by_name = [] {
    std::vector<std::pair<Regex, int>> patterns;
    for (const auto& [words, architecture] : {std::pair{"P100|GP100", 60},
                                              {"GTX 10[5-8]0", 61},
                                              {"V100S?|GV100|TITAN V", 70},
                                              {"T4|RTX 20[6-8]0|TITAN RTX|Quadro RTX", 75},
                                              {"A100|A30", 80},
                                              {"A10G?|A16|A40|A[2456]000|A[45]500|RTX 30[5-9]0", 86},
                                              {"L4|L40S?|RTX 40[5-9]0|Ada Generation", 89},
                                              {"G?H[12]00|H800|H20", 90},
                                              {"G?B200", 100},
                                              {"RTX 50[5-9]0|RTX PRO [0-9]+ Blackwell", 120}}) {
      patterns.emplace_back(Regex(std::string(".*\\b(") + words + ")\\b"), architecture);
    }
    return patterns;
  }();
  for (const auto& [pattern, architecture] : by_name) {
    if (pattern.matches(model_name(device.name))) return architecture;
  }
  return 0;
}

std::string_view model_name(std::string_view device_name) {
  return device_name.ends_with(')') ? device_name.substr(0, device_name.rfind(" (")) : device_name;
}

}  // namespace tunedb
