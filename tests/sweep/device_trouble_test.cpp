#include "support/standin.hpp"

namespace tunedb::test {

TEST_CASE("states that do not fit the card are left out until they do") {
  const Standin standin;
  const Words sweep = {"run", "-R", "sim.tile", "-a", "T=I8"};
  check_refused(standin.run(sweep, {"SIM_MEMORY=1"}), 1, {"bad_alloc"});
  CHECK_HAS(standin.succeed(sweep, {"SIM_MEMORY=1e8"}).err, "out of memory in 2 states");
  CHECK(standin.rows({"show", "--variant", "base"}).size() == 4);
  CHECK(standin.rows({"analyze"}).size() > 1);

  standin.clear_log();
  standin.succeed(sweep, {"SIM_MEMORY=1e8"});
  CHECK(standin.logged("compile").empty());
  standin.succeed(sweep);
  CHECK(standin.rows({"analyze"}).column("score") ==
        swept().rows({"analyze", "-R", "sim.tile", "-a", "T=I8"}).column("score"));
}

TEST_CASE("no variant is blamed when a card comes to lack the memory that base once had") {
  const Standin standin;
  const Words sweep = {"run", "-R", "sim.wide", "--max-variants"};
  standin.succeed(sweep + Words{"2"});
  for (const Words& more : {Words{"2", "--repeat", "2"}, Words{"6"}}) {
    check_refused(standin.run(sweep + more, {"SIM_MEMORY=1e9"}), 1, {"bad_alloc"});
    CHECK(sql(standin.database, "SELECT id FROM trial WHERE variant != 'base'").size() == 2);
  }
}

TEST_CASE("a run that loses its samples to throttling is run again") {
  const Standin standin;
  const Words card = {"SIM_THROTTLE=" + standin.card_file().string()};
  standin.succeed({"run", "-R", "sim.wide", "--base-only"}, card);
  SUBCASE("of a variant") { write_file(standin.card_file(), "7"); }
  SUBCASE("of base, in its turn") { write_file(standin.card_file(), "4"); }
  standin.clear_log();
  standin.succeed({"run", "-R", "sim.wide", "--variant", "ipt_7.tpb_128"}, card);
  CHECK(standin.logged("end").size() == 3);
  CHECK(standin.rows({"status"}).column("outcome") == Words{"ok", "ok"});
}

TEST_CASE("a stored result that is faster than memory allows is warned of, and never shipped") {
  const TemporaryDirectory folder;
  const fs::path file = folder / "copy.db";
  succeed({"import", swept().database, "-R", "sim.tile", "-a", "T=I8", "--db", file});
  const std::string winner = rows({"best", file}).only().at("variant");
  sql(file,
      "UPDATE measurement SET center = center / 9, bandwidth = bandwidth * 9 "
      "WHERE trial IN (SELECT id FROM trial WHERE variant = '" +
          winner + "')");
  CHECK_HAS(succeed({"analyze", file}).err, winner + " in sim.tile[T{ct}=I8] is faster than memory allows");
  CHECK(rows({"best", file}).only().at("variant") != winner);
  const Standin standin;
  standin.succeed({"search", "-R", "sim.tile", "-a", "T=I8", "--no-verify", "--db", file});
  CHECK(rows({"best", file}).only().number("score") < 2);
}

TEST_CASE("arguments with which NVBench changes the card are refused") {
  const Standin standin;
  for (const char* flag : {"--lock-gpu-clocks", "--lgc", "--persistence-mode", "--pm"})
    check_refused(standin.run({"run", "--", flag, "1"}), 2, {"changes the card"});
  CHECK(standin.logged().empty());
}

}  // namespace tunedb::test
