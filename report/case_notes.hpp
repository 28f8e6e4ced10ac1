#pragma once

#include "analysis/baseline.hpp"
#include "report/output.hpp"

// What a report says of a case beside its table: its goal, and the doubts about its results.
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

// Warns if a variant is faster than tuning is likely to make it, as a kernel is that does no work. It returns
// the finding in a few words for a table, or nothing if the variant is plausible.
std::string warn_if_implausible(const Case& one, const Baseline& baseline, const VariantResult& standing);

// Of the variants that are unranked only because they were never run in some state of base: how many there
// are, one such state, and what to do. Empty if there are none.
std::string describe_unfinished(const Case& one, const Baseline& baseline,
                                std::span<const VariantResult> standings);

}  // namespace tunedb
