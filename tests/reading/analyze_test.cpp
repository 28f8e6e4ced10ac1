#include <nlohmann/json.hpp>

#include "support/standin.hpp"

namespace tunedb::test {
namespace {

void check_against(const std::string& schema_name, const std::string& json) {
  CAPTURE(schema_name);
  const TemporaryDirectory folder;
  const fs::path schema = source_folder() / "schema" / (schema_name + ".schema.json");
  write_file(folder / "rows.json", json);
  output_of({"/usr/bin/python3", "-m", "jsonschema", "-i", folder / "rows.json", schema});
  const nlohmann::json items = nlohmann::json::parse(read_file(schema)).at("items");
  const nlohmann::json all = nlohmann::json::parse(json);
  REQUIRE_FALSE(all.empty());
  if (!items.contains("additionalProperties")) CHECK(all[0].size() == items.at("properties").size());
}

}  // namespace

TEST_CASE("a score is the weighted mean of the speedups over all sub-benchmarks") {
  const Words chosen = {"-R", "sim.tile", "-a", "T=F32"};
  const JsonRows states = swept().rows(Words{"speedup", "--states", "--variant", "ipt_4.tpb_256"} + chosen);
  REQUIRE(states.size() == 10);
  double sum = 0;
  double weights = 0;
  for (const JsonRow& state : states) {
    const bool is_even = state.at("subbench") == "even";
    const double index = (state.number("axes.Elements{io}[pow2]") - (is_even ? 16 : 20)) / (is_even ? 4 : 8);
    const double weight = 1 - 0.4 * std::pow(0.001 / 0.4, index / (is_even ? 4 : 2));
    sum += weight * state.number("base_time") / state.number("time");
    weights += weight;
  }
  const JsonRow best = swept().rows(Words{"analyze", "--top", "1"} + chosen).only();
  CHECK(best.number("score") == doctest::Approx(sum / weights).epsilon(1e-12));
  CHECK(best.number("build_ratio") > 0);
}

TEST_CASE("--alpha counts a state that does not differ as speedup 1") {
  const auto score = [](const char* size, const char* alpha) {
    const JsonRows all =
        swept().rows({"analyze", "-R", "sim.tile", "-a", "T=I8", "-a", size, "--alpha", alpha});
    return all.where("variant", "ipt_4.tpb_256").only().number("score");
  };
  CHECK(score("Elements[pow2]=20", "1") != 1);
  CHECK(score("Elements[pow2]=20", "1e-100") == 1);
  CHECK(score("Elements[pow2]=28", "0.05") == score("Elements[pow2]=28", "1"));
}

TEST_CASE("a variant in several files is scored against each one's base, and listed once") {
  const TemporaryDirectory folder;
  const fs::path slower = folder / "slower.db";
  swept().succeed({"export", "-R", "sim.tile", "--output", slower});
  sql(slower, R"(UPDATE "sim.tile.range" SET center = center * iif(variant = 'ipt_6.tpb_256', 2.4, 2))");
  const Words chosen = {"analyze", "-R", "sim.tile", "-b", "range", "-a", "T=I8"};
  const JsonRow alone = swept().rows(chosen).where("variant", "ipt_6.tpb_256").only();
  const JsonRow both =
      rows(chosen + Words{swept().database, slower}).where("variant", "ipt_6.tpb_256").only();
  CHECK(both.number("score") == doctest::Approx((1 + 1 / 1.2) / 2 * alone.number("score")));
  CHECK(both.number("min") == doctest::Approx(alone.number("min") / 1.2));
  CHECK(alone.at("regresses") == "false");
  CHECK(both.at("regresses") == "true");
}

TEST_CASE("best names base unless a variant really beats it, within the regression allowed") {
  const TemporaryDirectory folder;
  const fs::path file = folder / "copy.db";
  swept().succeed({"export", "-R", "sim.tile", "-a", "T=I8", "--output", file});
  sql(file,
      R"(UPDATE "sim.tile.even" SET center = center * 1.05 WHERE variant = 'ipt_6.tpb_256' AND "Elements{io}[pow2]" = '16')");
  CHECK(rows({"best", file}).only().at("variant") == "ipt_6.tpb_256");
  CHECK(rows({"best", file, "--max-regression", "2%"}).only().at("variant") == "ipt_4.tpb_256");
  CHECK(rows({"best", file, "--margin", "50%"}).only().at("variant") == "base");

  write_file(folder / "all.c",
             swept().succeed({"best", "--emit", "header", "--suffix", "benchmark,workload"}).out +
                 "int items = TUNE_ITEMS_SIM_TILE_I8;\n");
  output_of({"cc", "-Werror", "-fsyntax-only", folder / "all.c"});
}

TEST_CASE("a selection that finds nothing says what there is") {
  check_refused(swept().run({"analyze", "-R", "sim.tile", "-a", "T=I9"}), 1, {"T{ct} has I8, F32"});
  check_refused(swept().run({"show", "-b", "evne"}), 1, {"the nearest is even"});
  check_refused(swept().run({"show", "--revision", "v9"}), 1, {"there are bundled on Simulated GPU"});
  check_refused(swept().run({"show", "--format", "xml"}), 2, {"md, csv, json"});
  CHECK_HAS(swept().succeed({"show", "-a", "Bnis=1"}).err, "the nearest is Bins");
}

TEST_CASE("T4 has a result for each variant, with why it is invalid") {
  const TemporaryDirectory folder;
  swept().succeed({"export", "-a", "T=F32", "--output", folder / "t4.json"});
  const JsonRows results =
      parse_rows(nlohmann::json::parse(read_file(folder / "t4.json")).at("results").dump());
  CHECK(results.size() == 8);
  CHECK(results.where("invalidity", "compile").only().at("configuration") == R"({"ipt":8,"tpb":256})");
  CHECK(results.where("invalidity", "correct").column("correctness") == Words(5, "1"));
}

TEST_CASE("every command's rows, and the dump, follow their schemas") {
  const TemporaryDirectory folder;
  const Words one_space = {"-R", "sim.tile", "-a", "T=I8"};
  const std::map<std::string, Words> commands = {
      {"list", {"list"}},
      {"status", {"status"}},
      {"show", {"show"}},
      {"analyze", {"analyze"}},
      {"analyze-coverage", {"analyze", "--coverage"}},
      {"analyze-importance", {"analyze", "--importance"}},
      {"analyze-list-benches", {"analyze", "-l"}},
      {"speedup", {"speedup"}},
      {"speedup-states", {"speedup", "--states"}},
      {"best", {"best"}},
      {"compare", {"compare", "base", "ipt_4.tpb_256"}},
      {"distribution", {"distribution"}},
      {"sol", {"sol"}},
      {"sol-states", {"sol", "--states"}},
      {"replay", Words{"replay"} + one_space},
      {"check", {"check"}},
      {"runs", {"runs"}},
      {"forget", {"forget", "--run", "1"}},
      {"import", {"import", swept().database, "--db", folder / "new.db"}}};
  for (const auto& [name, command] : commands)
    check_against("rows/" + name, swept().succeed(command + Words{"--format", "json"}).out);

  swept().succeed(Words{"analyze", "-o", "--output-dir", folder.path()} + one_space);
  const std::string dump = read_file(folder / "sim_tile_range_T_ct__I8___Elements_io__pow2__28.json");
  check_against("dump", dump);
  CHECK(parse_rows(dump).size() == 7);
  CHECK(parse_rows(dump).where("variant", "base ()").only().at("samples") ==
        parse_rows(dump).back().at("base_samples"));
}

}  // namespace tunedb::test
