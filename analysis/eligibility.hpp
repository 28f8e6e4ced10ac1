#pragma once

#include <string>
#include <vector>

#include "analysis/baseline.hpp"
#include "model/condition.hpp"

namespace tunedb {

// Listed variants whose scores are this near count as equal, so that every search gives the same winner.
inline constexpr double near_tie = 0.005;

// The one test of whether a variant may win, for sweeps, verifications, `best` and dispatch tables alike.
class Eligibility {
public:
  // `conditions` hold besides those of the case's space.
  explicit Eligibility(const Case& one, const std::vector<std::string>& conditions = {});

  // Whether the benchmark offers this variant now: all its values are still listed, it meets every condition,
  // and it is not base under another name. Base itself always is declared.
  bool is_declared(std::string_view variant) const;
  bool meets_conditions(std::string_view variant) const;
  // Whether the variant is declared, has neither failed nor been dropped, meets the goal, and has no time
  // that is impossible. To have a score as well, it needs every state of base.
  bool may_win(const Baseline& baseline, const Attempts& attempts) const;

  // For each condition that does not fit the case and is ignored, the reason.
  const std::vector<std::string>& ignored_conditions() const { return ignored_conditions_; }

private:
  Space declared_;
  // Other tools' files declare no ranges. A registry beside such a file may be of other sources.
  bool enforces_ranges_ = false;
  std::optional<Variant> base_;
  Space tried_;  // The conditions are over this space, which also has the values that are no longer listed.
  std::vector<Condition> conditions_;
  std::vector<std::string> ignored_conditions_;
};

}  // namespace tunedb
