#include "model/selection.hpp"

#include <algorithm>
#include <cmath>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

[[noreturn]] void refuse(std::string_view argument, std::string_view cause) {
  throw UsageError(
      "bad axis '{}': {}; write AXIS=v, AXIS=[v,w] or AXIS=[first:last:step], with AXIS[pow2] for exponents",
      one_line(argument), cause);
}

// "x::y" is a string, while anything else with a colon is meant as a range.
bool is_range(std::string_view list) {
  const auto has_word = [](std::string_view part) { return !trim(part).empty() && !parse_real(trim(part)); };
  const auto parts = split(list, ':');
  return parts.size() > 1 && !contains(list, ",") &&
         !(contains(list, "::") && std::ranges::any_of(parts, has_word));
}

std::vector<std::string> expand_range(std::string_view argument, std::string_view list) {
  std::vector<double> numbers;
  for (const std::string_view part : split(list, ':')) {
    const auto number = parse_real(trim(part));
    if (!number) refuse(argument, fmt::format("'{}' in the range is not a number", one_line(part)));
    numbers.push_back(*number);
  }
  if (numbers.size() > 3) refuse(argument, "a range has two or three parts");
  const double first = numbers[0];
  const double step = numbers.size() == 3 ? numbers[2] : 1;
  if (step <= 0) refuse(argument, "the step must be positive");
  if (numbers[1] < first) refuse(argument, "the range is empty");
  // The slack keeps 0.3 in [0.1:0.3:0.1].
  const double steps = std::floor((numbers[1] - first) / step + 1e-9);
  if (!(steps < AxisFilter::most_values)) {
    refuse(argument, fmt::format("the range has more than {} values", AxisFilter::most_values));
  }
  std::vector<std::string> values;
  for (int i = 0; i <= static_cast<int>(steps); ++i)
    values.push_back(fmt::format("{:.15g}", first + i * step));
  return values;
}

std::vector<std::string> parse_values(std::string_view argument, std::string_view text) {
  if (text.starts_with('[')) {
    if (!text.ends_with(']')) refuse(argument, "the list has no closing bracket");
    text = text.substr(1, text.size() - 2);
    if (is_range(text)) return expand_range(argument, text);
  } else if (!text.empty()) {
    return {std::string(text)};
  }
  const auto parts = split(text, ',');
  if (parts.size() > AxisFilter::most_values) {
    refuse(argument, fmt::format("the list has more than {} values", AxisFilter::most_values));
  }
  std::vector<std::string> values;
  for (const std::string_view part : parts) {
    if (trim(part).empty()) refuse(argument, "a value is missing");
    values.emplace_back(trim(part));
  }
  return values;
}

}  // namespace

AxisFilter AxisFilter::parse(std::string_view argument) {
  const size_t equals = argument.find('=');
  if (equals == std::string_view::npos) refuse(argument, "there is no '='");
  const Coordinate name = coordinate_in_column(trim(argument.substr(0, equals)), "");
  AxisFilter filter{std::string(trim(name.axis)), name.pow2,
                    parse_values(argument, trim(argument.substr(equals + 1)))};
  if (filter.axis.empty()) refuse(argument, "the axis has no name");
  if (filter.axis.ends_with(']')) refuse(argument, "the only flag is [pow2]");
  for (std::string& value : filter.values) {
    // Tables print sizes as 2^28, so that spelling is taken too.
    const bool is_power = !filter.pow2 && value.starts_with("2^") && parse_integer(value.substr(2));
    if (!filter.pow2 && !is_power) continue;
    const auto exponent = parse_integer(is_power ? value.substr(2) : value);
    if (!exponent || *exponent < 0 || *exponent > 62) {
      refuse(argument, fmt::format("'{}' is not an exponent from 0 to 62", one_line(value)));
    }
    value = std::to_string(is_power ? int64_t{1} << *exponent : *exponent);
  }
  return filter;
}

bool AxisFilter::names(std::string_view axis_name) const {
  return axis == axis_name || axis == unmarked(axis_name);
}

bool AxisFilter::accepts(const Coordinate& coordinate) const {
  const auto number = coordinate.number();
  for (size_t i = 0; i < values.size(); ++i) {
    if (pow2 == coordinate.pow2 && values[i] == coordinate.value) return true;
    const auto wanted = number ? at(i).number() : std::nullopt;
    if (!wanted) continue;
    // NVBench spells a real with five digits.
    const bool rounds_to_it =
        *wanted != std::floor(*wanted) && fmt::format("{:.5g}", *wanted) == coordinate.value;
    if (wanted == number || rounds_to_it) return true;
  }
  return false;
}

const AxisFilter* filter_for(const std::vector<AxisFilter>& filters, std::string_view axis_name) {
  const AxisFilter* last = nullptr;
  for (const AxisFilter& filter : filters) {
    if (filter.names(axis_name)) last = &filter;
  }
  return last;
}

Selection Selection::parse(const std::string& pattern, const std::vector<std::string>& subbenches,
                           const std::vector<std::string>& axes) {
  Selection selection{pattern, Regex(pattern), subbenches, {}};
  for (const std::string& argument : axes) selection.axes.push_back(AxisFilter::parse(argument));
  return selection;
}

bool Selection::wants_subbench(std::string_view name) const {
  return subbenches.empty() || contains(subbenches, name);
}

bool Selection::wants_point(const Point& point) const {
  return std::ranges::all_of(point, [&](const Coordinate& coordinate) {
    const AxisFilter* filter = filter_for(axes, coordinate.axis);
    return filter == nullptr || filter->accepts(coordinate);
  });
}

bool Selection::wants_state(std::string_view subbench, const Point& state) const {
  return wants_subbench(subbench) && wants_point(state);
}

std::vector<std::string> Selection::benchmarks_among(const std::vector<std::string>& names) const {
  std::vector<std::string> matched;
  for (const std::string& name : names) {
    if (benchmarks.matches(name)) matched.push_back(name);
  }
  if (!matched.empty() || names.empty()) return matched;
  const bool matches_within = std::ranges::any_of(names, [&](const std::string& name) {
    for (size_t start = 1; start < name.size(); ++start) {
      if (benchmarks.matches(std::string_view(name).substr(start))) return true;
    }
    return false;
  });
  if (matches_within) {
    throw Error("no benchmark matches -R '{0}', which must match from the start of a name; try -R '.*{0}'",
                pattern);
  }
  throw Error("no benchmark matches -R '{}'; the nearest of the {} is {}", pattern,
              count_of(names.size(), "name"), nearest_spelling(pattern, names));
}

}  // namespace tunedb
