#include "driver/policies/crossovers.hpp"

#include <algorithm>

#include "driver/paired/paired_trials.hpp"
#include "driver/policies/verify_policy.hpp"
#include "util/log.hpp"

namespace tunedb {
namespace {

constexpr double width_of_located_crossover = 0.05;

// Many kernels need a size that some tile divides, so it takes the multiple of the largest power of two that
// lies in the middle third. There is none between two whole numbers that follow each other.
std::optional<double> value_between(double low, double high, bool is_whole) {
  const auto at = [&](double share) {
    return low > 0 ? low * std::pow(high / low, share) : std::lerp(low, high, share);
  };
  for (int power = std::ilogb(std::max(std::abs(low), std::abs(high))); !is_whole || power >= 0; --power) {
    const double multiple = std::ldexp(std::ceil(std::ldexp(at(1.0 / 3), -power)), power);
    if (multiple <= at(2.0 / 3)) return multiple + 0.0;  // The sum turns -0 into 0.
  }
  return high - low >= 2 ? std::optional(std::floor((low + high) / 2)) : std::nullopt;
}

// Measures one workload's variants at the values that the bisections of its crossovers come to.
class CrossoverLocator {
public:
  CrossoverLocator(const PreparedBenchmark& prepared, const WorkloadResults& stored,
                   const std::vector<Candidate>& variants, const PairedRules& rules)
      : prepared_(prepared), stored_(stored), rules_(rules) {
    for (const Candidate& candidate : variants) working_.emplace(candidate.label, Finalist{candidate});
  }

  // It replays the bisection on what is stored, up to the first value that a variant lacks.
  std::optional<State> next_probe(const Crossover& crossover) const {
    for (const std::string& variant : {crossover.lower_variant, crossover.upper_variant}) {
      if (variant != base_label && !working_.contains(variant)) return std::nullopt;
    }
    double low = crossover.low;
    double high = crossover.high;
    constexpr double finest_share_around_zero = 0.01;
    const double finest = low > 0 ? 0 : finest_share_around_zero * (high - low);
    while (high - low >
           std::max(finest, width_of_located_crossover * std::min(std::abs(low), std::abs(high)))) {
      const std::optional<double> middle =
          value_between(low, high, crossover.axis->kind == AxisKind::integer);
      if (!middle) break;
      State probe = crossover.state;
      *std::ranges::find(probe.point, crossover.axis->name, &Coordinate::axis) =
          crossover.axis->coordinate_for(*middle);
      const auto lacks_it = [&](const auto& variant) { return !stored_speedup(variant.first, probe); };
      if (std::ranges::any_of(working_, lacks_it))
        return tried_.contains(key_of(probe)) ? std::nullopt : std::optional(probe);
      const double lower = stored_speedup(crossover.lower_variant, probe).value_or(0);
      const double upper = stored_speedup(crossover.upper_variant, probe).value_or(0);
      if (lower == 0 && upper == 0) break;
      (lower > upper ? low : high) = *middle;
    }
    return std::nullopt;
  }

  void measure(const std::vector<State>& probes) {
    if (tried_.empty())
      log::note("locating the crossovers of {}", title_of(prepared_.name(), stored_.workload().point));
    for (const State& probe : probes) tried_.insert(key_of(probe));
    std::vector<Finalist> finalists;
    for (const auto& entry : working_) {
      Finalist& finalist = finalists.emplace_back(entry.second);
      std::ranges::copy_if(probes, std::back_inserter(finalist.states),
                           [&](const State& probe) { return !stored_speedup(entry.first, probe); });
    }
    VerifyPolicy policy(prepared_, stored_, std::move(finalists), rules_);
    work_through(prepared_, std::array{&policy}, INFINITY);
    for (const Finalist& finalist : policy.finalists) {
      working_.at(finalist.candidate.label).build = finalist.build;
      if (!store(policy, finalist)) working_.erase(finalist.candidate.label);
    }
  }

private:
  std::string key_of(const State& state) const {
    return state_key(prepared_.target.description.subbenches[state.subbench].name, state.point);
  }

  // It is 0 for a variant that skips the state, and there is none for one that was not measured there.
  std::optional<double> stored_speedup(const std::string& variant, const State& state) const {
    if (variant == base_label) return 1;
    const std::string key = key_of(state);
    std::vector<double> speedups;
    for (const auto& [sweep, trial] : stored_.as_case().attempts(variant)) {
      if (!trial->verifies) continue;
      for (const Skip& skip : trial->skips) {
        if (sweep->state_key(skip.state) == key) return 0;
      }
      for (const Measurement& measurement : trial->measurements) {
        if (sweep->state_key(measurement.state) == key)
          speedups.push_back(measurement.base_time / measurement.center);
      }
    }
    return speedups.empty() ? std::nullopt : std::optional(median(std::move(speedups)));
  }

  // Returns false if the variant has failed.
  bool store(const VerifyPolicy& policy, const Finalist& finalist) const {
    if (!finalist.build || finalist.build->kind != BuildResult::Kind::built) {
      log::error("{} {} no longer builds, so its crossovers are not located", prepared_.name(),
                 finalist.candidate.label);
      return false;
    }
    std::vector<PairedState> states = policy.states_of(finalist);
    std::erase_if(states, [&](const PairedState& state) { return !has_base(state); });
    std::vector<TrialRecord> records = trials_of(states, &PairedState::cmp, rules_);
    return records.empty() ||
           !is_failure(store_turns(prepared_, policy.card(), stored_, states, std::move(records)).outcome);
  }

  bool has_base(const PairedState& state) const {
    if (state.ref.can_take_turns()) return true;
    log::warn("base of {} has no time, so the crossover there is not located further: {}",
              title_of(prepared_.name(), state.point),
              state.ref.failure ? state.ref.failure->what() : state.ref.skip_reason.value_or(""));
    return false;
  }

  const PreparedBenchmark& prepared_;
  const WorkloadResults& stored_;
  const PairedRules& rules_;
  std::map<std::string, Finalist> working_;  // It holds the variants that have not failed, by their labels.
  std::set<std::string> tried_;  // It holds the keys of the probes that this command has measured.
};

}  // namespace

void locate_crossovers(const PreparedBenchmark& prepared, const WorkloadResults& stored,
                       const std::vector<Crossover>& crossovers, const std::vector<Candidate>& variants,
                       const PairedRules& rules) {
  CrossoverLocator locator(prepared, stored, variants, rules);
  for (;;) {
    std::vector<State> probes;
    for (const Crossover& crossover : crossovers) {
      if (auto probe = locator.next_probe(crossover)) probes.push_back(std::move(*probe));
    }
    if (probes.empty()) return;
    locator.measure(probes);
  }
}

}  // namespace tunedb
