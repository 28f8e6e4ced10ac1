#include "util/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>

namespace tunedb {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (size_t i = 0; i < parts.size(); ++i) joined.append(i > 0 ? separator : "").append(parts[i]);
  return joined;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (size_t at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
    replaced.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return replaced.append(text);
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

bool is_word(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) { return is_word_character(c, others); });
}

std::string as_word(std::string text, std::string_view others) {
  std::ranges::replace_if(text, [&](char c) { return !is_word_character(c, others); }, '_');
  return text;
}

std::optional<int64_t> parse_integer(std::string_view text) { return parse_whole<int64_t>(text); }

std::optional<double> parse_real(std::string_view text) {
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<double> parse_duration(std::string_view text) {
  static const std::map<std::string_view, double> units = {
      {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  constexpr std::string_view numerals = "0123456789.";
  if (const auto bare = parse_real(text)) return *bare >= 0 ? bare : std::nullopt;
  double seconds = 0;
  do {
    const size_t unit_start = std::min(text.find_first_not_of(numerals), text.size());
    const size_t unit_end = std::min(text.find_first_of(numerals, unit_start), text.size());
    const auto amount = parse_real(text.substr(0, unit_start));
    const auto unit = units.find(trim(text.substr(unit_start, unit_end - unit_start)));
    if (!amount || unit == units.end()) return std::nullopt;
    seconds += *amount * unit->second;
    text.remove_prefix(unit_end);
  } while (!text.empty());
  return seconds;
}

std::string format_duration(double seconds) {
  constexpr double day = 86400;
  constexpr double year = 365.25 * day;
  if (seconds < 59.95) return fmt::format("{:.1f} s", seconds);
  if (seconds >= 2 * year) return fmt::format("{:.3g} years", seconds / year);
  if (seconds >= 2 * day) return fmt::format("{:.0f} days", seconds / day);
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string group_digits(std::string digits) {
  for (size_t at = digits.size(); at > 3;) digits.insert(at -= 3, 1, ',');
  return digits;
}

std::string count_of(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", group_digits(std::to_string(count)), noun, count == 1 ? "" : "s");
}

std::string one_line(std::string_view text, size_t limit) {
  size_t length = std::min(text.size(), limit);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
  std::string line(text.substr(0, length));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return length < text.size() ? line + "..." : line;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t substitution = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substitution, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string nearest_spelling(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string wanted = lowercase(word);
  const auto nearest = std::ranges::min_element(candidates, {}, [&](const std::string& candidate) {
    return edit_distance(wanted, lowercase(candidate));
  });
  return nearest == candidates.end() ? "" : *nearest;
}

std::string likely_meant(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string nearest = nearest_spelling(word, candidates);
  const bool is_near =
      3 * edit_distance(lowercase(word), lowercase(nearest)) <= word.size() || nearest.starts_with(word);
  return is_near ? "the nearest is " + nearest + ", and " : "";
}

}  // namespace tunedb
