#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "driver/inputs/tracer.hpp"
#include "util/process.hpp"

namespace tunedb {

// One thing that a traced process did with a file.
struct FileAccess {
  FileUse use;  // It is never `none` or `updated`.
  fs::path path;
  bool is_relative = false;  // Whether the process named it by a relative path.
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

}  // namespace tunedb
