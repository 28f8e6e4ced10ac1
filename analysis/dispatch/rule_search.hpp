#pragma once

#include "analysis/dispatch/rule.hpp"

namespace tunedb::dispatch {

// The states that a rule cannot tell apart, and so gives one variant.
struct StateGroup {
  Position position;  // It is NaN on the axes that the rule may not test.
  std::vector<size_t> states;
  double allowed_slowdown = 0;
  // These three are about the variants that the rule may pick, in the same order.
  std::vector<bool> is_served;    // Whether it is good enough here.
  std::vector<double> slowdowns;  // The worst among the states.
  // The logarithm of its time over base's, in the worst state. It is above 0 only beyond the noise.
  std::vector<double> over_base;
};

using Groups = std::vector<const StateGroup*>;
// Those that pass the test, and the others.
std::pair<Groups, Groups> divided(const Groups& groups, const AxisTest& test);

// The rule with the fewest leaves that picks a variant which serves each group. The search is exhaustive
// within a fixed amount of work, and greedy beyond it. A limit lies where the variants' times cross, by
// interpolation between the measured values. The leaves hold places in `is_served`, of which `base` is
// base's.
Rule simplest_rule(std::span<const StateGroup> groups, const std::vector<RuleAxis>& axes, size_t base);

// Moves each numeric limit of a rule to where the least time is lost, taking the logarithm of two variants'
// ratio to be linear in the logarithm of the axis between measured values. Every group that was served stays
// so. Next to a value where a variant cannot be used, that variant gets nothing beyond what was measured. Nor
// does one that would be slower than base at the limit: base then takes its part of the gap.
Rule with_limits_placed(Rule rule, const Groups& groups, const std::vector<RuleAxis>& axes, size_t base);

}  // namespace tunedb::dispatch
