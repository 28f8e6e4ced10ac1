#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "util/error.hpp"

// Text is UTF-8 everywhere. `read_text` of util/files.hpp is where a file's bytes become text.
namespace tunedb {

// What `read_text` throws for a binary file.
class NotText : public Error {
public:
  using Error::Error;
};

// One code point of a text, or one byte that is not valid UTF-8.
struct Character {
  int32_t code = -1;  // It is negative for such a byte.
  size_t bytes = 1;
  size_t columns = 1;  // On a terminal, an accent takes none and a Chinese character takes two.
};

// The text must not be empty.
Character first_character(std::string_view text);
// The columns that a text takes on a terminal.
size_t width_on_terminal(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);

}  // namespace tunedb
