// What tunedb asks of libcuda.so.1 and libnvidia-ml.so.1. The signatures and numbers are those of the real
// cuda.h.
//
//   SIMCUDA_PLAIN_NAMES  1 to leave a slice's size out of its name
//   SIMCUDA_INIT         "crash" or "mismatch", for how cuInit fails
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "machine.hpp"

// The header hides the first version behind the second.
#undef cuDeviceGetUuid

namespace {

bool is_initialized = false;

template <class Answer>
CUresult about(CUdevice device, Answer answer) {
  const auto& cards = simcuda::visible_cards();
  if (!is_initialized) return CUDA_ERROR_NOT_INITIALIZED;
  if (device < 0 || device >= std::ssize(cards)) return CUDA_ERROR_INVALID_DEVICE;
  answer(cards[static_cast<std::size_t>(device)]);
  return CUDA_SUCCESS;
}

// It is -1 for an attribute that is not simulated.
int attribute_of(const simcuda::Card& card, CUdevice_attribute attribute) {
  const std::string mode = simcuda::text_setting("SIMCUDA_MODE");
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return card.major;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return 0;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return card.sm_count;
    case CU_DEVICE_ATTRIBUTE_MPS_ENABLED:
      return static_cast<int>(simcuda::setting("SIMCUDA_MPS"));
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
      return mode == "exclusive"    ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS
             : mode == "prohibited" ? CU_COMPUTEMODE_PROHIBITED
                                    : CU_COMPUTEMODE_DEFAULT;
    default:
      return -1;
  }
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned) {
  const std::string failure = simcuda::text_setting("SIMCUDA_INIT");
  if (failure == "crash") std::abort();
  if (failure == "mismatch") return CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
  is_initialized = !simcuda::visible_cards().empty();
  return is_initialized ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}
CUresult cuGetErrorString(CUresult status, const char** text) {
  *text = status == CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected"
          : status == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH
              ? "system has unsupported display driver / cuda driver combination"
              : nullptr;
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuDeviceGetCount(int* count) {
  return about(0, [&](const auto&) { *count = static_cast<int>(simcuda::visible_cards().size()); });
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return about(ordinal, [&](const auto&) { *device = ordinal; });
}
CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return about(device, [&](const simcuda::Card& card) {
    const std::size_t end =
        simcuda::setting("SIMCUDA_PLAIN_NAMES") ? card.name.find(" MIG") : std::string::npos;
    std::snprintf(name, static_cast<std::size_t>(length), "%s", card.name.substr(0, end).c_str());
  });
}
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return about(device, [&](const auto& card) { std::memcpy(uuid, card.uuid(true).data(), sizeof *uuid); });
}
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return about(device, [&](const auto& card) { std::memcpy(uuid, card.uuid().data(), sizeof *uuid); });
}
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return about(device, [&](const auto& card) { *bytes = card.memory_bytes; });
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const CUresult status = about(device, [&](const auto& card) { *value = attribute_of(card, attribute); });
  return status == CUDA_SUCCESS && *value < 0 ? CUDA_ERROR_INVALID_VALUE : status;
}

int nvmlInit_v2() { return 0; }
int nvmlSystemGetDriverVersion(char* version, unsigned length) {
  std::snprintf(version, length, "580.1");
  return 0;
}

}  // extern "C"
