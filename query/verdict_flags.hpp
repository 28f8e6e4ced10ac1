#pragma once

#include "analysis/winner.hpp"
#include "query/goal_flags.hpp"

namespace tunedb::query {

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
