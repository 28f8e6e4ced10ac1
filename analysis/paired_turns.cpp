#include "analysis/paired_turns.hpp"

#include <algorithm>
#include <cmath>

#include "util/ranges.hpp"

namespace tunedb {
namespace {

// The level of each turn of one side, and the tick of its timer as a share of its time.
struct TurnLevels {
  std::vector<double> levels;
  double relative_tick = 0;
};

// One turn has too few samples to show the timer's tick, so that is taken from all of them.
TurnLevels levels_of_turns(const std::vector<std::vector<float>>& turns) {
  std::vector<float> all;
  for (const std::vector<float>& turn : turns) append(all, turn);
  std::ranges::sort(all);
  const double tick = possible_tick(all);
  std::vector<double> levels = mapped(turns, [&](Sorted turn) {
    const double level = level_within(turn, fences_of(turn, tick)).value;
    return level > 0 ? level : mean(turn);
  });
  const double relative_tick = tick / median(levels);
  return {std::move(levels), relative_tick};
}

}  // namespace

void PairedTurns::add(std::span<const float> variant_times, std::span<const float> base_times) {
  if (!is_duration(mean(variant_times)) || !is_duration(mean(base_times))) return;
  std::ranges::sort(variant_.emplace_back(variant_times.begin(), variant_times.end()));
  std::ranges::sort(base_.emplace_back(base_times.begin(), base_times.end()));
}

Level PairedTurns::estimate() const {
  if (rounds() == 0) return {unknown, unknown};
  const TurnLevels variant = levels_of_turns(variant_);
  const TurnLevels base = levels_of_turns(base_);
  std::vector<float> log_ratios(rounds());
  std::ranges::transform(base.levels, variant.levels, log_ratios.begin(), [](double of_base, double time) {
    return static_cast<float>(std::log(of_base / time));
  });
  std::vector<float> sorted = log_ratios;
  std::ranges::sort(sorted);
  const Fences fences = fences_of(sorted, std::max(variant.relative_tick, base.relative_tick));
  // A coarse timer's readings are right on average, which their ratios and logarithms are not.
  double variant_sum = 0;
  double base_sum = 0;
  for (size_t i = 0; i < rounds(); ++i) {
    if (log_ratios[i] < fences.low || log_ratios[i] > fences.high) continue;
    variant_sum += variant.levels[i];
    base_sum += base.levels[i];
  }
  const double speedup = base_sum / variant_sum;
  return {speedup, square(speedup) * level_within(sorted, fences).sampling};
}

double PairedTurns::error() const {
  const Level level = estimate();
  return std::sqrt(level.sampling) / level.value;
}

// A machine may keep to one speed for most of the rounds, and to another for the rest. A robust deviation
// would pass over the rest, though the next measurement may spend all its time there.
double PairedTurns::base_spread() const {
  if (rounds() == 0) return 0;
  const std::vector<double> levels = levels_of_turns(base_).levels;
  Moments turns;
  for (const double level : levels) turns.add(std::log(level / levels.front()));
  return std::sqrt(turns.variance());
}

void pair_with_base(Trial& trial, const std::vector<const PairedTurns*>& turns_of_each_measurement) {
  constexpr size_t fewest_rounds_for_errors = 3;
  Moments errors;
  Moments spreads;
  for (size_t i = 0; i < trial.measurements.size(); ++i) {
    const PairedTurns& turns = *turns_of_each_measurement[i];
    if (turns.rounds() > 0) trial.measurements[i].base_time = trial.measurements[i].center * turns.speedup();
    if (turns.rounds() < fewest_rounds_for_errors) continue;
    errors.add(square(turns.error()));
    spreads.add(square(turns.base_spread()));
  }
  trial.pairing_error = std::sqrt(errors.mean());
  trial.base_spread = std::sqrt(spreads.mean());
}

}  // namespace tunedb
