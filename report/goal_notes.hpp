#pragma once

#include "analysis/baseline.hpp"
#include "report/output.hpp"

// What a report says of a case's goal and metrics.
namespace tunedb {

// "'error < 1e-3' and 'registers <= 64'".
std::string describe_requirements(const Goal& goal);
// "Scored by error, of which lower is better. Required: 'time < 1e-3'." It is empty for a plain goal.
std::string describe_goal(const Case& one, const Baseline& baseline);
// "breaks 'error < 1e-3' at size=4096, where error is 0.02" or "has no error at size=4096".
std::string describe_breach(const Baseline& baseline, const Compliance& compliance);
// A variant's weighted mean of each metric that the goal names or the benchmark itself declares.
Metrics reported_metrics(const Case& one, const Baseline& baseline, std::string_view variant);
// Warns of what a ranking does not show: a base that is ruled out, results that lack a metric, and dropped
// variants that might lead.
void warn_of_goal(const Case& one, const StateFilter& filter, const Baseline& baseline);

}  // namespace tunedb
