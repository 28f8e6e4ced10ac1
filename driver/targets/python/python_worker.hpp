#pragma once

#include "driver/engine/sampler.hpp"
#include "driver/targets/declared/declared_benchmark.hpp"
#include "util/process.hpp"
#include "util/scratch_directory.hpp"

namespace tunedb {

// What a Python file declares, and what its results depend on.
struct PythonDeclarations {
  std::vector<DeclaredBenchmark> benchmarks;
  std::string settings;      // The file's code, and the versions of Python and of the imported packages.
  std::set<fs::path> files;  // The file itself, and the user's own modules that it imports.
};

// A temporary folder with the worker's Python files and the module `tunedb`.
class WorkerFiles {
public:
  WorkerFiles();
  const fs::path& folder() const { return scratch_.path(); }

private:
  ScratchDirectory scratch_;
};

// A Python process that has loaded the user's file, and holds one prepared variant at a time. It is stopped
// between requests, so that its idle threads cannot slow another's turn. The requests throw TurnFailure.
class PythonWorker {
public:
  // With a `card`, that is the only one that it sees. The file is loaded while the caller goes on.
  PythonWorker(std::shared_ptr<const WorkerFiles> files, fs::path file, const std::string& card);
  ~PythonWorker();
  PythonWorker(const PythonWorker&) = delete;
  PythonWorker& operator=(const PythonWorker&) = delete;

  // Throws Error.
  PythonDeclarations describe();
  // Calls the benchmark's function. Returns the reason if that skips the state.
  std::optional<std::string> prepare(const std::string& benchmark, const NamedValues& values, double timeout);
  Turn take_turn(size_t samples, int core, double timeout);

  bool is_alive() const { return !exit_; }
  // Lets it begin to end, so that several can do so side by side.
  void dismiss();

private:
  // Returns the answer to a request. Both are JSON.
  std::string ask(const std::string& request, double timeout);
  std::string receive(double timeout);
  std::string log() const;

  std::shared_ptr<const WorkerFiles> files_;
  fs::path file_;
  TemporaryDirectory folder_;
  ProcessPool pool_;
  Descriptor channel_;
  pid_t pid_ = 0;
  bool has_loaded_ = false;
  bool is_at_work_ = true;
  std::optional<Exit> exit_;
};

}  // namespace tunedb
