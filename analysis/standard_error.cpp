#include "analysis/standard_error.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tunedb {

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

// A machine can be calm for one run and much slower for the next, so only times that hardly scatter at all,
// such as those of a model, are taken to wander less than the most.
double wander_of_cpu(double noise) {
  constexpr double most = 0.21;
  constexpr double per_noise = 30;
  return std::fmin(most, per_noise * noise);
}

void LevelsOfRuns::add(const Level& level) {
  if (values_.count == 0) values_.pivot = level.value;
  values_.add(level.value);
  sampling_ += level.sampling;
  wander_ += level.wander;
}

double LevelsOfRuns::least_variance(double noise_floor) const {
  // Wander is a guess at how runs differ, which repeats replace with a measurement.
  const double within = sampling_ + (runs() == 1 ? wander_ : 0);
  return within / square(runs() * mean()) + square(noise_floor) / runs();
}

double LevelsOfRuns::error() const {
  return mean() == 0 ? 0 : std::sqrt(std::max(least_variance(0), spread() / runs()));
}

}  // namespace tunedb
