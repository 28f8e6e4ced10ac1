#pragma once

#include <span>

#include "driver/engine/output_comparison.hpp"
#include "driver/engine/plan.hpp"
#include "driver/engine/runner.hpp"
#include "driver/inputs/dependency_tracker.hpp"
#include "model/space.hpp"

// A target is one way of building and running benchmarks, such as a CMake build directory. The engine knows
// targets only through this file, compiler.hpp and runner.hpp.
namespace tunedb {

// The benchmarks of a target, as far as they are known without building anything.
class BenchmarkList {
public:
  virtual ~BenchmarkList() = default;
  virtual std::vector<std::string> benchmarks() const = 0;
  // Throws Error, so that a malformed range spoils only its own benchmark.
  virtual Space space(const std::string& benchmark) const = 0;

  std::string toolkit;
  std::string revision;
  bool is_cccl = false;  // Whether the benchmarks are those of a build directory of CCCL.
};

// A digest of each kernel's machine code, by its architecture, such as "sm_90", and its name.
using KernelDigests = std::map<std::string, std::map<std::string, std::string>>;

// What came of comparing one variant's output with base's, apart from any sample.
struct OutputVerdict {
  std::string checked;  // These two are as in a Trial.
  std::string check_note;
  std::optional<TurnFailure> failure;
};

// One benchmark whose base is built.
class TargetBenchmark {
public:
  // `folder` holds the benchmark's manifest, Python file or sources.
  explicit TargetBenchmark(const fs::path& folder) : dependencies(folder) {}
  virtual ~TargetBenchmark() = default;
  virtual Compiler& compiler() = 0;
  virtual Runner& runner() = 0;
  virtual EventLoop& events() = 0;

  // Runs base, traced and untimed, in the request's one state. Returns false if it fails. By default it gets
  // a turn without samples.
  virtual bool trace_base(const SamplerRequest& request);
  // Variants with the same key are the same program. It is empty where that cannot be told without a build.
  virtual std::string program_key(const Point& /*workload*/, const Variant& /*variant*/) { return ""; }
  // A target whose samplers cannot see outputs may compare them here, once for each finalist. It then returns
  // a verdict for each variant. The caller does not hold the card's lock.
  virtual std::vector<OutputVerdict> check_outputs(const Workload& /*workload*/,
                                                   const std::vector<Variant>& /*variants*/,
                                                   const Card& /*card*/) {
    return {};
  }
  // There are none if the program has no device code, or if that cannot be read.
  virtual KernelDigests kernels_of(const Runnable& /*program*/) { return {}; }

  // Its names, space and sub-benchmarks, as a sweep without a device or results. A target that knows all its
  // inputs gives it a fingerprint too, and then nothing is traced.
  Sweep description;
  DependencyTracker dependencies;
  OutputRules output_rules;
  std::vector<Card> cards;
};

// Says that the variants of a batch do not behave as single builds do, so no batch's results can be trusted.
class UnfaithfulBatches : public std::exception {};

// Says that base does not build, with what is to be stored of that.
class BaseBuildError : public Error {
public:
  BaseBuildError(Sweep built, TrialRecord result)
      : Error("{}.base does not build: {}", built.benchmark, result.trial.message),
        description(std::make_shared<Sweep>(std::move(built))),
        failure(std::make_shared<TrialRecord>(std::move(result))) {}

  std::shared_ptr<const Sweep> description;
  std::shared_ptr<const TrialRecord> failure;
};

// Builds the bases of its benchmarks.
class Target {
public:
  virtual ~Target() = default;
  // Builds these bases side by side, so that `open` need not build them one by one.
  virtual void build_ahead(std::span<const std::string> /*benchmarks*/) {}
  // The result must not outlive the target. Throws BaseBuildError or another Error.
  virtual std::unique_ptr<TargetBenchmark> open(const std::string& benchmark) = 0;
  // Does beforehand what the tasks of a job array cannot do side by side. They will find `folder` in
  // TUNEDB_PREPARED. Throws Error.
  virtual void prepare_for_tasks(std::span<const std::string> /*benchmarks*/, const fs::path& /*folder*/) {}
};

}  // namespace tunedb
