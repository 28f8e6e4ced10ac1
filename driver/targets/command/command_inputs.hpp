#pragma once

#include "driver/inputs/dependency_tracker.hpp"
#include "driver/targets/command/manifest.hpp"

namespace tunedb {

// Adds what is known of a manifest's benchmark before anything is traced: its commands, the variables that
// they name, its metrics, base's values, its `sources` and the user's arguments. Throws Error.
void add_known_inputs(const CommandBenchmark& benchmark, const std::vector<std::string>& arguments,
                      DependencyTracker& dependencies);

}  // namespace tunedb
