#pragma once

#include <cstddef>
#include <vector>

#include "model/level.hpp"

namespace tunedb {

// Bin i counts the times from start + i * width up to, but not including, the next bin's start.
struct Histogram {
  double start = 0;
  double width = 0;  // 0 where all that is shown is one value
  std::vector<size_t> counts;
  size_t below = 0;  // outliers, which are in no bin
  size_t above = 0;

  double center(size_t bin) const { return start + (static_cast<double>(bin) + 0.5) * width; }
};

// About twenty bins for the times within `shown`. Each is a whole number of ticks with its edges between
// two, or some would catch more of the grid than others. `tick` is 0 if there is no grid.
Histogram histogram_of(Sorted times, const Fences& shown, double tick);

}  // namespace tunedb
