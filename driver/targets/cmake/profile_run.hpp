#pragma once

#include "driver/engine/prepared_benchmark.hpp"
#include "model/counters.hpp"
#include "util/process.hpp"

namespace tunedb {

// Talking to Nsight Compute's command line.
class Nsight {
public:
  // `program` may be empty, for the ncu on PATH. Throws Error if it is not there.
  Nsight(const std::string& program, bool full_set);

  // Runs a benchmark under ncu, which leaves a report in the benchmark's folder. With `only_marked`,
  // only what runs between cudaProfilerStart and cudaProfilerStop is profiled.
  Command profiling(Command benchmark, bool only_marked) const;
  // The report that such a run left in `folder`; empty if there is none.
  static fs::path report_in(const fs::path& folder);
  // Throws MachineError if that run failed for a reason that the next would too.
  static void throw_if_unusable(const Exit& exit);
  // Its first error, if it printed one.
  static std::string error_in(const Exit& exit);
  // Throws Error.
  std::vector<KernelCounters> counters_in(const fs::path& report) const;

private:
  std::string program_;
  bool full_set_;
};

// What is profiled, and where the results go.
struct ProfilePlan {
  const Nsight& nsight;
  Store& store;
  fs::path reports;  // the folder that keeps them
  size_t most_states = 0;
  std::function<std::vector<Variant>(const WorkloadResults&)> choose;
  std::function<void(const Sweep&, const Profile&)> on_profile;
};

// Profiles base and the chosen variants in each state, on the first card of a CMake benchmark, and stores
// each profile as it is done. One that fails is logged as an error.
void run_profiles(const PreparedBenchmark& prepared, const ProfilePlan& plan);

}  // namespace tunedb
