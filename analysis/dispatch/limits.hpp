#pragma once

#include "analysis/dispatch/rule_search.hpp"

namespace tunedb::dispatch {

// Moves each numeric limit of a rule to where the least time is lost, taking the logarithm of two variants'
// ratio to be linear in the logarithm of the axis between measured values. Every group that was served stays
// so. Next to a value where a variant cannot be used, that variant gets nothing beyond what was measured. Nor
// does one that would be slower than base at the limit: base then takes its part of the gap.
Rule with_limits_placed(Rule rule, const Groups& groups, const std::vector<RuleAxis>& axes, size_t base);

}  // namespace tunedb::dispatch
