#include "driver/engine/output_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// python/worker/tunedb_agreement.py has the same tolerances.
double default_tolerance(OutputType type) {
  return type == OutputType::float16 ? 5e-2 : type == OutputType::float64 ? 1e-7 : 1e-3;
}

std::vector<double> floats_in(std::string_view bytes, OutputType type) {
  const auto as = [&]<class Float>(Float value) {
    std::vector<double> values(bytes.size() / sizeof value);
    for (size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&value, bytes.data() + i * sizeof value, sizeof value);
      values[i] = value;
    }
    return values;
  };
  return type == OutputType::float64 ? as(0.0) : as(0.0F);
}

// How many powers of ten lie between the least and the greatest of the floats. It is infinite if one has an
// exponent that real data lacks, as integers and text do when they are read as floats.
double range_of_exponents(std::string_view bytes, OutputType type) {
  if (bytes.size() % (type == OutputType::float32 ? 4 : 8) != 0) return HUGE_VAL;
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const double value : floats_in(bytes, type)) {
    if (value == 0) continue;
    const double exponent = std::log10(std::abs(value));
    if (!(std::abs(exponent) < 25)) return HUGE_VAL;
    least = std::min(least, exponent);
    greatest = std::max(greatest, exponent);
  }
  return greatest - least;
}

// Floats of one width have a wider range when they are read as the other. The exception is doubles with few
// digits, whose lower halves are all zero.
OutputType type_that_fits(std::string_view bytes) {
  const double as_single = range_of_exponents(bytes, OutputType::float32);
  const double as_double = range_of_exponents(bytes, OutputType::float64);
  if (as_double == HUGE_VAL) return as_single == HUGE_VAL ? OutputType::exact : OutputType::float32;
  const std::vector<double> halves = floats_in(bytes, OutputType::float32);
  for (size_t i = 0; i < halves.size() && as_single <= as_double; i += 2) {
    if (halves[i] != 0) return OutputType::float32;
  }
  return OutputType::float64;
}

// A large value that recurs exactly is a mask, such as -1e9, and would hide every error in the others.
double mean_size(const std::vector<double>& values) {
  constexpr double least_mask = 1e4;
  double total = 0;
  double greatest = 0;
  for (const double value : values)
    greatest = std::isfinite(value) ? std::max(greatest, std::abs(value)) : greatest;
  const auto is_greatest = [&](double value) { return std::abs(value) == greatest; };
  const bool has_mask = greatest >= least_mask && std::ranges::count_if(values, is_greatest) > 1;
  for (const double value : values)
    total += std::isfinite(value) && !(has_mask && is_greatest(value)) ? std::abs(value) : 0;
  return total / static_cast<double>(values.size());
}

// Returns the place of the first that differs, or their number.
size_t first_differing_float(const std::vector<double>& of_base, const std::vector<double>& of_variant,
                             double tolerance) {
  const double scale = mean_size(of_base);
  const auto agree = [&](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           (std::isfinite(a) && std::abs(a - b) <= tolerance * (std::abs(a) + scale));
  };
  return static_cast<size_t>(std::ranges::mismatch(of_base, of_variant, agree).in1 - of_base.begin());
}

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); });
}

std::vector<std::string_view> words_of_output(std::string_view text) {
  constexpr std::string_view separators = " \t\r\n,;:=()[]{}";
  std::vector<std::string_view> words;
  for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;
       at += words.back().size())
    words.push_back(text.substr(at, text.find_first_of(separators, at) - at));
  return words;
}

// Printed numbers need not be of one kind, so each is held against its own size. Its last digit may differ.
bool words_agree(std::string_view of_base, std::string_view of_variant, double tolerance) {
  const std::optional<double> a = parse_real(of_base);
  const std::optional<double> b = parse_real(of_variant);
  if (of_base == of_variant || !a || !b || (parse_integer(of_base) && parse_integer(of_variant)))
    return of_base == of_variant;
  const size_t point = of_base.find('.');
  const size_t decimals =
      point == std::string_view::npos || contains(lowercase(of_base), "e") ? 0 : of_base.size() - point - 1;
  const double last_digit = decimals < 3 ? 0 : 1.5 * std::pow(10.0, -static_cast<double>(decimals));
  return std::abs(*a - *b) <= 2 * tolerance * std::abs(*a) + last_digit;
}

std::string difference_in_text(std::string_view of_base, std::string_view output, double tolerance) {
  const std::vector<std::string_view> expected = words_of_output(of_base);
  const std::vector<std::string_view> found = words_of_output(output);
  const auto [theirs, ours] = std::ranges::mismatch(
      expected, found, [&](std::string_view a, std::string_view b) { return words_agree(a, b, tolerance); });
  if (theirs == expected.end() && ours == found.end()) return "";
  if (theirs == expected.end() || ours == found.end())
    return fmt::format("it has {} for {}", count_of(found.size(), "word"), expected.size());
  return fmt::format("in line {} it has '{}' for '{}'", 1 + std::count(output.begin(), ours->begin(), '\n'),
                     one_line(*ours, 40), one_line(*theirs, 40));
}

constexpr size_t most_output_bytes = size_t{16} << 30;

}  // namespace

OutputRules::OutputRules(std::optional<double> given, const Goal& goal) : tolerance(given) {
  static const Regex names_an_error(
      "(?<![a-z])(max|mean|abs|rel)*(err|error|diff|difference|deviation|residual|accuracy|loss|ulp|p?snr|"
      "ssim|mismatch|r?mse|mae)(e?s)?(?![a-z])",
      Regex::Use::search);
  for (const Requirement& requirement : goal.requirements) {
    for (const Requirement::Operand& operand : requirement.operands) {
      if (!given && names_an_error.matches(lowercase(operand.metric)))
        requirement_on_error = requirement.text;
    }
  }
}

std::string OutputRules::check_note() const {
  return requirement_on_error.empty() ? "the tolerance is none" : "it meets " + requirement_on_error;
}

std::string difference_from_base(std::string_view of_base, std::string_view output, OutputType type,
                                 std::optional<double> tolerance) {
  if (of_base == output) return "";
  if (type == OutputType::unstated && is_text(of_base))
    return difference_in_text(of_base, output, tolerance.value_or(default_tolerance(type)));
  if (of_base.size() != output.size())
    return fmt::format("it has {} for {}", count_of(output.size(), "byte"), of_base.size());
  // A file of NumPy's has a header that ends with a line break.
  const size_t header = of_base.starts_with("\x93NUMPY") ? of_base.find('\n', 10) + 1 : 0;
  const auto first = static_cast<size_t>(std::ranges::mismatch(of_base, output).in1 - of_base.begin());
  if (type == OutputType::unstated)
    type = first < header ? OutputType::exact : type_that_fits(of_base.substr(header));
  if (type == OutputType::exact)
    return fmt::format("at byte {} it has {} for {}", first, +static_cast<unsigned char>(output[first]),
                       +static_cast<unsigned char>(of_base[first]));
  const std::vector<double> expected = floats_in(of_base.substr(header), type);
  const std::vector<double> found = floats_in(output.substr(header), type);
  const size_t place = first_differing_float(expected, found, tolerance.value_or(default_tolerance(type)));
  return place == expected.size()
             ? ""
             : fmt::format("at element {} it has {:g} for {:g}", place, found[place], expected[place]);
}

bool is_blank_output(std::string_view output, OutputType type) {
  if (type == OutputType::unstated || type == OutputType::exact)
    return output.find_first_not_of(std::string_view("\0 \n", 3)) == std::string_view::npos;
  const std::vector<double> values = floats_in(output, type);
  return std::ranges::none_of(values, [](double value) { return std::isfinite(value) && value != 0; });
}

bool BaseOutputs::has(const State& state) const {
  const std::scoped_lock lock(mutex_);
  return by_state_.contains(state.key());
}

BaseOutputs::KeptByName BaseOutputs::keep(const std::vector<OutputFile>& outputs) {
  if (!folder_) folder_.emplace();
  KeptByName kept;
  for (const OutputFile& output : outputs) {
    if (fs::is_directory(output.path))
      throw TurnFailure(fmt::format("`outputs` names the folder {}; list the files in it", output.name));
    if (!fs::is_regular_file(output.path))
      throw TurnFailure(fmt::format("it did not write the file {}, which `outputs` names", output.name));
    const std::string bytes = read_file(output.path, most_output_bytes);
    kept[output.name] = {*folder_ / std::to_string(++copies_), is_blank_output(bytes, output.type)};
    write_file(kept[output.name].copy, bytes);
  }
  return kept;
}

Turn BaseOutputs::compare(const State& state, const std::string& variant,
                          const std::vector<OutputFile>& outputs) {
  if (!rules_.compares()) return {.checked = rules_.checked(), .check_note = rules_.check_note()};
  const std::scoped_lock lock(mutex_);
  const std::string key = state.key();
  if (variant.empty() && !by_state_.contains(key)) by_state_.emplace(key, keep(outputs));
  if (!by_state_.contains(key)) return {.check_note = "base has no output in some state"};

  std::vector<std::string> compared;
  std::string cause = "base has no output that can be compared";
  for (const OutputFile& output : outputs) {
    const auto found = by_state_[key].find(output.name);
    if (found == by_state_[key].end()) continue;
    Kept& kept = found->second;
    std::string& difference = kept.differences[variant];
    if (kept.repeats && difference.empty()) {
      difference = !fs::is_regular_file(output.path)
                       ? "it was not written"
                       : difference_from_base(read_file(kept.copy, most_output_bytes),
                                              read_file(output.path, most_output_bytes), output.type,
                                              rules_.tolerance);
    }
    if (variant.empty()) kept.repeats = difference.empty();
    if (!kept.repeats) {
      cause = fmt::format("base's {} differs from run to run", output.name);
    } else if (!difference.empty()) {
      throw TurnFailure::of_wrong_output(fmt::format("its {}{} differs from base's: {}",
                                                     output.name == "standard output" ? "" : "output ",
                                                     output.name, difference));
    } else if (kept.is_blank) {
      cause = fmt::format("base's {} is blank", output.name);
    } else {
      compared.push_back(output.name);
    }
  }
  if (compared.empty()) return {.check_note = cause};
  return {.checked = "base", .check_note = one_line(join(compared, ", "))};
}

}  // namespace tunedb
