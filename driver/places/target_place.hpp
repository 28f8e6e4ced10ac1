#pragma once

#include "driver/engine/target.hpp"

namespace tunedb {

class PythonFile;

// Where benchmarks are found. This is the one place that knows every kind of target.
class TargetPlace {
public:
  // `file` is a manifest or a Python file. If it is empty, the directory's tunedb.toml is used, or else the
  // directory is taken for a build directory of CMake's.
  explicit TargetPlace(fs::path directory, const fs::path& file = {});

  // Compiles nothing. Throws Error.
  std::unique_ptr<BenchmarkList> list() const;
  std::unique_ptr<Target> open(const MeasuringOptions& options) const;
  // The folder of the benchmarks' sources; empty if it is not known.
  fs::path source_folder() const;

  const fs::path& directory() const { return directory_; }
  // The manifest or Python file; empty for a build directory.
  const fs::path& file() const { return file_; }

private:
  bool is_python() const;
  const std::shared_ptr<PythonFile>& python_file() const;

  fs::path directory_;
  fs::path file_;
  mutable std::shared_ptr<PythonFile> python_file_;  // It is loaded when it is first needed.
};

}  // namespace tunedb
