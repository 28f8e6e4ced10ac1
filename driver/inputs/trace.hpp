#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/inputs/tracer.hpp"
#include "model/sweep.hpp"
#include "util/process.hpp"

namespace tunedb {

// One thing that a traced process did with a file.
struct FileAccess {
  FileUse use;  // It is never `none`, `updated` or `overwritten`.
  fs::path path;
  bool is_relative = false;      // Whether the process named it by a relative path.
  bool keeps_old_bytes = false;  // Whether it was opened only for writing, and not emptied.
};
using FileAccesses = std::vector<FileAccess>;

// Records which files some processes use. Tracing slows them, so nothing that is traced may be a sample.
class Trace {
public:
  // The log is kept in a temporary folder within `parent`.
  explicit Trace(const fs::path& parent) : folder_(parent) {}

  // The same command, traced with all its children.
  Command of(Command command) const;
  // Traces a running process and its new children while `work` runs. The process must allow that with
  // PR_SET_PTRACER.
  void of_process(pid_t process, const std::function<void()>& work) const;

  // In the order in which they were made; nothing if the machine forbids tracing.
  std::optional<FileAccesses> accesses() const;

private:
  fs::path log() const { return folder_ / "trace"; }
  std::vector<std::string> tracer_arguments(const char* mode) const;

  TemporaryDirectory folder_;
};

// Whether a path is a folder's own, or lies below it. Links are not followed.
bool is_within(const fs::path& path, const fs::path& folder);

// Base or a variant in one state. Base has no `parameters`.
struct TracedRun {
  NamedValues parameters;
  State state;
};

// Chooses the runs that are traced, since each costs a run of its own. They are base's in every state, and
// one for each value of each parameter. Once a variant has read a file that base does not, they are all. Any
// thread may use it.
class TraceSchedule {
public:
  // Says whether a run is to be traced, and takes it to be so from now on.
  bool is_due(const TracedRun& run);
  // Takes the user's files that a traced run has read. One that failed may not have come to all of them, so
  // it is due once more, and its values are due in other variants.
  void add(const TracedRun& run, const std::set<std::string>& files, const Exit& exit);

private:
  std::mutex mutex_;
  std::set<std::string> traced_values_;
  std::set<std::string> traced_runs_;
  std::set<std::string> failed_runs_;
  std::set<std::string> files_of_base_;
  bool traces_every_run_ = false;
};

}  // namespace tunedb
