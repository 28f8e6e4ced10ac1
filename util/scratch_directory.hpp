#pragma once

#include "util/process.hpp"

namespace tunedb {

// A temporary folder that goes even after a `kill -9`, because a process beside ours waits to remove it.
class ScratchDirectory {
public:
  explicit ScratchDirectory(const fs::path& parent = fs::temp_directory_path());
  ~ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

private:
  void start_remover();
  void stop_remover() const;

  fs::path path_;
  Pipe to_remover_;  // The remover reads from it, and so learns when this process has ended.
  pid_t remover_ = 0;
};

}  // namespace tunedb
