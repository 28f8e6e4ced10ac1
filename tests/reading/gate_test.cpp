#include "reading/nvbench_file.hpp"
#include "report/measured.hpp"
#include "report/sides.hpp"
#include "support/standin.hpp"

namespace tunedb::test {
namespace {

// The kinds among the four that make `--fail-on` exit with 3.
Words kinds_that_trip(const Words& comparison) {
  Words kinds;
  for (const char* kind : {"slow", "broken", "missing", "undecided"}) {
    const int code = tunedb(comparison + Words{"--fail-on", kind}).code;
    REQUIRE((code == 0 || code == 3));
    if (code == 3) kinds.emplace_back(kind);
  }
  return kinds;
}

// A file of two states, whose second is skipped for this reason.
std::string file_with_skip(const fs::path& path, const std::string& reason) {
  auto json = nlohmann::json::parse(
      read_file(NvbenchFile(path).add({{"N", "1"}}, 1e-3).add({{"N", "2"}}, 1e-3).write()));
  json["benchmarks"][0]["states"][1].update(
      {{"is_skipped", true}, {"skip_reason", reason}, {"summaries", nullptr}});
  write_file(path, json.dump());
  return path;
}

}  // namespace

TEST_CASE("the gate tells slow, broken, missing and undecided states apart") {
  const TemporaryDirectory folder;
  const std::string ref =
      NvbenchFile(folder / "ref.json").add({{"N", "1"}}, 1e-3).add({{"N", "2"}}, 1e-3).write();
  const std::string slow =
      NvbenchFile(folder / "slow.json").add({{"N", "1"}}, 1e-3).add({{"N", "2"}}, 1.05e-3).write();
  const std::string fewer = NvbenchFile(folder / "fewer.json").add({{"N", "1"}}, 1e-3).write();
  const std::string skip = file_with_skip(folder / "skip.json", "Too large");
  const std::string crash = file_with_skip(folder / "crash.json", "Unexpected error: illegal access; at 0");

  CHECK(kinds_that_trip({"compare", ref, ref}).empty());
  CHECK(kinds_that_trip({"compare", ref, slow}) == Words{"slow"});
  CHECK(kinds_that_trip({"compare", ref, slow, "--noise-floor", "5%"}) == Words{"undecided"});
  CHECK(kinds_that_trip({"compare", ref, fewer}) == Words{"missing"});
  CHECK(kinds_that_trip({"compare", fewer, ref}).empty());
  CHECK(kinds_that_trip({"compare", ref, skip}) == Words{"missing"});
  CHECK(kinds_that_trip({"compare", ref, crash, "--threshold-diff", "50%"}) == Words{"broken"});
  CHECK(kinds_that_trip({"compare", crash, ref}) == Words{"undecided"});
  // Nothing is known of a state that runs on neither side, so no gate passes it.
  const std::string crash_too = file_with_skip(folder / "crash_too.json", "Unexpected error: no memory");
  CHECK(kinds_that_trip({"compare", crash, crash_too}).size() == 4);
  CHECK(tunedb({"compare", ref, fewer, "--fail-on", "slow, missing"}).code == 3);
  CHECK(tunedb({"compare", ref, fewer, "--fail-on", "slow,broken"}).code == 0);
  check_refused(tunedb({"compare", ref, ref, "--fail-on", "slow,crash"}), 2, {"'crash'", "broken"});

  const Ran gate = tunedb({"compare", ref, crash, "--fail-on", "slow,broken"});
  CHECK(gate.code == 3);
  CHECK_HAS(gate.out, "| CMP failed: Unexpected error: illegal access; at 0 |");
  CHECK_HAS(gate.err, "1 broken state");
  CHECK(rows({"compare", crash, ref}).at(1).at("reason") ==
        "REF failed: Unexpected error: illegal access; at 0");
  CHECK_HAS(succeed({"compare", fewer, crash}).out, "illegal access");
}

TEST_CASE("a trial that crashed or did not build is broken in every state") {
  const Standin standin;
  const Words in_database = {"--db", standin.database};
  SUBCASE("a variant that aborts") {
    standin.run({"run", "-R", "sim.faults", "--variant", "fault_4"});
    const Words comparison = Words{"compare", "base", "fault_4"} + in_database;
    CHECK(kinds_that_trip(comparison) == Words{"broken"});
    CHECK(rows(comparison).size() == standin.rows({"show"}).size());
    CHECK_HAS(rows(comparison).at(0).at("reason"), "CMP failed: ");
  }
  SUBCASE("a variant, and then base, that no longer compiles") {
    const Words run = {"run", "-R", "sim.odd", "--variant", "shift_by_1"};
    const Words comparison = Words{"compare", "bundled", "latest"} + in_database;
    standin.succeed(run);
    standin.edit("odd.c", "#include", "#if !TUNE_BASE\n#error no variants\n#endif\n#include");
    standin.run(run);
    CHECK(kinds_that_trip(comparison) == Words{"broken"});
    const JsonRows all = rows(comparison);
    CHECK(all.where("status", "????") == all.where("variant", "shift_by_1"));
    CHECK_HAS(all.back().at("reason"), "CMP did not build: ");
    CHECK_HAS(all.back().at("reason"), "no variants");

    standin.edit("odd.c", "#if !TUNE_BASE", "#if 1");
    CHECK(standin.run(run).code == 1);
    CHECK(tunedb(comparison + Words{"--fail-on", "slow,broken"}).code == 3);
    CHECK_HAS(rows(comparison).where("variant", "base").at(0).at("reason"), "CMP did not build: ");
    CHECK(rows(comparison).at(0).at("device") == all.at(0).at("device"));
  }
}

TEST_CASE("portions hold the same rows in the same order as the whole") {
  Results results({swept().database});
  const SharedSweeps sweeps = results.view("sim.tile");
  Attempts all;
  for (const Trial& trial : sweeps->front().trials) all.push_back({&sweeps->front(), &trial});
  const Attempts fewer(all.begin(), all.end() - 1);
  const auto describe_all = [](const Comparisons& comparisons) {
    Words lines;
    for (const Comparison& c : comparisons.matched)
      lines.push_back(fmt::format("{} {} {}", c.ref.variant, c.ref.state, c.verdict.cmp_time));
    return lines;
  };
  Words joined;
  size_t portions = 0;
  size_t unmatched = 0;
  compare_in_portions(all, fewer, every_state, {}, 50, [&](const Comparisons& portion) {
    joined = joined + describe_all(portion);
    unmatched += portion.only_in_ref.size();
    ++portions;
  });
  CHECK(portions > 2);
  CHECK(unmatched == all.back().trial->measurements.size());
  CHECK(joined == describe_all(compare(all, fewer, every_state, {})));

  const auto shown_in_portions = [&](size_t size) {
    std::vector<int64_t> locators;
    for_each_subbench(
        {results},
        [&](const std::string&, const std::vector<Measured>& portion) {
          CHECK(portion.size() <= size);
          for (const Measured& one : portion) locators.push_back(one.measurement->locator);
        },
        size);
    return locators;
  };
  CHECK(shown_in_portions(5).size() == swept().rows({"show"}).size());
  CHECK(shown_in_portions(5) == shown_in_portions(SIZE_MAX));
}

}  // namespace tunedb::test
