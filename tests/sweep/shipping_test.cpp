#include "support/standin.hpp"

namespace tunedb::test {
namespace {

const Words sweep_of_i8 = {"run", "-R", "sim.tile", "-a", "T=I8"};

std::string winner_in(const Standin& standin, const Words& flags = {}) {
  return standin.rows(Words{"best"} + flags).only().at("variant");
}

}  // namespace

TEST_CASE("a condition also rules out what was measured before it") {
  const Standin standin;
  standin.succeed(sweep_of_i8);
  REQUIRE(winner_in(standin) == "ipt_6.tpb_256");
  CHECK(winner_in(standin, {"--where", "ipt != 6"}) == "ipt_4.tpb_256");
  check_refused(standin.run({"best", "--where", "itp != 6"}), 2, {"itp", "ipt"});

  standin.edit("tile.c", "#include", "// %WHERE% ipt != 6\n#include");
  CHECK(standin.rows({"list", "-R", "sim.tile"}).only().at("where") == "ipt != 6");
  CHECK(standin.rows(Words{"verify", "--top", "1", "-a", "T=I8"}).at(0).at("variant") == "ipt_4.tpb_256");
  CHECK(winner_in(standin) == "ipt_4.tpb_256");
  const JsonRow leader = standin.rows({"analyze"}).at(0);
  CHECK(leader.at("variant") == "ipt_4.tpb_256");
  CHECK(leader.number("verified_score") == doctest::Approx(leader.number("score")));
  CHECK(standin.rows({"status"}).where("variant", "ipt_6.tpb_256").size() == 1);
}

TEST_CASE("a condition holds for every card and every report, and not where it does not fit") {
  const Standin standin;
  standin.succeed(sweep_of_i8 + Words{"--devices", "all"}, {"SIM_DEVICES=2"});
  standin.edit("tile.c", "#include", "// %WHERE% ipt != 6\n#include");
  standin.succeed(sweep_of_i8, {"SIM_DEVICES=2"});
  CHECK(winner_in(standin) == "ipt_4.tpb_256");
  standin.succeed({"report", "--output", "report.html"});
  CHECK_FALSE(contains(read_file(standin.build / "report.html"), "ipt_6."));

  standin.succeed({"run", "-R", "sim.odd"});
  CHECK(standin.rows({"best", "--where", "tpb == 256"}).size() == 2);
  sql(standin.database, "UPDATE sweep SET conditions = '2 < ipt < 8'");
  CHECK(winner_in(standin, {"-R", "sim.tile"}) == "ipt_6.tpb_256");
}

TEST_CASE("a search under a condition drops nothing for being behind a variant that is ruled out") {
  const Standin standin;
  standin.succeed({"run", "-R", "sim.wide", "--where", "ipt * tpb > 2000", "--max-variants", "8"});
  const JsonRows ranking =
      standin.rows({"search", "-R", "sim.wide", "--where", "ipt <= 2 and tpb <= 256", "--no-verify"});
  CHECK(ranking.size() == 4 + 1);
  for (const std::string& variant : ranking.column("variant"))
    CHECK((variant == "base" || variant.starts_with("ipt_1.") || variant.starts_with("ipt_2.")));
}

TEST_CASE("best names the state that keeps variants from winning") {
  const Standin standin;
  standin.succeed(sweep_of_i8);
  standin.succeed(sweep_of_i8 + Words{"--base-only", "-a", "Elements=2^30"});
  CHECK_HAS(standin.succeed({"best", "--emit", "header"}).err, "Elements{io}=2^30");
  CHECK_HAS(standin.succeed({"analyze"}).out, "Elements{io}=2^30");
}

TEST_CASE("after an edit, the latest revision can be asked for") {
  const Standin standin;
  standin.succeed({"run", "-R", "sim.odd"});
  standin.edit("simulation.h", "#pragma once", "#pragma once\n#define EDITED");
  standin.succeed({"run", "-R", "sim.odd"});
  const std::string label = standin.rows({"best", "--revision", "latest"}).only().at("revision");
  REQUIRE(label.starts_with("bundled+"));
  CHECK(standin.rows({"best", "--revision", label.substr(8)}).only().at("revision") == label);
  CHECK(standin.rows({"compare", "bundled", "latest"}) == standin.rows({"compare", "bundled", label}));

  standin.succeed({"run", "-R", "sim.odd"}, {"SIM_MODEL=Other"});
  standin.edit("simulation.h", "#define EDITED", "#error broken");
  CHECK(standin.run({"run", "-R", "sim.odd"}).code == 1);
  CHECK(standin.rows({"best", "--revision", "latest"}).column("revision") == Words{label, "bundled"});
}

TEST_CASE("without results of base there is nothing to paste") {
  const Standin standin;
  check_refused(standin.run({"run", "-R", "sim.odd", "--db", "x.db"}, {"SIM_MEMORY=1"}), 1, {"--db x.db`"});
  check_refused(standin.run({"best", "x.db", "--emit", "header"}), 1, {"no winner"});
}

TEST_CASE("an edited range is seen before anything is built, and a malformed one is explained") {
  const Standin standin;
  standin.edit("faults.c", "1:7:1", "1:8:1");
  CHECK(standin.rows({"list", "-R", "sim.faults"}).only().at("variants") == "8");
  CHECK(standin.logged().empty());
  standin.edit("faults.c", "1:8:1", "1:8");
  check_refused(standin.run({"run", "-R", "sim.faults"}), 1, {"first:last:step"});
}

TEST_CASE("the variants that a search dropped count toward importance") {
  const Standin standin;
  standin.succeed({"search", "-R", "sim.deep", "--max-variants", "40", "--no-verify", "-j", "1"});
  REQUIRE(standin.rows({"status"}).where("outcome", "dropped").size() > 10);
  const std::string first = standin.rows({"analyze", "--importance"}).at(0).at("parameter");
  CHECK((first == "tpb" || first == "ipt"));
}

TEST_CASE("replay gives recorded milliseconds in seconds") {
  const TemporaryDirectory folder;
  write_file(folder / "space.csv", "a,time_ms\n1,1.5\n");
  CHECK(rows({"replay", folder / "space.csv"}).only().number("time") == 0.0015);
}

}  // namespace tunedb::test
