#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tunedb {

// Stands in place of a requirement, to lift all that are stored.
inline constexpr std::string_view no_requirements = "none";

// A goal as the user wrote it. A part that is empty was not stated.
struct GoalText {
  std::string objective;
  std::vector<std::string> requirements;

  bool operator==(const GoalText&) const = default;
};

// What a database remembers of a benchmark's goal. `goal_from` in model/goal.hpp works out what holds.
struct StoredGoal {
  GoalText declared;  // This stands in the manifest or the decorator.
  GoalText asked;     // The flags of a search gave this.

  // Each part that these flags state replaces what was asked before.
  StoredGoal with_flags(const GoalText& flags) const;
  // A part whose declaration has been edited is the user's latest word, so what was asked of it is forgotten.
  StoredGoal with_declaration(const GoalText& now) const;
  bool operator==(const StoredGoal&) const = default;
};

}  // namespace tunedb
