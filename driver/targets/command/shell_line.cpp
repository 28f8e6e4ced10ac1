#include "driver/targets/command/shell_line.hpp"

#include <set>

#include "util/files.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Only bash tells how each command of a pipe ended. Its `pipefail` would count SIGPIPE, which is 141, and so
// skip what follows `yes | head &&`. These traps look at the last pipe before each command, and at the end of
// each function and subshell. They stand on one line, so that the script's lines keep their numbers.
constexpr const char* pipe_traps =
    R"sh(set +o posix -T; )sh"
    R"sh(tunedb_check() { while (($# > 1)); do (($1 == 0 || $1 == 141)) || tunedb_fail $1; shift; done; }; )sh"
    R"sh(tunedb_fail() { tunedb_check() { :; }; )sh"
    R"sh(echo "# A command that writes into a pipe ended with $1." >&2; exit $1; }; )sh"
    R"sh(tunedb_step() { tunedb_check "$@"; [[ ${tunedb_watched-} = "$BASHPID" ]] || )sh"
    R"sh({ tunedb_watched=$BASHPID; trap 'tunedb_check "${PIPESTATUS[@]}"' EXIT; }; }; )sh"
    R"sh(trap 'tunedb_step "${PIPESTATUS[@]}"' DEBUG RETURN; )sh";

bool script_has_pipe(std::string_view script) {
  ShellScanner scanner(script);
  while (!scanner.is_at_end()) scanner.take();
  return scanner.has_seen_pipe();
}

// Debian's sh leaves {a,b} alone, and its echo expands backslashes. A pipe must not change that.
bool sh_is_dash() {
  std::error_code absent;
  return fs::canonical("/bin/sh", absent).filename() == "dash";
}

constexpr std::string_view characters_of_names =
    "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

bool is_placeholder_at(std::string_view line, size_t at, std::string_view name) {
  return line[at] == '{' && (at == 0 || line[at - 1] != '$') && line.substr(at + 1).starts_with(name) &&
         line.substr(at + 1 + name.size()).starts_with('}');
}

}  // namespace

bool ShellScanner::Document::ends_with(std::string_view line) const {
  if (strips_tabs) line.remove_prefix(std::min(line.find_first_not_of('\t'), line.size()));
  return line == last_line;
}

std::string ShellScanner::take_text(size_t length) {
  std::string text(script_.substr(at_, length));
  at_ += text.size();
  return text;
}

// Takes `<<WORD`. If no later line is that word, this is a shift, as in $((1 << 4)).
std::string ShellScanner::take_announcement() {
  const std::string_view line = script_.substr(at_, script_.find('\n', at_) - at_);
  const size_t operator_length = line.starts_with("<<-") ? 3 : 2;
  const size_t start = std::min(line.find_first_not_of(" \t", operator_length), line.size());
  const std::vector<ShellWord> words =
      shell_words(line.substr(start, line.find_first_of(";&|<>()", start) - start));
  if (words.empty()) return take_text(2);
  const std::string& word = words.front().value;
  const Document document{.last_line = word,
                          .new_last_line = shell_quote(word) == word ? word : "tunedb_end",
                          .is_quoted = words.front().spelling != word,
                          .strips_tabs = operator_length == 3};
  if (std::ranges::none_of(split(script_.substr(at_ + line.size()), '\n'),
                           [&](std::string_view later) { return document.ends_with(later); }))
    return take_text(2);
  documents_.push_back(document);
  std::string spelled = take_text(start) + document.new_last_line;
  skip(words.front().spelling.size());
  return spelled;
}

// Takes the line that ends the current here-document, if that is next.
std::string ShellScanner::take_end_of_document() {
  const std::string_view line = script_.substr(at_, script_.find('\n', at_) - at_);
  if (script_[at_ - 1] != '\n' || !documents_.front().ends_with(line)) return "";
  std::string spelled = documents_.front().new_last_line;
  documents_.erase(documents_.begin());
  open_.pop_back();
  skip(line.size());
  return spelled;
}

std::string ShellScanner::take() {
  const std::string_view rest = script_.substr(at_);
  const char c = rest.front();
  const char within = open_.back();
  if (is_in_document()) {
    if (std::string end = take_end_of_document(); !end.empty()) return end;
    if (documents_.front().is_quoted) return (contains("\\$`", {&c, 1}) ? "\\" : "") + take_text(1);
  } else if (c == within && open_.size() > 1) {
    open_.pop_back();
    return take_text(1);
  }
  if (within == '\'') return take_text(1);
  if (c == '\\') return take_text(2);
  if (c == '`' || rest.starts_with("$(")) {
    open_ += c == '`' ? c : ')';
    return take_text(c == '`' ? 1 : 2);
  }
  if (within == '"' || is_in_document()) return take_text(1);

  // What is left is special only where commands stand.
  if (c == '#' && (at_ == 0 || contains(" \t\n;", script_.substr(at_ - 1, 1))))
    return take_text(rest.find('\n'));
  if (rest.starts_with("||") || rest.starts_with(">|")) return take_text(2);
  if (rest.starts_with("<<<")) return take_text(3);
  const bool is_inside_document = open_.find(document_mark) != std::string::npos;
  if (rest.starts_with("<<") && !is_inside_document) return take_announcement();
  if (c == '\n' && !documents_.empty() && !is_inside_document) open_ += document_mark;
  if (c == '"' || c == '\'' || c == '(') open_ += c == '(' ? ')' : c;
  if (c == '|') has_seen_pipe_ = true;
  return take_text(1);
}

std::string ShellScanner::expansion_of(const std::string& variable) const {
  std::string bare = "${" + variable + '}';
  if (open_.back() == '"' || is_in_document()) return bare;
  return open_.back() == '\'' ? "'\"" + bare + "\"'" : '"' + bare + '"';
}

std::vector<std::string> shell_arguments(const std::string& script) {
  // The shell's start is a part of a whole process's time, and sh starts sooner than bash.
  if (!script_has_pipe(script)) return {"sh", "-c", script};
  static const std::string like_sh = sh_is_dash() ? "set +B; shopt -s xpg_echo; " : "";
  // With --posix, bash reads no file at its start. The last `exit` has the last pipe looked at even if the
  // script sets a trap of its own for the end.
  return {"bash", "--posix", "-c", like_sh + pipe_traps + script + "\n\nexit", "sh"};
}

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
