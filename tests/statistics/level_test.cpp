#include "model/level.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "analysis/standard_error.hpp"
#include "synthetic.hpp"

namespace tunedb::synthetic {

TEST_CASE("a level does not stick to the timer's grid, and does not follow slow samples") {
  Random random(1);
  for (const double outliers : {0.0, 0.1, 0.3}) {
    for (const double time : {2.4e-6, 5.75e-6, 6.2e-6, 6.3e-6, 6.8e-6}) {
      const Kernel kernel{
          .time = time, .slow_modes = {{outliers, 4}}, .tick = gpu_tick, .run_spread = 0, .samples = 2000};
      CAPTURE(outliers);
      CHECK(level_of(run_of(kernel, random).samples.times) / time == doctest::Approx(1).epsilon(0.01));
    }
  }
}

TEST_CASE("a few samples have a level too") {
  using Times = std::vector<float>;
  CHECK(!known(level_of({})));
  CHECK(!known(level_of(Times{1, NAN, 2})));
  CHECK(level_of(Times{0.1F}) == 0.1F);
  CHECK(level_of(Times{0.1F, 0.1F, 0.1F}) == 0.1F);
  CHECK(level_of(Times{500, 5, 5}) == 5);
  CHECK(level_of(Times{10, 90, 10.25}) == 10.125);
  // A program that prints whole units has a grid as well.
  CHECK(level_of(Times{6, 7, 6, 6}) == 6.25);
  CHECK(level_of(Times{0, 0, 0, 1}) == 0.25);
}

TEST_CASE("a level's error is how far levels scatter") {
  Random random(2);
  for (const Kernel& kernel : {Kernel{.noise = 0.03}, Kernel{.time = 6.3e-6, .tick = gpu_tick},
                               Kernel{.noise = 0.03, .slow_modes = {{0.05, 3}}}}) {
    Kernel steady = kernel;
    steady.run_spread = 0;
    steady.samples = 50;
    Moments values{kernel.time};
    Moments variances;
    for (int i = 0; i < 500; ++i) {
      const Level level = estimate_level(run_of(steady, random).samples.times);
      values.add(level.value);
      variances.add(level.sampling);
    }
    CHECK(std::sqrt(variances.mean() / values.variance()) == doctest::Approx(1).epsilon(0.1));
  }
}

TEST_CASE("Student's t has its tabulated values") {
  CHECK(student_t_limit(0.05, 1) == doctest::Approx(12.7062));
  CHECK(student_t_limit(0.01, 10) == doctest::Approx(3.16927));
  CHECK(small_sample_factor(2) == doctest::Approx(square(19.206 / 3)).epsilon(1e-3));
  CHECK(small_sample_factor(1e9) == doctest::Approx(1).epsilon(0.01));
}

}  // namespace tunedb::synthetic
