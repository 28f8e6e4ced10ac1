#pragma once

#include <string>
#include <string_view>

#include "model/space.hpp"

// A manifest's commands are shell lines in which `{name}` stands for a value.
namespace tunedb {

// Whether the line holds `{name}`. The shell's own `${name}` does not count.
bool names_placeholder(std::string_view line, std::string_view name);

// The words of the line that stand in braces as a placeholder does, whether or not they are one.
std::vector<std::string> words_in_braces(std::string_view line);

// Puts each value in the place of its name, so that it stays one word of text, also between quotes and in
// here-documents. Braces around any other name are left alone.
std::string fill_placeholders(std::string_view line, const NamedValues& values);

}  // namespace tunedb
