#pragma once

#include <string>
#include <string_view>
#include <vector>

// What tunedb must know of the shell's language to run a user's commands.
namespace tunedb {

// Walks through a script piece by piece, and knows which quotes or which here-document hold at each place.
class ShellScanner {
public:
  explicit ShellScanner(std::string_view script) : script_(script) {}

  bool is_at_end() const { return at_ >= script_.size(); }
  size_t position() const { return at_; }
  bool is_in_document() const { return open_.back() == document_mark; }
  // Whether the pieces so far held the operator `|`.
  bool has_seen_pipe() const { return has_seen_pipe_; }

  // Takes the next piece, and returns text that means the same. That differs only for a here-document whose
  // word is quoted. It becomes an unquoted one with escapes, so that a variable can be expanded in it.
  std::string take();
  // Passes over text that is no part of the script.
  void skip(size_t length) { at_ += length; }
  // The text that expands a variable to exactly its value at this place.
  std::string expansion_of(const std::string& variable) const;

private:
  static constexpr char document_mark = '\1';

  // A here-document that has been announced, and has not ended yet.
  struct Document {
    std::string last_line;
    std::string new_last_line;  // The same, unless that cannot stand without quotes.
    bool is_quoted = false;
    bool strips_tabs = false;

    bool ends_with(std::string_view line) const;
  };

  std::string take_text(size_t length);
  std::string take_announcement();
  std::string take_end_of_document();

  std::string_view script_;
  size_t at_ = 0;
  std::string open_{'\0'};  // The characters that will close what is open, the innermost last.
  std::vector<Document> documents_;
  bool has_seen_pipe_ = false;
};

// The program and arguments that run a script as `sh` does, except that it fails as soon as a command fails
// whose output goes into a pipe. A command that only lost its reader, as in `yes | head`, has not failed.
std::vector<std::string> shell_arguments(const std::string& script);

}  // namespace tunedb
