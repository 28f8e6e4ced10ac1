#include "db/formats/profiler/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb::profiler {
namespace {

using Factors = std::map<std::string, double, std::less<>>;

std::optional<double> factor_in(const Factors& factors, std::string_view name) {
  const auto found = factors.find(name);
  return found == factors.end() ? std::nullopt : std::optional(found->second);
}

std::string singular_unit(std::string_view unit) {
  std::string lower = lowercase(unit);
  if (lower.size() > 3 && lower.ends_with('s') && !contains(lower, "/")) lower.pop_back();
  return lower;
}

std::optional<double> units_in_second(std::string_view unit) {
  static const Factors factors = {
      {"s", 1},         {"sec", 1},           {"second", 1},        {"ms", 1e3},      {"msec", 1e3},
      {"msecond", 1e3}, {"millisecond", 1e3}, {"us", 1e6},          {"\u00b5s", 1e6}, {"\u03bcs", 1e6},
      {"usec", 1e6},    {"usecond", 1e6},     {"microsecond", 1e6}, {"ns", 1e9},      {"nsec", 1e9},
      {"nsecond", 1e9}, {"nanosecond", 1e9}};
  return factor_in(factors, unit);
}

// The factor of the unit's prefix, if the rest of it is one of `bases`.
std::optional<double> prefix_before(std::string_view unit, std::initializer_list<std::string_view> bases) {
  static const Factors prefixes = {{"", 1},        {"k", 1e3},        {"m", 1e6},       {"g", 1e9},
                                   {"t", 1e12},    {"thousand", 1e3}, {"million", 1e6}, {"billion", 1e9},
                                   {"ki", 0x1p10}, {"mi", 0x1p20},    {"gi", 0x1p30}};
  for (const std::string_view base : bases) {
    if (!unit.ends_with(base)) continue;
    if (const auto factor = factor_in(prefixes, trim(unit.substr(0, unit.size() - base.size()))))
      return factor;
  }
  return std::nullopt;
}

// A count may be in any word, unless the word could scale it or names another kind of quantity.
std::optional<double> count_factor(std::string_view unit) {
  if (const auto factor = prefix_before(
          unit, {"inst", "instruction", "sector", "transaction", "txn", "wavefront", "request", "thread",
                 "warp", "cycle", "count", "event", "load", "store", "sm", "bit", "thread/inst", ""})) {
    return factor;
  }
  const bool is_word = std::ranges::all_of(unit, [](char c) { return c >= 'a' && c <= 'z'; });
  const auto is_in_it = [&](std::string_view part) { return contains(unit, part); };
  const bool may_scale =
      contains("kmgt", unit.substr(0, 1)) || units_in_second(unit) ||
      std::ranges::any_of(std::array{"illion", "hundred", "percent", "byte", "hz"}, is_in_it);
  return is_word && !may_scale ? std::optional(1.0) : std::nullopt;
}

std::optional<double> factor_for(const Metric& metric, std::string_view unit) {
  if (contains(metric.name, "bytes")) return prefix_before(unit, {"byte", "b", ""});
  if (metric.counter == Counter::threads_per_instruction && unit == "%") return 1;
  const bool is_clock = metric.counter == Counter::running_hertz || metric.counter == Counter::sm_hertz ||
                        metric.counter == Counter::memory_hertz;
  if (!is_clock) return count_factor(unit);
  const size_t slash = unit.find('/');
  if (slash != std::string_view::npos && is_cycle_unit(unit.substr(0, slash)))
    return units_in_second(unit.substr(slash + 1));
  return prefix_before(unit, {"hz", ""});
}

constexpr double largest_value = 1e24;

// Reads a number whose decimal mark is `mark`, and whose thousands another mark may group.
std::optional<double> number_with(std::string_view cell, char mark) {
  if (cell.empty() || !contains("+-.,0123456789", cell.substr(0, 1))) return std::nullopt;
  std::string text(cell.substr(cell.starts_with('+') ? 1 : 0));
  for (const char* group_mark : {" ", "'", "\u202f", "\u2019", mark == '.' ? "," : "."})
    text = replace_all(text, group_mark, "_");
  const size_t end = std::min(text.find_first_of(std::string{mark} + "eE"), text.size());
  const auto groups = split(std::string_view(text).substr(0, end), '_');
  if (groups.size() > 1) {
    // India groups by two, all but the last.
    const auto is_inner_group = [](std::string_view group) { return group.size() == 2 || group.size() == 3; };
    if (groups.front().empty() || groups.front().size() > 3 || groups.front().starts_with('0') ||
        groups.back().size() != 3 || !std::all_of(groups.begin() + 1, groups.end(), is_inner_group)) {
      return std::nullopt;
    }
  }
  return parse_real(replace_all(text.substr(0, end), "_", "") + replace_all(text.substr(end), ",", "."));
}

}  // namespace

LabelledMetric metric_labelled(std::string_view label, std::string_view unit) {
  if (const size_t bracket = label.rfind('['); label.ends_with(']') && bracket != std::string_view::npos) {
    unit = trim(label.substr(bracket + 1, label.size() - bracket - 2));
    label = trim(label.substr(0, bracket));
  }
  const Metric* metric = metric_named(label);
  // Without a unit, "Time" is the date of the launch.
  if (metric == nullptr && (units_in_second(singular_unit(unit)) || is_cycle_unit(unit))) {
    const std::string name = lowercase(label);
    if (name == "time" || name == "runtime" || name == "run time" || name == "kernel time")
      metric = metric_named("duration");
  }
  return {metric, std::string(unit)};
}

bool is_cycle_unit(std::string_view unit) {
  return prefix_before(singular_unit(unit), {"cycle"}).has_value();
}

double in_base_unit(double value, const Metric& metric, std::string_view unit) {
  const std::string name = singular_unit(unit);
  if (metric.counter != Counter::time) {
    if (const auto factor = factor_for(metric, name)) return value * *factor;
  } else if (const auto in_second = units_in_second(name)) {
    return value / *in_second;
  } else if (unit.empty()) {
    throw Error("it has no unit; restore the file's units, or remove it and give the time with --time");
  } else if (is_cycle_unit(unit)) {
    throw Error("its unit '{}' needs the clock; add sm__cycles_elapsed.avg.per_second to the file",
                one_line(unit));
  }
  throw Error("its unit '{}' is not known; export it with `ncu --print-units base`", one_line(unit));
}

double number_in(std::string_view cell, char mark) {
  const auto with_point = number_with(cell, '.');
  const auto with_comma = number_with(cell, ',');
  if (!with_point && !with_comma) throw Error("'{}' is not a number; mend it, or write n/a", one_line(cell));
  if (!with_point || !with_comma || with_point == with_comma) return with_point ? *with_point : *with_comma;
  if (mark != 0) return mark == '.' ? *with_point : *with_comma;
  throw Error(
      "'{}' may be {} or {}, and no other number settles it; write it without thousands separators, or with "
      "another decimal place",
      cell, *with_point, *with_comma);
}

std::string_view without_instances(std::string_view cell) {
  return trim(cell.substr(0, std::min(cell.find(" ("), cell.find('{'))));
}

void DecimalMarks::see(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos) return;
  const bool fits_point = number_with(cell, '.').has_value();
  const bool fits_comma = number_with(cell, ',').has_value();
  point = point || (fits_point && !fits_comma);
  comma = comma || (fits_comma && !fits_point);
}

std::optional<double> metric_value(const Metric& metric, std::string_view cell, std::string_view unit,
                                   char mark) {
  const std::string lower = lowercase(cell.starts_with('{') ? cell : without_instances(cell));
  for (const char* absent : {"", "n/a", "#n/a", "na", "nan", "-", "<invalid>", "<overflow>"}) {
    if (lower == absent) return std::nullopt;
  }
  // nvprof writes "96.4%". Nsight Compute may list instances without their total, as "32; 4".
  std::string_view text = without_instances(cell);
  if (text.ends_with('%') && metric.counter == Counter::threads_per_instruction) text.remove_suffix(1);
  double sum = 0;
  for (const std::string_view instance : split(text, ';')) sum += number_in(trim(instance), mark);
  if (sum < 0 || sum > largest_value)
    throw Error("'{}' is negative or beyond {:g}; mend it, or write n/a", one_line(cell), largest_value);
  return in_base_unit(sum, metric, unit);
}

std::optional<size_t> whole_count(std::string_view cell) {
  // 1.000 launches are a thousand, in whichever locale.
  const double count = std::fmax(number_with(cell, '.').value_or(0), number_with(cell, ',').value_or(0));
  if (count < 1 || count > INT32_MAX || count != std::floor(count)) return std::nullopt;
  return static_cast<size_t>(count);
}

bool looks_rounded(std::string_view cell) {
  constexpr size_t fewest_characters = 7;
  return cell.find("E+") < fewest_characters;
}

}  // namespace tunedb::profiler
