#include "db/trial_likeness.hpp"

#include <fmt/core.h>

#include "util/text.hpp"

namespace tunedb {

std::string identity_of(const Sweep& sweep, const Trial& trial) {
  return join({sweep.benchmark, sweep.toolkit, sweep.revision, sweep.device.name, trial.variant,
               identity(sweep.workloads[trial.workload]), fmt::format("{}", trial.run_time)},
              "\n");
}

TrialLikeness::TrialLikeness(const Sweep& sweep, const Trial& trial) : has_run_time_(known(trial.run_time)) {
  for (const Measurement& measurement : trial.measurements)
    by_state_.emplace(sweep.state_key(measurement.state), &measurement);
}

TrialLikeness::Match TrialLikeness::compare(const std::string& state_key, double center, double mean) const {
  // A file states its mean in full, and the store takes it again from samples in single precision.
  constexpr double rounding = 2e-7;
  const auto own = by_state_.find(state_key);
  if (own == by_state_.end()) return Match::not_shared;
  const Measurement& measurement = *own->second;
  const double mean_apart = std::abs(mean / measurement.mean - 1);
  // Some files hold the median of the samples and others their level, but all have the same mean.
  if (measurement.has_samples() && mean_apart <= rounding) return Match::same;
  // Medians on a coarse timer can repeat, so without a run time the mean tells two processes apart.
  const bool has_other_mean = !has_run_time_ && mean_apart > rounding;
  return center == measurement.center && !has_other_mean ? Match::same : Match::different;
}

}  // namespace tunedb
