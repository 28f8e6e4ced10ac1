#include "driver/targets/cmake/source_text.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace tunedb {
namespace {

bool is_name_character(char c) { return is_word_character(c, "_$"); }

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

// Reads one line after another.
class LineLexer {
public:
  explicit LineLexer(std::string_view text) : text_(text) {}

  bool is_done() const { return at_ >= text_.size(); }

  SourceLine next() {
    SourceLine line{.number = number_};
    const size_t start = at_;
    while (!is_done() && text_[at_] != '\n') read_piece(line);
    at_ = std::min(at_ + 1, text_.size());
    line.text = text_.substr(start, at_ - start);
    number_ += static_cast<size_t>(std::ranges::count(line.text, '\n'));
    if (!line.text.ends_with('\n')) line.text += '\n';
    return line;
  }

private:
  bool sees(std::string_view start) const { return text_.substr(at_).starts_with(start); }

  bool skip_continuation() {
    const size_t length = sees("\\\n") ? 2 : sees("\\\r\n") ? 3 : 0;
    at_ += length;
    return length > 0;
  }

  void skip_past(std::string_view end, size_t from) {
    const size_t found = text_.find(end, from);
    at_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  void read_piece(SourceLine& line) {
    if (skip_continuation()) return;
    if (sees("//")) {
      while (!is_done() && text_[at_] != '\n') at_ += skip_continuation() ? 0 : 1;
    } else if (sees("/*")) {
      skip_past("*/", at_ + 2);
      line.code += ' ';
    } else if (std::isspace(static_cast<unsigned char>(text_[at_])) != 0) {
      line.code += ' ';
      ++at_;
    } else {
      const size_t start = at_;
      skip_token();
      line.code += line.tokens.emplace_back(text_.substr(start, at_ - start));
    }
  }

  void skip_token() {
    const size_t start = at_;
    if (text_[at_] == '"' || text_[at_] == '\'') return skip_literal();
    if (!is_name_character(text_[at_])) {
      at_ += sees("::") || sees("->") ? 2 : 1;
      return;
    }
    // A number may hold apostrophes between its digits.
    while (!is_done() && (is_name_character(text_[at_]) || (text_[at_] == '\'' && is_digit(text_[start]))))
      ++at_;
    const std::string_view word = text_.substr(start, at_ - start);
    const bool is_raw = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
    const size_t opening = is_raw && sees("\"") ? text_.find('(', at_) : std::string_view::npos;
    if (opening != std::string_view::npos)
      skip_past(')' + std::string(text_.substr(at_ + 1, opening - at_ - 1)) + '"', opening);
  }

  // An apostrophe in the text of an #error has no partner, so a literal ends with its line at the latest.
  void skip_literal() {
    const char quote = text_[at_++];
    while (!is_done() && text_[at_] != quote && text_[at_] != '\n') {
      if (!skip_continuation()) at_ = std::min(text_.size(), at_ + (text_[at_] == '\\' ? 2 : 1));
    }
    if (!is_done() && text_[at_] == quote) ++at_;
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t number_ = 1;
};

// Whether a statement that goes on with `(` declares a function. Its last token must then be a name that a
// return type stands before, outside any parentheses and initializer.
bool ends_in_function_name(const std::vector<std::string>& statement) {
  static const std::set<std::string> keywords = {"decltype", "alignas",  "noexcept",     "requires",
                                                 "sizeof",   "operator", "static_assert"};
  if (statement.size() < 2 || std::ranges::count(statement, "(") != std::ranges::count(statement, ")"))
    return false;
  const std::string& name = statement.back();
  const std::string& before = statement[statement.size() - 2];
  const bool is_macro = std::ranges::none_of(name, [](unsigned char c) { return std::islower(c) != 0; });
  return is_identifier(name) && !is_macro && !name.starts_with("__") && !keywords.contains(name) &&
         (is_identifier(before) || before == ">" || before == "&" || before == "*" || before == ")");
}

}  // namespace

std::string_view SourceLine::directive() const {
  return is_directive() && tokens.size() > 1 ? std::string_view(tokens[1]) : "";
}

std::string_view SourceLine::operand() const {
  return is_directive() && tokens.size() > 2 ? std::string_view(tokens[2]) : "";
}

std::vector<SourceLine> source_lines(std::string_view text) {
  std::vector<SourceLine> lines;
  for (LineLexer lexer(text); !lexer.is_done();) lines.push_back(lexer.next());
  return lines;
}

bool is_identifier(std::string_view token) {
  return !token.empty() && !is_digit(token.front()) && std::ranges::all_of(token, is_name_character);
}

void Declarations::add(const SourceLine& line) {
  for (const std::string& token : line.tokens) add_token(token);
}

void Declarations::add_token(const std::string& token) {
  if (token == "{") open_scope();
  if (token == "}" && scopes_.size() > 1) scopes_.pop_back();
  if (token == "{" || token == "}" || token == ";") return statement_.clear();
  if (!scopes_.back().is_namespace) return;
  if (token == "(" && ends_in_function_name(statement_)) functions.insert(statement_.back());
  statement_.push_back(token);
}

void Declarations::open_scope() {
  const auto keyword = std::ranges::find(statement_, "namespace");
  if (keyword == statement_.end()) {
    scopes_.emplace_back();
    return;
  }
  Scope scope = scopes_.back();
  scope.is_listed = scope.is_listed && keyword + 1 != statement_.end() && !contains(statement_, "inline");
  for (auto token = keyword + 1; scope.is_listed && token != statement_.end(); ++token) {
    if (*token == "::") continue;
    scope.is_listed = is_identifier(*token);
    scope.name += (scope.name.empty() ? "" : "::") + *token;
    if (scope.is_listed) namespaces.insert(scope.name);
  }
  scopes_.push_back(std::move(scope));
}

}  // namespace tunedb
