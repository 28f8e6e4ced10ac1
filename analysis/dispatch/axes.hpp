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

}  // namespace tunedb::dispatch
