#pragma once

#include <array>
#include <cmath>

#include "analysis/comparison.hpp"
#include "analysis/verdict_reasons.hpp"

namespace tunedb {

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
  if (!pair.ref.runs.empty() && !pair.cmp.failure.empty()) return Objection::broken;
  if (!pair.ref.runs.empty() && pair.cmp.runs.empty()) return Objection::missing;
  if (verdict.status == Status::slow) return Objection::slow;
  if (verdict.status == Status::fast || verdict.status == Status::same) return std::nullopt;
  const bool was_cut_short = verdict.reason == reason::out_of_time && !known(verdict.high);
  return was_cut_short || std::isnan(verdict.cmp_time) ? Objection::unmeasured : Objection::undecided;
}

}  // namespace tunedb
