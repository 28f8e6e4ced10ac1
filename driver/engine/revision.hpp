#pragma once

#include "analysis/case.hpp"
#include "driver/engine/target.hpp"

namespace tunedb {

// What came of a spot check.
struct SpotCheck {
  bool is_complete = true;  // If not, base could not be measured, and that has been logged as an error.
  std::string difference;   // The first result that did not reproduce, as a clause; empty if all did.
};

// Measures base, the leaders and a few others of these stored cases again, and compares their times and
// metrics with the stored ones. It prefers the wanted workloads, and stores nothing.
SpotCheck spot_check(TargetBenchmark& benchmark, const MeasuringOptions& options, const Card& card,
                     const std::vector<Case>& stored, const std::vector<Workload>& wanted);

// The revision that a command's results will belong to.
struct RevisionChoice {
  // Without one nothing may be measured, because base failed in a spot check.
  std::optional<std::string> fingerprint;
  std::string cause;  // Why the stored results cannot be continued; empty if they are, or if there are none.
};

// Finds the stored revision whose results still hold on this model of card, or else begins one. If the inputs
// and the surroundings are unchanged, nothing is run. Otherwise base is traced, and where that shows the same
// inputs, a spot check decides. `sweeps` are all of the benchmark's in the store.
RevisionChoice choose_revision(Store& store, std::vector<Sweep>& sweeps, TargetBenchmark& benchmark,
                               const MeasuringOptions& options, const Card& card,
                               const std::vector<Workload>& workloads);

// Has base traced in one state, once the card is free.
void trace_base_on_card(TargetBenchmark& benchmark, const State& state, const Card& card,
                        const MeasuringOptions& options);

}  // namespace tunedb
