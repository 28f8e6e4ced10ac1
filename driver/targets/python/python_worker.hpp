#pragma once

#include "driver/engine/sampler.hpp"
#include "driver/targets/declared/declared_benchmark.hpp"
#include "driver/targets/python/fork_server.hpp"

namespace tunedb {

// What a Python file declares, and what its results depend on.
struct PythonDeclarations {
  std::vector<DeclaredBenchmark> benchmarks;
  std::string settings;      // The file's code, and the versions of Python and of the imported packages.
  std::set<fs::path> files;  // The file itself, and the user's own modules that it imports.
  // These two are JSON: the installed libraries that it imports, and the `sys.path` that it started with.
  std::string libraries;
  std::string search_path;
};

// A Python process that has loaded the user's file, and holds one prepared variant at a time. The file is
// loaded while the caller goes on. The requests throw TurnFailure.
class PythonWorker {
public:
  // A new interpreter, to see what the file declares.
  PythonWorker(std::shared_ptr<const WorkerFiles> files, fs::path file);
  // A fork. With a `card`, that is the only one that it sees.
  PythonWorker(std::shared_ptr<const WorkerFiles> files, fs::path file, ForkServer& server,
               const PythonDeclarations& declared, const std::string& card);
  ~PythonWorker();
  PythonWorker(const PythonWorker&) = delete;
  PythonWorker& operator=(const PythonWorker&) = delete;

  // Throws Error.
  PythonDeclarations describe();
  // Calls the benchmark's function. Returns the reason if that skips the state. With `is_watched`, the worker
  // follows what the variant does, to tell whether another may come after it.
  std::optional<std::string> prepare(const std::string& benchmark, const NamedValues& values, bool is_watched,
                                     double timeout);
  // Returns none if an earlier variant may have left a setting that would count for this one.
  std::optional<Turn> take_turn(size_t samples, int core, double timeout);

  // Whether it took long to start, and could serve another variant.
  bool is_worth_reusing() const { return is_worth_reusing_; }
  double resident_bytes() const { return process_->resident_bytes(); }

private:
  // Returns the answer to a request. Both are JSON.
  std::string ask(const std::string& request, double timeout);
  std::string checked(const std::optional<std::string>& answer);

  std::shared_ptr<const WorkerFiles> files_;
  fs::path file_;
  TemporaryDirectory folder_;
  std::unique_ptr<LineProcess> process_;
  bool has_loaded_ = false;
  bool is_idle_ = false;
  bool is_worth_reusing_ = false;
};

}  // namespace tunedb
