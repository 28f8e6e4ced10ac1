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

}  // namespace tunedb
