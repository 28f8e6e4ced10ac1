#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/ranges.hpp"

namespace tunedb {

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string lowercase(std::string_view text);
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Whether it is an ASCII letter, a digit, or one of `others`.
inline bool is_word_character(char c, std::string_view others = "") {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || contains(others, c);
}
// Whether the text is not empty, and has only such characters.
bool is_word(std::string_view text, std::string_view others);
// The text with an underscore for every other character.
std::string as_word(std::string text, std::string_view others = "");

// The whole text must be the number.
std::optional<int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

// Seconds in "90", "1.5h", "2h30m" or "500ms".
std::optional<double> parse_duration(std::string_view text);
std::string format_duration(double seconds);

// "1 variant", "25,920 variants".
std::string count_of(size_t count, std::string_view noun);
std::string group_digits(std::string digits);

// Safe in a one-line message: no control characters, and cut short if it is long.
std::string one_line(std::string_view text, size_t limit = 200);

// How many characters must be inserted, removed or replaced to turn one text into the other.
size_t edit_distance(std::string_view a, std::string_view b);
// The candidate that takes the fewest edits to reach, ignoring case; empty if there are none.
std::string nearest_spelling(std::string_view word, const std::vector<std::string>& candidates);
// "the nearest is X, and ", or nothing if none is near.
std::string likely_meant(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace tunedb
