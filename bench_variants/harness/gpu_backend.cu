// Describes the GPUs without creating a context on any: other cards may be busy with other measurements.
#include <cstdlib>
#include <fstream>

#include "backend.hpp"
#include "tunedb/cuda.cuh"

namespace tunedb::bench {
namespace {

std::string uuid_text(const cudaUUID_t& uuid) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    const std::size_t byte = static_cast<unsigned char>(uuid.bytes[i]);
    text += digits[byte / 16];
    text += digits[byte % 16];
  }
  return text;
}

// The kernel module's release, such as 580.65.06; where /proc hides it, the CUDA version it supports.
std::string driver_version() {
  std::ifstream file("/proc/driver/nvidia/version");
  for (std::string word; file >> word && word != "GCC";) {
    if (word.find('.') != std::string::npos && word.find_first_not_of("0123456789.") == std::string::npos)
      return word;
  }
  int version = 0;
  check_cuda(cudaDriverGetVersion(&version));
  return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

// The newest architecture in this executable that the device can run.
int ptx_version(int sm_version) {
  int newest = 0;
  for (const int compiled : {__CUDA_ARCH_LIST__}) {
    if (compiled <= sm_version && compiled > newest) newest = compiled;
  }
  return newest;
}

std::int64_t clock_hz(cudaDeviceAttr attribute, int id) {
  int kilohertz = 0;
  check_cuda(cudaDeviceGetAttribute(&kilohertz, attribute, id));
  return std::int64_t{kilohertz} * 1000;
}

Device describe_gpu(int id) {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, id));
  Device device;
  device.id = id;
  device.is_gpu = true;
  device.name = properties.name;
  device.uuid = uuid_text(properties.uuid);
  device.driver_version = driver_version();
  device.sm_version = properties.major * 100 + properties.minor * 10;
  device.ptx_version = ptx_version(device.sm_version);
  device.sm_default_clock_rate = clock_hz(cudaDevAttrClockRate, id);
  device.number_of_sms = properties.multiProcessorCount;
  device.max_blocks_per_sm = properties.maxBlocksPerMultiProcessor;
  device.max_threads_per_sm = properties.maxThreadsPerMultiProcessor;
  device.max_threads_per_block = properties.maxThreadsPerBlock;
  device.registers_per_sm = properties.regsPerMultiprocessor;
  device.registers_per_block = properties.regsPerBlock;
  device.global_memory_size = static_cast<std::int64_t>(properties.totalGlobalMem);
  device.global_memory_bus_peak_clock_rate = clock_hz(cudaDevAttrMemoryClockRate, id);
  device.global_memory_bus_width = properties.memoryBusWidth;
  // Two transfers a cycle, eight bits a byte.
  device.global_memory_bus_bandwidth =
      2 * device.global_memory_bus_peak_clock_rate * properties.memoryBusWidth / 8;
  device.l2_cache_size = properties.l2CacheSize;
  device.shared_memory_per_sm = static_cast<std::int64_t>(properties.sharedMemPerMultiprocessor);
  device.shared_memory_per_block = static_cast<std::int64_t>(properties.sharedMemPerBlock);
  device.ecc_state = properties.ECCEnabled != 0;
  return device;
}

std::vector<Device> describe_gpus() {
  // Loading a kernel at its first launch can wait for the device, which the timer's gate is holding.
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    throw std::runtime_error(std::string("no usable GPU (") +
                             cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status) +
                             "); check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  std::vector<Device> devices;
  for (int id = 0; id < count; ++id) devices.push_back(describe_gpu(id));
  return devices;
}

}  // namespace

Backend gpu_backend() { return {describe_gpus, open_gpu_timer}; }

}  // namespace tunedb::bench
