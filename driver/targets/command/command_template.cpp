#include "driver/targets/command/command_template.hpp"

#include <algorithm>
#include <set>

#include "driver/targets/command/shell_script.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr std::string_view characters_of_names =
    "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

bool is_placeholder_at(std::string_view line, size_t at, std::string_view name) {
  return line[at] == '{' && (at == 0 || line[at - 1] != '$') && line.substr(at + 1).starts_with(name) &&
         line.substr(at + 1 + name.size()).starts_with('}');
}

}  // namespace

std::vector<std::string> words_in_braces(std::string_view line) {
  std::vector<std::string> words;
  for (size_t at = line.find('{'); at != std::string_view::npos; at = line.find('{', at + 1)) {
    const std::string_view rest = line.substr(at + 1);
    const std::string_view word = rest.substr(0, rest.find_first_not_of(characters_of_names));
    if (!word.empty() && is_placeholder_at(line, at, word)) words.emplace_back(word);
  }
  return words;
}

bool names_placeholder(std::string_view line, std::string_view name) {
  for (size_t at = line.find('{'); at != std::string_view::npos; at = line.find('{', at + 1)) {
    if (is_placeholder_at(line, at, name)) return true;
  }
  return false;
}

// A value with special characters is given to the shell as a variable. The shell never reads a variable's
// value as code, even if ShellScanner has mistaken the place.
std::string fill_placeholders(std::string_view line, const NamedValues& values) {
  std::set<std::string> assignments;
  std::string filled;
  for (ShellScanner scanner(line); !scanner.is_at_end();) {
    const auto named = std::ranges::find_if(
        values, [&](const auto& one) { return is_placeholder_at(line, scanner.position(), one.first); });
    if (named == values.end()) {
      filled += scanner.take();
      continue;
    }
    const std::string text = text_of(named->second);
    // After a variable's name, as in $HOME{x}, plain text would become a part of that name.
    const size_t before = filled.find_last_not_of(characters_of_names);
    const bool follows_variable = before != std::string::npos && filled[before] == '$';
    // In a here-document, plain text could be the word that ends it.
    if (shell_quote(text) == text && !follows_variable && !scanner.is_in_document()) {
      filled += text;
    } else {
      assignments.insert("tunedb_" + named->first + '=' + shell_quote(text) + "; ");
      filled += scanner.expansion_of("tunedb_" + named->first);
    }
    scanner.skip(named->first.size() + 2);
  }
  return join({assignments.begin(), assignments.end()}, "") + filled;
}

}  // namespace tunedb
