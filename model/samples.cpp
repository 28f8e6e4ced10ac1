#include "model/samples.hpp"

#include <numeric>

namespace tunedb {
namespace {

template <class Real>
double median_of(std::vector<Real>& values) {
  if (values.empty()) return unknown;
  const auto upper = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), upper, values.end());
  return values.size() % 2 == 1 ? *upper : (*std::max_element(values.begin(), upper) + *upper) / 2;
}

}  // namespace

double median(std::vector<float> values) { return median_of(values); }
double median(std::vector<double> values) { return median_of(values); }

double mean(std::span<const float> values) {
  if (values.empty()) return unknown;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double relative_noise(std::span<const float> values) {
  if (values.size() < 2) return unknown;
  const double average = mean(values);
  double squares = 0;
  for (const float value : values) squares += (value - average) * (value - average);
  return std::sqrt(squares / static_cast<double>(values.size() - 1)) / average;
}

bool are_plausible(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return value >= 0 && value < 1e30F; });
}

}  // namespace tunedb
