#pragma once

#include "driver/engine/policy.hpp"
#include "driver/engine/prepared_benchmark.hpp"

namespace tunedb {

// What bounds one call of `work_through`.
struct SchedulerLimits {
  double deadline = INFINITY;  // On the event loop's clock. A group that has begun by then is finished, and
                               // so are the contenders of a race, unless a TimeLimitScope ends them.
  // A search builds little ahead of its results, because each variant is then chosen knowing more.
  bool is_search = false;
  bool builds_singly = false;  // Each variant is then built as it would ship.
};

// The one engine. It builds what the policies ask for, measures it in turns with base on the benchmark's
// cards, and records the results, until the policies want no more. `on_progress` is called between any two
// events, and may move the deadline. A base that fails is logged as an error.
void work_through(const PreparedBenchmark& benchmark, const std::vector<Policy*>& policies,
                  const SchedulerLimits& limits, const std::function<void()>& on_progress);

// The limit for one variant's build. It has base built once more if its time is not known.
double build_timeout_of(const PreparedBenchmark& benchmark);

}  // namespace tunedb
