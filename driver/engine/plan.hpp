#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/goal.hpp"
#include "model/selection.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// The flags that choose among a benchmark's states.
struct Narrowing {
  Selection selection;
  bool largest_only = false;
  bool p0 = false;
  bool strict = false;  // an axis or value that the benchmark lacks is an error
};

// The states to measure with one build of each variant.
struct Workload {
  Point point;
  std::vector<State> states;  // their `subbench` is an index into the declared ones
};

// Whether a benchmark can be asked for values of this axis that it does not declare.
bool takes_any_number(const Axis& axis);

// Every compile-time workload that is asked for, in declared order. Warns of what the benchmark lacks.
std::vector<Workload> plan_workloads(const std::string& benchmark, const std::vector<Subbench>& declared,
                                     const Narrowing& narrowing);

// What the user asked of any command that builds and measures.
struct MeasuringOptions {
  Narrowing narrowing;
  unsigned jobs = 1;
  std::optional<size_t> batch;     // Variants to a compile; the engine chooses if it is not given.
  bool wants_batch_times = false;  // NVBench then also times launches back to back, and those are stored.
  std::string devices;
  std::vector<std::string> benchmark_arguments;
  std::optional<double> build_timeout;
  std::optional<double> run_timeout;
  double recheck_interval = 900;  // The most seconds between two turns of base on a card.
  // A target may then leave base unbuilt until it is run, and throw BaseBuildError only at that point.
  bool builds_base_on_demand = false;
  std::string log_of_base;  // The command that shows base's log, for messages.
  std::string revision;     // If it is not empty, results are stored under it instead of the target's.
  // What --objective and --require say. A command without those flags has none, and goes by time alone.
  std::optional<GoalText> goal_flags;
  Goal goal;  // In a PreparedBenchmark, this is the stored goal together with those flags.
  // How far floats may differ from base's; infinite if nothing is to be compared.
  std::optional<double> tolerance;
  bool builds_variants = true;  // False if only bases are to be measured.
};

}  // namespace tunedb
