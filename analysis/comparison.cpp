#include "analysis/comparison.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "analysis/case.hpp"
#include "analysis/standard_error.hpp"
#include "analysis/verdict_reasons.hpp"
#include "util/error.hpp"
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
    const auto is_in_state = [&](const Coordinate& c) { return contains(timings.point(), c); };
    const auto same_workload = std::ranges::find_if(
        found->second, [&](const Attempt& a) { return std::ranges::all_of(workload_in(a), is_in_state); });
    return same_workload == found->second.end() ? nullptr : &*same_workload;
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

bool was_meant_to_run(const Timings& timings) { return !timings.repeats.empty() || !timings.failure.empty(); }

// Enters the failed trials of a side in its timings, for the states that the other side measured.
void add_failures(const FailedTrials& failed, std::map<Key, Timings>& by_key,
                  const std::map<Key, Timings>& other) {
  for (const auto& [key, theirs] : other) {
    const Attempt* const attempt = theirs.repeats.empty() ? nullptr : failed.covering(theirs);
    if (attempt == nullptr) continue;
    const auto& [sweep, trial] = *attempt;
    const std::string_view device = is_unbuilt(*sweep) ? theirs.device : sweep->device.name;
    Timings& timings =
        by_key.try_emplace(key, Timings{theirs.sweep, theirs.state, trial->variant, device}).first->second;
    // A trial that names no workload may be older than the results of one.
    const bool covers_only_its_own =
        sweep->workloads[trial->workload].size() == workload_of(theirs.point()).size();
    if (!timings.repeats.empty() && !covers_only_its_own) continue;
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
      Timings* const of_state = timings(measurement.state);
      if (of_state == nullptr) continue;
      of_state->repeats.emplace_back(attempt.sweep, &measurement);
      of_state->failure.clear();
      of_state->pairing_error = std::fmax(of_state->pairing_error, trial.pairing_error);
    }
    for (const Skip& skip : trial.skips) {
      Timings* const of_state = timings(skip.state);
      if (of_state == nullptr || !skip.is_failure()) continue;
      of_state->failure = describe_failure(Outcome::run_failed, skip.reason);
      of_state->has_timed_out = trial.outcome == Outcome::run_timeout;
    }
  }
  return all;
}

// Two variants that met on a card are compared there, and not against another card's speed.
std::vector<Repeat> repeats_of(const Timings& side, const Timings& other, log::Messages& messages) {
  const auto is_shared = [&](const auto& repeat) {
    return std::ranges::any_of(other.repeats,
                               [&](const auto& theirs) { return theirs.first == repeat.first; });
  };
  const bool shares_any = std::ranges::any_of(side.repeats, is_shared);
  std::vector<Repeat> repeats;
  for (const auto& repeat : side.repeats) {
    if (shares_any && !is_shared(repeat)) continue;
    try {
      repeats.push_back({*repeat.second, repeat.first->samples(*repeat.second)});
    } catch (const Error& damage) {
      messages.emplace(log::Level::error, damage.what());
    }
  }
  return repeats;
}

void rescale(Repeat& repeat, double factor) {
  repeat.summary.center *= factor;
  repeat.summary.mean *= factor;
  for (float& time : repeat.samples.times) time *= static_cast<float>(factor);
}

// Whether the sides are two variants of one sweep.
bool are_of_one_sweep(const Comparison& pair) {
  const auto is_in_ref_sweep = [&](const auto& repeat) {
    return std::ranges::any_of(pair.ref.repeats,
                               [&](const auto& other) { return other.first == repeat.first; });
  };
  return pair.ref.variant != pair.cmp.variant && std::ranges::any_of(pair.cmp.repeats, is_in_ref_sweep);
}

// Two variants of one sweep were each measured beside base. This scales their repeats as if base had taken
// the same time beside all of them, which takes the machine's wandering out. It returns false, and changes
// nothing, unless every measurement has such a base.
bool scale_to_one_base(const Comparison& pair, std::vector<Repeat>& ref, std::vector<Repeat>& cmp) {
  if (!are_of_one_sweep(pair)) return false;
  std::vector<std::pair<Repeat*, double>> base_times;
  std::vector<double> beside_variants;
  for (const auto& [timings, repeats] : {std::pair(&pair.ref, &ref), std::pair(&pair.cmp, &cmp)}) {
    const bool is_base = timings->variant == base_label;
    for (Repeat& repeat : *repeats) {
      const double base_time = is_base ? repeat.summary.center : repeat.summary.base_time;
      if (!known(base_time)) return false;
      base_times.emplace_back(&repeat, base_time);
      if (!is_base) beside_variants.push_back(base_time);
    }
  }
  if (beside_variants.empty()) return false;
  const double common = median(std::move(beside_variants));
  for (const auto& [repeat, base_time] : base_times) rescale(*repeat, common / base_time);
  return true;
}

// The deviation between repeats that base showed on one side.
double spread_of_base(const Timings& timings, const BaseSpreads& spreads) {
  double spread = 0;
  for (const auto& [sweep, measurement] : timings.repeats)
    spread = std::max(spread, spreads.at(*sweep, measurement->state));
  return spread;
}

// The scatter that a measurement shows in a metric, as far as that may come from the machine's speed.
double noise_in(const Measurement& repeat, const std::string& metric) {
  if (repeat.ranges && repeat.ranges->contains(metric)) {
    const MetricRange& range = repeat.ranges->at(metric);
    return (range.greatest - range.least) / (std::abs(range.greatest) + std::abs(range.least));
  }
  const bool is_reported = repeat.metrics && repeat.metrics->contains(metric);
  return !is_reported || metric == time_metric || metric == "cpu_time" ? repeat.noise : 0;
}

// How far a CPU's speed may have moved between the sides. Two variants of one sweep have base to tell.
double wander_between(const Comparison& pair, const VerdictRules& rules) {
  if (rules.noise_floor || are_of_one_sweep(pair)) return 0;
  double wander = 0;
  for (const Timings* side : {&pair.ref, &pair.cmp}) {
    for (const auto& [sweep, repeat] : side->repeats) {
      if (sweep->device.is_cpu)
        wander = std::max(wander, wander_of_cpu(noise_in(*repeat, rules.objective.metric)));
    }
  }
  return wander;
}

Verdict judge_pair_by_metric(const Comparison& pair, const VerdictRules& rules) {
  bool is_maximized = false;
  const auto measurements_of = [&](const Timings& side) {
    std::vector<Measurement> all;
    for (const auto& [sweep, measurement] : side.repeats) {
      is_maximized = is_maximized || rules.objective.is_maximized_in(*sweep);
      all.push_back(*measurement);
    }
    return all;
  };
  const std::vector<Measurement> ref = measurements_of(pair.ref);
  const std::vector<Measurement> cmp = measurements_of(pair.cmp);
  return judge_metric(ref, cmp, is_maximized, rules);
}

Verdict judge_pair_by_time(Comparison& pair, const BaseSpreads& spreads, VerdictRules rules) {
  std::vector<Repeat> ref = repeats_of(pair.ref, pair.cmp, pair.messages);
  std::vector<Repeat> cmp = repeats_of(pair.cmp, pair.ref, pair.messages);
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

Verdict judge_pair(Comparison& pair, const BaseSpreads& spreads, VerdictRules rules) {
  const double wander = wander_between(pair, rules);
  const bool wanders = wander > assumed_noise_floor;
  // A floor is divided among the repeats, but these all share the wander.
  const auto share = [](const Timings& side) { return 1 / static_cast<double>(side.repeats.size()); };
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
    for (auto& [key, of_ref] : ours) {
      auto other = theirs.extract(key);
      if (other && (was_meant_to_run(of_ref) || was_meant_to_run(other.mapped()))) {
        result.matched.push_back({std::move(of_ref), std::move(other.mapped())});
      } else if (was_meant_to_run(of_ref)) {
        result.only_in_ref.push_back(std::move(of_ref));
      }
    }
    for (auto& [key, of_cmp] : theirs) {
      if (was_meant_to_run(of_cmp)) result.only_in_cmp.push_back(std::move(of_cmp));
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
        append(ours, of_ref);
        append(theirs, of_cmp);
        size += count_results(of_ref) + count_results(of_cmp);
      }
      visit(matcher.match(ours, theirs, subbench));
    }
  }
}

}  // namespace tunedb
