// Times cold launches on the default stream.
#include "backend.hpp"

#include <cuda_profiler_api.h>

#include <cmath>

#include "tunedb/cuda.cuh"

namespace tunedb::bench {
namespace {

constexpr std::uint64_t gate_timeout_ns = 2'000'000'000;
constexpr std::uint64_t clock_window_ns = 50'000;
constexpr int gate_attempts = 3;

// Host memory that kernels read and write directly.
struct Mailbox {
  int gate_open;
  int gate_timed_out;
  double clock_hz;
};

__device__ std::uint64_t nanoseconds() {
  std::uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// Holds the stream while the host queues the timed work, which then runs with no launch latency in it.
__global__ void wait_at_gate(volatile Mailbox* mailbox) {
  const std::uint64_t start = nanoseconds();
  while (mailbox->gate_open == 0) {
    if (nanoseconds() - start > gate_timeout_ns) {
      mailbox->gate_timed_out = 1;
      return;
    }
  }
}

// The global timer may tick only once a microsecond, so both ends of the window sit on a tick.
__global__ void measure_clock(volatile Mailbox* mailbox) {
  const std::uint64_t before = nanoseconds();
  std::uint64_t start = before;
  while (start == before) start = nanoseconds();
  const long long first_cycle = clock64();
  std::uint64_t end = start;
  while (end - start < clock_window_ns) end = nanoseconds();
  mailbox->clock_hz = static_cast<double>(clock64() - first_cycle) * 1e9 / static_cast<double>(end - start);
}

using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;
using PinnedMailbox = std::unique_ptr<Mailbox, cudaError_t (*)(void*)>;

Event make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event));
  return {event, cudaEventDestroy};
}

// With unified addressing, the device reaches it by the host's pointer.
PinnedMailbox make_mailbox() {
  void* memory = nullptr;
  check_cuda(cudaHostAlloc(&memory, sizeof(Mailbox), cudaHostAllocMapped));
  return {static_cast<Mailbox*>(memory), cudaFreeHost};
}

// Opens however the scope is left, so that a launch which throws does not leave the stream waiting.
class ClosedGate {
public:
  explicit ClosedGate(volatile Mailbox* mailbox) : mailbox_(mailbox) {
    mailbox->gate_open = 0;
    mailbox->gate_timed_out = 0;
    wait_at_gate<<<1, 1>>>(mailbox);
  }
  ClosedGate(const ClosedGate&) = delete;
  ClosedGate& operator=(const ClosedGate&) = delete;
  ~ClosedGate() { mailbox_->gate_open = 1; }

private:
  volatile Mailbox* mailbox_;
};

class GpuTimer final : public Timer {
public:
  GpuTimer(const Device& device, bool profiling)
      : profiling_(profiling), l2_filler_(static_cast<std::size_t>(device.l2_cache_size)) {}

  void run(const Launch& launch) override {
    launch();
    finish();
  }

  Sample time(const Launch& launch) override {
    return profiling_ ? time_ungated(launch) : time_gated(launch);
  }

private:
  // A profiler runs kernels one at a time, so the gate would never be opened.
  Sample time_ungated(const Launch& launch) {
    flush_l2();
    check_cuda(cudaDeviceSynchronize());
    // So that a profiler can leave out the kernels that set up and check.
    check_cuda(cudaProfilerStart());
    enqueue(launch);
    finish();
    check_cuda(cudaProfilerStop());
    return {elapsed_seconds(), 0};
  }

  Sample time_gated(const Launch& launch) {
    volatile Mailbox* mailbox = mailbox_.get();
    // One time-out may only mean that the host was descheduled.
    for (int attempt = 0; attempt < gate_attempts; ++attempt) {
      flush_l2();
      {
        const ClosedGate gate(mailbox);
        enqueue(launch);
      }
      measure_clock<<<1, 1>>>(mailbox);
      finish();
      // Digits below a megahertz are only the error of the measurement.
      if (mailbox->gate_timed_out == 0) return {elapsed_seconds(), std::round(mailbox->clock_hz / 1e6) * 1e6};
    }
    throw std::runtime_error(
        "the launch waits for the GPU; move synchronization and allocation out of it, unset "
        "CUDA_LAUNCH_BLOCKING, and under a profiler pass --profile");
  }

  void flush_l2() {
    if (l2_filler_.size() > 0) check_cuda(cudaMemsetAsync(l2_filler_.data(), 0, l2_filler_.bytes()));
  }

  void enqueue(const Launch& launch) {
    check_cuda(cudaEventRecord(start_.get()));
    launch();
    check_cuda(cudaEventRecord(stop_.get()));
  }

  static void finish() {
    check_cuda(cudaDeviceSynchronize());
    check_cuda(cudaGetLastError());
  }

  double elapsed_seconds() const {
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
    return static_cast<double>(milliseconds) / 1e3;
  }

  bool profiling_;
  DeviceArray<char> l2_filler_;
  Event start_ = make_event();
  Event stop_ = make_event();
  PinnedMailbox mailbox_ = make_mailbox();
};

}  // namespace

std::unique_ptr<Timer> open_gpu_timer(const Device& device, bool profiling) {
  check_cuda(cudaSetDevice(device.id));
  return std::make_unique<GpuTimer>(device, profiling);
}

}  // namespace tunedb::bench
