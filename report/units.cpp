#include "report/units.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "util/text.hpp"

namespace tunedb {
namespace {

// The decimals that reach the first uncertain digit of a number with this absolute error.
int decimals_for(double error, int least, int most) {
  if (!(error > 0)) return most;
  return static_cast<int>(std::clamp<double>(-std::floor(std::log10(error)), least, most));
}

// At least two significant digits are kept.
std::string with_supported_digits(double value, double relative_error) {
  const double size = std::abs(value);
  return fmt::format("{:.{}f}", value, decimals_for(size * std::min(relative_error, 0.099), 0, 3));
}

std::string with_prefix(double value, std::string_view unit, double error) {
  constexpr std::array<const char*, 6> prefixes = {"", "k", "M", "G", "T", "P"};
  size_t power = 0;
  for (; std::abs(value) >= 1000 && power + 1 < prefixes.size(); ++power) value /= 1000;
  return fmt::format("{} {}{}", with_supported_digits(value, error), prefixes.at(power), unit);
}

std::string shown_time(double seconds, double error) {
  if (std::abs(seconds) >= 1) return with_supported_digits(seconds, error) + " s";
  if (std::abs(seconds) >= 1e-3) return with_supported_digits(seconds * 1e3, error) + " ms";
  if (std::abs(seconds) < 1e-7 && seconds != 0) return with_supported_digits(seconds * 1e9, error) + " ns";
  return with_supported_digits(seconds * 1e6, error) + " us";
}

}  // namespace

std::string shown(double value, Style style, double error) {
  if (style == Style::metric && std::isinf(value)) return fmt::format("{}", value);
  if (!known(value)) return "";
  switch (style) {
    case Style::count:
      return value < 1e15 ? group_digits(fmt::format("{:.0f}", value)) : fmt::format("{:.3g}", value);
    case Style::score:
      return fmt::format("{:.{}f}", value, decimals_for(error, value < 10 ? 2 : 1, 6));
    case Style::factor:
      return fmt::format("{:.2f}x", value);
    case Style::time:
      return shown_time(value, error);
    case Style::duration:
      return format_duration(value);
    case Style::progress:
      return fmt::format("{:.2f}%", 100 * value);
    case Style::percent:
      return fmt::format("{:.{}f}%", 100 * value, known(error) && value >= 0.01 ? 1 : 2);
    case Style::change: {
      const int decimals = decimals_for(100 * error, 0, 2);
      const bool rounds_to_zero = std::abs(100 * value) * std::pow(10, decimals) <= 0.5;
      return fmt::format("{:+.{}f}%", rounds_to_zero ? 0 : 100 * value, decimals);
    }
    case Style::item_rate:
      return with_prefix(value, "/s", error);
    case Style::byte_rate:
      return with_prefix(value, "B/s", error);
    case Style::metric:
      return std::abs(value) >= 1e6 && std::abs(value) < 1e15 ? fmt::format("{:.0f}", value)
                                                              : fmt::format("{:.6g}", value);
    default:
      return fmt::format("{:.4g}", value);
  }
}

std::string shown(const Cell& cell, Style style, double error) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* number = std::get_if<double>(&cell)) return shown(*number, style, error);
  if (const auto* digits = std::get_if<Digits>(&cell))
    return digits->text.find_first_of("-.e") == std::string::npos ? group_digits(digits->text) : digits->text;
  if (const auto* truth = std::get_if<bool>(&cell)) return *truth ? "yes" : "no";
  if (const auto* point = std::get_if<Point>(&cell)) return shown(*point);
  std::vector<std::string> parts;
  if (const auto* values = std::get_if<NamedValues>(&cell)) {
    for (const auto& [name, value] : *values) parts.push_back(name + '=' + text_of(value));
  }
  return join(parts, ", ");
}

std::string shown_interval(double low, double high) {
  if (!known(low + high)) return "";
  const double error = error_of_interval(low, high);
  return shown(low, Style::change, error) + " to " + shown(high, Style::change, error);
}

std::string shown(const Point& point) {
  std::string text;
  for (const Coordinate& c : point) text += (text.empty() ? "" : ", ") + c.axis + '=' + c.shown_value();
  return text;
}

std::string shown_date(double seconds) {
  if (!(seconds > 0 && seconds < 1e11)) return "";
  return fmt::format("{:%F %T}", fmt::gmtime(static_cast<time_t>(seconds)));
}

std::string iso_date(double seconds) {
  std::string date = shown_date(seconds);
  if (!date.empty()) date.replace(date.find(' '), 1, 1, 'T').push_back('Z');
  return date;
}

}  // namespace tunedb
