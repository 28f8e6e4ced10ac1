#pragma once

#include <string>
#include <vector>

namespace tunedb {

// A whole card or a MIG slice, as the CUDA driver describes it.
struct CudaGpu {
  std::string model;  // "NVIDIA H100 PCIe", or "NVIDIA A100-SXM4-40GB MIG 1g.5gb".
  std::string uuid;   // As CUDA_VISIBLE_DEVICES takes it: "GPU-..." or "MIG-...".
  std::string slice;  // The size of a slice, such as "MIG 1g.5gb". It is empty for a whole card.
  int architecture = 0;
  bool admits_one_process = false;
  bool admits_no_process = false;
};

// What the CUDA driver says of this machine.
struct CudaMachine {
  std::vector<CudaGpu> gpus;   // In the order in which a program that we start numbers them.
  std::string driver_version;  // "580.65.06". It is empty if the driver does not tell.
  std::string problem;         // Why there is no GPU.
};

// Asks at the first call. A child process loads the driver, and opens no context, so we never hold a card.
const CudaMachine& cuda_machine();

}  // namespace tunedb
