#include <doctest/doctest.h>

#include <functional>

#include "checked_judge.hpp"
#include "synthetic.hpp"

namespace tunedb::synthetic {
namespace {

// How the pairs are made: every family in turn, with these changed.
struct Setting {
  size_t ref_runs = 1;
  size_t cmp_runs = 1;
  double run_spread = 0.0015;
  size_t samples = 0;
  std::function<Repeat(const Repeat&)> stored;
  VerdictRules rules;
};

struct Rates {
  double same = 0;
  double changed = 0;
  double found = 0;  // changed in the right direction
};

Rates rates_at(double change, const Setting& setting, int pairs) {
  constexpr int families = static_cast<int>(Family::trimodal) + 1;
  Random random(1);
  Rates rates;
  for (int i = 0; i < pairs; ++i) {
    Kernel kernel = kernel_of(static_cast<Family>(i % families), random);
    kernel.run_spread = setting.run_spread;
    kernel.samples = setting.samples;
    const bool is_slower = random.chance(0.5);
    std::vector<Repeat> ref = runs_of(kernel, setting.ref_runs, random);
    std::vector<Repeat> cmp = runs_of(scaled(kernel, is_slower ? change : -change), setting.cmp_runs, random);
    if (setting.stored) {
      for (Repeat& run : ref) run = setting.stored(run);
      for (Repeat& run : cmp) run = setting.stored(run);
    }
    const Status status = checked_judge(ref, cmp, setting.rules).status;
    if (status == Status::same) rates.same += 1.0 / pairs;
    if (status == Status::fast || status == Status::slow) rates.changed += 1.0 / pairs;
    if (status == (is_slower ? Status::slow : Status::fast)) rates.found += 1.0 / pairs;
  }
  return rates;
}

TEST_CASE("single runs raise few false alarms and find small changes") {
  const Rates unchanged = rates_at(0, {}, 1350);
  CHECK(unchanged.changed <= 0.01);
  CHECK(unchanged.same >= 0.7);
  const Rates small = rates_at(0.02, {}, 900);
  CHECK(small.found >= 0.85);
  CHECK(small.same <= 0.01);
  CHECK(rates_at(0.05, {}, 270).found >= 0.98);
}

TEST_CASE("sorted samples and summaries raise few false alarms") {
  CHECK(rates_at(0, {.stored = as_sorted}, 900).changed <= 0.02);
  CHECK(rates_at(0.02, {.stored = as_sorted}, 270).found >= 0.75);
  CHECK(rates_at(0, {.stored = as_summary}, 900).changed <= 0.02);
  CHECK(rates_at(0.2, {.stored = as_summary}, 180).found >= 0.95);
}

TEST_CASE("short runs raise few false alarms") {
  for (const size_t samples : {5, 10, 20, 50}) {
    CAPTURE(samples);
    CHECK(rates_at(0, {.samples = samples}, 1800).changed <= 0.015);
    CHECK(rates_at(0.2, {.samples = samples}, 180).found >= 0.7);
  }
}

TEST_CASE("runs of under five samples raise few false alarms") {
  for (const size_t samples : {1, 2, 3, 4}) {
    CAPTURE(samples);
    CHECK(rates_at(0, {.samples = samples}, 1800).changed <= 0.01);
    CHECK(rates_at(0.2, {.samples = samples}, 180).same == 0);
  }
}

TEST_CASE("repeats measure how much runs differ") {
  for (const double spread : {0.005, 0.03}) {
    for (const auto& runs : {std::pair<size_t, size_t>{1, 2}, {2, 2}, {3, 3}, {5, 1}, {5, 5}}) {
      CAPTURE(spread);
      CAPTURE(runs.first);
      CAPTURE(runs.second);
      CHECK(rates_at(0, {runs.first, runs.second, spread, 30}, 900).changed <= 0.01);
    }
  }
  CHECK(rates_at(0, {5, 5, 0.005, 200}, 180).same >= 0.7);
  CHECK(rates_at(0.02, {5, 5, 0.005, 200}, 180).found >= 0.7);
  CHECK(rates_at(0.2, {5, 5, 0.03, 100}, 90).found >= 0.95);
}

TEST_CASE("a noise floor stands in for repeats") {
  CHECK(rates_at(0, {.run_spread = 0.005, .samples = 200}, 450).changed > 0.05);
  CHECK(rates_at(0, {.run_spread = 0.005, .samples = 200, .rules = {.noise_floor = 0.005}}, 900).changed <=
        0.01);
}

}  // namespace
}  // namespace tunedb::synthetic
