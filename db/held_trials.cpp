#include "db/held_trials.hpp"

#include <fmt/core.h>

#include "db/axis_json.hpp"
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
  const auto found = by_state_.find(state_key);
  if (found == by_state_.end()) return Match::not_shared;
  const Measurement& measurement = *found->second;
  const double mean_apart = std::abs(mean / measurement.mean - 1);
  // Some files hold the median of the samples and others their level, but all have the same mean.
  if (measurement.has_samples() && mean_apart <= rounding) return Match::same;
  // Medians on a coarse timer can repeat, so without a run time the mean tells two processes apart.
  const bool has_other_mean = !has_run_time_ && mean_apart > rounding;
  return center == measurement.center && !has_other_mean ? Match::same : Match::different;
}

StoredPart HeldTrials::find(const Sweep& sweep, const Trial& trial, const std::string& digest) {
  load_revision(sweep);
  StoredPart part;
  const auto take = [&](const TrialPlace& place) {
    if (part.trial == 0) std::tie(part.sweep, part.trial) = place;
    for (with(states_, place.second); states_.executeStep();)
      part.states.insert(key_of_state(integer_at(states_, 0)));
  };
  for (with(by_digest_, digest); by_digest_.executeStep();)
    take({integer_at(by_digest_, 0), integer_at(by_digest_, 1)});
  const auto candidates = by_identity_.find(identity_of(sweep, trial));
  const bool is_whole =
      part.trial != 0 && part.states.size() >= trial.measurements.size() + trial.skips.size();
  if (is_whole || candidates == by_identity_.end()) return part;
  const TrialLikeness likeness(sweep, trial);
  for (const TrialPlace& place : candidates->second) {
    if (is_known_by_identity(trial) || is_part(place.second, likeness)) take(place);
  }
  return part;
}

void HeldTrials::load_revision(const Sweep& sweep) {
  const std::string& device = sweep.device.name;
  if (!loaded_revisions_.insert({sweep.benchmark, sweep.toolkit, sweep.revision, device}).second) return;
  Sweep stored{
      .benchmark = sweep.benchmark, .toolkit = sweep.toolkit, .revision = sweep.revision, .device = {device}};
  for (with(of_revision_, sweep.benchmark, sweep.toolkit, sweep.revision, device);
       of_revision_.executeStep();) {
    stored.workloads = {point_from_json(bytes_at(of_revision_, 3))};
    const Trial trial{.variant = text_at(of_revision_, 2), .run_time = real_at(of_revision_, 4)};
    by_identity_[identity_of(stored, trial)].emplace_back(integer_at(of_revision_, 0),
                                                          integer_at(of_revision_, 1));
  }
}

const std::string& HeldTrials::key_of_state(int64_t id) {
  const auto [entry, is_new] = state_keys_.try_emplace(id);
  if (is_new && with(state_, id).executeStep()) {
    entry->second = state_key(bytes_at(state_, 0), point_from_json(bytes_at(state_, 1)));
    state_.reset();
  }
  return entry->second;
}

bool HeldTrials::is_part(int64_t stored, const TrialLikeness& likeness) {
  using enum TrialLikeness::Match;
  TrialLikeness::Match so_far = not_shared;
  for (with(times_, stored); so_far != different && times_.executeStep();) {
    const auto match =
        likeness.compare(key_of_state(integer_at(times_, 0)), real_at(times_, 1), real_at(times_, 2));
    if (match != not_shared) so_far = match;
  }
  times_.reset();
  return so_far == same;
}

}  // namespace tunedb
