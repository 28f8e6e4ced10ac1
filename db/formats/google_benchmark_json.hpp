#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/sweep.hpp"

// What a Google Benchmark executable writes with --benchmark_format=json and --benchmark_list_tests.
namespace tunedb::google_benchmark {

// The repetitions of one benchmark. Several benchmarks may have the same name.
struct Run {
  std::string name;  // "BM_copy/size:64/threads:2"
  // Seconds of real time for an iteration, one for each repetition. It is empty if the run failed or was
  // skipped, or if only aggregates were reported.
  std::vector<float> times;
  // Its count, center, mean, noise and rates. They come from the aggregates where there are no `times`.
  Measurement summary;
  Metrics metrics;  // The median of each counter over the repetitions, and cpu_time in seconds.
  std::set<std::string, std::less<>> maximized;  // The counters that are rates.
  // Why it has no time, as `Skip::reason` words it, so that an error is told from a skip.
  std::optional<std::string> skip_reason;
};

// All that one file of Google Benchmark holds.
struct Result {
  std::string executable;
  std::string host;
  std::string processor;    // "CPU (16 cores, L1 32 KiB, L2 1 MiB)", as far as the file says.
  std::vector<Run> runs;    // In the order in which the program registered them.
  bool is_cut_off = false;  // The text stops short, as after a crash, so the last run may lack repetitions.
};

// Throws Error, which says where in the text it went wrong.
Result parse_result(std::string_view text);

// What a run name stands for.
struct RunState {
  std::string subbench;
  Point point;
};

// "BM_copy/size:64/8/real_time/threads:2" is BM_copy/real_time at size=64, arg1=8, threads=2. Names that
// differ only in the order of their parts may give the same result, so use `declare` where there are several.
RunState state_of(std::string_view run_name);

// The sub-benchmarks and states that a list of run names stands for.
struct Declarations {
  // All states of one sub-benchmark have the same axes, but not every combination of their values need exist.
  std::vector<Subbench> subbenches;
  std::vector<State> states;  // A different one for each run name, in their order.
};

// Where a function is registered with several sets of axes, the shortest keeps the function's name, and the
// others are named as "BM_copy(arg0,threads)". A name that comes again is another benchmark, "BM_copy#2".
Declarations declare(const std::vector<std::string>& run_names);

}  // namespace tunedb::google_benchmark
