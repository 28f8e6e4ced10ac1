#pragma once

#include "driver/engine/plan.hpp"

namespace tunedb {

// Marks the states that a stored sweep once declared and that `declared` lacks. A state counts again once it
// is declared again, or is among the `wanted` ones, as -a can make it. Call this before the sweep takes the
// new declaration.
void mark_removed_states(Sweep& sweep, const std::vector<Subbench>& declared,
                         const std::vector<Workload>& wanted);

}  // namespace tunedb
