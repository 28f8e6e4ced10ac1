#include <doctest/doctest.h>

#include <random>

#include "analysis/paired_evidence.hpp"
#include "analysis/verdict_reasons.hpp"

namespace tunedb::test {
namespace {

// Looks after every pair, as `ab` does. `draw` gives each pair's change.
Verdict verdict_on(const std::function<double()>& draw, size_t states = 1, size_t most_pairs = 150,
                   const VerdictRules& rules = {}) {
  PairedEvidence evidence(rules, states);
  while (evidence.pairs() < most_pairs && !evidence.is_settled()) evidence.add(draw(), {}, {});
  return evidence.verdict();
}

// The verdict on two programs with the same median, of which each sample is slow with the given chance.
Verdict verdict_on_tails(double ref_chance, double cmp_chance, size_t most_pairs, std::mt19937& random) {
  const auto samples = [&](double chance) {
    std::vector<float> times(50);
    for (float& time : times)
      time = std::normal_distribution<float>(1, 0.003F)(random) *
             (std::bernoulli_distribution(chance)(random) ? 4.F : 1.F);
    return times;
  };
  PairedEvidence evidence({}, 1);
  while (evidence.pairs() < most_pairs && (!evidence.is_settled() || evidence.lacks_samples())) {
    const std::vector<float> ref = samples(ref_chance);
    const std::vector<float> cmp = samples(cmp_chance);
    evidence.add(log_change(median(ref), median(cmp)), ref, cmp);
  }
  return evidence.verdict();
}

}  // namespace

TEST_CASE("a betting test keeps its odds however often it is asked, whatever the shape of the noise") {
  std::mt19937 random(1);
  constexpr int experiments = 300;
  constexpr double odds = 10;
  const std::vector<std::function<double(int)>> noises = {
      [&](int) { return std::normal_distribution<>()(random); },
      [&](int) { return std::cauchy_distribution<>()(random); },
      [&](int i) { return std::normal_distribution<>(0, i / 20 % 2 == 0 ? 1 : 50)(random); }};
  for (const auto& noise : noises) {
    int wrong = 0;
    for (int experiment = 0; experiment < experiments; ++experiment) {
      BettingTest test;
      for (int i = 0; i < 60; ++i) test.add(noise(i));
      wrong += test.is_above(0, odds) ? 1 : 0;
    }
    CHECK(wrong > 0);
    CHECK(wrong <= experiments / odds);
  }
}

TEST_CASE("a change is found with an interval that holds it, and no change is SAME") {
  std::mt19937 random(2);
  for (const auto& [change, expected] :
       {std::pair(0.02, Status::slow), {-0.05, Status::fast}, {0.0, Status::same}, {1.0, Status::slow}}) {
    std::normal_distribution<> noise(std::log1p(change), 0.01);
    int right = 0;
    int held = 0;
    for (int i = 0; i < 40; ++i) {
      const Verdict verdict = verdict_on([&] { return noise(random); });
      right += verdict.status == expected ? 1 : 0;
      held += verdict.low <= change && change <= verdict.high ? 1 : 0;
    }
    CHECK(right == 40);
    CHECK(held >= 38);
  }
}

TEST_CASE("a clear case takes few pairs, and more where more states could raise a false alarm") {
  const auto pairs_for = [](double change, size_t states) {
    PairedEvidence evidence({}, states);
    while (!evidence.is_settled()) evidence.add(change, {}, {});
    return evidence.pairs();
  };
  CHECK(pairs_for(0, 1) == 7);
  CHECK(pairs_for(0, 1000) == 7);
  CHECK(pairs_for(0.05, 1) == 11);
  CHECK(pairs_for(0.05, 1000) == 22);
}

TEST_CASE("processes that do not overlap decide sooner than betting, and their luck alone seldom does") {
  std::mt19937 random(4);
  // Half of all processes are twice as slow as the others, on both sides.
  const auto pairs_until_fast = [&](float factor) {
    const auto process = [&](float time) {
      return std::vector{time * (random() % 2 == 0 ? 1.F : 2.F) *
                         std::normal_distribution<float>(1, 0.01F)(random)};
    };
    PairedEvidence evidence({}, 1);
    while (evidence.pairs() < 10 && !evidence.is_settled()) {
      const std::vector<float> ref = process(1);
      const std::vector<float> cmp = process(factor);
      evidence.add(log_change(ref[0], cmp[0]), ref, cmp);
    }
    const Verdict verdict = evidence.verdict();
    if (verdict.status == Status::fast) CHECK((verdict.low <= verdict.diff && verdict.diff <= verdict.high));
    return verdict.status == Status::fast ? evidence.pairs() : 0;
  };
  CHECK(pairs_until_fast(0.4F) == 7);
  int alarms = 0;
  for (int i = 0; i < 2000; ++i) alarms += pairs_until_fast(1) > 0 ? 1 : 0;
  CHECK(alarms <= 2);
}

TEST_CASE("too few pairs, or a change below the noise floor, stay undecided") {
  const Verdict early = verdict_on([] { return 0.7; }, 1, 4);
  CHECK(early.status == Status::ambiguous);
  CHECK(early.reason == reason::out_of_time);
  CHECK_FALSE(known(early.low));
  CHECK(verdict_on([] { return 0.03; }, 1, 100, {.noise_floor = 0.05}).reason == reason::below_noise_floor);
  CHECK(verdict_on([] { return 0.03; }, 1, 100, {.margin = 0.05}).status == Status::same);
}

TEST_CASE("a change in the tail alone is not SAME, and an unchanged tail is no alarm") {
  std::mt19937 random(3);
  int same = 0;
  for (int i = 0; i < 20; ++i) {
    const Verdict grown = verdict_on_tails(0, 0.05, 200, random);
    CHECK(grown.status == Status::slow);
    CHECK(grown.reason == reason::tail_changed);
    CHECK(grown.diff == doctest::Approx(0.15).epsilon(0.08));
    CHECK(verdict_on_tails(0, 0.05, 10, random).reason == reason::tail_suspected);
    const Status unchanged = verdict_on_tails(0.05, 0.05, 200, random).status;
    CHECK((unchanged == Status::same || unchanged == Status::ambiguous));
    same += unchanged == Status::same ? 1 : 0;
  }
  CHECK(same >= 18);
}

TEST_CASE("a metric may be zero or negative") {
  CHECK(log_change(0, 0) == 0);
  CHECK(log_change(0, 1e-9) > 1);
  CHECK(log_change(-2, -1) == doctest::Approx(std::log(2)));
  CHECK(log_change(1, -1) < -1);
}

}  // namespace tunedb::test
