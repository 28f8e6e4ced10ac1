#include <fmt/core.h>

#include "support/program.hpp"

namespace tunedb::test {
namespace {

// Compares two files of Google Benchmark's, whose repetitions alternate around their level by `noise`.
JsonRow compare_on_cpu(double slowdown, int repetitions, double noise, const Words& flags = {}) {
  const TemporaryDirectory folder;
  Words command = {"compare"};
  for (const double level : {100.0, 100 * slowdown}) {
    Words runs;
    for (int i = 0; i < repetitions; ++i) {
      runs.push_back(fmt::format(
          R"({{"name": "BM_find", "run_name": "BM_find", "run_type": "iteration", "repetition_index": {0},
              "iterations": 1000, "real_time": {1}, "cpu_time": {1}, "time_unit": "ns"}})",
          i, level * (1 + noise * (i % 3 - 1))));
    }
    command.push_back(folder / fmt::format("{}.json", command.size()));
    write_file(command.back(), fmt::format(R"({{"context": {{"executable": "./find"}}, "benchmarks": [{}]}})",
                                           join(runs, ",")));
  }
  return rows(command + flags).only();
}

}  // namespace

TEST_CASE("CPU runs that were taken apart differ only beyond what the machine may wander") {
  for (const double slowdown : {0.7, 1.0, 1.1, 1.6}) {
    const JsonRow row = compare_on_cpu(slowdown, 30, 0.01);
    CHECK(row.at("status") == "AMBG");
    CHECK_HAS(row.at("reason"), "tunedb ab");
  }
  CHECK(compare_on_cpu(3, 30, 0.01).at("status") == "SLOW");
  CHECK(compare_on_cpu(0.33, 30, 0.01).at("status") == "FAST");
  CHECK(compare_on_cpu(1.1, 30, 0.01, {"--noise-floor", "1%"}).at("status") == "SLOW");
  // Times that do not scatter are not of a clock that wanders.
  CHECK(compare_on_cpu(1.1, 30, 0).at("status") == "SLOW");
  CHECK(compare_on_cpu(1, 30, 0).at("status") == "SAME");
}

TEST_CASE("one repetition shows a gross slowdown, and no other") {
  CHECK(compare_on_cpu(100, 1, 0).at("status") == "SLOW");
  CHECK(compare_on_cpu(5, 1, 0).at("status") == "SLOW");
  CHECK(compare_on_cpu(1.6, 1, 0).at("status") == "AMBG");
}

}  // namespace tunedb::test
