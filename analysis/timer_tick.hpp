#pragma once

#include "model/sorted_times.hpp"

namespace tunedb {

// The step of the coarsest grid that most of the times lie on, or 0 if there is none.
// A GPU's timer leaves some samples just beside its grid, so the smallest gap is not the answer.
double timer_tick(Sorted times);

}  // namespace tunedb
