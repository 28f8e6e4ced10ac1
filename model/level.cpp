#include "model/level.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "model/samples.hpp"

namespace tunedb {
namespace {

// CUDA's events are read in multiples of the first, but on many cards they advance by the second.
constexpr double unit_of_events = 32e-9;
constexpr double tick_of_events = 1.024e-6;

bool is_multiple(double time, double step) { return std::abs(time / step - std::rint(time / step)) < 0.05; }

// The width of the narrowest stretch that holds more than half of the values: 1.35 deviations of normal ones.
double shortest_half(Sorted values) {
  const size_t half = values.size() / 2;
  float shortest = values.back() - values.front();
  for (size_t i = half; i < values.size(); ++i) shortest = std::min(shortest, values[i] - values[i - half]);
  return shortest;
}

}  // namespace

void Moments::add(std::span<const float> values) {
  // Separate sums do not wait for each other, and the compiler turns them into vector instructions.
  constexpr size_t lanes = 4;
  std::array<double, lanes> lane_sums{};
  std::array<double, lanes> lane_squares{};
  const size_t whole = values.size() - values.size() % lanes;
  for (size_t i = 0; i < whole; i += lanes) {
    for (size_t lane = 0; lane < lanes; ++lane) {
      const double distance = values[i + lane] - pivot;
      lane_sums[lane] += distance;
      lane_squares[lane] += distance * distance;
    }
  }
  for (size_t lane = 0; lane < lanes; ++lane) {
    sum += lane_sums[lane];
    squares += lane_squares[lane];
  }
  count += static_cast<double>(whole);
  for (const float value : values.subspan(whole)) add(value);
}

double possible_tick(Sorted times) {
  const float middle = times[times.size() / 2];
  const auto [first, end] = std::ranges::equal_range(times, middle);
  const double gap = std::min<double>(first == times.begin() ? INFINITY : middle - *(first - 1),
                                      end == times.end() ? INFINITY : *end - middle);
  const bool is_step = known(gap) && is_multiple(middle, gap) && (middle == 0 || middle > gap / 2);
  const bool are_events = std::ranges::all_of(times, [](float t) { return is_multiple(t, unit_of_events); });
  return std::max(is_step ? gap : 0, are_events ? tick_of_events : 0);
}

Fences fences_of(Sorted values, double tick) {
  // A few values often lie close together by chance, so their fences are wider.
  const double half = shortest_half(values);
  const double for_chance = 20 * std::max(0.0, half - tick) / static_cast<double>(values.size());
  const double reach = std::max(4 * half + for_chance, 1.5 * tick);
  const double middle = quantile(values, 0.5);
  return {middle - reach, middle + reach};
}

Level level_within(Sorted values, const Fences& fences) {
  const size_t first = count_below(values, fences.low);
  const size_t end = count_up_to(values, fences.high);
  Moments inside{values[values.size() / 2]};
  inside.add(values.subspan(first, end - first));
  // This is Tukey and McLaughlin's variance of a trimmed mean: each outlier counts as the last value kept.
  Moments all = inside;
  all.add(values[first], static_cast<double>(first));
  all.add(values[end - 1], static_cast<double>(values.size() - end));
  // Where so many are outliers that the next measurement's median may lie among them, the level is that
  // unsure.
  const double ranks = std::min(0.25, 1 / std::sqrt(all.count));
  const double leap = std::max(
      {0.0, quantile(values, 0.5 + ranks) - fences.high, fences.low - quantile(values, 0.5 - ranks)});
  return {inside.mean(), all.variance() * all.count / square(inside.count) + square(leap / 3)};
}

Level estimate_level(std::span<const float> times) {
  if (times.empty() || !std::ranges::all_of(times, known)) return {unknown, unknown};
  std::vector<float> sorted(times.begin(), times.end());
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
  return level_within(sorted, fences_of(sorted, possible_tick(sorted)));
}

}  // namespace tunedb
