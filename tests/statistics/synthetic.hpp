#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

#include "analysis/verdict.hpp"

// Seeded timings whose truth is known.
namespace tunedb::synthetic {

inline constexpr double gpu_tick = 1.024e-6;
inline constexpr double nominal_clock = 1.74e9;

// The standard's distributions differ between libraries; these do not.
class Random {
public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * (static_cast<double>(engine_() >> 11) + 0.5) * 0x1p-53;
  }
  double normal(double deviation) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return deviation * radius * std::cos(2 * std::numbers::pi * uniform());
  }
  bool chance(double probability) { return uniform() < probability; }

private:
  std::mt19937_64 engine_;
};

// A share of the samples that take `factor` times as long.
struct SlowMode {
  double share = 0;
  double factor = 1;
};

struct Kernel {
  double time = 1e-3;
  double noise = 0.004;
  double skew = 0;  // the mean of an exponential delay
  std::vector<SlowMode> slow_modes;
  double share_spread = 0;  // between runs
  double spikes = 0;        // the share with a heavy-tailed delay
  double drift = 0;
  double tick = 0;
  double run_spread = 0.0015;
  double clock = nominal_clock;
  bool is_memory_bound = false;
  size_t samples = 0;  // 0: from 100 to 800
};

inline Kernel scaled(Kernel kernel, double change) {
  kernel.time *= 1 + change;
  return kernel;
}

// A timer with a random phase, which leaves 15% of the samples just beside its grid.
inline double read_timer(double time, double tick, Random& random) {
  const double on_grid = tick * std::floor(time / tick + random.uniform());
  return random.chance(0.15) ? std::max(0.0, on_grid + tick / 32 * std::floor(random.uniform(-8, 9)))
                             : on_grid;
}

inline Repeat run_of(const Kernel& kernel, Random& random) {
  const size_t count = kernel.samples > 0 ? kernel.samples : static_cast<size_t>(random.uniform(100, 801));
  const double throttling = kernel.is_memory_bound ? 1 : nominal_clock / kernel.clock;
  const double level = kernel.time * throttling * std::exp(random.normal(kernel.run_spread));
  std::vector<SlowMode> modes = kernel.slow_modes;
  for (SlowMode& mode : modes) {
    if (kernel.share_spread > 0)
      mode.share = std::clamp(mode.share + random.normal(kernel.share_spread), 0.05, 0.95);
  }
  const double slope = random.normal(2 * kernel.drift);
  const double memory = random.uniform(0.9, 0.99);
  double wander = random.normal(kernel.drift);

  Repeat run;
  for (size_t i = 0; i < count; ++i) {
    double time = level * std::exp(random.normal(kernel.noise));
    if (kernel.skew > 0) time *= 1 - kernel.skew * std::log(random.uniform());
    double pick = random.uniform();
    for (const SlowMode& mode : modes) {
      if (pick >= 0 && pick < mode.share) time *= mode.factor;
      pick -= mode.share;
    }
    if (random.chance(kernel.spikes)) time *= 1 + 0.05 * std::pow(random.uniform(), -1 / 1.2);
    if (kernel.drift > 0) {
      wander = memory * wander + random.normal(kernel.drift * std::sqrt(1 - memory * memory));
      time *= std::exp(wander + slope * static_cast<double>(i) / static_cast<double>(count));
    }
    run.samples.times.push_back(
        static_cast<float>(kernel.tick > 0 ? read_timer(time, kernel.tick, random) : time));
  }
  run.samples.clocks.assign(count, static_cast<float>(kernel.clock));
  return run;
}

inline std::vector<Repeat> runs_of(const Kernel& kernel, size_t repeats, Random& random) {
  std::vector<Repeat> runs(repeats);
  for (Repeat& run : runs) run = run_of(kernel, random);
  return runs;
}

// As a CCCL database keeps it.
inline Repeat as_sorted(Repeat run) {
  std::ranges::sort(run.samples.times);
  run.samples.clocks.clear();
  return run;
}

// As NVBench's JSON does without --jsonbin.
inline Repeat as_summary(const Repeat& run) {
  Repeat summary;
  summary.summary.summarize(run.samples.times);
  summary.summary.center = unknown;
  return summary;
}

enum class Family { ticked, brief, tight, wide, bimodal, outliers, drift, skewed, trimodal };

inline Kernel kernel_of(Family family, Random& random) {
  Kernel kernel{.time = std::pow(10, random.uniform(-4, -2))};
  switch (family) {
    case Family::ticked:
      return {.time = 813e-6, .noise = 0.003, .skew = 0.003, .tick = gpu_tick};
    case Family::brief:
      return {.time = random.uniform(4e-6, 12e-6), .noise = 0.03, .tick = gpu_tick};
    case Family::tight:
      kernel.noise = 0.002;
      break;
    case Family::wide:
      kernel.noise = random.uniform(0.03, 0.05);
      break;
    case Family::bimodal:
      kernel.slow_modes = {{random.uniform(0.2, 0.8), random.uniform(1.03, 1.12)}};
      kernel.share_spread = 0.08;
      break;
    case Family::outliers:
      kernel.spikes = random.uniform(0.02, 0.08);
      break;
    case Family::drift:
      kernel.drift = 0.005;
      break;
    case Family::skewed:
      kernel.skew = random.uniform(0.01, 0.05);
      break;
    case Family::trimodal:
      kernel.slow_modes = {{random.uniform(0.2, 0.4), random.uniform(1.04, 1.08)},
                           {random.uniform(0.2, 0.4), random.uniform(1.12, 1.2)}};
      kernel.share_spread = 0.05;
      break;
  }
  return kernel;
}

}  // namespace tunedb::synthetic
