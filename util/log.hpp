#pragma once

#include <fmt/core.h>

#include <iosfwd>
#include <set>
#include <string>
#include <utility>
#include <vector>

// Progress, notices and warnings: everything that is not a result.
namespace tunedb::log {

// How serious a message is.
enum class Level { note, warning, error };

// Sends messages to a stream for as long as it lives. Without one they are dropped.
class Destination {
public:
  // On a `terminal` messages are coloured, and a status line is kept below them.
  Destination(std::ostream& stream, bool terminal);
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
};

// Also keeps the warnings and errors of this thread, for as long as it lives.
class Transcript {
public:
  Transcript();
  ~Transcript();
  Transcript(const Transcript&) = delete;
  Transcript& operator=(const Transcript&) = delete;

  // This thread's; null if it has none. A thread that works for another takes that one's.
  static Transcript*& current();

  std::vector<std::string> messages;  // the first few, each once
};

// A warning or an error that was already given is not repeated.
void write(Level level, const std::string& message);
// Messages that a function returns with its result, for its caller to write.
using Messages = std::set<std::pair<Level, std::string>>;
inline void write(const Messages& messages) {
  for (const auto& [level, message] : messages) write(level, message);
}
// After an error, a command goes on but does not succeed.
size_t error_count();

bool has_status_line();
// Redraws the status line; empty text removes it. A pipe gets it as a line after each half minute of silence.
void status_line(const std::string& text);

template <class... Args>
void note(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::note, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tunedb::log
