#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "model/level.hpp"
#include "model/samples.hpp"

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

// 0 is the minimum and 100 the maximum.
inline constexpr std::array<int, 9> shown_percents{0, 1, 5, 25, 50, 75, 95, 99, 100};

// The time below which a share of the samples lie.
struct Percentile {
  int percent = 0;
  double time = unknown;
};

// One peak of a distribution, and its share of the samples.
struct Mode {
  double center = unknown;  // where it is densest
  double share = 0;
};

// The count and the percentiles of a part of the samples.
struct SampleGroup {
  size_t count = 0;
  std::vector<Percentile> percentiles;  // at shown_percents
};

// The samples on each side of one percentile of the SM clock. Neither group is empty.
struct ClockSplit {
  int percent = 0;
  double clock = unknown;  // Hz; the lowest in `above`
  SampleGroup below;
  SampleGroup above;
};

// What `distribution` shows of one measurement. Times are in seconds.
struct Shape {
  size_t count = 0;
  double median = unknown;
  std::vector<Percentile> percentiles;  // at shown_percents
  double tick = unknown;                // if the times lie on a grid
  std::vector<Mode> modes;              // fastest first
  // The peaks of a histogram with bins finer than the tick; the number of modes where no comb would show.
  size_t apparent_modes = 0;
  double drift = unknown;  // the last fifth's time over the first's, less one; unknown for sorted samples
  bool is_drift_significant = false;
  double clock_correlation = unknown;  // Pearson's; unknown unless both clock and time vary
  std::vector<ClockSplit>
      clock_splits;  // at the clock's quartiles, where they divide the samples differently
  Histogram histogram;
};

// The count is 0, and nothing else is set, if there are no samples or some cannot be durations.
Shape shape_of(const Samples& samples);

}  // namespace tunedb
