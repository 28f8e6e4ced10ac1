#include "driver/engine/revision.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <list>

#include "driver/engine/scheduler.hpp"
#include "util/ranges.hpp"
#include "util/scratch_directory.hpp"

namespace tunedb {
namespace {

constexpr size_t most_checked_workloads = 3;
constexpr size_t most_checked_states = 16;
constexpr size_t checked_leaders = 3;
constexpr size_t checked_others = 3;

// By what factor a result may differ from the stored one, before the noise of its samples is allowed for. A
// change of the machine's speed leaves every score as it is, so base's time may move further than a speedup.
struct Tolerances {
  double speedup;
  double time_of_base;
};
constexpr Tolerances tolerances_on_gpu{1.05, 1.25};
constexpr Tolerances tolerances_on_cpu{1.10, 1.50};

// At most `count` of the items, evenly spread, with the first and the last among them.
template <class Item>
std::vector<Item> evenly_spread(std::vector<Item> items, size_t count) {
  if (items.size() <= count) return items;
  std::vector<Item> chosen;
  chosen.reserve(count);
  for (size_t i = 0; i < count; ++i) chosen.push_back(std::move(items[i * (items.size() - 1) / (count - 1)]));
  return chosen;
}

// Every measurement of one variant in one state.
struct Readings {
  std::string state;
  std::vector<double> values;  // Base's times, or a variant's speedups.
  std::map<std::string, std::vector<double>> metrics;
  double noise = 0;
};
using ReadingsByState = std::map<std::string, Readings>;

ReadingsByState readings_of(const Case& one, const std::string& variant) {
  Case timed{one.sweep, one.workload};
  timed.variants[std::string(base_label)] = one.attempts(base_label);
  const Baseline baseline(timed, every_state);
  ReadingsByState by_state;
  for (const Baseline::Found& found : baseline.measurements(one.attempts(variant))) {
    const Measurement& measurement = *found.measurement;
    Readings& readings = by_state[found.sweep->state_key(measurement.state)];
    readings.state = describe(found.sweep->states[measurement.state].point);
    readings.values.push_back(variant == base_label
                                  ? measurement.center
                                  : baseline.base_time_for({&found, 1}) / measurement.center);
    for (const double noise : {measurement.noise, found.trial->base_spread, found.trial->pairing_error})
      readings.noise = std::fmax(readings.noise, noise);
    if (!measurement.metrics) continue;
    for (const auto& [name, value] : *measurement.metrics) {
      if (known(value)) readings.metrics[name].push_back(value);
    }
  }
  return by_state;
}

// Whether every new value lies beyond the tolerance, on the same side.
bool has_value_moved(const Readings& before, const Readings& now, double factor) {
  constexpr double most_for_noise = 0.4;
  const double tolerance = std::log(factor) + std::min(most_for_noise, 3 * std::max(before.noise, now.noise));
  const auto [least, greatest] = std::ranges::minmax(now.values);
  const double stored = median(before.values);
  return std::log(least / stored) > tolerance || std::log(stored / greatest) > tolerance;
}

// A metric that repeats exactly, as a size does, must reproduce. One that scatters must stay within a factor
// of two.
bool has_metric_moved(const std::vector<double>& before, const std::vector<double>& now) {
  const auto range_of = [](const std::vector<double>& values) {
    return std::ranges::max(values) - std::ranges::min(values);
  };
  const double scatter = range_of(before) + range_of(now);
  const double scale = std::max(std::abs(median(before)), std::abs(median(now)));
  return std::abs(median(now) - median(before)) > (scatter == 0 ? 1e-3 * scale : scale / 2 + 3 * scatter);
}

// Measures base and some variants once, and once more where the result differs from the stored one.
class SpotCheckPolicy : public Policy {
public:
  SpotCheckPolicy(const WorkloadResults& fresh, const Case& stored, const Sweep& description, bool is_cpu)
      : Policy(fresh),
        declared_(description.subbenches),
        tolerances_(is_cpu ? tolerances_on_cpu : tolerances_on_gpu) {
    stored_[std::string(base_label)] = readings_of(stored, std::string(base_label));
    choose_variants(stored, *description.space);
  }

  std::vector<State> base_due(size_t /*card*/, const Sweep& sweep) override {
    std::vector<State> states = results.base_lacks(sweep, repeats_of(std::string(base_label)));
    // If base itself has changed, no variant need be built.
    if (states.empty() && !difference_of(std::string(base_label)).empty()) waiting_.clear();
    has_base_ = states.empty();
    return states;
  }

  double variants_left() const override { return has_base_ ? static_cast<double>(waiting_.size()) : 0; }

  std::optional<Candidate> next_variant() override {
    if (variants_left() == 0) return std::nullopt;
    Candidate next = std::move(waiting_.front());
    waiting_.pop_front();
    return next;
  }

  DueRun due(const Candidate& candidate) const override {
    DueRun run{results.variant_lacks(candidate.label, repeats_of(candidate.label))};
    std::erase_if(run.states, [&](const State& state) {
      return !stored_.at(candidate.label).contains(state_key(declared_[state.subbench].name, state.point));
    });
    return run;
  }

  void review(const Sweep& /*sweep*/, std::vector<TrialRecord>& /*group*/) override {}
  void finished(const Candidate& /*candidate*/) override {}

  SpotCheck conclusion() const {
    SpotCheck check{.is_complete = has_base_};
    for (const auto& [variant, readings] : stored_) {
      if (check.difference.empty()) check.difference = difference_of(variant);
    }
    return check;
  }

private:
  void choose_variants(const Case& stored, const Space& space) {
    std::vector<Candidate> others;
    for (const VariantResult& standing : rank(stored, Baseline(stored, every_state))) {
      const std::optional<Variant> variant = space.variant(standing.variant);
      if (!variant || !space.holds(*variant) || is_failure(standing.outcome)) continue;
      Candidate candidate{*variant, std::string(standing.variant)};
      if (waiting_.size() < checked_leaders) {
        waiting_.push_back(std::move(candidate));
      } else {
        others.push_back(std::move(candidate));
      }
    }
    std::ranges::move(evenly_spread(std::move(others), checked_others), std::back_inserter(waiting_));
    for (const Candidate& candidate : waiting_)
      stored_[candidate.label] = readings_of(stored, candidate.label);
  }

  unsigned repeats_of(const std::string& variant) const { return difference_of(variant).empty() ? 1 : 2; }

  std::string difference_of(const std::string& variant) const {
    const Attempts& attempts = results.as_case().attempts(variant);
    if (attempts.empty()) return "";
    const Trial& latest = *latest_of(attempts).trial;
    if (latest.outcome == Outcome::build_failed || latest.outcome == Outcome::run_failed)
      return fmt::format("{} now fails with \"{}\"", variant, latest.message);
    const ReadingsByState& stored = stored_.at(variant);
    for (const auto& [key, now] : readings_of(results.as_case(), variant)) {
      const auto before = stored.find(key);
      if (before == stored.end()) continue;
      if (std::string change = change_between(before->second, now, variant); !change.empty())
        return now.state.empty() ? change : change.append(" at ").append(now.state);
    }
    return "";
  }

  std::string change_between(const Readings& before, const Readings& now, const std::string& variant) const {
    if (variant == base_label && has_value_moved(before, now, tolerances_.time_of_base))
      return fmt::format("base now takes {:.3g} times as long", median(now.values) / median(before.values));
    if (variant != base_label && has_value_moved(before, now, tolerances_.speedup)) {
      return fmt::format("the speedup of {} went from {:.3g} to {:.3g}", variant, median(before.values),
                         median(now.values));
    }
    for (const auto& [name, values] : now.metrics) {
      const auto earlier = before.metrics.find(name);
      if (earlier != before.metrics.end() && has_metric_moved(earlier->second, values)) {
        return fmt::format("the metric {} of {} went from {:g} to {:g}", name, variant,
                           median(earlier->second), median(values));
      }
    }
    return "";
  }

  const std::vector<Subbench>& declared_;
  Tolerances tolerances_;
  std::map<std::string, ReadingsByState> stored_;  // By variant.
  std::deque<Candidate> waiting_;
  bool has_base_ = false;
};

const Case* case_of_workload(const std::vector<Case>& cases, const Workload& workload) {
  const auto found = std::ranges::find_if(
      cases, [&](const Case& one) { return std::ranges::is_permutation(one.workload, workload.point); });
  return found == cases.end() ? nullptr : &*found;
}

// Some of these workloads, each with some of the states in which base has a stored time.
std::vector<Workload> workloads_to_check(std::vector<Workload> workloads, const std::vector<Case>& stored,
                                         const std::vector<Subbench>& declared) {
  for (Workload& workload : workloads) {
    const Case* const one = case_of_workload(stored, workload);
    const ReadingsByState of_base =
        one != nullptr ? readings_of(*one, std::string(base_label)) : ReadingsByState{};
    std::erase_if(workload.states, [&](const State& state) {
      return !of_base.contains(state_key(declared[state.subbench].name, state.point));
    });
    workload.states = evenly_spread(std::move(workload.states), most_checked_states);
  }
  std::erase_if(workloads, [](const Workload& workload) { return workload.states.empty(); });
  return evenly_spread(std::move(workloads), most_checked_workloads);
}

}  // namespace

SpotCheck spot_check(TargetBenchmark& benchmark, const MeasuringOptions& options, const Card& card,
                     const std::vector<Case>& stored, const std::vector<Workload>& wanted) {
  const Sweep& description = benchmark.description;
  std::vector<Workload> workloads = workloads_to_check(wanted, stored, description.subbenches);
  // The verdict holds for the whole revision, so something of it must be checked.
  if (workloads.empty()) {
    workloads = workloads_to_check(plan_workloads(description.benchmark, description.subbenches, {}), stored,
                                   description.subbenches);
  }
  if (workloads.empty()) return {};

  const ScratchDirectory scratch;
  Store store(scratch / "spot-check.db");
  const std::vector<Card> cards = {card};
  SweepRecorder recorder(store, benchmark, {}, cards, workloads);
  std::list<SpotCheckPolicy> policies;
  std::vector<Policy*> all;
  for (const WorkloadResults& fresh : recorder.workloads()) {
    all.push_back(&policies.emplace_back(fresh, *case_of_workload(stored, fresh.workload()), description,
                                         card.device.is_cpu));
  }
  MeasuringOptions timed = options;
  timed.goal = {};
  try {
    work_through({timed, benchmark, cards, recorder}, all, {}, [] {});
  } catch (const UnfaithfulBatches&) {
    return {.difference = "its batches prove unfaithful"};
  }
  for (const SpotCheckPolicy& policy : policies) {
    if (SpotCheck check = policy.conclusion(); !check.is_complete || !check.difference.empty()) return check;
  }
  return {};
}

}  // namespace tunedb
