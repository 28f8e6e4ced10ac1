#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

// All that differs between CPU and GPU benchmarks: the devices and the timer.
namespace tunedb::bench {

// Named as in NVBench's JSON. Clocks are in Hz, sizes in bytes; what a CPU lacks stays 0.
struct Device {
  int id = 0;
  bool is_gpu = false;
  std::string name;
  std::string uuid;
  std::string driver_version;
  int sm_version = 0;
  int ptx_version = 0;
  std::int64_t sm_default_clock_rate = 0;
  std::int64_t number_of_sms = 0;
  int max_blocks_per_sm = 0;
  int max_threads_per_sm = 0;
  int max_threads_per_block = 0;
  int registers_per_sm = 0;
  int registers_per_block = 0;
  std::int64_t global_memory_size = 0;
  std::int64_t global_memory_bus_peak_clock_rate = 0;
  int global_memory_bus_width = 0;
  std::int64_t global_memory_bus_bandwidth = 0;
  std::int64_t l2_cache_size = 0;
  std::int64_t shared_memory_per_sm = 0;
  std::int64_t shared_memory_per_block = 0;
  bool ecc_state = false;
};

// The time of one launch, and the clock that it ran at.
struct Sample {
  double seconds = 0;
  double clock_hz = 0;  // 0 where it is not measured
};

using Launch = std::function<void()>;

// Launches and times kernels on one device.
class Timer {
public:
  virtual ~Timer() = default;
  // Returns when the launched work is done.
  virtual void run(const Launch& launch) = 0;
  virtual Sample time(const Launch& launch) = 0;
};

// What the harness needs from a CPU or from CUDA.
struct Backend {
  // Indexed by id. Throws if there is none.
  std::function<std::vector<Device>()> devices;
  // Also makes the device current. Under a profiler the timer must not hold the device up.
  std::function<std::unique_ptr<Timer>(const Device&, bool profiling)> open;
};

Backend cpu_backend();
Backend gpu_backend();

std::unique_ptr<Timer> open_gpu_timer(const Device& device, bool profiling);

}  // namespace tunedb::bench
