#pragma once

#include <map>
#include <span>

#include "model/sweep.hpp"

namespace tunedb::dispatch {

// The name under which a rule tests the sub-benchmark, as if that were an axis.
inline constexpr std::string_view subbench_axis = "subbench";

// A state's value on each axis of a rule: the number, or the index of the text; NaN if it lacks the axis.
using Position = std::vector<double>;

// Something that a rule may test.
struct RuleAxis {
  enum class Kind { whole, real, text };

  std::string marked;  // It is "Elements{io}", or empty for the sub-benchmark.
  std::string name;    // It is "Elements".
  Kind kind = Kind::text;
  std::vector<std::string> texts;  // These are the values of an axis of text.
  std::map<std::string, size_t> index_of_text;

  bool is_numeric() const { return kind != Kind::text; }
};

// The axes of these sub-benchmarks in declared order, and then the sub-benchmark. An axis is numeric if all
// its values are different numbers.
std::vector<RuleAxis> axes_of(std::span<const Subbench* const> subbenches);
// Text that an axis does not hold yet is added to it.
Position position_of(std::vector<RuleAxis>& axes, const Subbench& subbench, const Point& point);
// Equal for the positions that differ at most on this axis.
Position line_through(Position position, size_t axis);
// Orders positions although they may hold NaN.
struct PositionOrder {
  bool operator()(const Position& a, const Position& b) const;
};

// A question about one axis: whether a number is at most the limit, or whether a text is among some.
struct AxisTest {
  size_t axis = 0;
  std::vector<double> texts;  // These are indices, in order; there are none on a numeric axis.
  double limit = unknown;
  // These are the nearest values on either side of the limit that were measured.
  double below = unknown;
  double above = unknown;

  bool passes(const Position& position) const;
};

// A decision tree that picks a variant for any position.
struct Rule {
  size_t variant = 0;  // It is the answer, if there are no branches.
  AxisTest test;
  std::vector<Rule> branches;  // The first is for what passes the test, and the second for the rest.

  const Rule& leaf_for(const Position& position) const;
  // Whether the position has every axis that is tested on the way to its leaf.
  bool decides(const Position& position) const;
  size_t leaves() const;
};

// All that the tests on the way to a leaf ask of one axis.
struct AxisCondition {
  size_t axis = 0;
  double above = -HUGE_VAL;
  double up_to = HUGE_VAL;
  std::vector<double> among;   // Only these texts pass; any does if it is empty.
  std::vector<double> except;  // These texts do not pass.
};

// A leaf with the conditions that lead to it. Each position meets those of exactly one.
struct RuleRow {
  const Rule* leaf;
  std::vector<AxisCondition> conditions;  // They are in the order of the axes.
};

std::vector<RuleRow> rows_of(const Rule& rule);

}  // namespace tunedb::dispatch
