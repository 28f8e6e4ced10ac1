#include <doctest/doctest.h>

#include "analysis/change_points.hpp"
#include "analysis/standard_error.hpp"
#include "history/synthetic_history.hpp"

namespace tunedb::test {
namespace {

using Places = std::vector<size_t>;

Places steps_in(const std::vector<double>& values, double expected_noise = 0.005) {
  Places places;
  for (const Plateau& plateau : find_plateaus(values, {.expected_noise = expected_noise})) {
    if (plateau.first > 0) places.push_back(plateau.first);
  }
  return places;
}

}  // namespace

TEST_CASE("in 200 commits with 1% noise, 95% of 3% steps are found within a commit, and few are false") {
  const HistoryRates with_step = rates_of({.steps = 1}, 1000, 1);
  CHECK(with_step.within_one >= 0.95);
  CHECK(with_step.with_false_step <= 0.05);
  CHECK(rates_of({}, 500, 1).with_false_step <= 0.05);
  CHECK(rates_of({.outliers = 0.05}, 200, 1).with_false_step <= 0.05);
}

TEST_CASE("the states of a benchmark share one chance of a false step") {
  constexpr int states = 12;
  std::mt19937 random(1);
  std::normal_distribution<> noise(0, 0.01);
  std::vector<double> values(50);
  int false_steps = 0;
  for (int series = 0; series < 200 * states; ++series) {
    std::ranges::generate(values, [&] { return noise(random); });
    const ChangeRules rules{.expected_noise = 0.005,
                            .false_step_rate = ChangeRules{}.false_step_rate / states};
    false_steps += find_plateaus(values, rules).size() > 1 ? 1 : 0;
  }
  CHECK(false_steps <= 200 / 20);
}

TEST_CASE("short histories, outliers and small steps") {
  CHECK(find_plateaus({}, {}).empty());
  CHECK(steps_in({0}).empty());
  CHECK(steps_in({0, 0.1}) == Places{1});
  CHECK(steps_in({0, 0.1}, 0.02).empty());
  CHECK(steps_in({0, 0.1, 0.1}) == Places{1});
  CHECK(steps_in({0, 0, 0, 0.1, 0.1, 0.1}, 0.02) == Places{3});
  CHECK(steps_in({0, 0, 0, 0.2, 0.2, 0, 0, 0}, 0.02) == Places{3, 5});
  CHECK(steps_in({0, 0, 0, 0.1, 0.2, 0.2, 0.2}) == Places{3, 4});
  CHECK(steps_in({0, 0, 0, 0, 0, 0.3}) == Places{5});
  CHECK(steps_in({0, 0, 0, 0.3, 0, 0, 0}).empty());
  CHECK(steps_in({0, 0, 0.3, 0, 0, 0, 0.3}).empty());
  CHECK(steps_in({0, 0, 0, 0, 0.5, 0.1, 0.1, 0.1, 0.1}) == Places{4});
  CHECK(steps_in({0, 0, 0, 0.005, 0.005, 0.005}, 0).empty());
  CHECK(steps_in(std::vector<double>(1000, -7.3), 0).empty());
}

TEST_CASE("the pruned partition costs what the best of all partitions does") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<double> values(1 + random() % 60);
    double level = 0;
    for (double& value : values) {
      if (random() % 8 == 0) level = static_cast<double>(random() % 6);
      value = level + (trial % 4 == 0 ? 0 : std::normal_distribution<>()(random));
    }
    const StretchSums sums(values);
    const auto price = static_cast<double>(1 + random() % 10);
    std::vector<double> best(values.size() + 1, INFINITY);
    best[0] = 0;
    for (size_t end = 1; end <= values.size(); ++end) {
      for (size_t first = 0; first < end; ++first)
        best[end] = std::min(best[end], best[first] + sums.squared_error(first, end) + price);
    }
    const Places bounds = least_squares_partition(sums, price);
    double cost = 0;
    for (size_t i = 1; i < bounds.size(); ++i) cost += sums.squared_error(bounds[i - 1], bounds[i]) + price;
    CHECK(cost == doctest::Approx(best.back()));
  }
}

TEST_CASE("the limits of Student's t are those of the tables") {
  CHECK(student_t_limit(0.05, 1) == doctest::Approx(12.706).epsilon(1e-3));
  CHECK(student_t_limit(0.01, 2) == doctest::Approx(9.925).epsilon(1e-3));
  CHECK(student_t_limit(0.001, 5) == doctest::Approx(6.869).epsilon(1e-3));
  CHECK(student_t_limit(0.001, 120) == doctest::Approx(3.373).epsilon(1e-3));
}

}  // namespace tunedb::test
