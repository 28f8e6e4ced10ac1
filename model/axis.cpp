#include "model/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr std::string_view pow2_flag = "[pow2]";
constexpr std::array<std::string_view, 5> kind_names = {"unknown", "type", "int64", "float64", "string"};

// CCCL's curve: from 0.6 for the first of `count` values toward 0.999.
double importance(size_t index, size_t count) {
  const double first = -std::log(0.4);
  const double last = -std::log(0.001);
  return 1 - std::exp(-(first + static_cast<double>(index) * (last - first) / static_cast<double>(count)));
}

Point part_of(const Point& state, bool compile_time) {
  Point part;
  for (const Coordinate& coordinate : state) {
    if (is_compile_time(coordinate.axis) == compile_time) part.push_back(coordinate);
  }
  return part;
}

}  // namespace

std::string Coordinate::column() const { return pow2 ? axis + std::string(pow2_flag) : axis; }

std::optional<double> Coordinate::number() const {
  if (const auto whole = parse_integer(value); whole && *whole >= 0 && *whole < 63) {
    return static_cast<double>(pow2 ? int64_t{1} << *whole : *whole);
  }
  const auto parsed = parse_real(value);
  return parsed && pow2 ? std::exp2(*parsed) : parsed;
}

std::string Coordinate::plain_value() const {
  const auto exponent = pow2 ? parse_integer(value) : std::nullopt;
  if (exponent && *exponent >= 0 && *exponent < 63) return std::to_string(int64_t{1} << *exponent);
  return shown_value();
}

std::string Coordinate::shown_value() const { return pow2 ? "2^" + value : value; }

Coordinate coordinate_in_column(std::string_view column, std::string_view value) {
  const bool pow2 = column.ends_with(pow2_flag);
  if (pow2) column.remove_suffix(pow2_flag.size());
  return {std::string(column), std::string(value), pow2};
}

bool is_compile_time(std::string_view axis) { return contains(axis, "{ct}"); }
bool is_importance_ordered(std::string_view axis) { return contains(axis, "{io}"); }
std::string_view unmarked(std::string_view axis) { return axis.substr(0, axis.find('{')); }

bool is_size(std::string_view axis) {
  return (is_importance_ordered(axis) || axis.starts_with("Elements")) && !is_compile_time(axis);
}

double size_of(const Point& state) {
  double product = 1;
  for (const Coordinate& c : state) product *= is_size(c.axis) ? c.number().value_or(1) : 1;
  return product;
}

Point workload_of(const Point& state) { return part_of(state, true); }
Point run_time_part(const Point& state) { return part_of(state, false); }

std::string describe(const Point& point) {
  std::string text;
  for (const Coordinate& c : point) text.append(text.empty() ? "" : ", ").append(c.column() + "=" + c.value);
  return text;
}

std::string identity(const Point& point) {
  std::vector<const Coordinate*> sorted =
      mapped(point, [](const Coordinate& coordinate) { return &coordinate; });
  std::ranges::sort(sorted, {}, &Coordinate::axis);
  std::string text;
  text.reserve(24 * point.size());
  for (const Coordinate* c : sorted)
    text.append(c->axis).append(1, '\x1f').append(c->plain_value()).append(1, '\x1e');
  return text;
}

std::string_view name_of(AxisKind kind) { return kind_names.at(static_cast<size_t>(kind)); }

AxisKind axis_kind_named(std::string_view name) {
  return enumerator_named<AxisKind>(kind_names, name).value_or(AxisKind::unstated);
}

std::string Axis::column() const { return Coordinate{name, "", pow2}.column(); }

std::optional<size_t> Axis::find(const Coordinate& coordinate) const {
  // States come in the order of their axes, so the search of a long axis goes on from its last success.
  constexpr size_t long_axis = 64;
  thread_local size_t last_found = 0;
  const bool is_long = values.size() > long_axis;
  for (size_t step = 0; step < values.size(); ++step) {
    const size_t i = is_long ? (last_found + step) % values.size() : step;
    if (coordinate.pow2 == pow2 ? coordinate.value == values[i].text
                                : coordinate.plain_value() == at(i).plain_value()) {
      if (is_long) last_found = i;
      return i;
    }
  }
  return std::nullopt;
}

size_t Axis::nearest(const Coordinate& coordinate) const {
  if (const auto index = find(coordinate)) return *index;
  const auto wanted = coordinate.number();
  size_t best = values.size();
  double least = INFINITY;
  for (size_t i = 0; wanted && i < values.size(); ++i) {
    const auto candidate = at(i).number();
    if (!candidate) continue;
    // Sizes are near by their ratio: 2^27 lies next to 2^28, not to 2^24.
    const double distance =
        std::abs(pow2 && *wanted > 0 ? std::log2(*candidate / *wanted) : *candidate - *wanted);
    if (distance < least) {
      least = distance;
      best = i;
    }
  }
  return best;
}

Coordinate Axis::coordinate_for(double number) const {
  for (size_t i = 0; i < values.size(); ++i) {
    if (at(i).number() == number || parse_real(values[i].exact) == number) return at(i);
  }
  int exponent = 0;
  if (pow2 && number >= 1 && std::frexp(number, &exponent) == 0.5)
    return {name, std::to_string(exponent - 1), true};
  if (kind == AxisKind::integer) return {name, fmt::format("{:.0f}", number)};
  const std::string brief = fmt::format("{:.5g}", number);
  return {name, parse_real(brief) == number ? brief : fmt::format("{}", number)};
}

void Axis::sort_numbers() {
  const auto number = [](const AxisValue& value) { return parse_real(value.text); };
  if (std::ranges::all_of(values, [&](const AxisValue& value) { return number(value).has_value(); })) {
    std::ranges::stable_sort(values, {}, number);
  }
}

const Axis* Subbench::axis(std::string_view axis_name) const {
  const auto found = std::ranges::find(axes, axis_name, &Axis::name);
  return found == axes.end() ? nullptr : &*found;
}

double Subbench::weight(const Point& state) const {
  double product = 1;
  for (const Coordinate& coordinate : state) {
    if (!is_importance_ordered(coordinate.axis) || is_compile_time(coordinate.axis)) continue;
    const Axis* declared_axis = axis(coordinate.axis);
    if (declared_axis == nullptr || declared_axis->values.empty()) continue;
    product *= importance(std::min(declared_axis->nearest(coordinate), declared_axis->values.size() - 1),
                          declared_axis->values.size());
  }
  return product;
}

double Subbench::position(const Point& state) const {
  double place = 0;
  for (const bool ordered : {true, false}) {
    for (const Axis& each_axis : axes) {
      if (is_importance_ordered(each_axis.name) != ordered) continue;
      const auto coordinate = std::ranges::find(state, each_axis.name, &Coordinate::axis);
      const size_t index = coordinate == state.end() ? 0 : each_axis.nearest(*coordinate);
      place = place * static_cast<double>(each_axis.values.size() + 1) + static_cast<double>(index);
    }
  }
  return place;
}

void Subbench::merge(const Subbench& other) {
  if (other.declared) *this = other;
  if (declared) return;
  for (const Axis& theirs : other.axes) {
    const auto ours = std::ranges::find(axes, theirs.name, &Axis::name);
    if (ours == axes.end()) {
      axes.push_back(theirs);
    } else if (*ours != theirs) {
      for (size_t i = 0; i < theirs.values.size(); ++i) {
        if (ours->find(theirs.at(i))) continue;
        const auto number = theirs.at(i).number();
        const Coordinate respelled =
            number && theirs.pow2 != ours->pow2 ? ours->coordinate_for(*number) : theirs.at(i);
        if (respelled.pow2 == ours->pow2) ours->values.push_back({respelled.value});
      }
      ours->sort_numbers();
    }
  }
}

}  // namespace tunedb
