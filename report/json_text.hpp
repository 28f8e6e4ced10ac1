#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/output.hpp"

// Pieces of JSON, appended to a buffer, so that a large document is never held whole.
namespace tunedb {

void append_json(std::string& buffer, std::string_view text);
void append_json(std::string& buffer, double number);
// In the fewest digits that give each float back.
void append_json(std::string& buffer, std::span<const float> numbers);
void append_json_cell(std::string& buffer, const Cell& cell);

// A JSON string is a Python string too.
inline std::string json_of_cell(const Cell& cell) {
  std::string text;
  append_json_cell(text, cell);
  return text;
}

// Appends `"key":value`, after a comma unless it is the first in its object.
template <class Value>
void append_member(std::string& buffer, std::string_view key, const Value& value) {
  if (!buffer.ends_with('{')) buffer += ',';
  append_json(buffer, key);
  buffer += ':';
  if constexpr (std::is_same_v<Value, Cell>) {
    append_json_cell(buffer, value);
  } else {
    append_json(buffer, value);
  }
}

}  // namespace tunedb
