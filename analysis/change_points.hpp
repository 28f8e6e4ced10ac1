#pragma once

#include <span>
#include <vector>

namespace tunedb {

// Gives the mean and the squared error of any stretch [first, end) of a series, in constant time.
class StretchSums {
public:
  explicit StretchSums(std::span<const double> values);

  size_t size() const { return sums_.size() - 1; }
  double mean(size_t first, size_t end) const;
  // The sum of the squared distances from that mean.
  double squared_error(size_t first, size_t end) const;

private:
  double origin_;  // It is taken from every value, which keeps the sums small.
  std::vector<double> sums_{0};
  std::vector<double> squares_{0};
};

// Cuts a series so that the stretches' squared errors, plus `price` for each cut, are least. It returns the
// bounds of the stretches, from 0 to the series' size.
std::vector<size_t> least_squares_partition(const StretchSums& series, double price);

// What counts as a change in a series of values.
struct ChangeRules {
  double least_step = 0.01;
  // The deviation of one value, as far as it is known beforehand. It counts as much as two values of the
  // series, so it matters only in a short one.
  double expected_noise = 0.01;
  // The greatest chance that a series with one level and normal noise is given a second.
  double false_step_rate = 0.04;
};

// A stretch of a series whose values differ only by noise. It lasts until the next one begins.
struct Plateau {
  size_t first = 0;
  double level = 0;  // The mean of its values, without the outliers.
};

// Divides a series of finite values into plateaus. docs/history.md gives the method.
std::vector<Plateau> find_plateaus(std::span<const double> values, const ChangeRules& rules);

}  // namespace tunedb
