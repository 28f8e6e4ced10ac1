#include <cmath>

#include "metrics/scripted_results.hpp"
#include "model/condition.hpp"
#include "programs/project.hpp"

namespace tunedb::test {
namespace {

// A higher level is slower, and gives a smaller size and a larger loss. Base is level 1.
std::string packer(const std::string& more_keys = "") {
  return R"toml([[benchmark]]
name = "pack"
run = "echo took $((100 * {level})) size $((1000 / {level})) loss {level}"
parameters = { level = [1, 2, 4, 8] }
metrics.time = { regex = 'took (\S+)', unit = "ms" }
metrics.size = { regex = 'size (\S+)' }
metrics.loss = { regex = 'loss (\S+)' }
)toml" + more_keys;
}

std::string winner_in(const Project& project, const Words& flags = {}) {
  return project.rows(Words{"best"} + flags).only().at("variant");
}

Measurement measurement_of(const MetricValues& values) {
  Measurement measurement{.center = 1};
  measurement.summarize_metrics(values);
  return measurement;
}

bool holds(const std::string& requirement, const MetricValues& values,
           const Requirement::BaseValue& of_base = {}) {
  return parse_requirement(requirement).check(measurement_of(values), of_base).slack > 0;
}

}  // namespace

TEST_CASE("a requirement holds only if it holds in every turn, whichever way it points") {
  const MetricValues values = {{"error", {0, 0, 5, 0, 0}}, {"psnr", {40, 10, 40}}, {"odd", {0, NAN, 0}}};
  CHECK(measurement_of(values).metrics->at("error") == 0);
  CHECK(holds("error <= 5 and psnr >= 10", values));
  CHECK_FALSE(holds("error < 1", values));
  CHECK_FALSE(holds("psnr > 30", values));
  CHECK_FALSE(holds("error / psnr < 0.4", values));
  CHECK_FALSE(holds("odd < 1", values));
  CHECK_FALSE(holds("odd < 1 or error < 9", values));
}

TEST_CASE("base.METRIC is base's value, and base is held against itself") {
  const auto of_base = [](const std::string& metric) { return metric == "size" ? 100.0 : 1.0; };
  CHECK(holds("size <= 1.02 * base.size", {{"size", {101, 102}}}, of_base));
  CHECK_FALSE(holds("size <= 1.02 * base.size", {{"size", {101, 101, 103}}}, of_base));
  CHECK(holds("`L1 misses` <= base.`L1 misses`", {{"L1 misses", {1}}}, of_base));
  CHECK(holds("size <= base.size", {{"size", {90, 100, 110}}}));
  CHECK_FALSE(holds("size < 0.9 * base.size", {{"size", {100}}}));
  CHECK_THROWS_WITH_AS(parse_requirement("size < base."), doctest::Contains("a metric must follow"),
                       UsageError);
}

TEST_CASE("a requirement against base goes by base's value in the same state") {
  ScriptedResults results;
  results.add("base", {{4, {{"size", 10}}}, {4, {{"size", 1000}}}})
      .add("x_1", {{1, {{"size", 20}}}, {1, {{"size", 500}}}})
      .add("x_2", {{2, {{"size", 10}}}, {2, {{"size", 1010}}}});
  CHECK(results.rows({"best", "--require", "size <= 1.02 * base.size"}).only().at("variant") == "x_2");
}

TEST_CASE("the extremes of a metric survive the database and an export") {
  ScriptedResults results;
  results.add("base", 4, {{"error", 0}}).add("x_1", 1, {{"error", 0}}).add("x_2", 2, {{"error", 0}});
  sql(results.database, "UPDATE metric SET least = 0, greatest = 1 WHERE trial = 2");
  const fs::path copy = results.folder / "copy.db";
  succeed({"export", results.database, "--layout", "tunedb", "--output", copy});
  CHECK(rows({"best", copy}).only().at("variant") == "x_1");
  CHECK(rows({"best", copy, "--require", "error < 0.5"}).only().at("variant") == "x_2");
}

TEST_CASE("the goal of the last search holds for later commands, in other revisions and in other files") {
  const Project project("tunedb.toml", packer());
  CHECK_HAS(project.ok({"search", "--require", "size <= 250"}).out, "pack: level_4 wins with 400");
  CHECK(winner_in(project) == "level_4");
  CHECK(project.rows({"analyze"}).column("variant") == Words{"level_4", "level_8"});
  CHECK(project.rows({"dispatch"}).only().at("variant") == "level_4");
  CHECK_HAS(project.ok({"best", "--emit", "header"}).out, "#define TUNE_level 4");
  CHECK_HAS(project.ok({"best", "--require", "size <= 500"}).err, "a search dropped may be better");
  CHECK(winner_in(project, {"--require", "none"}) == "base");
  project.ok({"export", "--layout", "tunedb", "--output", "early.db"});
  CHECK(winner_in(project, {"early.db"}) == "level_4");

  // A misspelt goal is not remembered.
  check_refused(project.run({"search", "--require", "sise < 1"}), 2, {"the nearest is size"});
  CHECK(winner_in(project) == "level_4");

  // A search that measures nothing still changes the goal, and an older copy does not change it back.
  project.ok({"search", "--no-verify", "--objective", "size", "--require", "none"});
  project.ok({"import", "early.db"});
  CHECK(winner_in(project) == "level_8");
  project.ok({"import", "cccl_meta_bench.db", "--db", "early.db"});
  CHECK(winner_in(project, {"early.db"}) == "level_8");

  project.write("tunedb.toml", replace_all(packer(), "100 *", "90 *"));
  CHECK_HAS(project.ok({"search", "--no-verify"}).out, "level_8 wins with size 125 against base's 1");
}

TEST_CASE("a declared goal holds until a flag names its metric, and an edit of it prevails over old flags") {
  const Project project("tunedb.toml", packer("objective = 'size'\nrequire = ['loss <= 4 * base.loss']\n"));
  CHECK(project.rows({"run"}).at(0).at("variant") == "level_4");
  CHECK(winner_in(project) == "level_4");
  CHECK(winner_in(project, {"--require", "size > 0"}) == "level_4");
  CHECK(winner_in(project, {"--require", "loss <= 8"}) == "level_8");
  CHECK(winner_in(project, {"--objective", "time"}) == "base");

  project.ok({"search", "--no-verify", "--require", "none"});
  CHECK(winner_in(project) == "level_8");
  CHECK_HAS(project.ok({"best"}).err, "the declared 'loss <= 4 * base.loss' is not required");
  CHECK(project.ok({"best", "--require", "loss <= 4 * base.loss"}).err.find("not required") ==
        std::string::npos);
  project.write("tunedb.toml", packer("objective = 'size'\nrequire = 'loss <= 2'\n"));
  CHECK_HAS(project.ok({"search", "--no-verify"}).err, "3 variants, 0 new");
  CHECK(winner_in(project) == "level_2");

  project.write("tunedb.toml", packer("require = ['loss']\n"));
  check_refused(project.run({"search"}), 1, {"tunedb.toml:8", "compares nothing"});
}

TEST_CASE("a decorator's goal holds, and a variant that gives NaN now and then breaks it") {
  const auto racy = [](const std::string& limit) {
    return R"py(import itertools, tunedb
@tunedb.benchmark(parameters={"sync": ["full", "light", "none"]}, require="error < )py" +
           limit + R"py(", objective="time")
def racy(sync):
    count = itertools.count()
    seconds = {"full": 8e-3, "light": 6e-3, "none": 4e-3}[sync]
    error = 1e-4 if sync == "light" else 0
    return lambda: {"time": seconds, "error": float("nan") if sync == "none" and next(count) % 4 == 2 else error}
)py";
  };
  const Project project("racy.py", racy("1e-3"));
  project.ok({"run", "-f", "racy.py"});
  CHECK(winner_in(project) == "sync_light");
  project.write("racy.py", racy("1e-5"));
  CHECK_HAS(project.ok({"run", "-f", "racy.py"}).err, "0 new");
  CHECK(winner_in(project) == "base");
}

}  // namespace tunedb::test
