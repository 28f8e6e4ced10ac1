#include <fmt/core.h>

#include <algorithm>

#include "support/standin.hpp"

namespace tunedb::test {
namespace {

const Words some_of_wide = {"run", "-R", "sim.wide", "--max-variants", "12"};

void check_same_scores(const JsonRows& ours, const JsonRows& theirs) {
  REQUIRE(ours.size() == theirs.size());
  for (const JsonRow& row : ours) {
    CHECK(row.number("score") ==
          doctest::Approx(theirs.where("variant", row.at("variant")).only().number("score")).epsilon(0.0025));
  }
}

JsonRows scores_on_one_card() {
  const Standin standin;
  CHECK_HAS(standin.succeed(some_of_wide, {"SIM_DEVICES=3"}).err, "using the first");
  return standin.rows({"analyze", "--top", "99"});
}

}  // namespace

TEST_CASE("a score does not depend on the card that took the variant") {
  const JsonRows expected = scores_on_one_card();
  const Standin standin;

  SUBCASE("side by side") {
    standin.succeed(some_of_wide + Words{"--devices", "all", "-j", "6"}, {"SIM_DEVICES=3", "SIM_RUN_MS=300"});
    CHECK(sql(standin.database, "SELECT DISTINCT sweep FROM trial WHERE variant != 'base'").size() > 1);
    CHECK(standin.logged("end").size() == 12 + 3);
  }
  SUBCASE("resumed on another card, with a new base") {
    standin.succeed({"run", "-R", "sim.wide", "--max-variants", "7"}, {"SIM_DEVICES=3"});
    standin.clear_log();
    standin.succeed(some_of_wide + Words{"--devices", "2"}, {"SIM_DEVICES=3"});
    CHECK(standin.logged("end card=2").size() == 5 + 1);
  }
  SUBCASE("when one card starts to fail") {
    const Words cards = {"SIM_DEVICES=2", "SIM_RUN_MS=200", "SIM_BROKEN=" + standin.card_file().string()};
    standin.succeed({"run", "-R", "sim.wide", "--base-only", "--devices", "all"}, cards);
    write_file(standin.card_file(), "0");
    CHECK_HAS(standin.succeed(some_of_wide + Words{"--devices", "0,1"}, cards).err, "device 0 is retired");
    CHECK(standin.rows({"status"}).where("outcome", "ok").size() == 13);
  }
  check_same_scores(standin.rows({"analyze", "--top", "99"}), expected);
}

TEST_CASE("when the only card fails, no variant is blamed") {
  const Standin standin;
  const Words card = {"SIM_BROKEN=" + standin.card_file().string()};
  standin.succeed({"run", "-R", "sim.wide", "--base-only"}, card);
  write_file(standin.card_file(), "0");
  check_refused(standin.run(some_of_wide, card), 1, {"no longer runs on device 0"});
  CHECK(standin.rows({"status"}).column("variant") == Words{"base"});
}

TEST_CASE("a card that has become slower changes no score") {
  const Standin standin;
  standin.succeed({"run", "-R", "sim.wide", "--base-only"});
  standin.succeed(some_of_wide, {"SIM_SLOWDOWN=5.5"});
  check_same_scores(standin.rows({"analyze", "--top", "99"}), scores_on_one_card());
}

TEST_CASE("models are never ranked together") {
  const Standin standin;
  for (const char* model : {"SIM_MODEL=NVIDIA One", "SIM_MODEL=NVIDIA Two"})
    standin.succeed({"run", "-R", "sim.odd"}, {model});
  const JsonRows base = standin.rows({"analyze"}).where("variant", "base");
  CHECK(base.column("device") == Words{"One (4096, 100, eccon)", "Two (4096, 100, eccon)"});
  CHECK(base.column("score") == Words{"1", "1"});
}

TEST_CASE("shards together are the whole sweep") {
  const Standin standin;
  Words files;
  for (const char* shard : {"0", "1", "2"}) {
    files.push_back(fmt::format("{}.db", shard));
    standin.succeed(
        {"run", "-R", "sim.(tile|plain)", "--num-shards", "3", "--run-shard", shard, "--db", files.back()});
    const size_t variants =
        sql(standin.build / files.back(), "SELECT id FROM trial WHERE variant != 'base'").size();
    CHECK((variants == 5 || variants == 6));
  }
  standin.succeed(Words{"merge"} + files);
  CHECK(standin.rows({"analyze"}).column("score") == swept().rows({"analyze"}).column("score"));
  CHECK(standin.rows({"status"}).column("outcome") == swept().rows({"status"}).column("outcome"));
}

}  // namespace tunedb::test
