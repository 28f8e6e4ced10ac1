#include "driver/engine/scheduler.hpp"

#include <algorithm>

#include "driver/engine/build_queue.hpp"
#include "driver/engine/measurer.hpp"
#include "driver/engine/systematic_failures.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"

namespace tunedb {
namespace {

// A variant's build may take CCCL's multiple of base's, and at least a minute.
constexpr double build_factor = 10;
constexpr double least_build_seconds = 60;

// Results that are this near are waited for, since the next batch can then be chosen knowing them.
constexpr double share_of_compile_worth_waiting = 0.3;

// Feeds the compilers from the policies, and the cards from the compilers.
class Scheduler {
public:
  Scheduler(const PreparedBenchmark& benchmark, const std::vector<Policy*>& policies,
            const SchedulerLimits& limits)
      : benchmark_(benchmark),
        limits_(limits),
        events_(benchmark.target.events()),
        builds_(benchmark.target.compiler(), benchmark.options.jobs,
                [this](const Jobs& jobs) { built(jobs); }),
        measurer_(benchmark, queues_, [this](const JobPointer& job) { rebuild_alone(job); }),
        repeated_failure_(benchmark) {
    const BaseTurns no_turns(benchmark.cards.front().device.is_cpu, benchmark.options.recheck_interval);
    const size_t cards = benchmark.cards.size();
    for (Policy* policy : policies)
      queues_.push_back({policy, std::vector<bool>(cards), std::vector<BaseTurns>(cards, no_turns)});
  }

  ~Scheduler() {
    builds_.cancel_all();
    events_.stop_all();
  }

  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  // Starts what can be started and waits for something to end. Returns false once nothing is left.
  bool turn() {
    if (is_late()) {
      builds_.cancel_all();
      measurer_.drop_waiting();
    }
    note_compilers();
    // A compiler would disturb a measurement on the CPU, so there the two take turns.
    if ((is_late() && measurer_.waiting() == 0) || (builds_disturb_runs() && builds_.size() > 0)) {
      measurer_.stop_claiming();
    } else {
      measurer_.start_runs(limits_.deadline);
    }
    if (!is_late() && !measurer_.needs_the_machine() && (!builds_disturb_runs() || !measurer_.is_at_work()))
      start_builds();
    note_compilers();
    // With nothing else to do, no later success is coming to clear a card of its failures.
    if (builds_.size() == 0) measurer_.check_idle_cards();
    const bool is_blocked = builds_.is_blocked() || measurer_.is_blocked();
    if (events_.is_idle() && !is_blocked) {
      measurer_.conclude();
      return false;
    }
    const double until_deadline = is_late() ? INFINITY : limits_.deadline - events_.now();
    events_.wait(is_blocked ? 0.005 : std::min(1.0, until_deadline));
    return true;
  }

private:
  bool is_late() const { return events_.now() >= limits_.deadline; }
  bool builds_disturb_runs() const { return benchmark_.target.runner().is_disturbed_by_builds(); }

  // A target whose base took no time to build starts no compiler.
  void note_compilers() {
    measurer_.set_compiling(builds_.size() > 0 && benchmark_.recorder.base_build_time() != 0);
  }

  void start_builds() {
    builds_.start_waiting();
    if (builds_disturb_runs() && measurer_.has_runnable_jobs()) return;
    std::vector<WorkloadQueue*> open;
    for (WorkloadQueue& queue : queues_) {
      if (measurer_.has_a_card(queue)) open.push_back(&queue);
    }
    while (!open.empty() && builds_.has_room()) {
      const auto least_served = std::ranges::min_element(open, {}, [](const WorkloadQueue* queue) {
        return std::pair(queue->seconds_committed(), queue->jobs_started);
      });
      if (!start_build(**least_served)) open.erase(least_served);
    }
  }

  size_t batch_size(const WorkloadQueue& queue) const {
    const std::optional<size_t> wanted = limits_.builds_singly ? 1 : benchmark_.options.batch;
    // Asking the compiler may cost a look at the sources, which one variant does not deserve.
    if (wanted == 1 || queue.policy->variants_left() < 2 || !benchmark_.target.compiler().can_batch())
      return 1;
    BatchCircumstances circumstances{
        .workloads = queues_.size(),
        .is_search = limits_.is_search,
        .seconds_left = limits_.deadline - events_.now(),
        .compile_seconds = benchmark_.recorder.base_build_time(),
        .run_seconds = limits_.is_search ? unknown : queue.policy->results.base_run_time()};
    for (const WorkloadQueue& any : queues_) circumstances.variants_left += any.policy->variants_left();
    return builds_.batch_size(circumstances, wanted);
  }

  // Whether building this many more would run too far ahead of the cards, or of a search's results.
  bool is_too_far_ahead(const WorkloadQueue& queue, size_t batch) const {
    const size_t ahead = builds_.size() + measurer_.waiting();
    if (ahead == 0) return false;
    const size_t compiles =
        (limits_.is_search ? 1 : 2) * size_t{benchmark_.options.jobs} + benchmark_.cards.size();
    if (ahead + batch > compiles * batch) return true;
    if (!limits_.is_search || batch == 1 || queue.jobs_under_way() == 0) return false;
    const double until_results = measurer_.seconds_until_first_results();
    if (until_results > 0 &&
        until_results < share_of_compile_worth_waiting * builds_.single_compile_seconds())
      return true;
    const double budget = queue.policy->variants_left() + static_cast<double>(queue.jobs_started);
    return static_cast<double>(queue.jobs_under_way()) >= budget / fewest_search_rounds;
  }

  bool start_build(WorkloadQueue& queue) {
    if (queue.policy->variants_left() <= 0) return false;
    const size_t size = batch_size(queue);
    if (is_too_far_ahead(queue, size)) return false;
    Jobs batch;
    while (batch.size() < size) {
      std::optional<Candidate> candidate = queue.policy->next_variant();
      if (!candidate) break;
      batch.push_back(std::make_shared<Job>(Job{&queue, std::move(*candidate), queue.workload()}));
    }
    if (batch.empty()) return false;
    queue.jobs_started += batch.size();
    builds_.add(std::move(batch), build_timeout_of(benchmark_));
    return true;
  }

  void rebuild_alone(const JobPointer& job) {
    job->is_build_recorded = false;
    if (!is_late()) builds_.add({job}, build_timeout_of(benchmark_));
  }

  void built(const Jobs& jobs) {
    Jobs failed;
    for (const JobPointer& job : jobs) {
      job->queue->seconds_spent += job->build.seconds / benchmark_.options.jobs;
      job->queue->policy->compiled(job->candidate, job->build);
      if (job->build.kind == BuildResult::Kind::built) {
        repeated_failure_.add_success();
        job->was_killed = false;
        job->queue->policy->built(job->candidate);
        measurer_.add(job);
      } else if (job->build.kind == BuildResult::Kind::killed) {
        log::error("{} {}: its compiler was killed twice, probably for memory; the next run tries it again",
                   title_of(benchmark_.name(), job->queue->workload()), job->candidate.label);
        job->finish();
      } else {
        failed.push_back(job);
      }
    }
    if (!failed.empty()) record_build_failures(failed);
  }

  void record_build_failures(const Jobs& jobs) {
    std::vector<TrialRecord> records(jobs.size());
    for (size_t i = 0; i < jobs.size(); ++i) {
      const BuildResult& build = jobs[i]->build;
      records[i].trial.outcome =
          build.kind == BuildResult::Kind::timed_out ? Outcome::build_timeout : Outcome::build_failed;
      records[i].trial.message = build.message;
      name_after(*jobs[i], records[i]);
      benchmark_.recorder.place(0, jobs[i]->queue->workload(), {}, records[i].trial);
    }
    jobs.front()->queue->policy->review(benchmark_.recorder.sweep(0), records);
    const std::vector<const Trial*> stored = benchmark_.recorder.record(0, std::move(records));
    for (const JobPointer& job : jobs) job->finish();
    for (const Trial* failure : stored) repeated_failure_.add_failure(*failure);
  }

  const PreparedBenchmark& benchmark_;
  const SchedulerLimits& limits_;
  EventLoop& events_;
  std::vector<WorkloadQueue> queues_;
  BuildQueue builds_;
  Measurer measurer_;
  RepeatedFailure repeated_failure_;
};

}  // namespace

double build_timeout_of(const PreparedBenchmark& benchmark) {
  SweepRecorder& recorder = benchmark.recorder;
  const double stored = recorder.base_build_time();
  recorder.set_base_build_time(known(stored) ? stored : benchmark.target.compiler().base_build_time());
  return benchmark.options.build_timeout.value_or(
      std::max(least_build_seconds, build_factor * recorder.base_build_time()));
}

void work_through(const PreparedBenchmark& benchmark, const std::vector<Policy*>& policies,
                  const SchedulerLimits& limits, const std::function<void()>& on_progress) {
  Scheduler scheduler(benchmark, policies, limits);
  try {
    do {
      on_progress();
    } while (scheduler.turn());
  } catch (const TimeIsUp&) {
    // The command's own time limit ends even what is under way.
    return;
  }
}

}  // namespace tunedb
