#pragma once

#include "driver/engine/base_turns.hpp"
#include "driver/engine/policy.hpp"

namespace tunedb {

// What the scheduler keeps of one workload: who decides for it, and how much of the time it has had.
struct WorkloadQueue {
  Policy* policy;
  std::vector<bool> base_failed;      // One for each card.
  std::vector<BaseTurns> base_turns;  // One for each card.
  double seconds_spent = 0;
  size_t jobs_started = 0;
  size_t jobs_finished = 0;

  const Point& workload() const { return policy->results.workload().point; }
  size_t jobs_under_way() const { return jobs_started - jobs_finished; }
  // The seconds spent, with each unfinished job taken to cost what the finished ones did.
  double seconds_committed() const {
    if (jobs_finished == 0) return 0;
    return seconds_spent * static_cast<double>(jobs_started) / static_cast<double>(jobs_finished);
  }
};

// A variant on its way from the compiler to the database.
struct Job {
  WorkloadQueue* queue;
  Candidate candidate;
  Point workload;
  BuildResult build;
  bool is_build_recorded = false;  // Only a variant's first full trial carries its build time.
  bool has_run = false;
  bool is_contender = false;     // Whether it has been raced, and waits for its full measurement.
  bool was_killed = false;       // Whether the machine has ended its compiler once.
  bool has_failed_once = false;  // It then runs again by itself, while no compiler runs.

  void finish() const {
    ++queue->jobs_finished;
    queue->policy->finished(candidate);
  }
};
using JobPointer = std::shared_ptr<Job>;
using Jobs = std::vector<JobPointer>;

}  // namespace tunedb
