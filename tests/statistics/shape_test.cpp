#include "analysis/shape.hpp"

#include <doctest/doctest.h>

#include <numeric>

#include "checked_judge.hpp"
#include "synthetic.hpp"

namespace tunedb::synthetic {
namespace {

Samples samples_of(const Kernel& kernel, uint64_t seed = 1) {
  Random random(seed);
  return run_of(kernel, random).samples;
}

size_t total_of(const Histogram& histogram) {
  return std::accumulate(histogram.counts.begin(), histogram.counts.end(), histogram.below + histogram.above);
}

TEST_CASE("a coarse timer's comb is one mode") {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Shape shape =
        shape_of(samples_of({.time = 813e-6, .noise = 0.005, .tick = gpu_tick, .samples = 500}, seed));
    CHECK(shape.tick / gpu_tick == doctest::Approx(1).epsilon(1e-4));
    CHECK(shape.modes.size() == 1);
    CHECK(shape.apparent_modes >= 15);
    CHECK(std::fmod(shape.histogram.width, shape.tick) == 0);
  }
}

TEST_CASE("the tick is found where there is one") {
  const auto tick_of = [](const Kernel& kernel) { return shape_of(samples_of(kernel)).tick; };
  CHECK(tick_of({.time = 4.5e-6, .tick = gpu_tick}) / gpu_tick == doctest::Approx(1));
  CHECK(tick_of({.time = 1e-4, .tick = 32e-9}) / 32e-9 == doctest::Approx(1).epsilon(1e-3));
  CHECK(tick_of({.time = 1e-2, .noise = 0.1, .tick = 1e-3}) / 1e-3 == doctest::Approx(1));
  CHECK_FALSE(known(tick_of({})));
  CHECK_FALSE(known(tick_of({.noise = 1e-6})));
}

TEST_CASE("a skewed mode is marked at its peak, not at its mean") {
  Samples samples;
  for (int i = 1; i <= 400; ++i)
    samples.times.push_back(static_cast<float>(1e-4 * (1 - 0.2 * std::log(i / 401.0))));
  const Shape shape = shape_of(samples);
  REQUIRE(shape.modes.size() == 1);
  CHECK(shape.modes[0].center < 1.05e-4);  // the mean is 1.2e-4
}

TEST_CASE("modes are found with their centres and shares") {
  for (const double tick : {0.0, gpu_tick}) {
    const Shape two =
        shape_of(samples_of({.time = 2e-4, .slow_modes = {{0.15, 1.05}}, .tick = tick, .samples = 800}));
    REQUIRE(two.modes.size() == 2);
    CHECK(two.modes[1].center / two.modes[0].center == doctest::Approx(1.05).epsilon(0.001));
    CHECK(std::abs(two.modes[1].share - 0.15) < 0.04);
    CHECK(shape_of(samples_of({.slow_modes = {{0.3, 1.05}, {0.3, 1.1}}, .tick = tick})).modes.size() == 3);
  }
  CHECK(shape_of(samples_of({.noise = 0, .slow_modes = {{0.5, 1.1}}})).modes.size() == 2);
}

TEST_CASE("skew and outliers are not modes") {
  CHECK(shape_of(samples_of({.skew = 0.1})).modes.size() == 1);
  const Shape spiky = shape_of(samples_of({.spikes = 0.04, .samples = 500}));
  CHECK(spiky.modes.size() == 1);
  CHECK(spiky.histogram.above > 5);
  CHECK(spiky.histogram.counts.size() == 20);
}

TEST_CASE("percentiles interpolate") {
  const Shape shape = shape_of({{4, 1, 3, 2}});
  CHECK(shape.median == 2.5);
  CHECK(shape.percentiles.front().time == 1);
  CHECK(shape.percentiles[3].percent == 25);
  CHECK(shape.percentiles[3].time == 1.75);
  CHECK(shape.percentiles.back().time == 4);
}

TEST_CASE("drift needs the measured order") {
  Samples samples = samples_of({.samples = 500});
  CHECK_FALSE(shape_of(samples).is_drift_significant);
  for (size_t i = 0; i < 500; ++i) samples.times[i] *= 1 + 1e-4F * static_cast<float>(i);
  CHECK(std::abs(shape_of(samples).drift - 0.04) < 0.003);
  CHECK(shape_of(samples).is_drift_significant);
  CHECK_FALSE(known(shape_of(as_sorted({.samples = samples}).samples).drift));
}

TEST_CASE("time is set against a clock that varies") {
  Samples samples = samples_of({.samples = 400});
  CHECK_FALSE(known(shape_of(samples).clock_correlation));
  CHECK(shape_of(samples).clock_splits.empty());
  for (size_t i = 0; i < 400; i += 10) {
    samples.clocks[i] *= 0.9F;
    samples.times[i] /= 0.9F;
  }
  const Shape shape = shape_of(samples);
  CHECK(shape.clock_correlation < -0.95);
  REQUIRE(shape.clock_splits.size() == 1);
  const ClockSplit& split = shape.clock_splits[0];
  CHECK(split.below.count == 40);
  CHECK(split.below.percentiles.front().time > split.above.percentiles.back().time);
}

TEST_CASE("samples that are no durations have no shape") {
  CHECK(shape_of({}).count == 0);
  CHECK(shape_of({{1, std::nanf("")}}).count == 0);
}

TEST_CASE("odd samples keep the invariants") {
  Random random(1);
  const std::vector<float> values{0, 1e-44F, 1e-9F, 1e-6F, 2e-6F, 3e-6F, 1, 1.0000001F, 1.03F, 2, 9e29F};
  const auto pick = [&](size_t end) {
    return static_cast<size_t>(random.uniform(0, static_cast<double>(end)));
  };
  const auto odd_run = [&] {
    Repeat run;
    const size_t first = pick(values.size());
    const size_t choices = 1 + pick(values.size() - first);
    run.samples.times.resize(1 + pick(random.chance(0.5) ? 12 : 150));
    for (float& time : run.samples.times) time = values[first + pick(choices)];
    run.samples.clocks.resize(run.samples.times.size());
    for (float& clock : run.samples.clocks) clock = random.chance(0.3) ? 1e9F : 2e9F;
    return random.chance(0.5) ? run : as_sorted(run);
  };
  for (int i = 0; i < 3000; ++i) {
    const std::vector<Repeat> runs{odd_run(), odd_run(), odd_run()};
    const Shape shape = shape_of(runs[0].samples);
    REQUIRE(total_of(shape.histogram) == runs[0].samples.times.size());
    REQUIRE(shape.histogram.counts.size() <= 32);
    checked_judge(runs[0], runs[1]);
    checked_judge(std::span(runs).first(2), std::span(runs).last(2));
  }
}

}  // namespace
}  // namespace tunedb::synthetic
