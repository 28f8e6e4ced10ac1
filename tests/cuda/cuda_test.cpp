// Programs that nvcc really compiled, on the simulated runtime.
#include <algorithm>
#include <set>

#include "cuda/simulated_machine.hpp"

namespace tunedb::test {
namespace {

// What a command did to the simulated card.
struct CardUse {
  size_t processes = 0;  // Those that launched anything.
  size_t launches = 0;   // Those of the benchmark's kernel.
};

CardUse run_on_simulated_card(const Words& arguments, const Words& settings = {}) {
  const SimulatedMachine machine(settings);
  cuda_project().succeed(arguments, machine.environment());
  const Words launches = machine.logged("launch");
  std::set<std::string> processes;
  for (const std::string& line : launches) processes.insert(line.substr(0, line.find(' ')));
  return {processes.size(), machine.logged("launch _Z5scale").size()};
}

void check_times_are_own(const std::string& database, size_t variants) {
  const JsonRows times = sql(cuda_project().build / database,
                             "SELECT variant, time, base_time FROM speedups WHERE variant != 'base'");
  CHECK(times.size() == variants);
  for (const JsonRow& row : times) {
    CHECK(row.number("time") * 1e6 ==
          doctest::Approx(parse_real(row.at("variant").substr(4)).value()).epsilon(0.003));
    CHECK(row.number("base_time") * 1e6 == doctest::Approx(256).epsilon(0.003));
  }
}

// The kernel is an instance of a shared template, whose name does not tell its member of a batch.
void check_metrics_are_own(const std::string& database) {
  for (const JsonRow& row : cuda_project().rows({"show", "--db", database})) {
    const double threads = parse_real(row.at("variant").substr(4)).value_or(256);
    CHECK(row.number("metrics.shared_memory") == threads * sizeof(float));
    CHECK(row.number("metrics.registers") >= 8);
    CHECK(row.number("metrics.spills") == 0);
    CHECK(row.number("metrics.warps") == threads / 32);
  }
}

}  // namespace

TEST_CASE("a sweep of CUDA variants shares compiles and processes, and each fault stays its variant's") {
  const CardUse use = run_on_simulated_card(
      {"run", "-j", "1", "--where", "tpb <= 512", "--run-timeout", "3", "--db", "faults.db"},
      {"SIMCUDA_POISON_BLOCK=96", "SIMCUDA_HANG_BLOCK=352"});
  check_times_are_own("faults.db", 12);
  check_metrics_are_own("faults.db");
  const JsonRows status = cuda_project().rows({"status", "--db", "faults.db"});
  const auto end_of = [&](const char* variant) {
    const JsonRow row = status.where("variant", variant).only();
    return row.at("outcome") + ": " + row.at("message");
  };
  CHECK_HAS(end_of("tpb_96"), "run_failed: Unexpected error: CUDA: an illegal memory access");
  CHECK_HAS(end_of("tpb_352"), "run_timeout");
  CHECK_HAS(end_of("tpb_448"), "uses too much shared data");
  CHECK_HAS(end_of("tpb_480"), "build_failed: scale.cu(11): error: static assertion failed");
  CHECK(status.where("variant", "tpb_32").only().at("batch") == "14");
  // They are base, the group, two more for each fault, and base to show that the card still works. Up to as
  // many are traced.
  CHECK(use.processes <= 2 * 7);
}

TEST_CASE("a search of one state launches a variant that is clearly behind only a few times") {
  const CardUse use = run_on_simulated_card(
      {"search", "-j", "1", "--where", "tpb < 448 or tpb > 480", "--no-verify", "--db", "search.db"});
  check_times_are_own("search.db", 30);
  CHECK(cuda_project().rows({"analyze", "--db", "search.db"}).front().at("variant") == "tpb_32");
  CHECK(use.launches <= 100 * 30);
  CHECK(use.processes <= 2 * (1 + 30 / 4));
}

TEST_CASE("single builds have ptxas's metrics too, as has a base that tunedb did not build") {
  fs::remove(cuda_project().build / "CMakeFiles/scale.base.dir/scale.cu.o");
  output_of({"ninja", "scale.base"}, cuda_project().build);
  const Words goal = {"--objective", "warps", "--require", "shared_memory <= 256", "--db", "single.db"};
  run_on_simulated_card(Words{"search", "--batch", "1", "--where", "tpb in (64, 96)", "--no-verify"} + goal);
  check_metrics_are_own("single.db");
  CHECK(cuda_project().rows(Words{"best"} + goal).only().at("variant") == "tpb_64");
  CHECK(sql(cuda_project().build / "single.db", "SELECT * FROM trial_notes WHERE build_log LIKE '%ptxas%'")
            .empty());
}

}  // namespace tunedb::test
