#pragma once

#include <vector>

#include "model/sorted_times.hpp"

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

}  // namespace tunedb
