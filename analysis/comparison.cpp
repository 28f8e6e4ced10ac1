#include "analysis/comparison.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "analysis/base_spread.hpp"
#include "analysis/latest.hpp"
#include "analysis/metric_verdict.hpp"
#include "analysis/standard_error.hpp"
#include "analysis/verdict_reasons.hpp"
#include "util/error.hpp"
#include "util/log.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Numbers the sub-benchmarks and states of any sweeps alike, as they are first met.
class StateNumbers {
public:
  using Number = std::pair<int32_t, int32_t>;
  static constexpr Number unwanted{-1, -1};

  explicit StateNumbers(const StateFilter& filter) : filter_(filter) {}

  Number of(const Sweep& sweep, uint32_t state) {
    auto& known_numbers = by_sweep_[&sweep];
    known_numbers.resize(sweep.states.size());
    std::optional<Number>& number = known_numbers[state];
    if (!number) {
      number = filter_(sweep, state) ? Number{number_in(subbenches_, sweep.subbench_name(state)),
                                              number_in(states_, sweep.state_key(state))}
                                     : unwanted;
    }
    return *number;
  }

  int32_t subbench_count() const { return static_cast<int32_t>(subbenches_.size()); }

private:
  using Names = std::unordered_map<std::string, int32_t>;
  static int32_t number_in(Names& names, std::string name) {
    return names.try_emplace(std::move(name), names.size()).first->second;
  }

  const StateFilter& filter_;
  std::unordered_map<const Sweep*, std::vector<std::optional<Number>>> by_sweep_;
  Names subbenches_;
  Names states_;
};

// Sub-benchmark, whether it is not base, variant, state.
using Key = std::tuple<int32_t, bool, std::string_view, int32_t>;

bool has_one_variant(const Attempts& side) {
  return std::ranges::all_of(
      side, [&](const Attempt& a) { return a.trial->variant == side.front().trial->variant; });
}

std::string describe_failure(Outcome outcome, std::string_view message) {
  const bool is_of_build = outcome == Outcome::build_failed || outcome == Outcome::build_timeout;
  const char* const what = is_of_build ? "did not build" : "failed";
  return fmt::format("{}: {}", what, one_line(message.empty() ? name_of(outcome) : message));
}

// The trials of one side that failed without any state to show for it, and that no later trial made good.
class FailedTrials {
public:
  FailedTrials(const Attempts& side, bool by_variant) : by_variant_(by_variant) {
    for (const Attempt& attempt : side) {
      if (failed_as_a_whole(attempt)) by_label_[label_of(attempt.trial->variant)];
    }
    std::map<std::pair<std::string_view, std::string>, Attempts> by_workload;
    for (const Attempt& attempt : side) {
      const std::string_view label = label_of(attempt.trial->variant);
      if (by_label_.contains(label)) by_workload[{label, identity(workload_in(attempt))}].push_back(attempt);
    }
    for (const auto& [key, attempts] : by_workload) {
      if (failed_as_a_whole(latest_of(attempts))) by_label_[key.first].push_back(latest_of(attempts));
    }
  }

  // The one that should have measured this state of either side, or null.
  const Attempt* covering(const Timings& timings) const {
    const auto found = by_label_.find(label_of(timings.variant));
    if (found == by_label_.end()) return nullptr;
    const auto is_in_state = [&](const Coordinate& c) { return std::ranges::count(timings.point(), c) > 0; };
    const auto own = std::ranges::find_if(
        found->second, [&](const Attempt& a) { return std::ranges::all_of(workload_in(a), is_in_state); });
    return own == found->second.end() ? nullptr : &*own;
  }

private:
  static bool failed_as_a_whole(const Attempt& a) {
    return is_failure(a.trial->outcome) && a.trial->measurements.empty() && a.trial->skips.empty();
  }
  static const Point& workload_in(const Attempt& a) { return a.sweep->workloads[a.trial->workload]; }
  std::string_view label_of(std::string_view variant) const { return by_variant_ ? variant : ""; }

  bool by_variant_;
  std::map<std::string_view, Attempts> by_label_;
};

bool was_meant_to_run(const Timings& timings) { return !timings.runs.empty() || !timings.failure.empty(); }

// Enters the failed trials of a side in its timings, for the states that the other side measured.
void add_failures(const FailedTrials& failed, std::map<Key, Timings>& own,
                  const std::map<Key, Timings>& other) {
  for (const auto& [key, theirs] : other) {
    const Attempt* const attempt = theirs.runs.empty() ? nullptr : failed.covering(theirs);
    if (attempt == nullptr) continue;
    const auto& [sweep, trial] = *attempt;
    const std::string_view device = is_unbuilt(*sweep) ? theirs.device : sweep->device.name;
    Timings& timings =
        own.try_emplace(key, Timings{theirs.sweep, theirs.state, trial->variant, device}).first->second;
    // A trial that names no workload may be older than the results of one.
    const bool covers_only_its_own =
        sweep->workloads[trial->workload].size() == workload_of(theirs.point()).size();
    if (!timings.runs.empty() && !covers_only_its_own) continue;
    timings.failure = describe_failure(trial->outcome, trial->message);
    timings.has_timed_out = trial->outcome == Outcome::run_timeout;
  }
}

// With `only_subbench`, the states of the others are left out.
std::map<Key, Timings> timings_of(const Attempts& side, StateNumbers& numbers, bool by_variant,
                                  std::optional<int32_t> only_subbench) {
  std::set<std::pair<std::string_view, std::string>> measured_in_full;
  const auto variant_and_workload = [](const Attempt& a) {
    return std::pair<std::string_view, std::string>(a.trial->variant,
                                                    identity(a.sweep->workloads[a.trial->workload]));
  };
  if (std::ranges::any_of(side, [](const Attempt& a) { return a.trial->is_brief; })) {
    for (const Attempt& attempt : side) {
      if (attempt.trial->replaces_brief_ones()) measured_in_full.insert(variant_and_workload(attempt));
    }
  }
  std::map<Key, Timings> all;
  for (const Attempt& attempt : side) {
    const Trial& trial = *attempt.trial;
    if (trial.is_brief && measured_in_full.contains(variant_and_workload(attempt))) continue;
    const auto timings = [&](uint32_t state) -> Timings* {
      const auto [subbench, number] = numbers.of(*attempt.sweep, state);
      if (number < 0 || subbench != only_subbench.value_or(subbench)) return nullptr;
      const Key key{subbench, by_variant && !trial.is_base(),
                    by_variant ? std::string_view(trial.variant) : "", number};
      return &all.try_emplace(key, Timings{attempt.sweep, state, trial.variant, attempt.sweep->device.name})
                  .first->second;
    };
    for (const Measurement& measurement : trial.measurements) {
      Timings* const own = timings(measurement.state);
      if (own == nullptr) continue;
      own->runs.emplace_back(attempt.sweep, &measurement);
      own->failure.clear();
      own->pairing_error = std::fmax(own->pairing_error, trial.pairing_error);
    }
    for (const Skip& skip : trial.skips) {
      Timings* const own = timings(skip.state);
      if (own == nullptr || !skip.is_failure()) continue;
      own->failure = describe_failure(Outcome::run_failed, skip.reason);
      own->has_timed_out = trial.outcome == Outcome::run_timeout;
    }
  }
  return all;
}

// Two variants that met on a card are compared there, and not against another card's speed.
std::vector<Run> runs_of(const Timings& own, const Timings& other) {
  const auto is_shared = [&](const auto& run) {
    return std::ranges::any_of(other.runs, [&](const auto& theirs) { return theirs.first == run.first; });
  };
  const bool shares_any = std::ranges::any_of(own.runs, is_shared);
  std::vector<Run> runs;
  for (const auto& run : own.runs) {
    if (shares_any && !is_shared(run)) continue;
    try {
      runs.push_back({*run.second, run.first->samples(*run.second)});
    } catch (const Error& damage) {
      log::error("{}", damage.what());
    }
  }
  return runs;
}

void rescale(Run& run, double factor) {
  run.summary.center *= factor;
  run.summary.mean *= factor;
  for (float& time : run.samples.times) time *= static_cast<float>(factor);
}

// Whether the sides are two variants of one sweep.
bool are_of_one_sweep(const Comparison& pair) {
  const auto is_in_ref_sweep = [&](const auto& run) {
    return std::ranges::any_of(pair.ref.runs, [&](const auto& other) { return other.first == run.first; });
  };
  return pair.ref.variant != pair.cmp.variant && std::ranges::any_of(pair.cmp.runs, is_in_ref_sweep);
}

// Two variants of one sweep were each measured beside base. This scales their runs as if base had taken the
// same time beside all of them, which takes the machine's wandering out. It returns false, and changes
// nothing, unless every run has such a base.
bool scale_to_one_base(const Comparison& pair, std::vector<Run>& ref, std::vector<Run>& cmp) {
  if (!are_of_one_sweep(pair)) return false;
  std::vector<std::pair<Run*, double>> base_times;
  std::vector<double> beside_variants;
  for (const auto& [timings, runs] : {std::pair(&pair.ref, &ref), std::pair(&pair.cmp, &cmp)}) {
    const bool is_base = timings->variant == base_label;
    for (Run& run : *runs) {
      const double base_time = is_base ? run.summary.center : run.summary.base_time;
      if (!known(base_time)) return false;
      base_times.emplace_back(&run, base_time);
      if (!is_base) beside_variants.push_back(base_time);
    }
  }
  if (beside_variants.empty()) return false;
  const double common = median(std::move(beside_variants));
  for (const auto& [run, base_time] : base_times) rescale(*run, common / base_time);
  return true;
}

// The deviation between runs that base showed on one side.
double spread_of_base(const Timings& timings, const BaseSpreads& spreads) {
  double spread = 0;
  for (const auto& [sweep, measurement] : timings.runs)
    spread = std::max(spread, spreads.at(*sweep, measurement->state));
  return spread;
}

// The scatter that a measurement shows in a metric, as far as that may come from the machine's speed.
double noise_in(const Measurement& run, const std::string& metric) {
  if (run.ranges && run.ranges->contains(metric)) {
    const MetricRange& range = run.ranges->at(metric);
    return (range.greatest - range.least) / (std::abs(range.greatest) + std::abs(range.least));
  }
  const bool is_reported = run.metrics && run.metrics->contains(metric);
  return !is_reported || metric == time_metric || metric == "cpu_time" ? run.noise : 0;
}

// How far a CPU's speed may have moved between the sides. Two variants of one sweep have base to tell.
double wander_between(const Comparison& pair, const VerdictRules& rules) {
  if (rules.noise_floor || are_of_one_sweep(pair)) return 0;
  double wander = 0;
  for (const Timings* side : {&pair.ref, &pair.cmp}) {
    for (const auto& [sweep, run] : side->runs) {
      if (sweep->device.is_cpu)
        wander = std::max(wander, wander_of_cpu(noise_in(*run, rules.objective.metric)));
    }
  }
  return wander;
}

Verdict judge_pair_by_metric(const Comparison& pair, const VerdictRules& rules) {
  bool is_maximized = false;
  const auto measurements_of = [&](const Timings& side) {
    std::vector<Measurement> all;
    for (const auto& [sweep, measurement] : side.runs) {
      is_maximized = is_maximized || rules.objective.is_maximized_in(*sweep);
      all.push_back(*measurement);
    }
    return all;
  };
  const std::vector<Measurement> ref = measurements_of(pair.ref);
  const std::vector<Measurement> cmp = measurements_of(pair.cmp);
  return judge_metric(ref, cmp, is_maximized, rules);
}

Verdict judge_pair_by_time(const Comparison& pair, const BaseSpreads& spreads, VerdictRules rules) {
  std::vector<Run> ref = runs_of(pair.ref, pair.cmp);
  std::vector<Run> cmp = runs_of(pair.cmp, pair.ref);
  const bool is_paired = scale_to_one_base(pair, ref, cmp);
  const double pairing_error = std::fmax(pair.ref.pairing_error, pair.cmp.pairing_error);
  const double seen =
      is_paired && known(pairing_error)
          ? pairing_error
          : std::hypot(spread_of_base(pair.ref, spreads), spread_of_base(pair.cmp, spreads)) / std::sqrt(2);
  const bool base_sets_floor = seen > rules.noise_floor.value_or(assumed_noise_floor);
  if (base_sets_floor) rules.noise_floor = seen;
  Verdict verdict = judge(ref, cmp, rules);
  if (base_sets_floor && verdict.reason == reason::noise_floor) verdict.reason = reason::base_wandered;
  return verdict;
}

Verdict judge_pair(const Comparison& pair, const BaseSpreads& spreads, VerdictRules rules) {
  const double wander = wander_between(pair, rules);
  const bool wanders = wander > assumed_noise_floor;
  // A floor is divided among the repeats, but these all share the wander.
  const auto share = [](const Timings& side) { return 1 / static_cast<double>(side.runs.size()); };
  if (wanders) rules.noise_floor = wander * std::sqrt(2 / (share(pair.ref) + share(pair.cmp)));
  Verdict verdict = rules.objective.is_time() ? judge_pair_by_time(pair, spreads, rules)
                                              : judge_pair_by_metric(pair, rules);
  if (wanders && verdict.status == Status::ambiguous &&
      std::abs(std::log1p(verdict.diff)) < 3 * std::sqrt(2) * wander)
    verdict.reason = reason::cpu_wanders;
  return verdict;
}

// Compares two sides, or parts of them, by what holds for the whole sides.
class SideMatcher {
public:
  SideMatcher(const Attempts& ref, const Attempts& cmp, const StateFilter& filter, const VerdictRules& rules,
              BaseSpreads& spreads)
      : by_variant_(!has_one_variant(ref) || !has_one_variant(cmp)),
        numbers_(filter),
        rules_(rules),
        spreads_(spreads) {
    for (const Attempts* side : {&ref, &cmp}) {
      for (const auto& [sweep, trial] : *side) {
        spreads_.add(*sweep);
        for (const Measurement& measurement : trial->measurements) numbers_.of(*sweep, measurement.state);
        for (const Skip& skip : trial->skips) numbers_.of(*sweep, skip.state);
      }
    }
  }

  bool pairs_by_variant() const { return by_variant_; }
  int32_t subbench_count() const { return numbers_.subbench_count(); }

  // The parts must hold all the attempts of their variants.
  Comparisons match(const Attempts& ref, const Attempts& cmp, std::optional<int32_t> only_subbench) {
    std::map<Key, Timings> ours = timings_of(ref, numbers_, by_variant_, only_subbench);
    std::map<Key, Timings> theirs = timings_of(cmp, numbers_, by_variant_, only_subbench);
    add_failures(FailedTrials(ref, by_variant_), ours, theirs);
    add_failures(FailedTrials(cmp, by_variant_), theirs, ours);

    Comparisons result;
    result.matched.reserve(std::min(ours.size(), theirs.size()));
    for (auto& [key, own] : ours) {
      auto other = theirs.extract(key);
      if (other && (was_meant_to_run(own) || was_meant_to_run(other.mapped()))) {
        result.matched.push_back({std::move(own), std::move(other.mapped())});
      } else if (was_meant_to_run(own)) {
        result.only_in_ref.push_back(std::move(own));
      }
    }
    for (auto& [key, own] : theirs) {
      if (was_meant_to_run(own)) result.only_in_cmp.push_back(std::move(own));
    }
    parallel_for(result.matched.size(), [&](size_t i) {
      Comparison& pair = result.matched[i];
      pair.verdict = judge_pair(pair, spreads_, rules_);
    });
    return result;
  }

private:
  bool by_variant_;
  StateNumbers numbers_;
  const VerdictRules& rules_;
  BaseSpreads& spreads_;
};

}  // namespace

size_t count_results(const Attempts& attempts) {
  size_t count = 0;
  for (const Attempt& a : attempts) count += a.trial->measurements.size() + a.trial->skips.size();
  return count;
}

Comparisons compare(const Attempts& ref, const Attempts& cmp, const StateFilter& filter,
                    const VerdictRules& rules) {
  BaseSpreads spreads;
  return compare(ref, cmp, filter, rules, spreads);
}

Comparisons compare(const Attempts& ref, const Attempts& cmp, const StateFilter& filter,
                    const VerdictRules& rules, BaseSpreads& spreads) {
  return SideMatcher(ref, cmp, filter, rules, spreads).match(ref, cmp, std::nullopt);
}

void compare_in_portions(const Attempts& ref, const Attempts& cmp, const StateFilter& filter,
                         const VerdictRules& rules, size_t portion_size,
                         const std::function<void(const Comparisons&)>& visit) {
  BaseSpreads spreads;
  SideMatcher matcher(ref, cmp, filter, rules, spreads);
  const auto place_in_order = [&](const Attempt& a) {
    using VariantKey = std::pair<bool, std::string_view>;
    return matcher.pairs_by_variant() ? VariantKey(!a.trial->is_base(), a.trial->variant) : VariantKey();
  };
  std::map<std::pair<bool, std::string_view>, std::pair<Attempts, Attempts>> variants;
  for (const Attempt& attempt : ref) variants[place_in_order(attempt)].first.push_back(attempt);
  for (const Attempt& attempt : cmp) variants[place_in_order(attempt)].second.push_back(attempt);

  for (int32_t subbench = 0; subbench < matcher.subbench_count(); ++subbench) {
    for (auto next = variants.begin(); next != variants.end();) {
      Attempts ours;
      Attempts theirs;
      for (size_t size = 0; next != variants.end() && size < portion_size; ++next) {
        const auto& [of_ref, of_cmp] = next->second;
        ours.insert(ours.end(), of_ref.begin(), of_ref.end());
        theirs.insert(theirs.end(), of_cmp.begin(), of_cmp.end());
        size += count_results(of_ref) + count_results(of_cmp);
      }
      visit(matcher.match(ours, theirs, subbench));
    }
  }
}

}  // namespace tunedb
