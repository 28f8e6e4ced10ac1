#pragma once

#include "driver/targets/declared/sampled_runner.hpp"

namespace tunedb {

// Measures a request in turns with base, and returns when it is done. `best_speedups` holds the highest
// speedup so far in each state, and is kept up to date: a variant that comes near it gets more turns.
RunReport measure_in_rounds(SampledRunner& runner, const RunRequest& request,
                            std::map<std::string, double>& best_speedups, const std::stop_token& stop);

}  // namespace tunedb
