#include <doctest/doctest.h>

#include "analysis/verdict_reasons.hpp"
#include "checked_judge.hpp"
#include "synthetic.hpp"

namespace tunedb::synthetic {
namespace {

Repeat constant(float time, size_t count = 20) { return {.samples = {std::vector<float>(count, time)}}; }
Repeat summary(double mean, double noise, uint32_t count) {
  return {{.count = count, .mean = mean, .noise = noise}};
}

Verdict judge_kernels(const Kernel& ref, const Kernel& cmp, size_t repeats = 1, uint64_t seed = 1) {
  Random random(seed);
  const std::vector<Repeat> before = runs_of(ref, repeats, random);
  return checked_judge(before, runs_of(cmp, repeats, random));
}

TEST_CASE("constant samples give an exact difference") {
  const Verdict verdict = checked_judge(constant(1e-3F), constant(3.64e-4F, 333));
  CHECK(name_of(verdict.status) == "FAST");
  CHECK(verdict.diff == double{3.64e-4F} / double{1e-3F} - 1);
  CHECK(verdict.ref_noise == 0);
  CHECK(name_of(checked_judge(constant(1, 5), constant(1.02F, 5)).status) == "SLOW");
  CHECK(name_of(checked_judge(constant(1), constant(1)).status) == "SAME");
  CHECK(checked_judge(std::vector(3, constant(0.1F)), std::vector(2, constant(0.2F))).diff == 1);
}

TEST_CASE("the margin and the noise floor can be set") {
  CHECK(checked_judge(constant(1), constant(1.03F), {.margin = 0.05}).status == Status::same);
  CHECK(checked_judge(constant(1), constant(1.03F), {.noise_floor = 0.02}).reason == reason::noise_floor);
  CHECK(checked_judge(constant(1), constant(1.0095F)).reason == reason::near_margin);
  CHECK(checked_judge(constant(1), constant(1.002F), {.margin = 0, .noise_floor = 0}).status == Status::slow);
}

TEST_CASE("a few samples prove only what their scatter allows") {
  for (const size_t count : {1, 2}) {
    CHECK(checked_judge(constant(1), constant(1.3F, count)).reason == reason::few_samples);
    CHECK(checked_judge(constant(1, count), constant(1)).reason == reason::few_samples);
    CHECK(checked_judge(constant(1, count), constant(100, count)).status == Status::slow);
    CHECK(checked_judge(std::vector(5, constant(1, count)), std::vector(5, constant(1.1F, count))).status ==
          Status::slow);
  }
  CHECK(checked_judge(constant(1, 3), constant(0.9F, 3)).status == Status::fast);
  CHECK(checked_judge(constant(6.144e-6F, 3), constant(7.168e-6F, 3)).reason == reason::few_samples);
  CHECK(checked_judge(summary(1, unknown, 1), summary(100, unknown, 1)).status == Status::slow);
  CHECK(checked_judge(summary(1, 0.1, 3), summary(1.3, 0.001, 100)).reason == reason::few_samples);
}

TEST_CASE("what is no duration is unusable") {
  Repeat with_nan = constant(1, 100);
  with_nan.samples.times[50] = std::nanf("");
  for (const Repeat& bad :
       {Repeat{}, constant(0), constant(-1), constant(INFINITY), with_nan, summary(0, 0, 10)}) {
    const Verdict verdict = checked_judge(constant(1), bad);
    CHECK(name_of(verdict.status) == "????");
    CHECK(verdict.ref_time == 1);
    CHECK_FALSE(known(verdict.diff));
  }
  CHECK(judge({}, {}, {}).status == Status::unusable);
  CHECK(checked_judge(std::vector{constant(1), Repeat{}}, std::vector{constant(2)}).status == Status::slow);
}

TEST_CASE("a kernel shorter than a tick is judged by how often the timer moves") {
  const Kernel brief{.time = 0.4 * gpu_tick, .tick = gpu_tick, .samples = 2000};
  CHECK(judge_kernels(brief, scaled(brief, 0.5)).diff == doctest::Approx(0.5).epsilon(0.1));
  CHECK(judge_kernels(brief, brief).reason == reason::noisy);
}

TEST_CASE("summaries are compared with what the other side can match") {
  CHECK(checked_judge(summary(1, 0.01, 500), summary(1.001, 0.01, 500)).status == Status::same);
  CHECK(checked_judge(summary(1, 0.01, 0), summary(1.1, 0.01, 0)).status == Status::slow);
  CHECK(checked_judge(summary(1, unknown, 0), summary(1, unknown, 0)).reason == reason::summary_only);
  CHECK(checked_judge(summary(1, unknown, 0), summary(0.5, unknown, 0)).status == Status::fast);

  Random random(1);
  const Repeat skewed = run_of({.skew = 0.02}, random);
  CHECK(checked_judge(skewed, as_summary(skewed)).diff == 0);
  CHECK(checked_judge(Repeat{{.center = median(skewed.samples.times)}}, skewed).diff == 0);
  CHECK(checked_judge(skewed, as_sorted(skewed)).status == Status::same);
}

TEST_CASE("a change of clock is no change of code") {
  for (const bool is_memory_bound : {false, true}) {
    const Kernel throttled{.clock = 0.95 * nominal_clock, .is_memory_bound = is_memory_bound};
    CHECK(judge_kernels({}, throttled).reason == reason::clocks_differ);
    CHECK(judge_kernels({}, scaled(throttled, 0.2)).status == Status::slow);
  }
}

TEST_CASE("drift widens the interval") {
  Repeat ramp = constant(1, 200);
  for (size_t i = 0; i < 200; ++i) ramp.samples.times[i] = 1.04F - 2e-4F * static_cast<float>(i);
  CHECK(checked_judge(constant(1), ramp).reason == reason::drift);
}

TEST_CASE("modes are compared with modes") {
  const Kernel before{.slow_modes = {{0.6, 1.1}}, .samples = 400};
  const Kernel after{.time = 1.02e-3, .slow_modes = {{0.4, 1.1}}, .samples = 400};
  const Verdict verdict = judge_kernels(before, after);
  CHECK(verdict.status == Status::slow);
  CHECK(std::abs(verdict.diff - 0.02) < 0.006);
  // Unless the weights outweigh them.
  CHECK(judge_kernels({.slow_modes = {{0.8, 1.5}}}, {.time = 1.02e-3, .slow_modes = {{0.2, 1.5}}}).reason ==
        reason::mode_weights);
}

TEST_CASE("a shift in the modes' weights is never SAME") {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    for (const double share : {0.0, 0.1, 0.4, 0.75}) {
      const Kernel before{.slow_modes = {{share, 1.03}}, .samples = 400};
      const Kernel after{.slow_modes = {{share + 0.25, 1.03}}, .samples = 400};
      CHECK(judge_kernels(before, after, 1, seed).status != Status::same);
    }
  }
}

TEST_CASE("a shift in the weights of modes that overlap is not SAME either") {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const Kernel before{.slow_modes = {{0.35, 1.018}}, .samples = 400};
    const Kernel after{.slow_modes = {{0.6, 1.018}}, .samples = 400};
    CHECK(judge_kernels(before, after, 1, seed).status != Status::same);
  }
}

TEST_CASE("a new slow tail is never SAME") {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    for (const double share : {0.02, 0.05, 0.09, 0.15}) {
      const Kernel after{.slow_modes = {{share, 1 + 0.012 / share}}, .samples = 800};
      CHECK(judge_kernels({}, after, 1, seed).status != Status::same);
    }
  }
}

TEST_CASE("a faster body with a costlier tail is not FAST") {
  CHECK(judge_kernels({}, {.time = 0.97e-3, .slow_modes = {{0.04, 4}}, .samples = 800}).reason ==
        reason::tail);
}

TEST_CASE("repeats settle a new tail and new weights") {
  CHECK(judge_kernels({}, {.slow_modes = {{0.03, 3}}, .samples = 800}, 5).status == Status::slow);
  CHECK(judge_kernels({.slow_modes = {{0.7, 1.1}}}, {.slow_modes = {{0.3, 1.1}}}, 5).status == Status::fast);
}

TEST_CASE("runs that disagree are named as the cause") {
  CHECK(judge_kernels({.run_spread = 0.03}, {.run_spread = 0.03}, 2).reason == reason::few_repeats);
  CHECK(judge_kernels({.run_spread = 0.03}, {.run_spread = 0.03}, 5).reason == reason::repeats_differ);
}

}  // namespace
}  // namespace tunedb::synthetic
