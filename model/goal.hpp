#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/sweep.hpp"

namespace tunedb {

// The metrics that ptxas reports. They follow from the build, so no launch can change them.
inline constexpr std::string_view registers_metric = "registers";
inline constexpr std::string_view spills_metric = "spills";
inline constexpr std::string_view shared_memory_metric = "shared_memory";
inline bool is_from_compiler(std::string_view metric) {
  return metric == registers_metric || metric == spills_metric || metric == shared_memory_metric;
}

// A measurement's value under a name: its time, one of its metrics, or a rate or the noise that `show`
// gives. None if it has no such value, and NaN if it reported one that is not a number.
std::optional<double> value_of(const Measurement& measurement, std::string_view metric);
// The names under which `value_of` finds something.
std::vector<std::string> metric_names_of(const Measurement& measurement);

// The metric by which variants are ranked or judged.
struct Objective {
  std::string metric{time_metric};
  std::optional<bool> is_stated_maximized;  // The user's word, which overrules the benchmark's.

  // Reads "error", "max:gflops" or "min:error". Throws UsageError.
  static Objective parse(std::string_view text);

  bool is_time() const { return metric == time_metric; }
  // Whether higher is better, as it is for a rate.
  bool is_maximized_in(const Sweep& sweep) const;
  // Its metric and its direction there, as in "time" or "max:gflops".
  std::string text_in(const Sweep& sweep) const { return is_maximized_in(sweep) ? "max:" + metric : metric; }
};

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
