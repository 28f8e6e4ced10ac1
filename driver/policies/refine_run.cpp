
#include <algorithm>

#include "driver/engine/policy.hpp"
#include "driver/paired/paired_results.hpp"
#include "driver/paired/paired_state.hpp"
#include "driver/policies/verify_policy.hpp"
#include "driver/policies/verify_run.hpp"
#include "util/log.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

// Two neighbouring states of one numeric axis, in which a rule picks different variants.
struct Crossover {
  State state;  // It is either of the two; its sub-benchmark is an index into the declared ones.
  const Axis* axis = nullptr;
  double low = 0;
  double high = 0;
  std::string lower_variant;
  std::string upper_variant;
};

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

// Bisects each crossover of a workload until its ends are within 5% of each other. At each value, each of
// `variants` takes turns with base. Values that are stored already are not measured again. Base's own runs
// are not stored, because every variant that lacks a state of base loses its score.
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

using dispatch::Table;

constexpr int most_refining_passes = 6;

// What one table needs measured in one workload of the prepared device.
class WorkloadRefinement {
public:
  WorkloadRefinement(const PreparedBenchmark& prepared, const Table& table, size_t in_case,
                     const WorkloadResults& stored)
      : results(stored), prepared_(prepared), table_(table), in_case_(in_case) {
    for (size_t state = 0; state < table.times.first_probe(); ++state) {
      if (table.times.states()[state].in_case == in_case && subbench_of(state) < declared().size())
        states_.push_back(state);
    }
  }

  // It includes the variants that lost only for the noise, which more runs may reduce.
  std::vector<Variant> unverified() const {
    std::vector<size_t> wanted = table_.variants;
    append(wanted, table_.before_noise);
    const Case& all = table_.times.cases()[in_case_];
    const Case verified = all.verification();
    const Baseline& baseline = table_.times.baseline(in_case_);
    std::vector<Variant> variants;
    for (Candidate& candidate : candidates_among(wanted)) {
      if (baseline.speedups(verified.attempts(candidate.label)).size() <
          baseline.speedups(all.attempts(candidate.label)).size())
        variants.push_back(std::move(candidate.variant));
    }
    return variants;
  }

  std::vector<Candidate> candidates_among(const std::vector<size_t>& variants) const {
    std::vector<Candidate> candidates;
    for (const size_t number : std::set(variants.begin(), variants.end())) {
      if (number == 0 || !table_.times.works_in(number, in_case_)) continue;
      const std::string& label = table_.times.variants()[number];
      const std::optional<Variant> variant = prepared_.space().variant(label);
      if (variant && prepared_.space().label(*variant) == label) {
        candidates.push_back({*variant, label});
      } else {
        log::warn("{} no longer has the variant {}, so that is not measured again", prepared_.name(), label);
      }
    }
    return candidates;
  }

  std::vector<Crossover> crossovers() const {
    std::vector<Crossover> found;
    for (size_t axis = 0; axis < table_.times.axes().size(); ++axis) {
      if (!table_.times.axes()[axis].is_numeric()) continue;
      std::map<dispatch::Position, std::map<double, size_t>, dispatch::PositionOrder> lines;
      for (const size_t state : states_) {
        const dispatch::Position& position = table_.times.states()[state].position;
        if (known(position[axis])) lines[dispatch::line_through(position, axis)][position[axis]] = state;
      }
      for (const auto& [line, by_value] : lines) {
        for (auto low = by_value.begin(), high = std::next(low); high != by_value.end(); low = high++) {
          const State state = state_to_ask_for(low->second);
          const Axis* const declared_axis = declared()[state.subbench].axis(table_.times.axes()[axis].marked);
          if (declared_axis == nullptr || !takes_any_number(*declared_axis) ||
              table_.pick(low->second) == table_.pick(high->second))
            continue;
          found.push_back({state, declared_axis, low->first, high->first,
                           table_.times.variants()[table_.pick(low->second)],
                           table_.times.variants()[table_.pick(high->second)]});
        }
      }
    }
    return found;
  }

  const WorkloadResults& results;

private:
  const std::vector<Subbench>& declared() const { return prepared_.target.description.subbenches; }
  uint32_t subbench_of(size_t state) const {
    const auto subbench =
        std::ranges::find(declared(), table_.times.states()[state].subbench(), &Subbench::name);
    return static_cast<uint32_t>(subbench - declared().begin());
  }
  State state_to_ask_for(size_t state) const {
    return {subbench_of(state), table_.times.states()[state].point()};
  }

  const PreparedBenchmark& prepared_;
  const Table& table_;
  size_t in_case_;
  std::vector<size_t> states_;
};

std::vector<WorkloadRefinement> refinements_of(const PreparedBenchmark& prepared, const Table& table) {
  std::vector<WorkloadRefinement> refinements;
  for (size_t i = 0; i < table.times.cases().size(); ++i) {
    const Case& one = table.times.cases()[i];
    for (const WorkloadResults& results : prepared.recorder.workloads()) {
      if (are_comparable(*one.sweep, prepared.recorder.sweep(0)) && !results.baseline().states().empty() &&
          std::ranges::is_permutation(one.workload, results.workload().point))
        refinements.emplace_back(prepared, table, i, results);
    }
  }
  return refinements;
}

// Returns whether there was anything to verify.
bool verify_table(const PreparedBenchmark& prepared, const std::vector<WorkloadRefinement>& refinements) {
  std::map<const WorkloadResults*, std::vector<Variant>> unverified;
  for (const WorkloadRefinement& refinement : refinements) {
    if (std::vector<Variant> variants = refinement.unverified(); !variants.empty())
      unverified[&refinement.results] = std::move(variants);
  }
  if (unverified.empty()) return false;
  log::note("verifying the variants of {}", prepared.name());
  run_verification(
      prepared, rules_for_scores(prepared.options),
      [&](const WorkloadResults& results) { return unverified[&results]; }, VerifiedStates::those_of_base);
  return true;
}

}  // namespace

void refine_table(const PreparedBenchmark& prepared, const TableOfSweeps& table_of) {
  for (int pass = 0; pass < most_refining_passes; ++pass) {
    const std::optional<Table> table = table_of(prepared.recorder.sweeps());
    const std::vector<WorkloadRefinement> refinements =
        table ? refinements_of(prepared, *table) : std::vector<WorkloadRefinement>();
    if (refinements.empty()) {
      throw Error(
          "{} has no results from its present sources on {} in the selected states, so there is nothing to "
          "refine; measure with `tunedb search --per-state` first",
          prepared.name(), prepared.cards.front().device.name);
    }
    const size_t trials = prepared.recorder.new_trials();
    if (!verify_table(prepared, refinements)) {
      for (const WorkloadRefinement& refinement : refinements)
        locate_crossovers(prepared, refinement.results, refinement.crossovers(),
                          refinement.candidates_among(table->variants), rules_for_scores(prepared.options));
    }
    if (prepared.recorder.new_trials() == trials) return;
  }
  log::warn(
      "the table of {} still changes as it is measured, so some of it is not verified; the same command goes "
      "on",
      prepared.name());
}

}  // namespace tunedb
