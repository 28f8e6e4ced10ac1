#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tunedb {

// One line of C, C++ or CUDA as the preprocessor sees it. A backslash, a comment or a raw string can make it
// span several lines of the file.
struct SourceLine {
  size_t number = 0;  // Of its first line in the file, from 1.
  std::string text;   // As it is written, with its line ending.
  std::string code;   // Without comments, on one line.
  // Names, numbers, literals with their quotes, `::`, `->` and single punctuation marks.
  std::vector<std::string> tokens;

  bool is_directive() const { return !tokens.empty() && tokens.front() == "#"; }
  // The word after the `#`, such as "include"; empty for any other line.
  std::string_view directive() const;
  // The token after that word, such as the macro that is defined.
  std::string_view operand() const;
};

// Splits any text, however malformed, without expanding or evaluating anything.
std::vector<SourceLine> source_lines(std::string_view text);

bool is_identifier(std::string_view token);

// The namespaces and the free functions that some code declares, found from its braces alone. Macros are not
// expanded, so it may miss some.
class Declarations {
public:
  // Takes the lines of code in their order, without the directives.
  void add(const SourceLine& line);

  // Each is spelled in full, as in "a::b". Those inside an unnamed or inline namespace are left out.
  std::set<std::string> namespaces;
  std::set<std::string> functions;

private:
  // What an open brace began.
  struct Scope {
    bool is_namespace = false;
    bool is_listed = false;  // Whether it is among `namespaces`.
    std::string name;
  };

  void add_token(const std::string& token);
  void open_scope();

  std::vector<Scope> scopes_ = {{true, true, ""}};
  std::vector<std::string> statement_;  // The tokens at namespace scope since the last `;`, `{` or `}`.
};

}  // namespace tunedb
