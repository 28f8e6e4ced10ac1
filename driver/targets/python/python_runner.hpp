#pragma once

#include <mutex>

#include "driver/engine/target.hpp"
#include "driver/targets/python/python_worker.hpp"

namespace tunedb {

// A variant of a Python benchmark. Nothing is built, since the benchmark's function prepares it in a worker.
struct PythonVariant : Artifact {
  explicit PythonVariant(Variant codes) : variant(std::move(codes)) {}
  Variant variant;
};

// Gives base and each variant a worker of their own. In a sweep, base keeps its worker, and one that took
// long to start goes on to another variant, unless the last may have left a setting in it.
class PythonRunner : public Runner {
public:
  using WorkerMaker = std::function<std::unique_ptr<PythonWorker>(const Card&)>;

  PythonRunner(const DeclaredBenchmark& benchmark, TargetBenchmark& opened, WorkerMaker new_worker,
               size_t workers_for_variants)
      : benchmark_(benchmark),
        opened_(opened),
        new_worker_(std::move(new_worker)),
        workers_for_variants_(workers_for_variants) {}

  bool is_disturbed_by_builds() const override { return opened_.cards.front().device.is_cpu; }
  void require_same_sources() override { opened_.dependencies.require_unchanged(benchmark_.name); }
  bool lacks_output_of_base(const State& state) override;
  std::unique_ptr<Sampler> start_sampler(const Runnable& program, const SamplerRequest& request) override;
  size_t variants_at_once() const override { return workers_for_variants_; }
  void end_idle_processes(const Card& card) override;
  // Has a new worker prepare base's values, and keeps it for a variant if that took long. Any thread may call
  // it.
  void start_spare_worker(const SamplerRequest& request);

private:
  class WorkerSampler;

  // A worker, and the arguments of the launch that it holds.
  struct PreparedWorker {
    std::unique_ptr<PythonWorker> worker;
    std::optional<NamedValues> arguments;
    bool has_samples = false;
  };
  using IdleKey = std::pair<int, bool>;  // The card's index, and whether the worker is base's.

  const DeclaredBenchmark& benchmark_;
  TargetBenchmark& opened_;
  WorkerMaker new_worker_;
  size_t workers_for_variants_;
  static inline size_t runners_made = 0;
  size_t number_ = ++runners_made;  // It keeps the outputs of different bases apart.
  std::mutex mutex_;
  std::set<std::string> states_of_base_;  // Those in which base has had a turn.
  std::multimap<IdleKey, PreparedWorker> idle_;
};

}  // namespace tunedb
