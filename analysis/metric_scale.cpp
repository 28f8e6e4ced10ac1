#include "analysis/metric_scale.hpp"

#include <algorithm>

namespace tunedb {

void MetricScale::add(size_t state, double value) {
  uses_ratios_ = uses_ratios_ && value > 0;
  has_infinity_ = has_infinity_ || std::isinf(value);
  if (value == 0 || std::isinf(value)) return;
  Magnitudes& of_state = magnitudes_[state];
  of_state = {std::min(of_state.least, std::abs(value)), std::max(of_state.largest, std::abs(value))};
}

double MetricScale::finite(size_t state, double value) const {
  const double largest = magnitudes_[state].largest;
  return std::isinf(value) ? std::copysign(largest > 0 ? 2 * largest : 1, value) : value;
}

double MetricScale::factor(size_t state, double of_base, double value) const {
  // Sums of factors, and their reciprocals, must stay finite.
  constexpr double extreme = 1e150;
  if (uses_ratios_)
    return std::clamp(is_maximized_ ? value / of_base : of_base / value, 1 / extreme, extreme);
  const double least = magnitudes_[state].least;
  const double unit = of_base != 0 ? std::abs(of_base) : std::isinf(least) ? 1 : least;
  const double gain =
      std::clamp((is_maximized_ ? value - of_base : of_base - value) / unit, -extreme, extreme);
  return gain >= 0 ? 1 + gain : 1 / (1 - gain);
}

bool MetricScale::agrees_with(const MetricScale& earlier) const {
  if (is_maximized_ != earlier.is_maximized_ || uses_ratios_ != earlier.uses_ratios_) return false;
  return (uses_ratios_ && !has_infinity_) || magnitudes_ == earlier.magnitudes_;
}

}  // namespace tunedb
