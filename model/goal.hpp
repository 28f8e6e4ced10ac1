#pragma once

#include <functional>
#include <set>
#include <span>

#include "model/objective.hpp"

namespace tunedb {

// How one measurement stands to a requirement.
struct RequirementCheck {
  double slack = 1;            // The least that it had in any turn; it is positive exactly if it always held.
  std::vector<double> values;  // Those of the requirement's operands that give this slack.
  std::string_view lacking;    // A metric that the measurement lacks. If there is one, nothing was checked.
};

// A condition over metrics, such as "error < 1e-3 and size <= base.size". `parse_requirement` makes one.
struct Requirement {
  // A metric of the variant, or of base in the same state.
  struct Operand {
    std::string metric;
    bool is_of_base = false;
    bool operator==(const Operand&) const = default;
  };
  // Every combination of their extremes is checked.
  static constexpr size_t most_operands = 16;
  // Gives base's value of a metric in the state that is being checked.
  using BaseValue = std::function<double(const std::string& metric)>;

  std::string text;
  std::vector<Operand> operands;
  // Takes a value for each of those, and says how far they are from the limit: from -1 to 1, and positive
  // exactly if the condition holds. A NaN among them never does.
  std::function<double(std::span<const double>)> slack;

  // Without `of_base`, the measurement is base's, and is held against itself.
  RequirementCheck check(const Measurement& measurement, const BaseValue& of_base) const;
};

// What makes one variant better than another, and what a variant must satisfy to count at all.
struct Goal {
  Objective objective;
  std::vector<Requirement> requirements;

  // Whether it asks only for the shortest time.
  bool is_plain() const { return objective.is_time() && requirements.empty(); }
  // The metrics that it names.
  std::set<std::string> metrics() const;
};

// What was asked for prevails over what is declared. A declared requirement gives way only to "none", or to
// an asked one on any of its metrics, so that a limit on registers does not lift the one on the error. Throws
// UsageError.
Goal goal_from(const StoredGoal& stored);

}  // namespace tunedb
