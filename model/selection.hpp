#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/axis.hpp"
#include "util/regex.hpp"

namespace tunedb {

// One `-a`: an axis and the values wanted on it, with any range written out.
struct AxisFilter {
  static constexpr size_t most_values = 10'000;

  std::string axis;
  bool pow2 = false;
  std::vector<std::string> values;

  // Throws UsageError.
  static AxisFilter parse(std::string_view argument);

  // Its marks may be left out, so "Elements" names "Elements{io}".
  bool names(std::string_view axis_name) const;
  Coordinate at(size_t index) const { return {axis, values[index], pow2}; }
  bool accepts(const Coordinate& coordinate) const;
};

// The filter that applies to an axis: as in NVBench, the last that names it.
const AxisFilter* filter_for(const std::vector<AxisFilter>& filters, std::string_view axis_name);

// What -R, -b and -a ask for.
struct Selection {
  std::string pattern;
  Regex benchmarks{""};
  std::vector<std::string> subbenches;
  std::vector<AxisFilter> axes;

  static Selection parse(const std::string& pattern, const std::vector<std::string>& subbenches,
                         const std::vector<std::string>& axes);

  bool wants_subbench(std::string_view name) const;
  // An axis that the point lacks does not rule it out.
  bool wants_point(const Point& point) const;
  bool wants_state(std::string_view subbench, const Point& state) const;
  // The names that -R matches. Throws Error, with a hint, if there are none.
  std::vector<std::string> benchmarks_among(const std::vector<std::string>& names) const;
};

}  // namespace tunedb
