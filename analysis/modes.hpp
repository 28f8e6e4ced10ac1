#pragma once

#include <vector>

#include "model/samples.hpp"

namespace tunedb {

// The step of the coarsest grid that most of the times lie on, or 0 if there is none.
// A GPU's timer leaves some samples just beside its grid, so the smallest gap is not the answer.
double timer_tick(Sorted times);

// Cuts the times at each valley that chance and the timer's grid do not explain. The pieces are in
// ascending order, and each holds at least 6% of the times. `tick` is 0 if there is no grid.
std::vector<Sorted> split_into_modes(Sorted times, double tick);

// The same for a verdict, which must be quick, and for which missing a mode is worse than imagining one.
std::vector<Sorted> suspect_modes(Sorted times);

}  // namespace tunedb
