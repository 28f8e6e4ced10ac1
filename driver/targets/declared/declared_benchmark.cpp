#include "driver/targets/declared/declared_benchmark.hpp"

#include <algorithm>

#include "model/condition.hpp"
#include "model/value_list.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// CMake's registry names a toolkit and a revision. These benchmarks have only their fingerprints.
constexpr const char* no_toolkit = "none";
constexpr const char* unnamed_revision = "local";
constexpr size_t most_axis_values = 10'000;

bool is_made_of(std::string_view text, std::string_view besides_letters_and_digits) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(besides_letters_and_digits, {&c, 1});
  });
}

void refuse_taken_name(const DeclaredBenchmark& benchmark, std::string_view name) {
  if (std::ranges::count(benchmark.names(), name) > 0)
    throw Error("'{}' is already a parameter or an axis; rename one of the two", name);
}

// A range that is too long for an axis is cut off just past the limit.
std::vector<Value> listed_values(const GivenValues& given) {
  if (given.index() == 0) return std::get<0>(given);
  const Parameter range = Parameter::of_range("axis", std::get<1>(given));
  std::vector<Value> values(std::min<uint64_t>(range.size(), most_axis_values + 1));
  for (size_t i = 0; i < values.size(); ++i) values[i] = range.value(range.at(i));
  return values;
}

AxisKind kind_of_values(const std::vector<Value>& values) {
  const auto has = [&]<class T>(const T&) {
    return std::ranges::any_of(values, [](const Value& value) { return std::holds_alternative<T>(value); });
  };
  return has(std::string()) ? AxisKind::string : has(0.0) ? AxisKind::real : AxisKind::integer;
}

}  // namespace

void DeclaredBenchmark::set_name(const std::string& text) {
  if (!is_made_of(text, "_.+-") || text.size() > 200 || text.front() == '-' || text.front() == '.') {
    throw Error("'{}' cannot name a benchmark, since files are named after it; use letters, digits and _.+-",
                one_line(text, 60));
  }
  name = text;
}

void DeclaredBenchmark::add_parameter(const std::string& label, const GivenValues& given) {
  refuse_taken_name(*this, label);
  const auto* const range = std::get_if<std::string>(&given);
  const Parameter& added =
      space.parameters.emplace_back(range != nullptr ? Parameter::of_range(label, *range)
                                                     : Parameter::of_values(label, std::get<0>(given)));
  space.base_values.push_back(range == nullptr        ? std::get<0>(given).front()
                              : contains(*range, ",") ? parse_value_list(*range).front()
                                                      : added.value(added.first));
}

void DeclaredBenchmark::add_axis(const std::string& axis_name, const GivenValues& given) {
  const std::vector<Value> values = listed_values(given);
  const std::string plain(unmarked(axis_name));
  if (!is_made_of(plain, "_") ||
      (axis_name != plain && axis_name != plain + "{io}" && axis_name != plain + "{ct}"))
    throw Error("an axis is named with letters, digits and '_', which {{io}} or {{ct}} may follow");
  refuse_taken_name(*this, plain);
  if (values.empty() || values.size() > most_axis_values)
    throw Error("an axis needs from 1 to {}", count_of(most_axis_values, "value"));
  Axis axis{axis_name, kind_of_values(values)};
  std::set<std::string> seen;
  for (const Value& value : values) {
    const std::string text = text_of(value);
    if (contains(text, {"\0", 1})) throw Error("a value cannot hold a NUL character");
    if (!seen.insert(text).second) throw Error("the value '{}' is listed twice", one_line(text, 60));
    axis.values.push_back({text});
  }
  axes.push_back(std::move(axis));
  typed_axis_values[axis_name] = values;
}

void DeclaredBenchmark::set_base(const std::string& parameter, Value value) {
  const auto found = std::ranges::find(space.parameters, parameter, &Parameter::label);
  if (found == space.parameters.end()) {
    std::vector<std::string> labels = names();
    labels.resize(space.parameters.size());
    throw Error("base names '{}', which is not a parameter; {}", one_line(parameter, 60),
                labels.empty() ? "there are none" : "the nearest is " + nearest_spelling(parameter, labels));
  }
  space.base_values[static_cast<size_t>(found - space.parameters.begin())] = std::move(value);
}

void DeclaredBenchmark::add_condition(const std::string& text) {
  parse_condition(text, space);
  space.conditions.push_back(text);
}

void DeclaredBenchmark::set_objective(const std::string& text) {
  Objective::parse(text);
  goal.objective = text;
}

void DeclaredBenchmark::add_requirement(const std::string& text) {
  parse_requirement(text);
  goal.requirements.push_back(text);
}

std::vector<std::string> DeclaredBenchmark::names() const {
  std::vector<std::string> all;
  all.reserve(space.parameters.size() + axes.size());
  for (const Parameter& parameter : space.parameters) all.push_back(parameter.label);
  for (const Axis& axis : axes) all.emplace_back(unmarked(axis.name));
  return all;
}

NamedValues DeclaredBenchmark::values_of(const Variant* variant) const {
  NamedValues values;
  for (size_t i = 0; i < space.parameters.size(); ++i) {
    const Parameter& parameter = space.parameters[i];
    values.emplace_back(parameter.label,
                        variant != nullptr ? parameter.value((*variant)[i]) : space.base_values[i]);
  }
  return values;
}

Value DeclaredBenchmark::value_on_axis(const Coordinate& coordinate) const {
  const Axis& axis = *std::ranges::find(axes, coordinate.axis, &Axis::name);
  if (const auto place = axis.find(coordinate)) return typed_axis_values.at(axis.name)[*place];
  return axis.kind == AxisKind::real ? Value(*coordinate.number()) : parse_value(coordinate.plain_value());
}

Sweep DeclaredBenchmark::description() const {
  Sweep sweep{.benchmark = name, .toolkit = no_toolkit, .revision = unnamed_revision, .space = space};
  sweep.subbenches = {{"main", axes, true}};
  sweep.maximized = maximized;
  sweep.goal.declared = goal;
  sweep.arguments = "";
  return sweep;
}

DeclaredList::DeclaredList() {
  toolkit = no_toolkit;
  revision = unnamed_revision;
}

std::vector<std::string> DeclaredList::benchmarks() const {
  std::vector<std::string> names;
  names.reserve(spaces_.size());
  for (const auto& [name, space] : spaces_) names.push_back(name);
  return names;
}

}  // namespace tunedb
