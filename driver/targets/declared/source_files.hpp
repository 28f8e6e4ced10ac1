#pragma once

#include "driver/inputs/dependency_tracker.hpp"
#include "driver/targets/declared/declared_benchmark.hpp"

namespace tunedb {

// Adds base's values, and the files that the benchmark's `sources` name. Those are shell patterns such as
// `src/*.cpp`. A folder stands for all that it holds, and `**` for any depth of folders. Throws Error if a
// file that is named in full is missing.
void add_declared_inputs(const DeclaredBenchmark& benchmark, DependencyTracker& dependencies);

}  // namespace tunedb
