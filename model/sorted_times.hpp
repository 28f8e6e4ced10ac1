#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace tunedb {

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
