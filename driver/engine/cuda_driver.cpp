#include "driver/engine/cuda_driver.hpp"

#include <dlfcn.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <nlohmann/json.hpp>

#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/process.hpp"
#include "util/text.hpp"

namespace tunedb {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CudaGpu, model, uuid, slice, architecture, admits_one_process,
                                   admits_no_process)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CudaMachine, gpus, driver_version, problem)

namespace {

// These values are from cuda.h, which tunedb is built without.
enum class CudaAttribute { sm_count = 16, compute_mode = 20, major = 75, minor = 76, mps_enabled = 133 };
constexpr int prohibited_mode = 2;
constexpr int exclusive_process_mode = 3;
using CudaUuid = std::array<unsigned char, 16>;

// One of NVIDIA's libraries, whose functions return 0 when they succeed. It is never unloaded.
class NvidiaLibrary {
public:
  explicit NvidiaLibrary(const char* name) : handle_(dlopen(name, RTLD_NOW)) {
    if (handle_ == nullptr) throw Error("{}", dlerror());
  }

  // Gives -1 for a function that the library lacks.
  template <class... Arguments>
  int call(const char* function, Arguments... arguments) const {
    void* const address = dlsym(handle_, function);
    return address == nullptr ? -1 : reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
  }

  template <class... Arguments>
  void require(const char* function, Arguments... arguments) const {
    const int status = call(function, arguments...);
    if (status == 0) return;
    const char* reason = nullptr;
    call("cuGetErrorString", status, &reason);
    throw Error("{}: {}", function, reason != nullptr ? reason : "error " + std::to_string(status));
  }

private:
  void* handle_;
};

std::string uuid_text(const CudaUuid& uuid) {
  std::string text;
  for (size_t i = 0; i < uuid.size(); ++i)
    text += fmt::format("{}{:02x}", i == 0 || i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", uuid[i]);
  return text;
}

CudaGpu describe_gpu(const NvidiaLibrary& cuda, int ordinal) {
  int device = 0;
  cuda.require("cuDeviceGet", &device, ordinal);
  // An attribute that is newer than the driver reads as 0.
  const auto attribute = [&](CudaAttribute which) {
    int value = 0;
    return cuda.call("cuDeviceGetAttribute", &value, which, device) == 0 ? value : 0;
  };
  std::array<char, 256> name{};
  cuda.require("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
  CudaGpu gpu{.model = name.data()};

  // Only the second version of this function tells a slice from the card that it is cut from.
  CudaUuid of_card{};
  cuda.require("cuDeviceGetUuid", &of_card, device);
  CudaUuid of_gpu = of_card;
  cuda.call("cuDeviceGetUuid_v2", &of_gpu, device);
  if (const size_t start = gpu.model.find(" MIG "); start != std::string::npos) {
    gpu.slice = gpu.model.substr(start + 1);
  } else if (of_gpu != of_card) {
    size_t bytes = 0;
    cuda.require("cuDeviceTotalMem_v2", &bytes, device);
    gpu.slice = fmt::format("MIG {}sm.{}gb", attribute(CudaAttribute::sm_count),
                            std::ceil(static_cast<double>(bytes) / 0x1p30));
  }
  gpu.uuid = (gpu.slice.empty() ? "GPU" : "MIG") + uuid_text(of_gpu);
  gpu.architecture = 10 * attribute(CudaAttribute::major) + attribute(CudaAttribute::minor);
  // Under MPS, the server is the one process, and it takes many clients.
  const int mode = attribute(CudaAttribute::compute_mode);
  gpu.admits_one_process = mode == exclusive_process_mode && attribute(CudaAttribute::mps_enabled) == 0;
  gpu.admits_no_process = mode == prohibited_mode;
  return gpu;
}

// libcuda knows only the version of CUDA that it supports. The driver's release is NVML's to tell.
std::string driver_release() {
  try {
    const NvidiaLibrary nvml("libnvidia-ml.so.1");
    std::array<char, 81> release{};
    nvml.require("nvmlInit_v2");
    nvml.require("nvmlSystemGetDriverVersion", release.data(), static_cast<unsigned>(release.size() - 1));
    return release.data();
  } catch (const Error&) {
    return "";
  }
}

CudaMachine ask_driver_here() {
  try {
    const NvidiaLibrary cuda("libcuda.so.1");
    cuda.require("cuInit", 0U);
    int count = 0;
    cuda.require("cuDeviceGetCount", &count);
    CudaMachine machine{.driver_version = driver_release(), .problem = count == 0 ? "it lists none" : ""};
    for (int ordinal = 0; ordinal < count; ++ordinal) machine.gpus.push_back(describe_gpu(cuda, ordinal));
    return machine;
  } catch (const Error& error) {
    return {.problem = error.what()};
  }
}

// What `work` returns in a fork of this process. It is empty if the fork crashes or takes over a minute.
std::string result_of_fork(const std::function<std::string()>& work) {
  Pipe pipe;
  const pid_t child = fork();
  if (child < 0) throw Error("cannot start a process: {}; free some memory", system_reason());
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
      const std::string result = work();
      _exit(write(pipe.writer.get(), result.data(), result.size()) < 0 ? 1 : 0);
    } catch (...) {
      _exit(1);
    }
  }
  pipe.writer = Descriptor();
  std::string result;
  const double deadline = monotonic_seconds() + 60;
  bool has_ended = false;
  while (!has_ended && !is_interrupted() && monotonic_seconds() < deadline) {
    pollfd reader{pipe.reader.get(), POLLIN, 0};
    if (poll(&reader, 1, 100) <= 0) continue;
    std::array<char, 4096> buffer{};
    const ssize_t bytes = read(reader.fd, buffer.data(), buffer.size());
    has_ended = bytes <= 0;
    if (!has_ended) result.append(buffer.data(), static_cast<size_t>(bytes));
  }
  if (!has_ended) kill(child, SIGKILL);
  // A process that hangs inside the driver may outlast even SIGKILL.
  waitpid(child, nullptr, has_ended ? 0 : WNOHANG);
  if (is_interrupted()) throw Interrupted();
  return result;
}

// `visible` stands for CUDA_VISIBLE_DEVICES, unless it is empty.
CudaMachine ask_driver(const std::string& visible) {
  const std::string answer = result_of_fork([&] {
    if (!visible.empty()) setenv("CUDA_VISIBLE_DEVICES", visible.c_str(), 1);
    return nlohmann::json(ask_driver_here()).dump();
  });
  if (!nlohmann::json::accept(answer)) {
    throw MachineError(
        "the CUDA driver crashed or hung when it was asked for its cards; see whether nvidia-smi works");
  }
  return nlohmann::json::parse(answer).get<CudaMachine>();
}

// CUDA may show a process just one of several slices. Each of our processes needs just one, so all can be
// used.
CudaMachine ask_about_each(const std::string& visible) {
  CudaMachine all;
  for (const std::string_view entry : split(visible, ',')) {
    CudaMachine one = ask_driver(std::string(trim(entry)));
    // As in CUDA, the list ends at an entry that names no GPU.
    if (one.gpus.size() != 1) return all.gpus.empty() ? one : all;
    all.gpus.push_back(std::move(one.gpus.front()));
    all.driver_version = one.driver_version;
  }
  return all;
}

}  // namespace

const CudaMachine& cuda_machine() {
  static const std::string visible = environment("CUDA_VISIBLE_DEVICES");
  static const CudaMachine machine = contains(visible, "MIG-") ? ask_about_each(visible) : ask_driver("");
  return machine;
}

}  // namespace tunedb
