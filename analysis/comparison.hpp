#pragma once

#include <array>
#include <cmath>

#include "analysis/baseline.hpp"
#include "analysis/standard_error.hpp"
#include "analysis/verdict.hpp"
#include "analysis/verdict_reasons.hpp"

namespace tunedb {

// One side's results for one variant in one state.
struct Timings {
  const Sweep* sweep = nullptr;  // The first that has the state; the other side's if none does.
  uint32_t state = 0;
  std::string_view variant;
  std::string_view device;
  std::vector<std::pair<const Sweep*, const Measurement*>> repeats;  // none if it was skipped
  // What went wrong at the last attempt, as in "failed: illegal memory access"; empty if nothing did.
  std::string failure;
  double pairing_error = unknown;  // The largest of its trials'.
  bool has_timed_out = false;      // Whether that failure was a process that reached its time limit.

  const Point& point() const { return sweep->states[state].point; }
  const std::string& subbench() const { return sweep->subbench_name(state); }
};

// Both sides of one state, and the verdict on them.
struct Comparison {
  Timings ref;
  Timings cmp;
  Verdict verdict;
  // Whether both sides have the same kernels for the card, if that is known.
  std::optional<bool> has_same_code;
  log::Messages messages;  // Samples that cannot be read are errors.
};

// The states of two sides, paired where both have them.
struct Comparisons {
  std::vector<Comparison> matched;  // by sub-benchmark and variant, then as measured
  std::vector<Timings> only_in_ref;
  std::vector<Timings> only_in_cmp;
};

// Pairs states by sub-benchmark, variant and axis values, and judges each pair. If each side has one variant,
// those two are paired whatever their labels. A trial that failed as a whole stands for all the states of its
// workload that the other side has.
Comparisons compare(const Attempts& ref, const Attempts& cmp, const StateFilter& filter,
                    const VerdictRules& rules);
// The same for a caller that compares many variants of the same sweeps. Working out `spreads` takes a pass
// over a whole sweep, so it keeps them from call to call.
Comparisons compare(const Attempts& ref, const Attempts& cmp, const StateFilter& filter,
                    const VerdictRules& rules, BaseSpreads& spreads);

// Gives `visit` the same pairs in the same order, but only as many variants at a time as have about
// `portion_size` results, so that memory does not grow with the sides.
void compare_in_portions(const Attempts& ref, const Attempts& cmp, const StateFilter& filter,
                         const VerdictRules& rules, size_t portion_size,
                         const std::function<void(const Comparisons&)>& visit);

// The measurements and skips that the attempts hold.
size_t count_results(const Attempts& attempts);

// What a comparison can show of a state that `--fail-on` may refuse.
enum class Objection {
  slow,
  broken,     // REF has a time, and CMP crashed or did not build.
  missing,    // REF has a time, and CMP lacks or skips the state.
  undecided,  // The verdict is AMBG or ???? for any other reason.
  unmeasured  // CMP has no time for another reason, or too few turns for any verdict. Every gate refuses
              // this.
};

// The names that `--fail-on` takes, in the order of the enumerators.
inline constexpr std::array<std::string_view, 5> objection_names = {"slow", "broken", "missing", "undecided",
                                                                    "unmeasured"};

inline std::optional<Objection> objection_to(const Comparison& pair) {
  const Verdict& verdict = pair.verdict;
  if (!pair.ref.repeats.empty() && !pair.cmp.failure.empty()) return Objection::broken;
  if (!pair.ref.repeats.empty() && pair.cmp.repeats.empty()) return Objection::missing;
  if (verdict.status == Status::slow) return Objection::slow;
  if (verdict.status == Status::fast || verdict.status == Status::same) return std::nullopt;
  const bool was_cut_short = verdict.reason == reason::out_of_time && !known(verdict.high);
  return was_cut_short || std::isnan(verdict.cmp_time) ? Objection::unmeasured : Objection::undecided;
}

}  // namespace tunedb
