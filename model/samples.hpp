#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace tunedb {

// Stands for a figure that was not measured or not recorded.
inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
inline bool known(double value) { return std::isfinite(value); }
// Whether a speedup can be made of it.
inline bool is_duration(double seconds) { return seconds > 1e-30 && seconds < 1e30; }

// The most that one measurement may hold.
inline constexpr size_t most_samples = size_t{1} << 24;

// The single launches of one measurement.
struct Samples {
  std::vector<float> times;   // seconds; in measured order, unless the source sorted them
  std::vector<float> clocks;  // Hz, one for each time, or none
};

// The middle two are averaged in the values' own precision, as NumPy does for CCCL's `center`.
double median(std::vector<float> values);
double median(std::vector<double> values);
double mean(std::span<const float> values);
// Standard deviation over mean; unknown for fewer than two values.
double relative_noise(std::span<const float> values);
// Whether every value can be a duration or a frequency.
bool are_plausible(std::span<const float> values);

// Values in ascending order; never empty.
using Sorted = std::span<const float>;

// Interpolates between neighbours, as NumPy does. `share` is from 0 to 1.
template <class Values>
double quantile(const Values& values, double share) {
  const double rank = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(rank);
  const double low = values[below];
  const double high = values[std::min(below + 1, values.size() - 1)];
  return low + (high - low) * (rank - static_cast<double>(below));
}

inline size_t count_below(Sorted values, double limit) {
  return static_cast<size_t>(std::lower_bound(values.begin(), values.end(), limit) - values.begin());
}

inline size_t count_up_to(Sorted values, double limit) {
  return static_cast<size_t>(std::upper_bound(values.begin(), values.end(), limit) - values.begin());
}

inline double share_of(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

inline double square(double value) { return value * value; }

}  // namespace tunedb
