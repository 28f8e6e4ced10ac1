#include "analysis/paired_turns.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "synthetic.hpp"

namespace tunedb {

TEST_CASE("a speed that the machine keeps for a few rounds counts in base's spread, and not in the speedup") {
  PairedTurns turns;
  for (int round = 0; round < 16; ++round) {
    const float slowdown = round < 12 ? 1 : 1.7F;
    turns.add(std::vector{1e-6F * slowdown}, std::vector{2e-6F * slowdown});
  }
  CHECK(turns.speedup() == doctest::Approx(2));
  CHECK(turns.error() < 1e-12);
  // This is the sample deviation of twelve zeros and four times ln 1.7.
  CHECK(turns.base_spread() == doctest::Approx(std::log(1.7) * std::sqrt(0.2)));
}

TEST_CASE("turns of three samples give the true speedup on a coarse timer, whatever interrupts some") {
  using namespace synthetic;
  Random random(1);
  const auto turn = [&](double time) {
    return run_of({.time = time, .slow_modes = {{0.1, 5}}, .tick = gpu_tick, .samples = 3}, random)
        .samples.times;
  };
  for (const double time : {6.8e-6, 6.3e-6, 6.2e-6, 5.75e-6, 2.5e-6}) {
    Moments speedups;
    Moments variances;
    for (int i = 0; i < 100; ++i) {
      PairedTurns turns;
      for (int round = 0; round < 16; ++round) turns.add(turn(time), turn(6.8e-6));
      speedups.add(turns.speedup() * time / 6.8e-6);
      variances.add(square(turns.error()));
    }
    CAPTURE(time);
    CHECK(std::abs(speedups.mean() - 1) < 0.01);
    CHECK(std::sqrt(speedups.variance()) < 1.25 * std::sqrt(variances.mean()));
    CHECK(std::sqrt(variances.mean()) < 0.15 * gpu_tick / time);
  }
}

TEST_CASE("a round without a time on one side is left out") {
  PairedTurns turns;
  turns.add(std::vector<float>{}, std::vector{1.0F});
  turns.add(std::vector{1.0F}, std::vector{0.0F, 0.0F});
  CHECK(turns.rounds() == 0);
  CHECK(!known(turns.speedup()));
}

}  // namespace tunedb
