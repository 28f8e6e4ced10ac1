#include "analysis/dispatch/speedup_error.hpp"

#include <algorithm>
#include "analysis/verdict.hpp"
#include "model/level.hpp"

namespace tunedb::dispatch {
namespace {

constexpr double error_without_noise = 0.02;

// The median's rank varies by half the root of the count, whatever the distribution. Reading the error off
// the samples at those ranks ignores outliers, and gives a wide one to a median that lies between two modes.
double error_of_median(const Baseline::Found& run) {
  std::vector<float> times = run.sweep->samples(*run.measurement).times;
  if (times.size() < 2 || !are_plausible(times))
    return 1.2533 * run.measurement->noise /
           std::sqrt(std::max(1.0, static_cast<double>(run.measurement->count)));
  std::ranges::sort(times);
  const double deviation_of_rank = 0.5 / std::sqrt(static_cast<double>(times.size()));
  const double reach = std::min(2 * deviation_of_rank, 0.4);
  return std::log(quantile(times, 0.5 + reach) / quantile(times, 0.5 - reach)) / 2 * deviation_of_rank /
         reach;
}

double error_of_run(const Baseline::Found& run, BaseSpreads& spreads, std::optional<double> noise_floor) {
  const double floor = noise_floor.value_or(assumed_noise_floor);
  if (known(run.trial->pairing_error)) return std::max(run.trial->pairing_error, floor);
  spreads.add(*run.sweep);
  const double between_runs = std::fmax(floor, spreads.at(*run.sweep, run.measurement->state));
  const double sampling = error_of_median(run);
  if (known(sampling)) return std::hypot(sampling, between_runs);
  return noise_floor ? between_runs : std::max(between_runs, error_without_noise);
}

}  // namespace

double speedup_error(std::span<const Baseline::Found> runs, BaseSpreads& spreads,
                     std::optional<double> noise_floor) {
  if (runs.empty()) return 0;
  std::vector<double> errors;
  std::map<std::pair<const Sweep*, bool>, Moments> alike;
  for (const Baseline::Found& run : runs) {
    errors.push_back(error_of_run(run, spreads, noise_floor));
    const bool is_paired = known(run.measurement->base_time);
    alike[{run.sweep, is_paired}].add(
        std::log(run.measurement->center / (is_paired ? run.measurement->base_time : 1)));
  }
  // Repeats on one card may disagree by more than their own errors allow.
  double deviation = median(std::move(errors));
  for (const auto& [card, repeats] : alike) deviation = std::max(deviation, std::sqrt(repeats.variance()));
  return deviation / std::sqrt(static_cast<double>(runs.size()));
}

double metric_error(std::span<const Baseline::Found> runs, std::string_view metric) {
  Moments values;
  for (const Baseline::Found& run : runs) {
    if (const double value = value_of(*run.measurement, metric).value_or(unknown); known(value))
      values.add(value);
  }
  return values.count < 2 || values.mean() == 0
             ? 0
             : std::sqrt(values.variance() / values.count) / std::abs(values.mean());
}

}  // namespace tunedb::dispatch
