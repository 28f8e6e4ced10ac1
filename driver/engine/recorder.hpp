#pragma once

#include <list>

#include "db/store.hpp"
#include "driver/engine/target.hpp"
#include "driver/engine/workload_results.hpp"

namespace tunedb {

// The one place where a benchmark's results are recorded. It writes them to the database, into the sweep of
// the card that measured them, and keeps every WorkloadResults in step.
class SweepRecorder {
public:
  // Continues the stored sweep of each card, or begins one. With `goal_flags`, variants are ranked by those
  // and the stored goal; without, by time alone.
  // `stored` are all of the benchmark's sweeps in the store.
  SweepRecorder(Store& store, TargetBenchmark& benchmark, std::vector<Sweep> stored,
                const std::vector<Card>& cards, const std::vector<Workload>& workloads,
                const std::optional<GoalText>& goal_flags = {});

  // The benchmark's sweeps of every revision and device.
  const std::vector<Sweep>& sweeps() const { return sweeps_; }
  // How many trials it has recorded.
  size_t new_trials() const { return new_trials_; }
  const Sweep& sweep(size_t card) const { return sweeps_[sweep_of_card_[card]]; }
  // All that is known of each workload with these sources and this model of card.
  const std::list<WorkloadResults>& workloads() const { return workloads_; }
  // A second WorkloadResults, which gets only what is recorded from now on.
  const WorkloadResults& from_now_on(const Workload& workload);

  // Turns a trial's states from indices into `states`, whose sub-benchmarks are those declared, to those of
  // the card's sweep.
  void place(size_t card, const Point& workload, const std::vector<State>& states, Trial& trial);
  // Stores placed trials in one transaction, with what they were seen to depend on, and returns where they
  // are kept. Throws Error if an input has been edited.
  std::vector<const Trial*> record(size_t card, std::vector<TrialRecord> records);
  // Takes back a failure that turned out to be the card's.
  void retract(size_t card, const Trial& failure);

  // Removes from the store the revision's results that were measured in batches, and returns their number.
  // The recorder is of no further use then.
  size_t withdraw_batches();
  // Stores the dependencies that have been seen since the last trial.
  void store_dependencies(bool only_new = true);

  const Goal& goal() const { return goal_; }
  // Stores the flags' part of the goal, so that later commands obey it too.
  void remember_goal();

  double base_build_time() const { return sweep(0).base_build_time; }
  void set_base_build_time(double seconds);

private:
  size_t find_or_add(const Sweep& current, const Device& device);
  void for_each_results_of(const Point& workload, const std::function<void(WorkloadResults&)>& visit);

  Store& store_;
  DependencyTracker& dependencies_;
  StoredGoal stored_goal_;  // With the flags of this command.
  Goal goal_;
  std::vector<Subbench> declared_;
  std::vector<Sweep> sweeps_;
  std::vector<size_t> sweep_of_card_;
  std::list<WorkloadResults> workloads_;
  std::list<WorkloadResults> fresh_workloads_;
  size_t new_trials_ = 0;
};

// The goal that a benchmark has now. It outlasts a revision, so it comes from the sweep that was run last.
StoredGoal goal_among(const std::vector<Sweep>& stored, const Sweep& description);

// A base that does not build names no device, so its failure is kept apart until base is next built.
// `revision`, unless it is empty, replaces the error's.
void record_failed_base_build(Store& store, const BaseBuildError& error, const std::string& revision = "");

// One line that says what went wrong in a state.
std::string state_failure_cause(std::string_view reason, const Point& state);

// Compilers quote a variant's own values, so two messages have one cause if they agree without their digits.
std::string without_digits(std::string message);

// Decides what a run that ended well amounts to, in the light of base's results. Its states are the sweep's.
void settle_outcome(const WorkloadResults& results, const Sweep& sweep, TrialRecord& record);

}  // namespace tunedb
