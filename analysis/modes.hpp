#pragma once

#include <vector>

#include "model/sorted_times.hpp"

namespace tunedb {

// Cuts the times at each valley that chance and the timer's grid do not explain. The pieces are in
// ascending order, and each holds at least 6% of the times. `tick` is 0 if there is no grid.
std::vector<Sorted> split_into_modes(Sorted times, double tick);

// The same for a verdict, which must be quick, and for which missing a mode is worse than imagining one.
std::vector<Sorted> suspect_modes(Sorted times);

}  // namespace tunedb
