// A simulated CUDA 13 runtime, on which programs that nvcc compiled run without a GPU. machine.hpp has its
// cards. No kernel runs: a launch advances a clock, which events read, by (threads per block + blocks / 1000)
// microseconds on an H100, and by more where there are fewer SMs. Copies are real. Outputs are computed only
// if the program exports a function simcuda_run_kernel, which is then called with each launch's kernel name,
// blocks, threads and arguments. Only one host thread may use it at a time.
//
//   SIMCUDA_LOG           a file that gets "PID start PROGRAM", "PID launch NAME BLOCKS THREADS", and
//                         "PID EVENT CARD" for a "context" that was opened or "refused", and for a card that
//                         was "full"
//   SIMCUDA_SEED          other noise
//   SIMCUDA_TICK_NS       the step in which events' clock advances
//   SIMCUDA_START_MS      how long the first call really sleeps
//   SIMCUDA_REALTIME      1 to make synchronizing really sleep the simulated time
//   SIMCUDA_POISON_BLOCK  after a launch with this many threads per block, all calls give an illegal address
//   SIMCUDA_HANG_BLOCK    after such a launch, synchronizing never returns
#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "machine.hpp"

// An event is the clock's reading when it was recorded.
struct CUevent_st {
  std::int64_t clock_ns = 0;
};
struct CUstream_st {};

namespace {

using simcuda::log_line;
using simcuda::setting;

constexpr int h100_sm_count = 132, threads_per_sm = 2048, blocks_per_sm = 32, threads_per_block = 1024;
constexpr int sm_khz = 1'980'000, l2_bytes = 50 << 20;
constexpr int shared_per_block = 48 << 10, shared_opt_in = 227 << 10, shared_per_sm = 228 << 10;
constexpr std::size_t largest_memset = 1 << 20;

// What stands between <<< and >>>.
struct Configuration {
  dim3 grid, block;
  std::size_t shared;
  cudaStream_t stream;
};

// Pinned host memory has no context.
struct Allocation {
  std::size_t bytes;
  simcuda::Context* context;
};

// All that the runtime remembers.
struct Gpu {
  const std::int64_t poison_block = setting("SIMCUDA_POISON_BLOCK"),
                     hang_block = setting("SIMCUDA_HANG_BLOCK");
  const std::int64_t tick_ns = std::max<std::int64_t>(setting("SIMCUDA_TICK_NS"), 1);
  const bool is_realtime = setting("SIMCUDA_REALTIME") != 0;
  std::mt19937 random{static_cast<std::uint32_t>(setting("SIMCUDA_SEED"))};
  std::int64_t clock_ns = 0, slept_ns = 0, noise_per_mille = 0;
  pid_t started_in = 0;
  int device = 0;
  std::map<int, simcuda::Context> contexts;
  bool will_fault = false, will_hang = false;
  cudaError_t last_error = cudaSuccess, sticky_error = cudaSuccess;
  std::map<const void*, std::string> kernel_names;
  std::map<void*, Allocation> allocations;
  std::vector<Configuration> configurations;
};

// Never destroyed: programs call CUDA from their static destructors.
Gpu& gpu = *new Gpu;

[[gnu::constructor]] void log_start() { log_line(std::string("start ") + program_invocation_short_name); }

const simcuda::Card& card_at(int device) {
  return simcuda::visible_cards()[static_cast<std::size_t>(device)];
}
bool is_device(int device) { return device >= 0 && device < std::ssize(simcuda::visible_cards()); }

// Every call ends here: the first pays for start-up, and a fault overrides any result.
cudaError_t answer_without_context(cudaError_t status = cudaSuccess) {
  if (gpu.started_in == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(setting("SIMCUDA_START_MS")));
    gpu.started_in = getpid();
  }
  if (gpu.started_in != getpid()) status = cudaErrorInitializationError;  // CUDA does not survive a fork.
  if (!is_device(0)) status = cudaErrorNoDevice;
  if (gpu.sticky_error != cudaSuccess) status = gpu.sticky_error;
  if (status != cudaSuccess) gpu.last_error = status;
  return status;
}

// All calls but those that describe cards first open a context on the current one.
cudaError_t answer(cudaError_t status = cudaSuccess) {
  using Refusal = simcuda::Context::Refusal;
  if (const cudaError_t fault = answer_without_context()) return fault;
  const Refusal refusal = gpu.contexts[gpu.device].open(card_at(gpu.device));
  return answer_without_context(refusal == Refusal::unavailable     ? cudaErrorDevicesUnavailable
                                : refusal == Refusal::out_of_memory ? cudaErrorMemoryAllocation
                                                                    : status);
}

template <class T, class Value>
cudaError_t give(T* result, Value value) {
  *result = value;
  return answer();
}

cudaError_t describe(int* result, int value) {
  *result = value;
  return answer_without_context();
}

cudaError_t synchronize() {
  while (gpu.will_hang) pause();
  // The next launch need not start on a tick.
  if (gpu.tick_ns > 1) gpu.clock_ns += static_cast<std::int64_t>(gpu.random()) % gpu.tick_ns;
  if (gpu.is_realtime) std::this_thread::sleep_for(std::chrono::nanoseconds(gpu.clock_ns - gpu.slept_ns));
  gpu.slept_ns = gpu.clock_ns;
  if (gpu.will_fault) gpu.sticky_error = cudaErrorIllegalAddress;
  return answer();
}

std::int64_t volume(dim3 size) { return std::int64_t{size.x} * size.y * size.z; }

cudaError_t launch(const void* kernel, dim3 grid_size, dim3 block_size, void** arguments) {
  const std::int64_t grid = volume(grid_size), block = volume(block_size);
  if (const cudaError_t fault = answer()) return fault;
  if (grid == 0 || block == 0 || block > threads_per_block) return answer(cudaErrorInvalidConfiguration);
  const auto found = gpu.kernel_names.find(kernel);
  if (found == gpu.kernel_names.end()) return answer(cudaErrorInvalidDeviceFunction);
  const std::string& name = found->second;
  log_line("launch " + name + ' ' + std::to_string(grid) + ' ' + std::to_string(block));
  gpu.will_fault |= block == gpu.poison_block;
  gpu.will_hang |= block == gpu.hang_block;
  if (block > 1) {
    const std::int64_t on_h100_ns = (1000 * block + grid) * (1000 + gpu.noise_per_mille) / 1000;
    gpu.clock_ns += on_h100_ns * h100_sm_count / card_at(gpu.device).sm_count;
  }
  using HostKernel = void (*)(const char* name, std::int64_t blocks, std::int64_t threads, void** arguments);
  static const auto on_host = reinterpret_cast<HostKernel>(dlsym(RTLD_DEFAULT, "simcuda_run_kernel"));
  if (on_host != nullptr) on_host(name.c_str(), grid, block, arguments);
  // NVBench divides the cycles by the nanoseconds between two of these; unwritten, its clock rate is NaN.
  if (name.find("get_timestamps_kernel") != std::string::npos) {
    **static_cast<std::uint64_t**>(arguments[0]) = gpu.clock_ns;
    **static_cast<std::uint64_t**>(arguments[1]) = gpu.clock_ns * (sm_khz / 1000) / 1000;
  }
  // CUB clears its bins with this. Nothing is ever counted, so they then agree with any reference histogram.
  if (name.find("DeviceHistogramInitKernel") != std::string::npos)
    std::fill_n(*static_cast<int**>(arguments[1]), *static_cast<int*>(arguments[0]), 0);
  return cudaSuccess;
}

cudaError_t allocate(void** pointer, std::size_t bytes, bool is_on_card = true) {
  *pointer = nullptr;
  if (bytes == 0 || answer() != cudaSuccess) return answer();
  simcuda::Context* const context = is_on_card ? &gpu.contexts[gpu.device] : nullptr;
  if (context && !context->reserve(bytes)) return answer(cudaErrorMemoryAllocation);
  void* pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return answer(cudaErrorMemoryAllocation);
  gpu.allocations[pages] = {bytes, context};
  return give(pointer, pages);
}

cudaError_t release(void* pointer) {
  const auto found = gpu.allocations.find(pointer);
  if (found == gpu.allocations.end()) return answer(pointer ? cudaErrorInvalidValue : cudaSuccess);
  const auto [bytes, context] = found->second;
  munmap(pointer, bytes);
  if (context) context->release(bytes);
  gpu.allocations.erase(found);
  return answer();
}

// How CUDA spells an error.
struct ErrorText {
  const char *name, *description;
};

ErrorText error_text(cudaError_t status) {
  switch (status) {
    case cudaSuccess:
      return {"cudaSuccess", "no error"};
    case cudaErrorInvalidValue:
      return {"cudaErrorInvalidValue", "invalid argument"};
    case cudaErrorMemoryAllocation:
      return {"cudaErrorMemoryAllocation", "out of memory"};
    case cudaErrorInvalidConfiguration:
      return {"cudaErrorInvalidConfiguration", "invalid configuration argument"};
    case cudaErrorInvalidDeviceFunction:
      return {"cudaErrorInvalidDeviceFunction", "invalid device function"};
    case cudaErrorInvalidDevice:
      return {"cudaErrorInvalidDevice", "invalid device ordinal"};
    case cudaErrorNoDevice:
      return {"cudaErrorNoDevice", "no CUDA-capable device is detected"};
    case cudaErrorInitializationError:
      return {"cudaErrorInitializationError", "initialization error"};
    case cudaErrorDevicesUnavailable:
      return {"cudaErrorDevicesUnavailable", "CUDA-capable device(s) is/are busy or unavailable"};
    case cudaErrorIllegalAddress:
      return {"cudaErrorIllegalAddress", "an illegal memory access was encountered"};
    default:
      return {"cudaErrorUnknown", "unknown error"};
  }
}

}  // namespace

extern "C" {

// What the host code that nvcc generates calls. A kernel's handle is the address of its host stub.
void** __cudaRegisterFatBinary(void* binary) { return static_cast<void**>(binary); }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }
void __cudaRegisterVar(void**, char*, char*, const char*, int, size_t, int, int) {}
void __cudaRegisterFunction(void**, const char* stub, char*, const char* name, int, void*, void*, void*,
                            void*, int*) {
  gpu.kernel_names[stub] = name;
}
cudaError_t __cudaGetKernel(const void** handle, const void* stub) { return *handle = stub, cudaSuccess; }
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  gpu.configurations.push_back({grid, block, shared, stream});
  return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, cudaStream_t* stream) {
  const Configuration top = gpu.configurations.back();
  gpu.configurations.pop_back();
  *grid = top.grid, *block = top.block, *shared = top.shared, *stream = top.stream;
  return cudaSuccess;
}
cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t,
                               cudaStream_t) {
  return launch(kernel, grid, block, arguments);
}

// Kernels
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t,
                             cudaStream_t) {
  return launch(kernel, grid, block, arguments);
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  return launch(kernel, config->gridDim, config->blockDim, arguments);
}
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  *attributes = {};
  if (const cudaError_t fault = answer()) return fault;
  attributes->ptxVersion = attributes->binaryVersion = 10 * card_at(gpu.device).major;
  attributes->maxThreadsPerBlock = threads_per_block;
  attributes->maxDynamicSharedSizeBytes = shared_per_block;
  attributes->numRegs = 32;
  return answer();
}
cudaError_t cudaFuncSetAttribute(const void*, cudaFuncAttribute, int) { return answer(); }
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* n, const void*, int block, size_t,
                                                                   unsigned) {
  return give(n, std::min(blocks_per_sm, threads_per_sm / std::max(block, 1)));
}

// The device
cudaError_t cudaGetDeviceCount(int* count) {
  return describe(count, static_cast<int>(simcuda::visible_cards().size()));
}
cudaError_t cudaGetDevice(int* device) { return describe(device, gpu.device); }
cudaError_t cudaSetDevice(int device) {
  return is_device(device) ? give(&gpu.device, device) : answer_without_context(cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceReset() { return answer_without_context(); }
cudaError_t cudaDriverGetVersion(int* version) { return describe(version, CUDART_VERSION); }
cudaError_t cudaProfilerStart() { return answer(); }
cudaError_t cudaProfilerStop() { return answer(); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (!is_device(device)) return answer_without_context(cudaErrorInvalidDevice);
  const simcuda::Card& card = card_at(device);
  cudaDeviceProp& p = *properties = {};
  card.name.copy(p.name, sizeof p.name - 1);
  std::memcpy(p.uuid.bytes, card.uuid(true).data(), sizeof p.uuid.bytes);
  p.major = card.major, p.warpSize = 32, p.multiProcessorCount = card.sm_count,
  p.unifiedAddressing = p.ECCEnabled = 1;
  p.maxBlocksPerMultiProcessor = blocks_per_sm, p.maxThreadsPerMultiProcessor = threads_per_sm;
  p.maxThreadsPerBlock = threads_per_block, p.regsPerMultiprocessor = p.regsPerBlock = 65536;
  p.totalGlobalMem = card.memory_bytes, p.memoryBusWidth = 5120, p.l2CacheSize = l2_bytes;
  p.sharedMemPerBlock = shared_per_block, p.sharedMemPerBlockOptin = shared_opt_in;
  p.sharedMemPerMultiprocessor = shared_per_sm;
  return answer_without_context();
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (!is_device(device)) return answer_without_context(cudaErrorInvalidDevice);
  switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor:
      return describe(value, card_at(device).major);
    case cudaDevAttrComputeCapabilityMinor:
      return describe(value, 0);
    case cudaDevAttrClockRate:
      return describe(value, sm_khz);
    case cudaDevAttrMemoryClockRate:
      return describe(value, 2'619'000);
    case cudaDevAttrL2CacheSize:
      return describe(value, l2_bytes);
    case cudaDevAttrMultiProcessorCount:
      return describe(value, card_at(device).sm_count);
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      return describe(value, threads_per_sm);
    case cudaDevAttrMaxThreadsPerBlock:
      return describe(value, threads_per_block);
    case cudaDevAttrMaxGridDimX:
      return describe(value, INT32_MAX);
    case cudaDevAttrWarpSize:
      return describe(value, 32);
    case cudaDevAttrMaxSharedMemoryPerBlock:
      return describe(value, shared_per_block);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return describe(value, shared_opt_in);
    case cudaDevAttrReservedSharedMemoryPerBlock:
      return describe(value, shared_per_sm - shared_opt_in);
    case cudaDevAttrUnifiedAddressing:
      return describe(value, 1);
    default:
      std::fprintf(stderr, "simcuda: device attribute %d is not simulated\n", attribute);
      return answer(cudaErrorInvalidValue);
  }
}

// Errors
cudaError_t cudaPeekAtLastError() { return gpu.last_error; }
cudaError_t cudaGetLastError() { return std::exchange(gpu.last_error, gpu.sticky_error); }
const char* cudaGetErrorName(cudaError_t status) { return error_text(status).name; }
const char* cudaGetErrorString(cudaError_t status) { return error_text(status).description; }

// Memory
cudaError_t cudaMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes); }
cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t) { return allocate(pointer, bytes); }
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned) { return allocate(pointer, bytes, false); }
cudaError_t cudaFree(void* pointer) { return release(pointer); }
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return release(pointer); }
cudaError_t cudaFreeHost(void* pointer) { return release(pointer); }
cudaError_t cudaHostRegister(void*, size_t, unsigned) { return answer(); }
cudaError_t cudaHostUnregister(void*) { return answer(); }
cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned) { return give(device, host); }
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  if (const cudaError_t fault = answer()) return fault;
  *total = card_at(gpu.device).memory_bytes;
  return give(free, gpu.contexts[gpu.device].free_bytes());
}
// Large fills are skipped: timers flush the L2 cache with one before every sample.
cudaError_t cudaMemsetAsync(void* pointer, int value, size_t bytes, cudaStream_t) {
  if (bytes > 0 && bytes <= largest_memset && answer() == cudaSuccess) std::memset(pointer, value, bytes);
  return answer();
}
cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return cudaMemsetAsync(to, value, bytes, nullptr);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t) {
  if (bytes > 0 && answer() == cudaSuccess) std::memmove(to, from, bytes);
  return answer();
}
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  synchronize();
  return cudaMemcpyAsync(to, from, bytes, kind, nullptr);
}

// Streams and events. All streams share the one clock.
cudaError_t cudaStreamCreate(cudaStream_t* stream) { return give(stream, new CUstream_st); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return delete stream, answer(); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return synchronize(); }
cudaError_t cudaDeviceSynchronize() { return synchronize(); }
cudaError_t cudaEventCreate(cudaEvent_t* event) { return give(event, new CUevent_st); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, answer(); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return synchronize(); }
cudaError_t cudaEventQuery(cudaEvent_t) { return gpu.will_hang ? cudaErrorNotReady : synchronize(); }
// The noise holds from one event to the next and is mostly 0, so the median of many samples is exact.
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  constexpr int noises[] = {-2, -1, 0, 0, 0, 0, 0, 0, 1, 2};
  gpu.noise_per_mille = noises[gpu.random() % std::size(noises)];
  return give(&event->clock_ns, gpu.clock_ns - gpu.clock_ns % gpu.tick_ns);
}
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return give(milliseconds, static_cast<float>(static_cast<double>(stop->clock_ns - start->clock_ns) / 1e6));
}

// cuRAND, with which CCCL's benchmarks make their input. The real one has its own runtime linked in.
int curandCreateGenerator(void** generator, int) { return give(generator, &gpu); }
int curandDestroyGenerator(void*) { return 0; }
int curandSetPseudoRandomGeneratorSeed(void*, unsigned long long) { return 0; }
int curandGenerateUniformDouble(void*, double*, size_t) { return 0; }
int curandGenerateLogNormalDouble(void*, double*, size_t, double, double) { return 0; }

}  // extern "C"
