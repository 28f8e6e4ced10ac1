#include "driver/targets/declared/declared_benchmark.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "model/condition.hpp"
#include "model/value_list.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// CMake's registry names a toolkit and a revision. These benchmarks have only their fingerprints.
constexpr const char* no_toolkit = "none";
constexpr const char* unnamed_revision = "local";
constexpr size_t most_axis_values = 10'000;

void refuse_taken_name(const DeclaredBenchmark& benchmark, std::string_view name) {
  if (contains(benchmark.names(), name))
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

constexpr size_t most_listed_rows = 10'000;

// The different values under each name, in the order in which they first appear.
std::vector<std::pair<std::string, std::vector<Value>>> columns_of(const ListedRows& rows) {
  if (rows.empty() || rows.size() > most_listed_rows || rows.front().empty())
    throw Error("the list needs from 1 to {}, each with some names and their values",
                count_of(most_listed_rows, "item"));
  std::vector<std::pair<std::string, std::vector<Value>>> columns;
  for (const auto& [name, first] : rows.front()) {
    std::vector<Value>& values = columns.emplace_back(name, std::vector<Value>()).second;
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto found = std::ranges::find(rows[i], name, &NamedValues::value_type::first);
      if (found == rows[i].end() || rows[i].size() != rows.front().size())
        throw Error("item {} has other names than the first; give every item the same", i + 1);
      if (!contains(values, found->second)) values.push_back(found->second);
    }
  }
  return columns;
}

const Value& value_named(const NamedValues& values, std::string_view name) {
  return std::ranges::find(values, name, &NamedValues::value_type::first)->second;
}

// The space with each axis as a further parameter.
Space space_with_axes(const DeclaredBenchmark& benchmark) {
  Space all{benchmark.space.parameters};
  for (const Axis& axis : benchmark.axes)
    all.parameters.push_back(
        Parameter::of_values(std::string(unmarked(axis.name)), benchmark.typed_axis_values.at(axis.name)));
  return all;
}

constexpr size_t most_source_files = 100'000;

void add_matches(const fs::path& path, fs::path::const_iterator part, fs::path::const_iterator end,
                 std::set<fs::path>& found) {
  if (found.size() > most_source_files)
    throw Error("sources names more than {}; narrow it", count_of(most_source_files, "file"));
  if (part == end && fs::is_regular_file(path)) found.insert(path.lexically_normal());
  if (!fs::is_directory(path)) return;
  const bool is_any_depth = part == end || *part == "**";
  if (part != end && (is_any_depth || fs::exists(path / *part))) {
    add_matches(is_any_depth ? path : path / *part, std::next(part), end, found);
    if (!is_any_depth) return;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    const std::string name = entry.path().filename();
    if (name == "__pycache__" || is_written_by_measuring(entry) ||
        fnmatch(is_any_depth ? "*" : part->c_str(), name.c_str(), FNM_PERIOD) != 0)
      continue;
    // A link to a folder above would never end.
    if (is_any_depth && entry.is_symlink() && entry.is_directory()) continue;
    add_matches(entry, is_any_depth ? part : std::next(part), end, found);
  }
}

}  // namespace

void DeclaredBenchmark::set_variants(const ListedRows& rows) {
  if (!space.parameters.empty()) throw Error("it stands in place of parameters; leave out one of the two");
  for (const auto& [label, values] : columns_of(rows)) add_parameter(label, values);
  for (const NamedValues& row : rows) {
    Variant variant;
    for (const Parameter& parameter : space.parameters)
      variant.push_back(parameter.code_of(value_named(row, parameter.label)).value());
    space.listed.insert(std::move(variant));
  }
}

void DeclaredBenchmark::set_states(const ListedRows& rows) {
  if (!axes.empty()) throw Error("it stands in place of axes; leave out one of the two");
  for (const auto& [axis_name, values] : columns_of(rows)) add_axis(axis_name, values);
  for (const NamedValues& row : rows) {
    Point state;
    for (const Axis& axis : axes) state.push_back({axis.name, text_of(value_named(row, axis.name))});
    if (!contains(listed_states, state)) listed_states.push_back(std::move(state));
  }
}

std::optional<std::string> DeclaredBenchmark::reason_to_skip(const NamedValues& parameters,
                                                             const Point& state) const {
  if (conditions_on_states.empty()) return std::nullopt;
  NamedValues values = parameters;
  for (const Coordinate& coordinate : state) {
    if (typed_axis_values.contains(coordinate.axis))
      values.emplace_back(unmarked(coordinate.axis), value_on_axis(coordinate));
  }
  Space here = space_with_axes(*this);
  Variant codes;
  for (Parameter& parameter : here.parameters) {
    const Value& value = value_named(values, parameter.label);
    // With -a, an axis may get a number that it does not list.
    if (!parameter.code_of(value)) parameter = Parameter::of_values(parameter.label, {value});
    codes.push_back(parameter.code_of(value).value());
  }
  for (const std::string& text : conditions_on_states) {
    if (!parse_condition(text, here)(codes)) return "it does not meet " + text;
  }
  return std::nullopt;
}

void DeclaredBenchmark::set_name(const std::string& text) {
  if (!is_word(text, "_.+-") || text.size() > 200 || text.front() == '-' || text.front() == '.') {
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
  if (!is_word(plain, "_") ||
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
  try {
    parse_condition(text, space);
    space.conditions.push_back(text);
  } catch (const UnknownParameter&) {
    if (axes.empty()) throw;
    parse_condition(text, space_with_axes(*this));
    conditions_on_states.push_back(text);
  }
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

Point DeclaredBenchmark::first_state() const {
  Point state;
  for (const Axis& axis : axes) state.push_back(axis.at(0));
  return state;
}

Value DeclaredBenchmark::value_on_axis(const Coordinate& coordinate) const {
  const Axis& axis = *std::ranges::find(axes, coordinate.axis, &Axis::name);
  if (const auto place = axis.find(coordinate)) return typed_axis_values.at(axis.name)[*place];
  return axis.kind == AxisKind::real ? Value(*coordinate.number()) : parse_value(coordinate.plain_value());
}

Sweep DeclaredBenchmark::description() const {
  Sweep sweep{.benchmark = name, .toolkit = no_toolkit, .revision = unnamed_revision, .space = space};
  sweep.subbenches = {{"main", axes, true, listed_states}};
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

void add_declared_inputs(const DeclaredBenchmark& benchmark, DependencyTracker& dependencies) {
  std::set<std::string> values;
  for (const auto& [name, value] : benchmark.values_of(nullptr)) values.insert(name + '=' + text_of(value));
  dependencies.add_setting("a value of base", join({values.begin(), values.end()}, "\n"));

  for (const fs::path pattern : benchmark.sources) {
    std::set<fs::path> files;
    add_matches(dependencies.folder(), pattern.begin(), pattern.end(), files);
    // A pattern such as *.hpp may be there for files to come, but a plain name that is missing is a slip.
    if (files.empty() && pattern.string().find_first_of("*?[") == std::string::npos) {
      throw Error("sources names '{}', but {} has no such file; mend the name", one_line(pattern.string()),
                  dependencies.folder().string());
    }
    for (const fs::path& file : files) dependencies.add_declared_file(file, pattern.is_relative());
  }
}

}  // namespace tunedb
