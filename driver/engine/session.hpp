#pragma once

#include "driver/engine/prepared_benchmark.hpp"

namespace tunedb {

// A target and its database, open for measuring.
class Session {
public:
  // The target must outlive it.
  Session(Target& target, const fs::path& database, MeasuringOptions options);

  // Builds a base, and calls `work` for each model among the cards, with the number of models still to come.
  // If its batches prove unfaithful, their results are withdrawn and `work` is called again. If the benchmark
  // cannot be measured, that is logged as an error.
  void measure(const std::string& benchmark,
               const std::function<void(const PreparedBenchmark&, size_t)>& work);
  // Whether -b left anything to measure in any benchmark.
  bool has_found_states() const { return has_found_states_; }
  Store& store() { return *store_; }

private:
  void measure_on_model(TargetBenchmark& benchmark, const std::vector<Card>& cards,
                        const std::vector<Workload>& workloads, bool knows_inputs,
                        const std::function<void(const PreparedBenchmark&)>& work);

  Target& target_;
  MeasuringOptions options_;
  std::unique_ptr<Store> store_;
  fs::path database_;
  bool has_found_states_ = false;
};

}  // namespace tunedb
