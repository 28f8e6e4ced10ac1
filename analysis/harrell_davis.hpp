#pragma once

#include "model/sorted_times.hpp"

namespace tunedb {

// Harrell and Davis's estimate of a quantile: a weighted mean of all values, so it does not jump from one
// step of a timer to the next. `share` lies strictly between 0 and 1.
double harrell_davis(Sorted values, double share);

}  // namespace tunedb
