#pragma once

#include "analysis/baseline.hpp"

namespace tunedb {

// What the runs of `verify` alone say of a case's variants.
class Verification {
public:
  // `whole` is the case's own baseline, under the same filter.
  Verification(const Case& one, const Baseline& whole, const StateFilter& filter, double alpha = 1)
      : results(one.verification()),
        baseline_(results, filter, alpha),
        covers_all_(baseline_.states().size() == whole.states().size()) {
    if (covers_all_) baseline_.take_scale_of(whole);
  }

  // Unranked unless those runs cover every state.
  VariantResult standing(std::string_view variant) const {
    const Attempts& fresh = results.attempts(variant);
    return covers_all_ && !fresh.empty() ? baseline_.standing(fresh) : VariantResult{};
  }

  // If those runs cover every state, it numbers the states as the case's baseline does.
  const Baseline& baseline() const { return baseline_; }

  const Case results;

private:
  Baseline baseline_;
  bool covers_all_;
};

}  // namespace tunedb
