#pragma once

#include "analysis/winner.hpp"
#include "db/reader.hpp"
#include "model/goal.hpp"
#include "model/selection.hpp"
#include "query/command.hpp"

// The flags that say how variants are judged.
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

inline Flags verdict_flags() {
  return {{"--margin", "FRACTION", "A smaller change is no change (default: 1%)"},
          {"--noise-floor", "FRACTION",
           "How much two measurements of one binary differ (default: 0.15%, or what repeats show)"}};
}

inline VerdictRules verdict_rules(const Arguments& arguments) {
  return {arguments.fraction("--margin").value_or(VerdictRules{}.margin), arguments.fraction("--noise-floor"),
          objective_of(arguments)};
}
WinnerRules winner_rules(const Arguments& arguments);

}  // namespace tunedb::query
