#pragma once

#include <list>

#include "driver/engine/device_worker.hpp"
#include "driver/engine/systematic_failures.hpp"

namespace tunedb {

// The scheduler's half that deals with cards. It forms groups from the built variants, gives base its turns,
// records what comes back, and hands a failing card's work to the others.
class Measurer {
public:
  // `rebuild_alone` takes a job whose batch turned out not to behave as single builds do.
  Measurer(const PreparedBenchmark& benchmark, std::vector<WorkloadQueue>& queues,
           std::function<void(const JobPointer&)> rebuild_alone);

  void add(const JobPointer& built) { ready_.push_back(built); }
  // The built variants that wait for a card.
  size_t waiting() const { return ready_.size(); }
  // About how long the cards need until every waiting variant has run once; 0 if each has.
  double seconds_until_first_results() const;
  // A race's contenders stay, since the best variant may be among them.
  void drop_waiting() {
    ready_.remove_if([](const JobPointer& job) { return !job->is_contender; });
  }

  // Gives each free card its next work. The deadline keeps groups small enough to end near it.
  void start_runs(double deadline);
  // The scheduler says whether compilers run. A failed variant's second try waits until none does.
  void set_compiling(bool is_compiling);
  // Whether such a second try is under way, so that no compiler may start.
  bool needs_the_machine() const { return second_tries_ > 0; }
  // Lets base show, on each card that has nothing else to do, whether its last failures were the variants'.
  void check_idle_cards();
  void stop_claiming();
  // Throws Error if no variant's output has agreed with base's.
  void conclude() { wrong_outputs_.stop_if_most_disagree(true); }

  bool has_a_card(const WorkloadQueue& queue) const;
  bool has_runnable_jobs() const;
  bool is_at_work() const;
  // Whether a card is wanted that another process holds.
  bool is_blocked() const;

private:
  std::function<void()> next_work(DeviceWorker& worker, double deadline);
  std::list<JobPointer>::const_iterator first_to_run(const DeviceWorker& worker) const;
  WorkloadQueue* queue_that_wants_turns(const DeviceWorker& worker) const;
  void give_turns(DeviceWorker& worker, WorkloadQueue& queue);
  void finish_unwanted_jobs(const DeviceWorker& worker);
  Jobs take_group(const JobPointer& first, const DueRun& due, double deadline);
  double run_timeout(const WorkloadQueue& queue) const;

  void measure_base(DeviceWorker& worker, WorkloadQueue& queue, const std::vector<State>& states);
  void give_base_a_turn(DeviceWorker& worker, WorkloadQueue& queue);
  void measure_group(DeviceWorker& worker, const Jobs& group, const DueRun& due);
  bool is_set_aside(const JobPointer& job, const RunResult& result);
  void record_group(DeviceWorker& worker, const Jobs& group, const std::vector<State>& states,
                    std::vector<RunResult> results);

  void check_health(DeviceWorker& worker);
  void retire(DeviceWorker& worker, const std::string& cause);
  void retire_from_workload(const DeviceWorker& worker, WorkloadQueue& queue, const std::string& cause);

  const PreparedBenchmark& benchmark_;
  Runner& runner_ = benchmark_.target.runner();
  EventLoop& events_ = benchmark_.target.events();
  std::vector<WorkloadQueue>& queues_;
  std::function<void(const JobPointer&)> rebuild_alone_;
  std::list<DeviceWorker> workers_;
  std::list<JobPointer> ready_;
  WrongOutputs wrong_outputs_{benchmark_};
  size_t in_first_run_ = 0;          // The variants that are running for the first time.
  double first_run_seconds_ = 1e-3;  // What the latest first run took for each variant.
  size_t second_tries_ = 0;          // Those that are under way.
  bool is_compiling_ = false;
  double last_compiling_ = -HUGE_VAL;  // The latest moment at which a compiler was seen to run.
};

// Gives a record its job's label and, if no earlier trial has them, its build's time and log.
void name_after(const Job& job, TrialRecord& record);

}  // namespace tunedb
