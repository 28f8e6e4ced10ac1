#pragma once

#include "driver/engine/prepared_benchmark.hpp"
#include "driver/policies/sweep_policy.hpp"

namespace tunedb {

// Which variants a sweep or a search tries, and for how long.
struct SweepPlan {
  SweepRules rules;
  StrategyMaker strategy = nullptr;  // none for base only, or for `variants`
  std::vector<Variant> variants;
  std::vector<std::string> conditions;
  std::function<bool(const Variant&)> allows;  // If it is set, it narrows the space as a condition does.
  // A search starts from the winners of other workloads, and builds little ahead of its results.
  bool is_search = false;
  bool is_quiet = false;  // Verified scores are then not printed, as beside the output of a Triton program.
  uint64_t seed = 0;
  Shard shard;
  double deadline = INFINITY;
  size_t measurements_kept_back = 0;  // for each workload: the deadline leaves time for so many more
};

// Measures base and the variants that the plan picks, in every workload, and tells of each as it is done.
// Returns the lines of a summary.
std::vector<std::string> run_sweep(
    const PreparedBenchmark& prepared, const SweepPlan& plan,
    const std::function<void(const WorkloadResults&, const VariantResult&)>& on_variant);

}  // namespace tunedb
