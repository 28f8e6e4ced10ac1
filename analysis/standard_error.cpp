#include "analysis/standard_error.hpp"

#include <algorithm>
#include <cmath>

namespace tunedb {
namespace {

// The logarithms of base's times in each state. The variants of a group end at the same moment and ran beside
// the same base, so a group counts once.
std::vector<Moments> base_times_of(const Sweep& sweep) {
  std::vector<Moments> log_times(sweep.states.size());
  std::vector<double> last_group(sweep.states.size(), -1);
  for (const Trial& trial : sweep.trials) {
    for (const Measurement& measurement : trial.measurements) {
      const double time = trial.is_base() ? measurement.center : measurement.base_time;
      if (!known(time) || std::exchange(last_group[measurement.state], trial.finished) == trial.finished)
        continue;
      Moments& of_state = log_times[measurement.state];
      if (of_state.count == 0) of_state.pivot = std::log(time);
      of_state.add(std::log(time));
    }
  }
  return log_times;
}

bool has_base_beside(const Trial& trial) {
  return !trial.measurements.empty() && known(trial.measurements.front().base_time);
}

}  // namespace

double error_of_time(const Measurement& measurement, std::span<const float> times) {
  const Level level = estimate_level(times);
  const double error = times.size() > 1 ? std::sqrt(level.sampling) / level.value
                                        : measurement.noise / std::sqrt(std::max(1U, measurement.count));
  return known(error) ? error : 0;
}

double error_of_speedup(const Trial& trial, const Measurement& measurement, double noise_floor,
                        std::span<const float> times) {
  if (known(trial.pairing_error)) return std::max(trial.pairing_error, noise_floor);
  return std::hypot(error_of_time(measurement, times), std::fmax(noise_floor, trial.base_spread));
}

double typical_error_of_speedup(const Attempts& attempts) {
  std::vector<double> errors;
  for (const Attempt& attempt : attempts) {
    for (const Measurement& measurement : attempt.trial->measurements)
      errors.push_back(error_of_speedup(*attempt.trial, measurement, assumed_noise_floor));
  }
  return errors.empty() ? assumed_noise_floor : median(std::move(errors));
}

double typical_error_of_scores(const Case& one, std::span<const VariantResult> ranking) {
  constexpr size_t most_variants = 25;
  std::vector<double> errors(std::min(ranking.size(), most_variants));
  for (size_t i = 0; i < errors.size(); ++i)
    errors[i] = typical_error_of_speedup(one.attempts(ranking[i].variant));
  return median(std::move(errors));
}

// A machine can be calm for one measurement and much slower for the next, so only times that hardly scatter
// at all, such as those of a model, are taken to wander less than the most.
double wander_of_cpu(double noise) {
  constexpr double most = 0.21;
  constexpr double per_noise = 30;
  return std::fmin(most, per_noise * noise);
}

void LevelsOfRepeats::add(const Level& level) {
  if (values_.count == 0) values_.pivot = level.value;
  values_.add(level.value);
  sampling_ += level.sampling;
  wander_ += level.wander;
}

double LevelsOfRepeats::least_variance(double noise_floor) const {
  // Wander is a guess at how repeats differ, which repeats replace with a measurement.
  const double within = sampling_ + (repeats() == 1 ? wander_ : 0);
  return within / square(repeats() * mean()) + square(noise_floor) / repeats();
}

double LevelsOfRepeats::error() const {
  return mean() == 0 ? 0 : std::sqrt(std::max(least_variance(0), spread() / repeats()));
}

void BaseSpreads::add(const Sweep& sweep) {
  const auto [entry, is_new] = by_state_.try_emplace(&sweep);
  if (!is_new || std::ranges::none_of(sweep.trials, has_base_beside)) return;

  Moments within_groups;
  for (const Trial& trial : sweep.trials) {
    if (known(trial.base_spread)) within_groups.add(square(trial.base_spread));
  }
  // A few groups say little about one state, so no state is taken to be steadier than all are on average.
  const std::vector<Moments> log_times = base_times_of(sweep);
  Moments between_groups;
  for (const Moments& state : log_times) {
    if (state.count > 1) between_groups.add(state.variance(), state.count - 1);
  }
  // The mean of nothing is NaN, which fmax passes over.
  const double least_variance = std::fmax(within_groups.mean(), between_groups.mean());
  for (const Moments& state : log_times)
    entry->second.push_back(std::sqrt(std::fmax(state.variance(), least_variance)));
}

double BaseSpreads::at(const Sweep& sweep, uint32_t state) const {
  const std::vector<double>& spreads = by_state_.at(&sweep);
  return state < spreads.size() ? spreads[state] : 0;
}

}  // namespace tunedb
