#include "analysis/density.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

#include "analysis/modes.hpp"
#include "model/level.hpp"

namespace tunedb {
namespace {

// The samples of one mode, with the bandwidth that smooths them.
struct SmoothedMode {
  static constexpr double reach = 4;  // in bandwidths

  Sorted times;
  double bandwidth;

  double sum_at(double time) const {
    const size_t first = count_below(times, time - reach * bandwidth);
    double sum = 0;
    for (const float near : times.subspan(first, count_up_to(times, time + reach * bandwidth) - first))
      sum += std::exp(-square((near - time) / bandwidth) / 2);
    return sum / (bandwidth * std::sqrt(2 * std::numbers::pi));
  }
};

// Silverman's rule, from the quartiles. Equal times still get a width that a chart can show.
double bandwidth_for(Sorted mode, double tick) {
  const double spread = (quantile(mode, 0.75) - quantile(mode, 0.25)) / 1.34;
  return std::max({0.9 * spread * std::pow(static_cast<double>(mode.size()), -0.2), 0.8 * tick,
                   std::max(2e-5 * quantile(mode, 0.5), 1e-15)});
}

}  // namespace

Density density_of(Sorted times) {
  constexpr int steps = 100;
  const double tick = timer_tick(times);
  std::vector<SmoothedMode> modes;
  for (const Sorted mode : split_into_modes(times, tick)) modes.push_back({mode, bandwidth_for(mode, tick)});

  Density density;
  for (const auto& [of_mode, bandwidth] : modes) {
    const Fences fences = fences_of(of_mode, tick);
    const double low = std::max<double>(fences.low, of_mode.front());
    const double high = std::min<double>(fences.high, of_mode.back());
    DensityPoint& peak = density.peaks.emplace_back();
    for (int step = 0; step <= steps; ++step) {
      DensityPoint point{std::lerp(low - 3 * bandwidth, high + 3 * bandwidth, double(step) / steps)};
      for (const SmoothedMode& mode : modes)
        point.density += mode.sum_at(point.time) / static_cast<double>(times.size());
      density.curve.push_back(point);
      if (std::abs(point.time - std::clamp(point.time, low, high)) < bandwidth &&
          point.density > peak.density)
        peak = point;
    }
  }
  std::ranges::sort(density.curve, {}, &DensityPoint::time);
  return density;
}

// The weights are the steps of a beta distribution function. Summed by parts, equal neighbours cost nothing.
double harrell_davis(Sorted values, double share) {
  const auto count = static_cast<double>(values.size());
  // Ranks further away than this weigh less than the rounding error.
  const double reach = 10 * std::sqrt(count * share * (1 - share)) + 40;
  const auto first = static_cast<size_t>(std::max(0.0, share * count - reach));
  const auto end = static_cast<size_t>(std::min(count, share * count + reach));
  double estimate = values[first];
  for (size_t i = first + 1; i < end; ++i) {
    if (values[i] == values[i - 1]) continue;
    const double weight_below = Eigen::numext::betainc(share * (count + 1), (1 - share) * (count + 1),
                                                       static_cast<double>(i) / count);
    estimate += (double{values[i]} - values[i - 1]) * (1 - weight_below);
  }
  return estimate;
}

}  // namespace tunedb
