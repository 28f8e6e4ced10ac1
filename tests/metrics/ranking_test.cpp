#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "analysis/metric_scale.hpp"
#include "metrics/scripted_results.hpp"

namespace tunedb::test {
namespace {

// The faster a variant is, the larger its error, except for x_4, which is worse than x_2 in both.
struct SpeedForError : ScriptedResults {
  SpeedForError() : ScriptedResults({"psnr"}) {
    add("base", 8, {{"error", 1e-4}, {"psnr", 40}});
    add("x_1", 1, {{"error", 1e-2}, {"psnr", 20}});
    add("x_2", 4, {{"error", 5e-4}, {"psnr", 30}});
    add("x_3", 16, {{"error", 1e-6}, {"psnr", 60}});
    add("x_4", 6, {{"error", 8e-4}, {"psnr", 25}});
  }
};

}  // namespace

TEST_CASE_FIXTURE(SpeedForError, "an objective ranks by its ratio to base, in its own direction") {
  const JsonRows by_error = rows({"analyze", "--objective", "error"});
  CHECK(by_error.column("variant") == Words{"x_3", "base", "x_2", "x_4", "x_1"});
  CHECK(by_error[0].number("score") == doctest::Approx(100));
  CHECK(by_error[0].number("metrics.error") == 1e-6);
  CHECK(by_error[0].at("implausible") == "false");
  CHECK(rows({"analyze", "--objective", "psnr"})[0].number("score") == doctest::Approx(1.5));
  CHECK(rows({"best", "--objective", "psnr"}).only().at("variant") == "x_3");
  CHECK(rows({"best", "--objective", "max:error"}).only().at("variant") == "x_1");
  CHECK(rows({"best", "--objective", "min:psnr"}).only().at("variant") == "x_1");
  CHECK(rows({"analyze", "--objective", "time"}) == rows({"analyze"}));
}

TEST_CASE("zero, negative and infinite values are ranked in their order") {
  for (const double of_base : {10.0, 0.0, -3.0}) {
    ScriptedResults results;
    results.add("base", 1, {{"loss", of_base}});
    const std::vector<double> values = {-HUGE_VAL, -20, -1e-9, 0.5, 1, 1e6, HUGE_VAL};
    for (size_t i = 0; i < values.size(); ++i) results.add(fmt::format("x_{}", i), 1, {{"loss", values[i]}});
    results.add("x_7", 1, {{"loss", unknown}});
    Words ranked = results.rows({"analyze", "--objective", "loss", "--top", "99"}).column("variant");
    std::erase(ranked, "base");
    CHECK(ranked == Words{"x_0", "x_1", "x_2", "x_3", "x_4", "x_5", "x_6"});
    CHECK(results.rows({"best", "--objective", "loss"}).only().at("variant") == "x_0");
    CHECK(results.rows({"best", "--objective", "max:loss"}).only().at("variant") == "x_6");
  }
}

TEST_CASE("a metric's factor is positive, 1 for base, and higher exactly for a better value") {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const bool is_maximized = round % 2 == 0;
    MetricScale scale(1, is_maximized);
    std::vector<double> values(5);
    for (double& value : values) {
      const double sign = round % 3 == 0 ? 1 : static_cast<double>(random() % 3) - 1;
      scale.add(0, value = sign * std::exp(std::uniform_real_distribution(-10.0, 10.0)(random)));
    }
    CHECK(scale.factor(0, values[0], values[0]) == 1);
    for (size_t i = 1; i < values.size(); ++i) {
      const double own = scale.factor(0, values[0], values[i]);
      CHECK((own > 0 && known(own)));
      CHECK((own > scale.factor(0, values[0], values[i - 1])) ==
            (is_maximized ? values[i] > values[i - 1] : values[i] < values[i - 1]));
    }
  }
}

TEST_CASE_FIXTURE(SpeedForError, "a requirement rules out variants, and base too") {
  CHECK(rows({"analyze", "--require", "error < 1e-3"}).column("variant") ==
        Words{"x_2", "x_4", "base", "x_3"});
  CHECK_HAS(run({"analyze", "--require", "error < 1e-3"}).out, "3 variants ranked, 1 ruled out");
  CHECK(rows({"best", "--require", "error < 1e-3", "--require", "psnr > 35"}).only().at("variant") == "base");
  CHECK(rows({"best", "--objective", "error", "--require", "time < 5e-3"}).only().at("variant") == "x_2");

  // Only a variant that is slower than base is exact enough.
  const Ran slower = run({"best", "--require", "error <= 1e-5", "--format", "json"});
  CHECK(parse_rows(slower.out).only().at("variant") == "x_3");
  CHECK_HAS(slower.err, "base breaks 'error <= 1e-5' at size=1, where error is 0.0001");
  check_refused(run({"best", "--require", "error < 0"}), 1, {"nothing meets 'error < 0'"});
  CHECK(rows({"analyze", "--require", "error < 0"}).empty());
}

TEST_CASE("a requirement must hold in every selected state and every run") {
  ScriptedResults results;
  const Metrics good{{"error", 0}};
  results.add("base", {{4, good}, {4, good}})
      .add("x_1", {{1, good}, {1, {{"error", 1}}}})
      .add("x_2", {{1.5, good}, {1.5, {}}})
      .add("x_3", {{2, good}, {2, good}})
      .add("x_3", {{2, good}, {2, good}})
      .add("x_3", {{2, {{"error", unknown}}}, {2, good}})
      .add("x_4", {{3, {}}, {3, {}}})
      .add("x_4", {{3, good}, {3, good}});
  const Ran ran = results.run({"best", "--require", "not error > 0.5", "--format", "json"});
  CHECK(parse_rows(ran.out).only().at("variant") == "x_4");
  CHECK_HAS(ran.err, "x_2 has no number for error at size=2");
  CHECK(results.rows({"best", "--require", "error == 0", "-a", "size=1"}).only().at("variant") == "x_1");
}

TEST_CASE_FIXTURE(SpeedForError, "a variant that a search dropped is not passed over in silence") {
  add("x_5", {{9, {{"error", 1e-9}}}}, Outcome::dropped);
  CHECK_HAS(run({"best", "--objective", "error"}).err, "1 variant that a search dropped may be better");
  CHECK_HAS(run({"best", "--require", "error < 1e-5"}).err, "1 variant that a search dropped may be better");
  CHECK(run({"best", "--require", "error < 1e-3"}).err.empty());
}

TEST_CASE_FIXTURE(SpeedForError, "a misspelt metric or a bad expression is refused with its cause") {
  for (const Words& arguments : {Words{"analyze", "--objective", "eror"},
                                 {"best", "--require", "psnr > 1 and eror < 1"},
                                 {"analyze", "--pareto", "time,eror"},
                                 {"compare", "base", "x_1", "--objective", "eror"}}) {
    check_refused(run(arguments), 2, {"no result has the metric 'eror'", "the nearest is error"});
  }
  check_refused(run({"analyze", "--require", "error"}), 2, {"compares nothing", "registers <= 64"});
  check_refused(run({"analyze", "--require", "1 < 2"}), 2, {"names no metric"});
  check_refused(run({"analyze", "--require", "`error < 2"}), 2, {"is missing"});
  check_refused(run({"analyze", "--objective", "max:"}), 2, {"is no objective"});
  check_refused(run({"analyze", "--pareto", "time"}), 2, {"two different metrics"});
  check_refused(run({"analyze", "--objective", "error", "--alpha", "0.05"}), 2, {"--alpha"});
}

TEST_CASE("backticks quote a metric's name") {
  ScriptedResults results;
  results.add("base", 2, {{"L1 misses/s", 1}}).add("x_1", 1, {{"L1 misses/s", 3}});
  CHECK(results.rows({"best", "--require", "`L1 misses/s` / 2 < 1.25"}).only().at("variant") == "base");
}

TEST_CASE_FIXTURE(SpeedForError, "the Pareto front has the variants that none beats in both, and a chart") {
  add("x_5", 4, {{"error", 5e-4}});  // It ties with x_2.
  add("x_6", 1, {{"error", 2e-2}});  // It is as fast as x_1, and less exact.
  const JsonRows front = rows({"analyze", "--pareto", "time,error"});
  CHECK(front.column("variant") == Words{"x_1", "x_2", "x_5", "base", "x_3"});
  CHECK(front[1].number("metrics.time") == doctest::Approx(4e-3).scale(0));
  CHECK(front[1].number("scores.error") == doctest::Approx(0.2));
  CHECK(rows({"analyze", "--pareto", "psnr,time", "--require", "psnr >= 25"}).column("variant") ==
        Words{"x_3", "base", "x_2"});
  CHECK(run({"analyze", "--pareto", "time,error", "--plot", folder / "front.svg"}).code == 0);
  const std::string chart = read_file(folder / "front.svg");
  for (const char* text : {"error (lower is better)", "1: x_1", "4: x_3"}) CHECK_HAS(chart, text);
}

}  // namespace tunedb::test
