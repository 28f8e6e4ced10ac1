#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/axis.hpp"

// What profilers count, under each of the names that they give it.
namespace tunedb {

// The quantities that a roofline is worked out from.
enum class Counter {
  time,
  thread_instructions,
  warp_instructions,
  global_load_transactions,
  global_store_transactions,
  local_load_transactions,
  local_store_transactions,
  shared_load_transactions,
  shared_store_transactions,
  l2_read_transactions,
  l2_write_transactions,
  dram_read_transactions,
  dram_write_transactions,
  global_loads,
  global_stores,
  shared_loads,
  shared_stores,
  // Nsight Compute counts L2 by operation.
  l2_read_sectors,
  l2_write_sectors,
  l2_atomic_sectors,
  l2_reduction_sectors,
  // Reads and writes together. Their own names differ from card to card, so this is what `profile` asks for.
  dram_transactions,
  l2_sectors,
  threads_per_instruction,
  running_hertz,  // the SMs' clock during the kernel
  elapsed_cycles,
  // These describe the device.
  capability_major,
  capability_minor,
  sms,
  sm_hertz,
  memory_hertz,
  bus_bits
};

// One of a profiler's names for a counter.
struct Metric {
  std::string_view name;  // in lower case
  Counter counter;
  double factor = 1;  // from the metric's base unit to the counter's
};

// In any case. None for a metric that the roofline has no use for.
const Metric* metric_named(std::string_view name);
// What a counter is called in messages: nvprof's name, then Nsight Compute's.
std::string names_of(Counter counter);
// What to ask of Nsight Compute for a whole roofline.
std::vector<std::string> nsight_metrics();

// The mean over a kernel's launches.
struct KernelCounters {
  std::string name;    // without return type and parameters, unless only those tell it from another
  std::string device;  // the model's name, else "CC 7.0", else empty
  size_t launches = 1;
  std::map<std::string, double, std::less<>> metrics;  // by Metric::name, in base units

  // From the most direct metric that it has; unknown if it has none.
  double operator[](Counter counter) const;
  // The SMs' clock during the kernel; unknown if the metrics give none that a GPU can have.
  double running_ghz() const;
  // The run time in seconds, as stated or else from the cycles and the clock; unknown without either.
  double time() const;
};

// What Nsight Compute counted of a variant in one state.
struct Profile {
  std::string subbench;
  Point state;
  std::string variant;
  double finished = 0;  // seconds since 1970
  std::string report;   // where the .ncu-rep was kept
  std::string command;
  std::vector<KernelCounters> kernels;
  int64_t run = 0;  // As Trial::run.
};

// The parts of "void cub::Sweep<float, 4>(float*, int)", which may be mangled.
struct KernelName {
  std::string name;        // "cub::Sweep<float, 4>"
  std::string function;    // "Sweep"
  std::string parameters;  // "(float*, int)"

  explicit KernelName(std::string_view signature);

  // The name without the blanks and casts that one profiler writes and another does not.
  std::string spelled_plainly() const;
};

}  // namespace tunedb
