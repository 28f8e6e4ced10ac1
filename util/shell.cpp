#include "util/shell.hpp"

#include "util/text.hpp"

namespace tunedb {

std::vector<ShellWord> shell_words(std::string_view command) {
  std::vector<ShellWord> words;
  for (size_t at = command.find_first_not_of(" \t"); at < command.size();
       at = command.find_first_not_of(" \t", at)) {
    const size_t start = at;
    std::string value;
    for (char quote = 0; at < command.size(); ++at) {
      const char c = command[at];
      const bool escapes = c == '\\' && quote != '\'' && at + 1 < command.size() &&
                           (quote == 0 || contains("\"\\$`", command.substr(at + 1, 1)));
      if (quote == 0 && (c == ' ' || c == '\t')) break;
      if (escapes) {
        value += command[++at];
      } else if (quote == 0 && (c == '"' || c == '\'')) {
        quote = c;
      } else if (quote != 0 && c == quote) {
        quote = 0;
      } else {
        value += c;
      }
    }
    words.push_back({command.substr(start, at - start), std::move(value)});
  }
  return words;
}

std::vector<std::string> shell_values(std::string_view command) {
  std::vector<std::string> values;
  for (ShellWord& word : shell_words(command)) values.push_back(std::move(word.value));
  return values;
}

std::string shell_quote(std::string_view value) {
  if (is_word(value, "-_./=:,+@%")) return std::string(value);
  return "'" + replace_all(value, "'", "'\\''") + "'";
}

std::string shell_command(const std::vector<std::string>& arguments) {
  std::vector<std::string> quoted = mapped(arguments, shell_quote);
  return join(quoted, " ");
}

}  // namespace tunedb
