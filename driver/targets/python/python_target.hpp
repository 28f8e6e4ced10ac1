#pragma once

#include "driver/engine/target.hpp"
#include "driver/targets/python/python_worker.hpp"

namespace tunedb {

// A Python file that has been loaded once, to see what it declares.
class PythonFile {
public:
  // Throws Error.
  explicit PythonFile(const fs::path& file);

  const fs::path& path() const { return path_; }
  const PythonDeclarations& declared() const { return declared_; }
  const fs::path& worker_folder() const { return worker_files_->folder(); }
  // Any thread may call this. Throws TurnFailure.
  std::unique_ptr<PythonWorker> new_worker(const Card& card) const;

private:
  fs::path path_;
  std::shared_ptr<const WorkerFiles> worker_files_;
  PythonDeclarations declared_;
  std::shared_ptr<ForkServer> server_;
};

// The benchmarks that a Python file declares with @tunedb.benchmark.
class PythonTarget : public Target {
public:
  // Throws UsageError for options that do not apply to Python.
  PythonTarget(std::shared_ptr<PythonFile> file, MeasuringOptions options);

  std::unique_ptr<TargetBenchmark> open(const std::string& benchmark) override;

private:
  std::shared_ptr<PythonFile> file_;
  MeasuringOptions options_;
};

}  // namespace tunedb
