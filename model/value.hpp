#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tunedb {

// What a tuning parameter is set to: a whole number, a real number, or text such as a type or a flag.
using Value = std::variant<int64_t, double, std::string>;

// The parameters of one variant, by their labels.
using NamedValues = std::vector<std::pair<std::string, Value>>;

// Sorts numbers by size, so that 1 and 1.0 are equivalent, and puts text after them.
struct ValueOrder {
  bool operator()(const Value& a, const Value& b) const;
};

// Text that spells a number becomes that number.
Value parse_value(std::string_view text);
// The value as a compiler is given it. `parse_value` reads a number back with the same type.
std::string text_of(const Value& value);
// The value as a number; NaN for text.
double number_in(const Value& value);

// At most 24 letters, digits and dashes, which depend on the value alone: `16`, `0p5` for 0.5, `-O2`, and
// `row-major` for row_major. Text that is neither a word nor a flag is abridged, and ends in a digest.
std::string spelling_in_label(const Value& value);

// The value that has this spelling; none for abridged text.
std::optional<Value> value_spelled(std::string_view spelling);

}  // namespace tunedb
