#include <random>

#include "analysis/verdict.hpp"
#include "metrics/scripted_results.hpp"

namespace tunedb::test {
namespace {

Status status_of(const std::vector<double>& ref, const std::vector<double>& cmp,
                 const std::string& metric = "loss") {
  const auto runs_with = [&](const std::vector<double>& values) {
    std::vector<Measurement> runs;
    runs.reserve(values.size());
    for (const double value : values)
      runs.push_back(
          {.count = 25, .noise = 0.1, .metrics = std::make_shared<Metrics>(Metrics{{metric, value}})});
    return runs;
  };
  return judge_metric(runs_with(ref), runs_with(cmp), false, {.objective = {metric}}).status;
}

}  // namespace

TEST_CASE("compare judges a metric in its own direction, and the gate follows") {
  ScriptedResults results({"psnr"});
  results.add("base", {{2, {{"psnr", 40}}}, {2, {{"psnr", -10}}}, {2, {{"psnr", 5}}}})
      .add("x_1", {{1, {{"psnr", 30}}}, {1, {{"psnr", -5}}}, {1, {}}});
  const JsonRows states = results.rows({"compare", "base", "x_1", "--objective", "psnr"});
  CHECK(states.column("status") == Words{"SLOW", "FAST", "????"});
  CHECK(states.column("diff") == Words{"-0.25", "0.5", "null"});
  CHECK(states[0].number("cmp_time") == 30);
  CHECK(states[0].at("objective") == "psnr");
  CHECK_HAS(states[2].at("reason"), "no number for the metric");
  const Ran gated =
      results.run({"compare", "base", "x_1", "--objective", "psnr", "--fail-on", "slow,broken"});
  CHECK(gated.code == 3);
  CHECK_HAS(gated.out, "Ref psnr");
  CHECK(results.run({"compare", "base", "x_1", "--fail-on", "slow,broken"}).code == 0);
}

TEST_CASE("a metric's verdict holds at zero, below it and at infinity") {
  CHECK(status_of({0}, {0}) == Status::same);
  CHECK(status_of({0}, {1e-12}) == Status::slow);
  CHECK(status_of({1e-12}, {0}) == Status::fast);
  CHECK(status_of({-1}, {-2}) == Status::fast);
  CHECK(status_of({-1}, {1}) == Status::slow);
  CHECK(status_of({1}, {HUGE_VAL}) == Status::slow);
  CHECK(status_of({HUGE_VAL}, {HUGE_VAL}) == Status::same);
  CHECK(status_of({1, 1}, {1, unknown}) == Status::unusable);
}

TEST_CASE("a small change in a metric needs repeats, unless it comes from the compiler") {
  CHECK(status_of({100}, {103}) == Status::ambiguous);
  CHECK(status_of({100, 100}, {103}) == Status::slow);
  CHECK(status_of({100, 100.1, 99.9}, {103, 103.1, 102.9}) == Status::slow);
  CHECK(status_of({90, 100, 110}, {93, 103, 113}) == Status::ambiguous);
  CHECK(status_of({64}, {63}, "registers") == Status::fast);
}

TEST_CASE("repeats of a noisy metric that has not changed are seldom called a change") {
  std::mt19937 random(1);
  std::normal_distribution<> noise(100, 10);
  int false_alarms = 0;
  for (int round = 0; round < 2000; ++round) {
    std::vector<double> ref(3);
    std::vector<double> cmp(3);
    for (auto* side : {&ref, &cmp}) {
      for (double& value : *side) value = noise(random);
    }
    const Status status = status_of(ref, cmp);
    false_alarms += status == Status::fast || status == Status::slow ? 1 : 0;
  }
  CHECK(false_alarms <= 20);
}

}  // namespace tunedb::test
