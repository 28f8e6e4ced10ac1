#pragma once

#include "driver/targets/python/fork_server.hpp"
#include "driver/targets/python/python_messages.hpp"

namespace tunedb {

// What a Python file declares, and what its results depend on.
struct PythonDeclarations {
  std::vector<PythonBenchmark> benchmarks;
  std::string code;    // It lacks the comments, and what the decorators say is to be tried.
  std::string python;  // The interpreter's version and place.
  bool may_use_gpu = false;
  bool starts_a_device = false;     // Whether loading it starts what no fork inherits, as OpenCL is.
  std::vector<fs::path> installed;  // The modules of Python and its packages that it imports.
  // These two are JSON: the installed libraries that it imports, and the `sys.path` that it started with.
  std::string libraries;
  std::string search_path;
};

// A call of a benchmark's function.
struct Preparation {
  std::string benchmark;
  NamedValues values;
  bool is_base = false;
  bool is_watched =
      false;  // The worker then follows what the variant does, to tell whether another may come after it.
  std::string reference;  // The name of the folder in which the workers keep base's outputs in this state.
};

// A Python process that holds one prepared variant at a time. It loads the user's file at the first request.
// The requests throw TurnFailure.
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
  // Calls the benchmark's function. Returns the reason if that skips the state.
  std::optional<std::string> prepare(const Preparation& wanted, const OutputRules& rules, double timeout);
  // Returns none if an earlier variant may have left a setting that would count for this one.
  std::optional<Turn> take_turn(size_t samples, int core, bool checks_again, const OutputRules& rules,
                                double timeout);

  // Whether it took long to start, and could serve another variant.
  bool is_worth_reusing() const { return is_worth_reusing_; }
  // Whether its latest turn used a GPU.
  bool uses_gpu() const { return uses_gpu_; }
  pid_t process() const { return process_->answering_process(); }
  const fs::path& folder() const { return folder_.path(); }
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
  bool uses_gpu_ = false;
  bool is_worth_reusing_ = false;
};

}  // namespace tunedb
