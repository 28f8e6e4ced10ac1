#pragma once

#include <span>

#include "model/samples.hpp"

// The one estimate of what some values typically are: their mean, without the outliers. A median would stick
// to a coarse timer's grid, and a plain mean would follow the outliers. docs/statistics.md gives the method.
namespace tunedb {

// Sums of the distances from a pivot among the values, which keeps the mean of equal values exact.
struct Moments {
  double pivot = 0;
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value, double times = 1) {
    count += times;
    sum += times * (value - pivot);
    squares += times * square(value - pivot);
  }
  void add(std::span<const float> values);
  // Both must have the same pivot.
  Moments operator+(const Moments& other) const {
    return {pivot, count + other.count, sum + other.sum, squares + other.squares};
  }
  double mean() const { return pivot + sum / count; }
  double variance() const { return count > 1 ? std::max(0.0, squares - sum * sum / count) / (count - 1) : 0; }
};

// A typical value and how well one measurement knows it. The variances are in the value's unit, squared.
struct Level {
  double value = 0;
  double sampling = 0;  // More samples would remove this part.
  double wander = 0;    // They would not remove drift, or weights of modes that vary from process to process.
};

// Values beyond these are outliers.
struct Fences {
  double low = 0;
  double high = 0;
};

// The largest step that the timer of these times may take; 0 if they show none.
double possible_tick(Sorted times);
// Up to half of the values can be outliers, but none that lies only a tick from the median.
Fences fences_of(Sorted values, double tick);
// The mean of the values within their fences, and its sampling variance.
Level level_within(Sorted values, const Fences& fences);

// The level of some times in any order. Its value is unknown if there are none.
Level estimate_level(std::span<const float> times);
inline double level_of(std::span<const float> times) { return estimate_level(times).value; }

}  // namespace tunedb
