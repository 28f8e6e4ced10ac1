#pragma once

#include "driver/commits/ab_side.hpp"
#include "driver/paired/paired_results.hpp"

namespace tunedb {

// What two sides are compared in, and how.
struct AbPlan {
  MeasuringOptions options;  // Its narrowing chooses the benchmarks and states.
  PairedRules rules;         // Its deadline is on the clock of monotonic_seconds.
  std::string ref_variant{base_label};
  std::string cmp_variant{base_label};
  // If these are set, only the benchmarks and states that they accept are built and measured.
  std::function<bool(const std::string& benchmark)> wants_benchmark;
  std::function<bool(const std::string& benchmark, const std::string& subbench, const Point&)> wants_state;
};

// Builds the chosen benchmarks of both sides, and measures them in turns. The results hold one element for
// each benchmark. A side that does not build is a failure in the states of the other; if neither builds, the
// benchmark has no states. Throws TimeIsUp if the deadline comes before everything is built.
PairedResults compare_in_turns(AbSide& ref, AbSide& cmp, const AbPlan& plan);

}  // namespace tunedb
