#include "driver/engine/measurer.hpp"

#include <algorithm>

#include "driver/engine/recorder.hpp"
#include "util/log.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

// A variant's run may take CCCL's multiple of base's, and at least ten seconds.
constexpr double run_factor = 50;
constexpr double least_run_seconds = 10;
// An interruption loses the group under way, so a group lasts about this long. It has at least four members
// all the same, so that CUDA does not start for each.
constexpr double usual_group_seconds = 60;
constexpr double smallest_group = 4;
constexpr double largest_group = 32;

RunRequest request_for_base(std::vector<State> states, double timeout) {
  return {.members = {Runnable{}}, .states = std::move(states), .timeout = timeout};
}

}  // namespace

void name_after(const Job& job, TrialRecord& record) {
  record.trial.variant = job.candidate.label;
  record.trial.batch = static_cast<uint32_t>(job.build.batch);
  if (job.is_build_recorded) return;
  record.trial.build_time = job.build.seconds;
  record.notes.build_log = job.build.log;
}

Measurer::Measurer(const PreparedBenchmark& benchmark, std::vector<WorkloadQueue>& queues,
                   std::function<void(const JobPointer&)> rebuild_alone)
    : benchmark_(benchmark), queues_(queues), rebuild_alone_(std::move(rebuild_alone)) {
  for (const Card& card : benchmark.cards) workers_.emplace_back(events_, card, workers_.size());
}

bool Measurer::has_a_card(const WorkloadQueue& queue) const {
  return std::ranges::any_of(workers_, [&](const DeviceWorker& worker) { return worker.serves(queue); });
}

bool Measurer::has_runnable_jobs() const { return first_to_run(workers_.front()) != ready_.end(); }

double Measurer::seconds_until_first_results() const {
  const auto waiting = std::ranges::count(ready_, false, &Job::has_run);
  return (static_cast<double>(waiting) + static_cast<double>(in_first_run_)) * first_run_seconds_ /
         static_cast<double>(workers_.size());
}

bool Measurer::is_at_work() const { return std::ranges::any_of(workers_, &DeviceWorker::is_busy); }
bool Measurer::is_blocked() const { return std::ranges::any_of(workers_, &DeviceWorker::is_blocked); }
void Measurer::stop_claiming() { std::ranges::for_each(workers_, &DeviceWorker::stop_claiming); }

double Measurer::run_timeout(const WorkloadQueue& queue) const {
  return benchmark_.options.run_timeout.value_or(
      std::fmax(least_run_seconds, run_factor * queue.policy->results.base_run_time()));
}

void Measurer::start_runs(double deadline) {
  for (DeviceWorker& worker : workers_) {
    if (!worker.is_free()) continue;
    const std::function<void()> work = next_work(worker, deadline);
    if (!work) {
      worker.stop_claiming();
    } else if (worker.claim()) {
      work();
    }
  }
}

std::list<JobPointer>::const_iterator Measurer::first_to_run(const DeviceWorker& worker) const {
  return std::ranges::find_if(ready_, [&](const JobPointer& job) {
    return worker.serves(*job->queue) && !(job->has_failed_once && is_compiling_);
  });
}

void Measurer::set_compiling(bool is_compiling) {
  if (is_compiling_ || is_compiling) last_compiling_ = events_.now();
  is_compiling_ = is_compiling;
}

// The workloads share the time equally.
WorkloadQueue* Measurer::queue_that_wants_turns(const DeviceWorker& worker) const {
  WorkloadQueue* least_served = nullptr;
  for (WorkloadQueue& queue : queues_) {
    if (queue.policy->variants_left() > 0 || queue.jobs_under_way() > 0) return nullptr;
    if (queue.policy->wants_turns(worker.index) &&
        (least_served == nullptr || queue.seconds_spent < least_served->seconds_spent))
      least_served = &queue;
  }
  return least_served;
}

void Measurer::give_turns(DeviceWorker& worker, WorkloadQueue& queue) {
  worker.give_turns(queue.policy->next_turns(worker.index), [this, &queue, start = events_.now()] {
    queue.seconds_spent += events_.now() - start;
    queue.policy->turns_given();
  });
}

// While a variant has waited for its next run, its policy may have lost interest in it.
void Measurer::finish_unwanted_jobs(const DeviceWorker& worker) {
  for (auto next = first_to_run(worker); next != ready_.end(); next = first_to_run(worker)) {
    const Job& job = **next;
    if (!job.queue->policy->due(job.candidate).states.empty()) return;
    job.finish();
    ready_.erase(next);
  }
}

std::function<void()> Measurer::next_work(DeviceWorker& worker, double deadline) {
  if (worker.needs_health_check()) return [&] { check_health(worker); };
  for (WorkloadQueue& queue : queues_) {
    if (!worker.serves(queue) || events_.now() >= deadline) continue;
    std::vector<State> states = queue.policy->base_due(worker.index, benchmark_.recorder.sweep(worker.index));
    if (!states.empty()) return [&, states] { measure_base(worker, queue, states); };
  }
  finish_unwanted_jobs(worker);
  const auto found = first_to_run(worker);
  if (found == ready_.end()) {
    WorkloadQueue* const queue = queue_that_wants_turns(worker);
    if (queue == nullptr || events_.now() >= deadline) return nullptr;
    return [this, &worker, queue] { give_turns(worker, *queue); };
  }
  const JobPointer& first = *found;
  WorkloadQueue& queue = *first->queue;
  const DueRun due = queue.policy->due(first->candidate);
  const GroupRunner* const group_runner = runner_.group_runner();
  if (group_runner != nullptr && !group_runner->includes_base(first->build.runnable) &&
      queue.base_turns[worker.index].is_due(due.states, events_.now())) {
    return [&] { give_base_a_turn(worker, queue); };
  }
  return [&, first, due, deadline] { measure_group(worker, take_group(first, due, deadline), due); };
}

Jobs Measurer::take_group(const JobPointer& first, const DueRun& due, double deadline) {
  const Policy& policy = *first->queue->policy;
  const GroupRunner* const group_runner = runner_.group_runner();
  Jobs group = {first};
  for (const JobPointer& job : ready_) {
    if (job == first || job->queue != first->queue || first->has_failed_once || job->has_failed_once ||
        (group_runner != nullptr && !group_runner->can_group(first->build.runnable, job->build.runnable))) {
      continue;
    }
    if (policy.due(job->candidate) == due) group.push_back(job);
  }
  const double seconds = std::min(usual_group_seconds, deadline - events_.now());
  const double fitting =
      due.effort == Effort::brief ? largest_group : seconds / policy.results.base_run_time();
  const auto cards = static_cast<double>(std::ranges::count(workers_, false, &DeviceWorker::is_retired));
  const double for_each_card = std::ceil(static_cast<double>(ready_.size()) / cards);
  const double most = std::clamp(std::fmin(fitting, for_each_card), smallest_group, largest_group);
  // Equal groups leave no small one at the end.
  const auto alike = static_cast<double>(group.size());
  const double groups =
      std::clamp(std::floor(alike / smallest_group), 1.0, std::ceil(alike / std::floor(most)));
  group.resize(static_cast<size_t>(std::ceil(alike / groups)));
  ready_.remove_if([&](const JobPointer& job) { return contains(group, job); });
  return group;
}

void Measurer::measure_base(DeviceWorker& worker, WorkloadQueue& queue, const std::vector<State>& states) {
  RunRequest request = request_for_base(states, benchmark_.options.run_timeout.value_or(INFINITY));
  request.may_lack_memory = true;
  worker.run(runner_, std::move(request), [this, &worker, &queue, states](RunReport report) {
    std::vector<TrialRecord> records = {std::move(report.results.front().record)};
    const Sweep& sweep = benchmark_.recorder.sweep(worker.index);
    const std::vector<double> times = times_by_state(records.front().trial, states.size());
    records.front().trial.variant = base_label;
    benchmark_.recorder.place(worker.index, queue.workload(), states, records.front().trial);
    settle_outcome(queue.policy->results, sweep, records.front());
    queue.policy->review(sweep, records);
    const Trial& trial = *benchmark_.recorder.record(worker.index, std::move(records)).front();
    if (is_failure(trial.outcome)) return retire_from_workload(worker, queue, trial.message);
    queue.base_turns[worker.index].add_turn(states, times, trial.run_time, events_.now());
    worker.confirm_failures();
  });
}

void Measurer::give_base_a_turn(DeviceWorker& worker, WorkloadQueue& queue) {
  const std::vector<State> states = queue.policy->results.states_of_base();
  worker.run(runner_, request_for_base(states, run_timeout(queue)),
             [this, &worker, &queue, states](RunReport report) {
               const Trial& turn = report.results.front().record.trial;
               const bool may_pass = is_failure(turn.outcome);
               // The turn stays due, so it is tried once more.
               if (!std::exchange(worker.has_lost_turn_of_base, may_pass) && may_pass) return;
               if (is_failure(turn.outcome)) return retire(worker, turn.message);
               if (!turn.skips.empty())
                 return retire(worker, "it now skips a state: " + turn.skips.front().reason);
               queue.base_turns[worker.index].add_turn(states, times_by_state(turn, states.size()),
                                                       turn.run_time, events_.now());
               worker.confirm_failures();
             });
}

void Measurer::measure_group(DeviceWorker& worker, const Jobs& group, const DueRun& due) {
  WorkloadQueue& queue = *group.front()->queue;
  const BaseTurns& turns = queue.base_turns[worker.index];
  RunRequest request{.states = due.states,
                     .effort = due.effort,
                     .timeout = run_timeout(queue),
                     .base_times = turns.times_in(due.states),
                     .base_wanders = turns.wanders()};
  for (const JobPointer& job : group) request.members.push_back(job->build.runnable);
  const auto first_runs = static_cast<size_t>(std::ranges::count(group, false, &Job::has_run));
  for (const JobPointer& job : group) job->has_run = true;
  in_first_run_ += first_runs;
  const size_t second_tries = group.front()->has_failed_once ? 1 : 0;
  second_tries_ += second_tries;
  worker.run(runner_, std::move(request),
             [=, this, &worker, &queue, start = events_.now()](RunReport report) {
               in_first_run_ -= first_runs;
               second_tries_ -= second_tries;
               if (first_runs > 0 && !report.results.empty())
                 first_run_seconds_ = std::fmax(1e-3, report.results.front().record.trial.run_time);
               if (!report.base_failure.empty()) {
                 ready_.insert(ready_.begin(), group.begin(), group.end());
                 return retire(worker, report.base_failure);
               }
               if (!report.base_times.empty()) {
                 queue.base_turns[worker.index].add_turn(due.states, report.base_times, 0, events_.now());
                 worker.confirm_failures();
               }
               const std::vector<double> latest = queue.base_turns[worker.index].times_in(due.states);
               for (RunResult& result : report.results) {
                 Trial& trial = result.record.trial;
                 result.has_failed_twice = result.has_failed_twice && last_compiling_ < start;
                 queue.seconds_spent += std::fmax(0, trial.run_time);
                 queue.base_turns[worker.index].add_variants(std::fmax(0, trial.run_time));
                 trial.is_brief = due.effort == Effort::brief && !is_failure(trial.outcome);
                 for (Measurement& measurement : trial.measurements) {
                   if (!known(measurement.base_time)) measurement.base_time = latest[measurement.state];
                 }
               }
               record_group(worker, group, due.states, std::move(report.results));
             });
}

// A failure is the variant's only if it recurs with the card and the machine to itself. Returns true if the
// result is to be thrown away.
bool Measurer::is_set_aside(const JobPointer& job, const RunResult& result) {
  const bool had_failed = std::exchange(job->has_failed_once, false);
  if (result.trouble == RunResult::Trouble::unfaithful) {
    rebuild_alone_(job);
    return true;
  }
  if (!is_failure(result.record.trial.outcome)) return false;
  if (!had_failed && !result.has_failed_twice) {
    job->has_failed_once = true;
    ready_.push_back(job);
    return true;
  }
  if (result.trouble != RunResult::Trouble::killed) return false;
  log::error("{} {}: its process was killed twice, probably for memory; the next run tries it again",
             title_of(benchmark_.name(), job->queue->workload()), job->candidate.label);
  job->finish();
  return true;
}

void Measurer::record_group(DeviceWorker& worker, const Jobs& group, const std::vector<State>& states,
                            std::vector<RunResult> results) {
  WorkloadQueue& queue = *group.front()->queue;
  const Sweep& sweep = benchmark_.recorder.sweep(worker.index);
  std::vector<size_t> measured;
  std::vector<TrialRecord> records;
  for (size_t i = 0; i < group.size(); ++i) {
    if (is_set_aside(group[i], results[i])) continue;
    measured.push_back(i);
    TrialRecord& record = records.emplace_back(std::move(results[i].record));
    name_after(*group[i], record);
    benchmark_.recorder.place(worker.index, queue.workload(), states, record.trial);
    settle_outcome(queue.policy->results, sweep, record);
  }
  if (!std::ranges::all_of(records, [](const TrialRecord& r) { return is_failure(r.trial.outcome); }))
    worker.confirm_failures();
  queue.policy->review(sweep, records);
  const std::vector<const Trial*> stored = benchmark_.recorder.record(worker.index, std::move(records));

  for (const Trial* trial : stored) wrong_outputs_.add(worker.index, *trial);
  wrong_outputs_.stop_if_most_disagree(false);
  Jobs unfinished;
  for (const size_t i : measured) {
    const JobPointer& job = group[i];
    const auto of_job = std::ranges::find(stored, job->candidate.label, &Trial::variant);
    job->is_contender = of_job != stored.end() && (*of_job)->is_brief;
    job->is_build_recorded = job->is_build_recorded || (of_job != stored.end() && !(*of_job)->is_brief);
    if (of_job != stored.end() && is_failure((*of_job)->outcome)) {
      worker.suspect({job, *of_job});
    } else if (queue.policy->due(job->candidate).states.empty()) {
      job->finish();
    } else {
      unfinished.push_back(job);
    }
  }
  ready_.insert(ready_.end(), unfinished.begin(), unfinished.end());
}

void Measurer::check_idle_cards() {
  for (DeviceWorker& worker : workers_) {
    if (worker.is_free() && !worker.suspects().empty() && worker.claim()) check_health(worker);
  }
}

// Runs base and stores nothing. If it works, so does the card.
void Measurer::check_health(DeviceWorker& worker) {
  const WorkloadQueue& queue = *worker.suspects().back().job->queue;
  RunRequest request = request_for_base(queue.policy->results.states_of_base(), run_timeout(queue));
  request.effort = Effort::brief;
  worker.run(runner_, std::move(request), [this, &worker](RunReport report) {
    const Trial& trial = report.results.front().record.trial;
    if (is_failure(trial.outcome)) return retire(worker, trial.message);
    worker.confirm_failures();
  });
}

void Measurer::retire(DeviceWorker& worker, const std::string& cause) {
  for (const DeviceWorker::Suspect& failure : worker.retire()) {
    if (known(failure.trial->build_time)) failure.job->is_build_recorded = false;
    wrong_outputs_.remove(*failure.trial);
    benchmark_.recorder.retract(worker.index, *failure.trial);
    ready_.push_front(failure.job);
  }
  if (std::ranges::all_of(workers_, &DeviceWorker::is_retired)) {
    throw MachineError(
        "base of {} no longer runs on device {}: {}; no variant is blamed, so check the device and the "
        "arguments, and run again",
        benchmark_.name(), worker.card.index, cause);
  }
  log::warn("device {} is retired, and its work goes to the others, because base no longer runs on it: {}",
            worker.card.index, cause);
}

void Measurer::retire_from_workload(const DeviceWorker& worker, WorkloadQueue& queue,
                                    const std::string& cause) {
  queue.base_failed[worker.index] = true;
  const std::string title = title_of(benchmark_.name(), queue.workload());
  if (has_a_card(queue)) {
    log::warn("base of {} fails on device {}, which is retired from it: {}", title, worker.card.index, cause);
  } else {
    log::error("base of {} failed: {}; `{}` shows its log, and the next run tries it again", title, cause,
               benchmark_.options.log_of_base);
  }
}

}  // namespace tunedb
