#pragma once

#include <set>
#include <unordered_map>

#include "analysis/baseline.hpp"
#include "driver/engine/plan.hpp"

namespace tunedb {

// What is measured, and what is still missing, of the states that are wanted in one workload. Only the
// SweepRecorder changes it.
class WorkloadResults {
public:
  // `commit` is the one that is being measured.
  WorkloadResults(Workload workload, const std::vector<Subbench>& declared, Case stored, Commit commit = {});
  WorkloadResults(const WorkloadResults&) = delete;
  WorkloadResults& operator=(const WorkloadResults&) = delete;

  const Workload& workload() const { return workload_; }
  const Case& as_case() const { return results_; }
  const Baseline& baseline() const { return *baseline_; }
  StateFilter wanted_states() const {
    return [this](const Sweep& sweep, uint32_t state) { return slot(sweep, state) >= 0; };
  }
  VariantResult standing(std::string_view variant) const {
    return baseline_->standing(results_.attempts(variant));
  }
  // A base that does not meet the goal need not be beaten.
  double score_to_beat() const { return standing(base_label).fit == Fit::meets ? 1 : 0; }
  // A state of the baseline, as it is asked for.
  const State& wanted(uint32_t baseline_state) const;

  // The states that base has neither skipped nor measured `repeats` times on one card. Each commit needs its
  // own measurements of base, even with unchanged sources, since a history is made of those.
  std::vector<State> base_lacks(const Sweep& card, unsigned repeats) const;
  // The same for a variant on any card, among the states that base has. Brief measurements do not count.
  std::vector<State> variant_lacks(std::string_view variant, unsigned repeats) const;
  std::vector<State> states_of_base() const { return variant_lacks(base_label, 1U << 31); }
  // The seconds that base's slowest process took. Variants' time limits are a multiple of it.
  double base_run_time() const;

  void add(const Sweep& sweep, const Trial& trial);
  void remove(const Trial& failure);

private:
  // The state's index among the wanted ones, or -1.
  int32_t slot(const Sweep& sweep, uint32_t state) const;
  std::vector<unsigned> counts(std::string_view variant, const Sweep* only) const;
  void rebuild_baseline();

  Workload workload_;
  Case results_;
  Commit commit_;
  std::set<std::string> goal_metrics_ = results_.goal.metrics();
  // Base's trials of this command. Where they lacked memory or a metric, only a later command tries again.
  std::set<const Trial*> just_added_;
  std::unordered_map<std::string, int32_t> slot_by_key_;
  mutable std::unordered_map<const Sweep*, std::vector<int32_t>> slots_;
  std::optional<Baseline> baseline_;
};

}  // namespace tunedb
