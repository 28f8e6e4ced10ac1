#pragma once

#include <memory>
#include <mutex>

#include "driver/processes/line_process.hpp"
#include "util/scratch_directory.hpp"

namespace tunedb {

// Importing PyTorch from a network disk can take minutes.
inline constexpr double most_loading_seconds = 600;

// The interpreter that runs benchmarks: the one that TUNEDB_PYTHON names, or else python3.
std::string python_program();
// Writes the worker's Python files and the module `tunedb` into a folder.
void write_python_files(const fs::path& folder);

// A temporary folder with the worker's Python files and the module `tunedb`.
class WorkerFiles {
public:
  WorkerFiles() { write_python_files(scratch_.path()); }
  const fs::path& folder() const { return scratch_.path(); }

private:
  ScratchDirectory scratch_;
};

// A Python process that has imported some installed libraries, and none of the user's code. Workers are forks
// of it, so that the libraries are imported once. python/worker/tunedb_forks.py is its program.
class ForkServer {
public:
  // `libraries` is the JSON that a worker gave. Files with the same libraries share a server, so that the two
  // sides of `ab` have the same luck with addresses and hashes.
  static std::shared_ptr<ForkServer> of(const std::string& libraries,
                                        const std::shared_ptr<const WorkerFiles>& files);

  ForkServer(std::string libraries, std::shared_ptr<const WorkerFiles> files)
      : libraries_(std::move(libraries)), files_(std::move(files)) {}

  // Starts a worker with these settings, in JSON. Any thread may call it. Throws TurnFailure.
  std::unique_ptr<LineProcess> fork(const std::string& settings);

private:
  void start();

  std::string libraries_;
  std::shared_ptr<const WorkerFiles> files_;
  std::mutex mutex_;
  std::optional<LineProcess> process_;  // It is started when the first worker is wanted.
};

}  // namespace tunedb
