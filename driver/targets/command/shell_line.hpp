#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "driver/targets/command/manifest.hpp"
#include "model/space.hpp"
#include "util/process.hpp"
#include "util/ranges.hpp"

// A manifest's commands are shell lines in which `{name}` stands for a value.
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

// Whether the line holds `{name}`. The shell's own `${name}` does not count.
bool names_placeholder(std::string_view line, std::string_view name);

// The words of the line that stand in braces as a placeholder does, whether or not they are one.
std::vector<std::string> words_in_braces(std::string_view line);

// Puts each value in the place of its name, so that it stays one word of text, also between quotes and in
// here-documents. Braces around any other name are left alone.
std::string fill_placeholders(std::string_view line, const NamedValues& values);

// The command that has the shell run a line in the manifest's folder. All that it prints goes to the log.
inline Command shell_line(const CommandBenchmark& benchmark, const std::string& line, double timeout) {
  return {.arguments = shell_arguments(line), .directory = benchmark.folder, .timeout = timeout};
}

// Adds the coordinates of a state or a workload, each under its axis's name without marks.
inline NamedValues with_coordinates(NamedValues values, const CommandBenchmark& benchmark,
                                    const Point& point) {
  for (const Coordinate& coordinate : point) {
    if (contains(benchmark.axes, coordinate.axis, &Axis::name))
      values.emplace_back(unmarked(coordinate.axis), coordinate.plain_value());
  }
  return values;
}

}  // namespace tunedb
