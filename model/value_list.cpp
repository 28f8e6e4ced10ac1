#include "model/value_list.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

bool has_single_colon(std::string_view text) { return contains(replace_all(text, "::", ""), ":"); }

// The length of the first value, which a comma ends unless it stands between brackets.
size_t length_of_unquoted(std::string_view text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ',' && depth == 0) return i;
    if (contains("<([{", text.substr(i, 1))) ++depth;
    if (contains(">)]}", text.substr(i, 1)) && depth > 0) --depth;
  }
  if (depth > 0) throw Error("a bracket in '{}' is not closed; put the value in quotes", one_line(text, 60));
  return text.size();
}

// Text without quotes is refused where it is more likely a slip than a value.
Value unquoted_value(std::string_view text) {
  if (text.empty()) throw Error("a value is missing; write \"\" for empty text");
  Value value = parse_value(text);
  if (!std::holds_alternative<std::string>(value)) return value;
  const bool begins_with_number = parse_real(text.substr(0, text.find_first_of(" \t;"))).has_value();
  if (begins_with_number || has_single_colon(text) || contains(text, "..") || contains(text, "|") ||
      contains(text, "\n") || text.front() == '[' || text.front() == '{') {
    throw Error("'{}' is not one value; put commas between values, and quotes around such text",
                one_line(text, 60));
  }
  return value;
}

bool needs_quotes(const std::string& text) {
  return !is_word(text, "_-+=.: ") || trim(text) != text || has_single_colon(text) || contains(text, "..") ||
         parse_real(text.substr(0, text.find(' ')));
}

std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') {
      quoted += {'\\', c};
    } else if (c == '\n') {
      quoted += "\\n";
    } else if (std::iscntrl(static_cast<unsigned char>(c)) != 0) {
      quoted += fmt::format("\\x{:02x}", c);
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

// `rest` begins after a backslash.
char take_escaped(std::string_view& rest) {
  constexpr std::string_view letters = "nrt\\\"'";
  constexpr std::string_view meanings = "\n\r\t\\\"'";
  if (const size_t at = letters.find(rest.front()); at != std::string_view::npos) {
    rest.remove_prefix(1);
    return meanings[at];
  }
  unsigned char byte = 0;
  if (rest.size() < 3 || rest.front() != 'x' ||
      std::from_chars(rest.data() + 1, rest.data() + 3, byte, 16).ptr != rest.data() + 3) {
    throw Error("\\{} is no escape; write \\\\ for a backslash", one_line(rest.substr(0, 1)));
  }
  rest.remove_prefix(3);
  return static_cast<char>(byte);
}

double number_of_range(std::string_view text) {
  const auto number = parse_real(trim(text));
  if (!number) throw Error("'{}' is not a number", one_line(text, 60));
  return *number;
}

}  // namespace

std::string take_quoted(std::string_view& rest) {
  const char quote = rest.front();
  std::string text;
  for (rest.remove_prefix(1); !rest.empty();) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (c == quote) return text;
    text += c == '\\' && quote == '"' && !rest.empty() ? take_escaped(rest) : c;
  }
  throw Error("a closing {} is missing", quote);
}

std::vector<Value> parse_value_list(std::string_view text) {
  std::vector<Value> values;
  for (;; text.remove_prefix(1)) {
    if (values.size() == most_listed_values)
      throw Error("the limit is {} in a list", count_of(most_listed_values, "value"));
    text = trim(text);
    if (text.starts_with('"') || text.starts_with('\'')) {
      values.emplace_back(take_quoted(text));
      text = trim(text);
    } else {
      const size_t length = length_of_unquoted(text);
      values.push_back(unquoted_value(trim(text.substr(0, length))));
      text.remove_prefix(length);
    }
    if (text.empty()) return values;
    if (text.front() != ',') throw Error("a comma is missing before '{}'", one_line(text, 60));
  }
}

std::string value_list_text(const std::vector<Value>& values) {
  std::vector<std::string> items;
  for (const Value& value : values) {
    const auto* const text = std::get_if<std::string>(&value);
    const bool is_quoted = text != nullptr && (values.size() == 1 || needs_quotes(*text));
    items.push_back(is_quoted ? in_quotes(*text) : text_of(value));
  }
  return join(items, ",");
}

std::vector<Value> values_of_range(std::string_view first, std::string_view last, std::string_view step) {
  step = trim(step);
  const bool is_geometric = step.starts_with('*');
  if (is_geometric) step.remove_prefix(1);
  const double start = number_of_range(first);
  const double end = number_of_range(last);
  const double stride = number_of_range(step);
  if (is_geometric && (stride <= 1 || start <= 0))
    throw Error("a geometric range must start above 0, with a factor above 1");
  if (stride <= 0) throw Error("the step must be positive");
  if (end < start) throw Error("it ends before it starts");
  const bool is_whole = parse_integer(trim(first)) && parse_integer(trim(step));
  if (is_whole && std::max(std::abs(start), std::abs(end)) > 0x1p53)
    throw Error("its whole numbers must lie within 2^53");
  std::vector<Value> values;
  for (;;) {
    const auto index = static_cast<double>(values.size());
    double number = is_geometric ? start * std::pow(stride, index) : start + index * stride;
    // Rounding makes 0.1 + 2 * 0.1 the 0.3 that was meant, and -0.3 + 3 * 0.1 zero.
    if (!is_whole) {
      const double size = is_geometric ? number : std::max(std::abs(start), index * stride);
      const int decimals = size > 0 && size < 1e13 ? 13 - static_cast<int>(std::log10(size)) : 0;
      number = parse_real(fmt::format("{:.{}f}", number, decimals)).value_or(INFINITY) + 0.0;
    }
    if (number > end && !values.empty()) return values;
    if (values.size() == most_listed_values)
      throw Error("the limit is {} in such a range", count_of(most_listed_values, "value"));
    values.push_back(is_whole ? Value(static_cast<int64_t>(number)) : Value(number));
  }
}

}  // namespace tunedb
