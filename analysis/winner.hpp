#pragma once

#include "analysis/baseline.hpp"
#include "analysis/verdict.hpp"

namespace tunedb {

// What the measurements of `verify` alone say of a case's variants.
class Verification {
public:
  // `whole` is the case's own baseline, under the same filter.
  Verification(const Case& one, const Baseline& whole, const StateFilter& filter, double alpha = 1)
      : results(one.verification()),
        baseline_(results, filter, alpha),
        covers_all_(baseline_.states().size() == whole.states().size()) {
    if (covers_all_) baseline_.take_scale_of(whole);
  }

  // Unranked unless those measurements cover every state.
  VariantResult standing(std::string_view variant) const {
    const Attempts& fresh = results.attempts(variant);
    return covers_all_ && !fresh.empty() ? baseline_.standing(fresh) : VariantResult{};
  }

  // If those measurements cover every state, it numbers the states as the case's baseline does.
  const Baseline& baseline() const { return baseline_; }

  const Case results;

private:
  Baseline baseline_;
  bool covers_all_;
};

// What a variant must show to win.
struct WinnerRules {
  VerdictRules verdict;
  double max_regression = INFINITY;  // how much longer than base it may take in any state
  // The user has given other rules than a verification went by, so its stored verdicts do not count.
  bool judges_again = false;
};

// A variant that scores above base, and why it does not win.
struct PassedOver {
  enum class Cause { within_margin, uneven, regresses, impossible, not_fast };

  VariantResult standing;  // From all its measurements.
  VariantResult judged;    // From the verification alone, if it is verified; otherwise the same.
  bool is_verified = false;
  Cause cause = Cause::within_margin;
  double margin = 0;  // The one that it was judged by.
  // For `not_fast`, why a state is undecided; empty if all are decided.
  std::string_view undecided;
};

// What `best` names for a case.
struct Winner {
  VariantResult standing;  // if verified, from the verification alone
  bool is_verified = false;
  // These two come from the same measurements as the standing.
  MeanTimes times;
  std::vector<Speedup> speedups;
  // As in a Trial: whether its output was checked, and how or why not.
  std::string checked;
  std::string check_note;
  // The best of the variants that score clearly above it without having been verified.
  std::string_view unverified_rival;
  std::vector<VariantResult> unranked;    // which had no chance to win
  std::optional<PassedOver> passed_over;  // If base wins, this is the variant that scores highest above it.
  log::Messages messages;                 // Those of the comparisons that it rests on.
};

// The best variant that may win and really beats base, a verified one before any other; or else base. To
// really beat base it must be FAST in some state, and its score and its geometric mean must lie beyond the
// margin. What a verification decided of a state is not judged again. A base that does not meet the case's
// goal need not be beaten, and cannot win. None if base has no results, or if nothing can win.
std::optional<Winner> winner_of(const Case& one, const StateFilter& filter, const WinnerRules& rules);

}  // namespace tunedb
