#include "analysis/shape.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/modes.hpp"
#include "analysis/repeat_profile.hpp"
#include "analysis/standard_error.hpp"

namespace tunedb {
namespace {

constexpr double wanted_bins = 20;

float commonest(Sorted times) {
  float best = times[0];
  size_t most = 1;
  for (size_t i = 1; i < times.size(); ++i) {
    if (i < most || times[i] != times[i - most]) continue;
    best = times[i];
    ++most;
  }
  return best;
}

std::vector<float> sorted(std::vector<float> values) {
  std::ranges::sort(values);
  return values;
}

std::vector<Percentile> percentiles_of(Sorted times) {
  std::vector<Percentile> percentiles;
  percentiles.reserve(shown_percents.size());
  for (const int percent : shown_percents) percentiles.push_back({percent, quantile(times, percent / 100.0)});
  return percentiles;
}

SampleGroup group_of(std::vector<float> times) {
  std::ranges::sort(times);
  return {times.size(), percentiles_of(times)};
}

// From the fastest mode's lower fence to the slowest's upper one.
Fences fences_around(const std::vector<Sorted>& modes, double tick) {
  return {fences_of(modes.front(), tick).low, fences_of(modes.back(), tick).high};
}

// The mean of the densest third, and of the timer's steps next to it. A skewed mode's own mean lies on its
// slope.
double peak_of(Sorted mode, double tick) {
  const size_t span = mode.size() / 3;
  size_t first = 0;
  for (size_t i = 1; i + span < mode.size(); ++i) {
    if (mode[i + span] - mode[i] < mode[first + span] - mode[first]) first = i;
  }
  const size_t below = count_below(mode, mode[first] - 1.5 * tick);
  return mean(mode.subspan(below, count_up_to(mode, mode[first + span] + 1.5 * tick) - below));
}

// The points of the grid that were hit more than once; 0 if they are too close for a histogram to part.
size_t teeth_of(Sorted times, double tick) {
  constexpr double most_visible_teeth = 100;
  if (tick == 0 || quantile(times, 0.95) - quantile(times, 0.05) > most_visible_teeth * tick) return 0;
  size_t teeth = 0;
  for (Sorted rest = times; !rest.empty();) {
    const size_t tooth = count_up_to(rest, rest.front() + 0.6 * tick);
    teeth += tooth > 1 ? 1 : 0;
    rest = rest.subspan(tooth);
  }
  return teeth;
}

void add_drift(Shape& shape, std::span<const float> in_order, const Fences& fences) {
  const Batches batches = batches_of(in_order, fences);
  const Moments first = batches[0] + batches[1];
  const Moments last = batches[batches.size() - 2] + batches.back();
  if (first.count == 0 || last.count == 0 || first.mean() <= 0) return;
  shape.drift = last.mean() / first.mean() - 1;
  const double variance = (first.variance() / first.count + last.variance() / last.count) *
                          small_sample_factor(first.count + last.count - 2);
  shape.is_drift_significant =
      first.count > 1 && std::abs(last.mean() - first.mean()) > 3 * std::sqrt(variance);
}

double correlation(std::span<const float> a, std::span<const float> b) {
  Moments of_a{a[0]};
  Moments of_b{b[0]};
  of_a.add(a);
  of_b.add(b);
  const double scale = std::sqrt(of_a.variance() * of_b.variance()) * (of_a.count - 1);
  if (scale == 0) return unknown;
  double products = 0;
  for (size_t i = 0; i < a.size(); ++i) products += (a[i] - of_a.mean()) * (b[i] - of_b.mean());
  return std::clamp(products / scale, -1.0, 1.0);
}

std::vector<ClockSplit> clock_splits_of(const Samples& samples) {
  const std::vector<float> clocks = sorted(samples.clocks);
  std::vector<ClockSplit> splits;
  for (const int percent : {25, 50, 75}) {
    // A clock has few steps. Where the percentile is the lowest, that step is what lies below.
    const size_t count =
        std::max(count_below(clocks, quantile(clocks, percent / 100.0)), count_up_to(clocks, clocks.front()));
    if (count == clocks.size() || (!splits.empty() && splits.back().below.count == count)) continue;
    std::vector<float> below;
    std::vector<float> above;
    for (size_t i = 0; i < clocks.size(); ++i) {
      (samples.clocks[i] < clocks[count] ? below : above).push_back(samples.times[i]);
    }
    splits.push_back({percent, clocks[count], group_of(std::move(below)), group_of(std::move(above))});
  }
  return splits;
}

}  // namespace

Histogram histogram_of(Sorted times, const Fences& shown, double tick) {
  Histogram histogram{.below = count_below(times, shown.low),
                      .above = times.size() - count_up_to(times, shown.high)};
  const Sorted body = times.subspan(histogram.below, times.size() - histogram.below - histogram.above);
  if (body.empty()) return histogram;

  const double range = double{body.back()} - body.front();
  double bins = 1;
  histogram.start = body.front();
  if (tick > 0) {
    const double on_grid = commonest(body);
    histogram.start = on_grid - (std::round((on_grid - body.front()) / tick) + 0.5) * tick;
    histogram.width = tick * std::max(1.0, std::round(range / tick / wanted_bins));
    bins = std::floor((body.back() - histogram.start) / histogram.width) + 1;
  } else if (range > 0) {
    bins = std::min(wanted_bins, static_cast<double>(body.size()));
    histogram.width = range / bins;
  }

  histogram.counts.resize(static_cast<size_t>(bins));
  for (const float time : body) {
    const double bin = histogram.width > 0 ? (time - histogram.start) / histogram.width : 0;
    ++histogram.counts[static_cast<size_t>(std::clamp(bin, 0.0, bins - 1))];
  }
  return histogram;
}

Shape shape_of(const Samples& samples) {
  if (samples.times.empty() || !are_plausible(samples.times)) return {};
  const std::vector<float> times = sorted(samples.times);
  const double tick = timer_tick(times);
  const std::vector<Sorted> modes = split_into_modes(times, tick);

  Shape shape{.count = times.size(),
              .median = median(times),
              .percentiles = percentiles_of(times),
              .tick = tick > 0 ? tick : unknown,
              .apparent_modes = std::max(modes.size(), teeth_of(times, tick)),
              .histogram = histogram_of(times, fences_around(modes, tick), tick)};
  for (const Sorted mode : modes)
    shape.modes.push_back({peak_of(mode, tick), share_of(mode.size(), times.size())});
  if (!samples.clocks.empty() || !is_ascending(samples.times)) {
    add_drift(shape, samples.times, fences_around(modes, tick));
  }
  if (samples.clocks.size() == times.size() && are_plausible(samples.clocks)) {
    shape.clock_correlation = correlation(samples.times, samples.clocks);
    shape.clock_splits = clock_splits_of(samples);
  }
  return shape;
}

}  // namespace tunedb
