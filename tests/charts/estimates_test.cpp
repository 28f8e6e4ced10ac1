#include <doctest/doctest.h>

#include <array>
#include <random>
#include <vector>

#include "analysis/density.hpp"

namespace tunedb {
namespace {

TEST_CASE("Harrell-Davis quantiles are SciPy's") {
  struct Expected {
    uint64_t count;
    uint64_t modulus;  // a small one makes ties
    std::array<double, 5> quantiles;
  };
  constexpr std::array shares{0.02, 0.25, 0.5, 0.9, 0.98};
  // From scipy.stats.mstats.hdquantiles of SciPy 1.17.1, on the values that the loop makes.
  const std::vector<Expected> all{
      {2, 1000003, {1.000000288897, 1.000009462053, 1.000031471252, 1.000060778133, 1.000062653608}},
      {7, 1000003, {1.000010405891, 1.001263418321, 1.010310824643, 1.069091076814, 1.079821101842}},
      {400, 1000003, {1.000283284937, 1.063215402215, 1.283106822848, 1.828821099130, 1.959805290446}},
      {400, 11, {1.000000000000, 1.015106610570, 1.390354852450, 1.669420994468, 1.669421434402}},
      {5000, 1000003, {1.000544861459, 1.066371594620, 1.252188529893, 1.816957755246, 1.959560141438}},
      {1000000, 1000003, {1.000406467386, 1.062169272085, 1.249333523504, 1.809484579251, 1.960563077767}}};
  for (const Expected& expected : all) {
    std::vector<float> values;
    values.reserve(expected.count);
    for (uint64_t i = 0; i < expected.count; ++i)
      values.push_back(static_cast<float>(
          1 + square(share_of((i * i * 7919 + 13 * i) % expected.modulus, expected.modulus))));
    std::ranges::sort(values);
    for (size_t i = 0; i < shares.size(); ++i) {
      CAPTURE(expected.count);
      CAPTURE(shares[i]);
      CHECK(std::abs(harrell_davis(values, shares[i]) - expected.quantiles[i]) < 1e-9);
    }
  }
  CHECK(harrell_davis(std::vector{3.0F}, 0.3) == 3);
}

double area_under(const Density& density) {
  double area = 0;
  for (size_t i = 1; i < density.curve.size(); ++i) {
    const DensityPoint& before = density.curve[i - 1];
    area += (density.curve[i].time - before.time) * (density.curve[i].density + before.density) / 2;
  }
  return area;
}

TEST_CASE("a density has area 1 and a peak at each mode, however narrow they are") {
  std::mt19937 random(1);
  std::normal_distribution<> noise(0, 1e-7);
  std::vector<float> times(3000);
  for (size_t i = 0; i < times.size(); ++i)
    times[i] = static_cast<float>((i % 3 == 0 ? 2e-5 : 1e-5) + noise(random));
  std::ranges::sort(times);
  const Density density = density_of(times);
  REQUIRE(density.peaks.size() == 2);
  CHECK(std::abs(density.peaks[0].time - 1e-5) < 5e-8);
  CHECK(std::abs(density.peaks[1].time - 2e-5) < 5e-8);
  CHECK(density.peaks[0].density / density.peaks[1].density == doctest::Approx(2).epsilon(0.15));
  CHECK(area_under(density) == doctest::Approx(1).epsilon(0.02));
}

TEST_CASE("a timer's grid does not show in a density") {
  std::mt19937 random(2);
  std::normal_distribution<> ticks(200, 1.5);
  std::vector<float> times(3000);
  for (float& time : times) time = static_cast<float>(32e-9 * std::round(ticks(random)));
  std::ranges::sort(times);
  const std::vector<DensityPoint> curve = density_of(times).curve;
  int summits = 0;
  for (size_t i = 1; i + 1 < curve.size(); ++i)
    summits += curve[i].density > std::max(curve[i - 1].density, curve[i + 1].density) ? 1 : 0;
  CHECK(summits == 1);
}

TEST_CASE("equal samples have a density") {
  const Density density = density_of(std::vector(50, 1e-3F));
  REQUIRE(density.peaks.size() == 1);
  CHECK(density.peaks[0].time * 1e3 == doctest::Approx(1));
  CHECK(area_under(density) == doctest::Approx(1).epsilon(0.01));
}

}  // namespace
}  // namespace tunedb
