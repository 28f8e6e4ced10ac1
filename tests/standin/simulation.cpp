// The bundled harness over simulated GPUs, whose timings come from a model.
//   SIM_DEVICES   the number of cards; card N is 5N% slower; CUDA_VISIBLE_DEVICES may leave one
//   SIM_MODEL     their name                       SIM_NO_UUID   1 to list none, as NVBench does
//   SIM_RUN_MS    how long a run sleeps            SIM_SLOWDOWN  percent added to every time
//   SIM_SEED      other noise                      SIM_LOG       a file that gets "begin" and "end" lines
//   SIM_CPU_ONLY  1 to report times as NVBench's CPU-only benchmarks do, from a program that lists a GPU
//   SIM_DRIVER    the version of the driver
//   SIM_MEMORY    the bytes that a card holds      SIM_BROKEN    a file that names a card that aborts
//   SIM_THROTTLE  a file that names a first parameter; the run that has it removes the file and keeps no
//   sample
#include "simulation.h"

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <iostream>
#include <random>

#include "harness/program.hpp"

namespace tunedb::bench {
namespace {

constexpr double peak_bandwidth = 3e12;

std::string setting(const char* name, const char* otherwise = "0") {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

// tunedb traces some runs to see what they read. Those are not measured, so they are neither logged nor
// throttled.
bool is_traced() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") {
  }
  return status >> word && word != "0";
}

struct Process {
  std::vector<int> parameters;
  std::string type;
  double seconds = 0;  // of the state in hand
  int card = -1;
  int states = 0;
  bool measures = false;

  void log(const char* event) const {
    if (is_traced()) return;
    std::ofstream file(setting("SIM_LOG", "/dev/null"), std::ios::app);
    std::string line =
        std::string(event) + " card=" + std::to_string(card) + " states=" + std::to_string(states);
    for (const int parameter : parameters) line += ' ' + std::to_string(parameter);
    file << line + '\n';
  }
} process;

class ModelTimer final : public Timer {
public:
  void run(const Launch& /*launch*/) override {}

  // On a 32 ns grid, with a slow sample now and then.
  Sample time(const Launch& /*launch*/) override {
    const double seconds = process.seconds * (1 + 0.05 * process.card) * (1 + slowdown_ / 100);
    const double deviations = std::normal_distribution<>()(random_) + (random_() % 25 == 0 ? 5 : 0);
    return {32e-9 * std::round((seconds + deviations * (0.002 * seconds + 4e-8)) / 32e-9), 1.98e9};
  }

private:
  double slowdown_ = std::stod(setting("SIM_SLOWDOWN"));
  std::mt19937 random_{std::hash<double>()(process.seconds) + std::stoul(setting("SIM_SEED"))};
};

// Made when the first sample is due, by when the state's time is known.
class LazyTimer final : public Timer {
public:
  void run(const Launch& /*launch*/) override { timer_ = std::make_unique<ModelTimer>(); }
  Sample time(const Launch& launch) override { return timer_->time(launch); }

private:
  std::unique_ptr<ModelTimer> timer_;
};

int physical_card(int id) { return id + std::atoi(setting("CUDA_VISIBLE_DEVICES").c_str()); }

std::vector<Device> simulated_devices() {
  const bool is_alone = std::getenv("CUDA_VISIBLE_DEVICES") != nullptr;
  std::vector<Device> devices(is_alone ? 1 : std::stoul(setting("SIM_DEVICES", "1")));
  if (devices.empty()) throw std::runtime_error("no CUDA-capable device is detected");
  for (size_t i = 0; i < devices.size(); ++i) {
    Device& device = devices[i];
    device.id = static_cast<int>(i);
    device.ecc_state = true;
    device.is_gpu = !process.measures || setting("SIM_CPU_ONLY") != "1";
    device.name = setting("SIM_MODEL", "Simulated GPU");
    if (setting("SIM_NO_UUID") != "1")
      device.uuid = "GPU-simulated-" + std::to_string(physical_card(device.id));
    device.driver_version = setting("SIM_DRIVER", "");
    device.number_of_sms = 100;
    device.global_memory_bus_width = 4096;
    device.global_memory_bus_bandwidth = static_cast<std::int64_t>(peak_bandwidth);
  }
  return devices;
}

std::unique_ptr<Timer> open_device(const Device& device, bool /*profiling*/) {
  if (process.card < 0) {
    // NVBench would disturb the other cards.
    if (simulated_devices().size() > 1) std::abort();
    process.card = physical_card(device.id);
    process.log("begin");
    usleep(1000 * static_cast<unsigned>(std::stoi(setting("SIM_RUN_MS"))));
    int broken = -1;
    std::ifstream(setting("SIM_BROKEN")) >> broken;
    if (broken == process.card) std::abort();
  }
  ++process.states;
  return std::make_unique<LazyTimer>();
}

void stream(State& state, double bytes, double efficiency, bool is_correct = true) {
  if (bytes > std::stod(setting("SIM_MEMORY", "1e30"))) throw std::bad_alloc();
  int throttled = -1;
  std::ifstream(setting("SIM_THROTTLE", "")) >> throttled;
  if (throttled == process.parameters[0] && !is_traced() && unlink(setting("SIM_THROTTLE").c_str()) == 0)
    state.skip("No samples: throttled");
  process.seconds = 5e-6 + bytes / (peak_bandwidth * efficiency);
  state.set_work(static_cast<size_t>(bytes / 4), static_cast<size_t>(bytes));
  state.measure([] {}, [&] { return is_correct; });
}

double away(double value, double best) { return value / best + best / value - 2; }

// The best tile is 1536 for I8 and 1024 for F32.
template <class T>
void tile(State& state, std::int64_t bins) {
  const int items = process.parameters[0];
  const int threads = process.parameters[1];
  if (process.type != "TUNE_T" && process.type != type_name<T>.spelling)
    throw std::runtime_error("built for another type");
  if (items == 2 && threads == 128) std::abort();
  if (bins > 256 && (sizeof(T) == 1 || (items == 8 && threads == 128))) state.skip("too many bins");
  const double loss = away(items * threads, sizeof(T) == 1 ? 1536 : 1024) + (threads == 128 ? 0.04 : 0);
  stream(state, static_cast<double>(state.get_int("Elements{io}")) * sizeof(T),
         (bins > 256 ? 0.6 : 0.9) / (1 + loss));
}

// The best has 6 items, 512 threads, and then 2, -8 and 700.
template <class T>
void landscape(State& state) {
  const std::vector<int>& p = process.parameters;
  const double loss = 0.3 * away(p[0] * p[1], 3072) + 0.1 * away(p[1], 512) + 0.05 * (2 - p[2]) +
                      0.004 * std::abs(p[3] + 8) + 0.0001 * std::abs(p[4] - 700);
  stream(state, 8 * static_cast<double>(state.get_int("Elements{io}")),
         0.9 / (1 + loss * (1 + state.get_float("Skew") / 5)));
}

void faults(State& state) {
  const int fault = process.parameters[0];
  if (fault == 2) std::signal(SIGTERM, SIG_IGN);
  if (fault == 2 || (fault == 5 && fork() == 0)) sleep(600);
  for (int i = 0; fault == 4 && i < 100'000; ++i)
    std::cerr << "this is going badly, and here is much about it\n";
  if (fault == 4) std::abort();
  if (fault == 6) _exit(0);
  stream(state, 1e8, fault == 7 ? 1e6 : 0.5 + 0.05 * fault, fault != 3);
}

void declare_suite(Suite& suite, std::string_view name) {
  const auto shifted = [](State& state) { stream(state, 1e8, 0.5 + 0.1 * process.parameters[0]); };
  if (name == "tile") {
    const auto types = TUNEDB_TYPES(T, std::int8_t, float);
    suite.add(
             "even", []<class T>(State& state) { tile<T>(state, state.get_int("Bins")); }, types)
        .pow2_axis("Elements{io}", {16, 20, 24, 28})
        .int_axis("Bins", {32, 2048});
    suite.add(
             "range", []<class T>(State& state) { tile<T>(state, 1); }, types)
        .pow2_axis("Elements{io}", {20, 28});
  } else if (name == "landscape") {
    suite.add("base", TUNEDB_TEMPLATE(landscape), TUNEDB_TYPES(T, std::int32_t))
        .pow2_axis("Elements{io}", {22, 24, 26, 28})
        .float_axis("Skew", {0, 0.5, 1});
  } else if (name == "odd") {
    suite.add("2d copy (int, 4GB)", shifted)
        .string_axis("Op", {"a b", "a_b", "x::y", "it's \"so\"", "../up", "=1+1"});
    suite.add("mean", shifted).float_axis("Mu{io}", {1.0 / 3, 1});
  } else {
    suite.add("base", name == "faults" ? faults : +shifted);
  }
}

}  // namespace
}  // namespace tunedb::bench

int simulate(const char* suite, const int* parameters, int count, const char* type, int argc, char** argv) {
  using namespace tunedb::bench;
  process.parameters.assign(parameters, parameters + count);
  process.type = type;
  process.measures = argc > 2;
  const int status = run_program(
      {argv, argv + argc}, [&](Suite& own) { declare_suite(own, suite); }, {simulated_devices, open_device},
      std::cout, std::cerr);
  if (process.card >= 0) process.log("end");
  return status;
}
