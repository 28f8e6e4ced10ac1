#include <fmt/core.h>

#include <cmath>

#include "metrics/scripted_results.hpp"
#include "programs/project.hpp"

namespace tunedb::test {
namespace {

// A benchmark whose milliseconds are this arithmetic of the shell's.
std::string manifest_of(const std::string& milliseconds, const std::string& keys) {
  return fmt::format(R"toml([[benchmark]]
name = "k"
run = "echo took $(({}))"
metrics.time = {{ regex = 'took (\S+)', unit = "ms" }}
{}
)toml",
                     milliseconds, keys);
}

JsonRow best_in(const Project& project, const Words& flags = {}) {
  return project.rows(Words{"best"} + flags).only();
}

}  // namespace

TEST_CASE("the variant with base's values is base, and is measured and ranked once") {
  const Project project("tunedb.toml", manifest_of("100 * {x}", "parameters = { x = [1, 2] }"));
  CHECK_HAS(project.ok({"run", "--variant", "x_1"}).err, "x_1 has base's values");
  CHECK(count_distinct(project.trials().column("variant")) == 1);
  CHECK_HAS(project.ok({"search"}).out, "k: base wins with 100");
  CHECK(project.trials().where("variant", "x_1").empty());
  CHECK(project.rows({"analyze", "--coverage"}).only().number("coverage") == 1);
  check_refused(project.run({"show", "--variant", "x_1"}), 1, {"--variant base"});

  // An earlier release stored it under its own label.
  sql(project.path() / "cccl_meta_bench.db", "UPDATE trial SET variant = 'x_1' WHERE variant = 'x_2'");
  CHECK(project.rows({"analyze"}).column("variant") == Words{"base"});
}

TEST_CASE("a value that was taken out neither wins nor uses the budget, until it is put back") {
  const auto with = [](const std::string& values) {
    return manifest_of("1200 / {x}", "parameters = { x = " + values + " }");
  };
  for (const auto& [wide, narrow] : {std::pair("[1, 2, 3]", "[1, 2]"), {"'1:3:1'", "'1:2:1'"}}) {
    const Project project("tunedb.toml", with(wide));
    project.ok({"run", "--variant", "x_3"});
    project.write("tunedb.toml", with(narrow));
    CHECK_HAS(project.ok({"search", "--max-variants", "1", "--no-verify"}).out, "x_2 wins");
    CHECK(project.rows({"analyze"}).column("variant") == Words{"x_2", "base"});
    CHECK(project.rows({"dispatch"}).only().at("variant") == "x_2");
    project.write("tunedb.toml", with(wide));
    CHECK_HAS(project.ok({"run"}).err, "0 new");
    CHECK(best_in(project).at("variant") == "x_3");
  }
}

TEST_CASE("an axis point that was taken out does not count, but one that -a asked for does") {
  // x=2 takes half of base's time at n=1, and eight times as long at any other n.
  const auto with = [](const std::string& points) {
    return manifest_of("{x} == 1 ? 100 : {n} == 1 ? 50 : 800",
                       "parameters = { x = [1, 2] }\naxes = { n = " + points + " }");
  };
  const Project project("tunedb.toml", with("[1, 2]"));
  project.ok({"run"});
  CHECK(best_in(project).at("variant") == "base");
  project.write("tunedb.toml", with("[1]"));
  project.ok({"run"});
  CHECK(best_in(project).number("score") == doctest::Approx(2));
  CHECK(project.rows({"dispatch", "--states"}).size() == 1);
  CHECK(project.rows({"show", "--variant", "x_2"}).size() == 2);
  project.ok({"run", "-a", "n=7"});
  project.ok({"run"});
  CHECK(project.rows({"analyze"}).where("variant", "x_2").only().number("score") == doctest::Approx(0.5));
}

TEST_CASE("a workload that was taken out has no winner") {
  const auto with = [](const std::string& types) {
    return manifest_of("100 / {x} + {t}", "parameters = { x = [1, 2] }\naxes = { 't{ct}' = " + types + " }");
  };
  const Project project("tunedb.toml", with("[1, 2]"));
  project.ok({"run"});
  project.write("tunedb.toml", with("[2]"));
  project.ok({"run"});
  CHECK(best_in(project).at("workload") == "t{ct}=2");
}

TEST_CASE("best, analyze and dispatch take each file's latest revision") {
  const auto fastest_at = [](int x) {
    return manifest_of(fmt::format("{{x}} == {} ? 50 : 100", x), "parameters = { x = [1, 2, 3] }");
  };
  const Project project("tunedb.toml", fastest_at(2));
  project.ok({"run"});
  project.ok({"export", "--output", "early.db"});
  project.write("tunedb.toml", fastest_at(3));
  project.ok({"run"});
  for (const Words& command : {Words{"best"}, Words{"analyze", "--top", "1"}, Words{"dispatch"}}) {
    CHECK(project.rows(command).column("variant") == Words{"x_3"});
    CHECK(project.rows(command + Words{"--revision", "all"}).column("variant") == Words{"x_2", "x_3"});
  }
  CHECK(project.rows({"best", "early.db", "cccl_meta_bench.db"}).column("variant") == Words{"x_2", "x_3"});
  CHECK(project.rows({"analyze", "--list-benches"}).size() == 2);
}

TEST_CASE("speedups of 2 and 0.5 are no gain, even where CCCL's score says so") {
  ScriptedResults results;
  results.add("base", {{10}, {10}}).add("x_1", {{5}, {20}});
  CHECK(results.rows({"analyze"}).where("variant", "x_1").only().number("score") == doctest::Approx(1));
  CHECK(results.rows({"best"}).only().at("variant") == "base");
  sql(results.database, "UPDATE sweep SET cccl_score = 1");
  CHECK(results.rows({"analyze"}).where("variant", "x_1").only().number("score") == doctest::Approx(1.25));
  CHECK_HAS(results.rows({"best"}).only().at("reason"), "the geometric mean of its speedups is only 1.0000");

  results.add("x_2", {{7.5}, {11}});
  const JsonRow best = results.rows({"best"}).only();
  CHECK(best.at("variant") == "x_2");
  CHECK(best.at("slower") == "10.0% slower than base at size=2");
  CHECK(best.number("base_time") / best.number("time") == doctest::Approx(std::sqrt(100 / 82.5)));
  CHECK_HAS(results.run({"best", "--emit", "comment"}).err, "x_2 is 10.0% slower than base at size=2");
}

TEST_CASE("best goes by the verdict that verify stored, unless it is given other rules") {
  const Project project("tunedb.toml", manifest_of("1008 - 4 * {x}", "parameters = { x = [1, 2] }"));
  const std::string said = project.ok({"search"}).out;
  CHECK_HAS(said, "k: base wins with 1.00");
  CHECK_HAS(said, "x_2 scores higher, but its verified gain of 0.40% is within the margin of 1%.\n");
  project.ok({"verify", "--margin", "0.1%", "--noise-floor", "0.01%"});
  CHECK(best_in(project).at("variant") == "x_2");
  CHECK(best_in(project, {"--margin", "1%"}).at("variant") == "base");

  // The samples still say FAST.
  sql(project.path() / "cccl_meta_bench.db",
      "UPDATE measurement SET verdict = 'AMBG' WHERE verdict = 'FAST'");
  CHECK_HAS(best_in(project).at("reason"), "its verification ended undecided");
  CHECK(best_in(project, {"--margin", "0.1%", "--noise-floor", "0.01%"}).at("variant") == "x_2");
}

TEST_CASE("an unverified rival is named only if its lead exceeds the noise of the winner's verification") {
  const Project project("tunedb.toml", manifest_of("130 - 10 * {x}", "parameters = { x = [1, 2, 3] }"));
  project.ok({"run"});
  project.ok({"verify", "--variant", "x_2"});
  CHECK_HAS(project.ok({"best"}).err, "--variant x_3");
  sql(project.path() / "cccl_meta_bench.db", "UPDATE trial SET pairing_error = 0.2 WHERE verifies");
  CHECK_FALSE(contains(project.ok({"best"}).err, "x_3"));
}

TEST_CASE("a search shows times and declared metrics, and ends with the winner") {
  const Project project("tunedb.toml", R"toml([[benchmark]]
name = "k"
run = "echo took $((80 / {x})) size {x}"
parameters = { x = [1, 2] }
metrics.time = { regex = 'took (\S+)', unit = "ms" }
metrics.size = { regex = 'size (\S+)' }
)toml");
  const std::string said = project.ok({"search"}).out;
  CHECK_HAS(replace_all(said, " ", ""), "|Variant|Score|Time|Verified|size|\n");
  CHECK_HAS(said, "\nk: x_2 wins with 40.0");
  CHECK(said.ends_with(
      " ms, verified; its output was not checked: the manifest has neither `outputs` nor `check`.\n"));
  CHECK_HAS(project.ok({"search", "--format", "json"}).err, "k: x_2 wins with");
}

TEST_CASE(
    "the command that best advises works, and none is advised for results that cannot be measured again") {
  const Project project("other.toml", manifest_of("100 - 4 * {x}", "parameters = { x = [1, 2] }"));
  project.ok({"run", "-f", "other.toml", "--db", "my results.db"});
  const std::string reason = best_in(project, {"--db", "my results.db", "--noise-floor", "50%"}).at("reason");
  const std::vector<std::string_view> parts = split(reason, '`');
  REQUIRE(parts.size() == 3);
  output_of({"sh", "-c", "TUNEDB_LOCK_DIR=. " + (program().parent_path() / parts[1]).string()},
            project.path());
  CHECK(best_in(project, {"--db", "my results.db"}).at("verified") == "true");

  ScriptedResults results;
  results.add("base", 100, {}).add("x_1", 96, {});
  CHECK(results.rows({"best", "--noise-floor", "50%"}).only().at("reason").ends_with("can settle that"));
}

}  // namespace tunedb::test
