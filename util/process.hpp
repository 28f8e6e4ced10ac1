#pragma once

#include <sys/types.h>

#include <functional>
#include <limits>
#include <list>
#include <string>
#include <vector>

#include "util/files.hpp"

namespace tunedb {

// A program to start, and how.
struct Command {
  std::vector<std::string> arguments;
  fs::path directory;                    // empty: ours
  std::vector<std::string> environment;  // NAME=value, over ours
  double timeout = std::numeric_limits<double>::infinity();
  bool keep_stdout = false;  // whole and apart from the log
  // Whenever the kept output shows this text, the time-out begins anew.
  std::string sign_of_progress;
  int channel = -1;  // A descriptor that the child gets as its number 3.
};

// Both ends of a pipe, which no child inherits by accident.
struct Pipe {
  Descriptor reader;
  Descriptor writer;

  Pipe();
};

// The program of this name on PATH; empty if there is none.
fs::path find_program(const std::string& name);
// Whether a name is a program on PATH, or a path is a program.
bool has_program(const std::string& name);

// Starts children, each in a process group of its own. A process beside ours ends those groups if we are
// killed.
class ChildReaper {
public:
  ChildReaper();
  ~ChildReaper();
  ChildReaper(const ChildReaper&) = delete;
  ChildReaper& operator=(const ChildReaper&) = delete;

  pid_t spawn(const Command& command, int out, int err);
  // The group is gone, and its number may be given to another.
  void release(pid_t group);

private:
  Pipe news_;
  pid_t pid_ = 0;
};

// Seconds on a clock that never goes back.
double monotonic_seconds();
// Seconds since 1970.
double wall_clock();

// How a child process ended.
struct Exit {
  int code = 0;
  int signal = 0;
  bool timed_out = false;
  double seconds = 0;
  std::string log;  // the start and the end of what it printed
  std::string output;
  double peak_memory = 0;  // The most bytes that it, or any one of its children, held.

  bool succeeded() const { return code == 0 && signal == 0 && !timed_out; }
  // "exit code 1", "signal 6 (Aborted)" or "no end after 10.0 s".
  std::string describe() const;
};

// Child processes, each in a process group of its own, that are waited for on one thread.
// No process of those groups outlives the pool.
class ProcessPool {
public:
  using Callback = std::function<void(Exit)>;

  ProcessPool();
  ~ProcessPool();
  ProcessPool(const ProcessPool&) = delete;
  ProcessPool& operator=(const ProcessPool&) = delete;

  pid_t start(const Command& command, Callback on_exit);
  // Ends a child without calling back.
  void cancel(pid_t child_id);
  // Returns after calling back for the children that ended, or after `seconds`. Throws Interrupted.
  void wait(double seconds);
  bool empty() const;
  // Ends every child without calling back.
  void stop_all();

private:
  struct Child;
  void poll_children(double seconds);

  ChildReaper reaper_;
  std::list<Child> children_;
};

Exit run_process(const Command& command);
// Leaves the start and the end, as in an Exit's log.
void shorten_log(std::string& log);

}  // namespace tunedb
