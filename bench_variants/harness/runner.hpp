#pragma once

#include <map>
#include <optional>

#include "plan.hpp"

// Runs every state of a job. A state that fails is a result like any other.
namespace tunedb::bench {

// A number that a benchmark reported beside its time.
struct Metric {
  double value = 0;
  Better better = Better::lower;
};

// What was measured in one state, or why it was skipped.
struct StateResult {
  Device device;
  std::vector<AxisValue> values{};  // one for each of the job's axes
  std::size_t type_config_index = 0;

  std::optional<std::string> skip_reason{};
  std::vector<Sample> samples{};  // in measured order; empty exactly when skipped
  std::string check{};  // When the benchmark's check passed: "before", "before and after" or "failed after".
  double walltime = 0;
  std::size_t elements = 0;
  std::size_t bytes = 0;
  std::map<std::string, Metric> metrics{};
};

// A job, with the results of its states.
struct JobResult {
  Job job;
  std::vector<StateResult> states;
};

JobResult run_job(const Job& job, const Backend& backend);

// The statistics of one state's samples.
struct Summary {
  double min = 0;
  double max = 0;
  double mean = 0;
  double median = 0;
  double stdev = 0;
  double mean_clock_hz = 0;
  // From the mean time; 0 where the work or the device's peak is unknown.
  double item_rate = 0;
  double byte_rate = 0;
  double utilization = 0;
};

Summary summarize(const StateResult& state);

}  // namespace tunedb::bench
