#include "driver/engine/workload_results.hpp"

#include <algorithm>

namespace tunedb {

WorkloadResults::WorkloadResults(Workload workload, const std::vector<Subbench>& declared, Case stored,
                                 Commit commit)
    : workload_(std::move(workload)), results_(std::move(stored)), commit_(std::move(commit)) {
  for (const State& state : workload_.states) {
    slot_by_key_.emplace(state_key(declared[state.subbench].name, state.point), slot_by_key_.size());
  }
  rebuild_baseline();
}

void WorkloadResults::rebuild_baseline() { baseline_.emplace(results_, wanted_states()); }

int32_t WorkloadResults::slot(const Sweep& sweep, uint32_t state) const {
  constexpr int32_t not_looked_up = -2;
  std::vector<int32_t>& slots = slots_[&sweep];
  slots.resize(sweep.states.size(), not_looked_up);
  if (slots[state] == not_looked_up) {
    const auto found = slot_by_key_.find(sweep.state_key(state));
    slots[state] = found == slot_by_key_.end() ? -1 : found->second;
  }
  return slots[state];
}

const State& WorkloadResults::wanted(uint32_t baseline_state) const {
  const Baseline::WeightedState& state = baseline_->states()[baseline_state];
  return workload_.states[static_cast<size_t>(slot(*state.sweep, state.index))];
}

std::vector<unsigned> WorkloadResults::counts(std::string_view variant, const Sweep* only) const {
  constexpr unsigned settled = 1U << 30;
  std::vector<unsigned> counts(workload_.states.size());
  for (const auto& [sweep, trial] : results_.attempts(variant)) {
    if (trial->is_brief || (only != nullptr && sweep != only)) continue;
    const bool is_of_other_commit = trial->is_base() && commit_.is_exact() && !just_added_.contains(trial) &&
                                    !sweep->commit_of(trial->run).is(commit_.hash);
    for (const Measurement& measurement : trial->measurements) {
      // An earlier run of base may have been without a metric, as when tunedb did not see it compiled.
      const auto has = [&](const std::string& metric) { return value_of(measurement, metric).has_value(); };
      if (trial->is_base() && !just_added_.contains(trial) && !std::ranges::all_of(goal_metrics_, has))
        continue;
      if (const int32_t index = slot(*sweep, measurement.state); index >= 0 && !is_of_other_commit)
        ++counts[static_cast<size_t>(index)];
    }
    for (const Skip& skip : trial->skips) {
      const int32_t index = slot(*sweep, skip.state);
      if (index >= 0 && (!skip.is_failure() || just_added_.contains(trial)))
        counts[static_cast<size_t>(index)] = settled;
    }
  }
  return counts;
}

std::vector<State> WorkloadResults::base_lacks(const Sweep& card, unsigned repeats) const {
  const std::vector<unsigned> measured = counts(base_label, &card);
  std::vector<State> lacking;
  for (size_t i = 0; i < measured.size(); ++i) {
    if (measured[i] < repeats) lacking.push_back(workload_.states[i]);
  }
  return lacking;
}

std::vector<State> WorkloadResults::variant_lacks(std::string_view variant, unsigned repeats) const {
  const std::vector<unsigned> measured = counts(variant, nullptr);
  std::vector<State> lacking;
  for (const Baseline::WeightedState& state : baseline_->states()) {
    const auto index = static_cast<size_t>(slot(*state.sweep, state.index));
    if (measured[index] < repeats) lacking.push_back(workload_.states[index]);
  }
  return lacking;
}

double WorkloadResults::base_run_time() const {
  double longest = unknown;
  for (const Attempt& attempt : results_.attempts(base_label)) {
    if (!attempt.trial->measurements.empty()) longest = std::fmax(longest, attempt.trial->run_time);
  }
  return longest;
}

void WorkloadResults::add(const Sweep& sweep, const Trial& trial) {
  results_.add(sweep, trial);
  if (!trial.is_base()) return baseline_->add_to_scale({{&sweep, &trial}});
  just_added_.insert(&trial);
  rebuild_baseline();
}

void WorkloadResults::remove(const Trial& failure) {
  const auto variant = results_.variants.find(failure.variant);
  if (variant == results_.variants.end()) return;
  std::erase_if(variant->second, [&](const Attempt& attempt) { return attempt.trial == &failure; });
  if (variant->second.empty()) results_.variants.erase(variant);
}

}  // namespace tunedb
