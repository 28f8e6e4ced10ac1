#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tunedb {

// One word of a shell line.
struct ShellWord {
  std::string_view spelling;  // as it stands in the command
  std::string value;          // with quotes and escapes removed
};

// Splits at unquoted blanks. Nothing is expanded.
std::vector<ShellWord> shell_words(std::string_view command);
std::vector<std::string> shell_values(std::string_view command);
std::string shell_quote(std::string_view value);
std::string shell_command(const std::vector<std::string>& arguments);

}  // namespace tunedb
