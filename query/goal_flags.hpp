#pragma once

#include "db/reader.hpp"
#include "model/goal.hpp"
#include "model/selection.hpp"
#include "query/command.hpp"

// The flags that change the goal which the database remembers.
namespace tunedb::query {

Flag objective_flag();
Flags goal_flags();  // --objective, --require

// These throw UsageError.
Objective objective_of(const Arguments& arguments);
GoalText goal_flags_of(const Arguments& arguments);
Goal goal_of(const Arguments& arguments);
// Refuses a metric that no result of the selected benchmarks has, in any of these readers.
void require_known_metrics(const std::set<std::string>& metrics, const std::vector<Reader*>& readers,
                           const Selection& selection);

}  // namespace tunedb::query
