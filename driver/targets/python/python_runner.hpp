#pragma once

#include "driver/targets/declared/sampled_runner.hpp"
#include "driver/targets/python/python_worker.hpp"

namespace tunedb {

// A variant of a Python benchmark. Nothing is built, since the benchmark's function prepares it in a worker.
struct PythonVariant : Artifact {
  explicit PythonVariant(Variant codes) : variant(std::move(codes)) {}
  Variant variant;
};

// Measures a Python benchmark in long-lived workers. Base has a worker to itself, and each other one holds
// one variant at a time, so a setting that a variant makes for its whole process reaches no other's turn.
class PythonRunner : public SampledRunner {
public:
  using WorkerMaker = std::function<std::unique_ptr<PythonWorker>(const Card&)>;

  PythonRunner(const DeclaredBenchmark& benchmark, WorkerMaker new_worker, size_t workers_for_variants,
               ProcessEvents& events, SourceFiles& sources);
  ~PythonRunner() override;

  std::unique_ptr<Sampler> start_sampler(const Runnable& member, const State& state, const Card& card,
                                         double timeout) override;
  size_t most_at_once() const override { return workers_for_variants_; }
  std::unique_ptr<Sampler> start_in_slot(const RunRequest& request, const Runnable& member,
                                         const State& state, size_t slot) override;
  void add_card(int index);

private:
  struct Slot;
  class SlotSampler;

  void before_turns(const RunRequest& request) override;
  NamedValues arguments_of(const Runnable& member, const State& state) const;

  const DeclaredBenchmark& benchmark_;
  WorkerMaker new_worker_;
  size_t workers_for_variants_;
  std::map<int, std::vector<std::shared_ptr<Slot>>> slots_by_card_;
};

}  // namespace tunedb
