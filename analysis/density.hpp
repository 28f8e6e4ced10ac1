#pragma once

#include <vector>

#include "model/samples.hpp"

namespace tunedb {

// One point on a density curve.
struct DensityPoint {
  double time = 0;
  double density = 0;  // per second
};

// The estimated density of a measurement's times.
struct Density {
  std::vector<DensityPoint> curve;  // by time; it ends where the outliers begin
  std::vector<DensityPoint> peaks;  // one for each mode
};

// A Gaussian kernel estimate. Each mode has a bandwidth of its own, so that a far one does not blur a narrow
// one, and none is so small that the timer's grid shows as a comb.
Density density_of(Sorted times);

// Harrell and Davis's estimate of a quantile: a weighted mean of all values, so it does not jump from one
// step of a timer to the next. `share` lies strictly between 0 and 1.
double harrell_davis(Sorted values, double share);

}  // namespace tunedb
