#include "db/export.hpp"
#include "db/import.hpp"
#include "support/standin.hpp"

namespace tunedb::test {

TEST_CASE("shards measure what was forgotten before they began, and bring back nothing forgotten since") {
  const TemporaryDirectory folder;
  const fs::path main = folder / "main.db";
  const fs::path shard = folder / "shard.db";
  fs::copy(swept().database, main);
  succeed({"forget", "--variant", "ipt_4.tpb_256", "--yes", "--db", main});
  write_snapshot(*open_store(main), {"sim.tile"}, shard);
  succeed({"forget", "--variant", "ipt_6.tpb_256", "--yes", "--db", main});
  swept().succeed({"run", "-R", "sim.tile", "--db", shard});
  succeed({"import", shard, "--db", main});

  const JsonRows status = rows({"status", main});
  CHECK(status.where("variant", "ipt_4.tpb_256").column("outcome") == Words{"ok", "ok"});
  CHECK(status.where("variant", "ipt_6.tpb_256").empty());
  const JsonRows runs = rows({"runs", main});
  REQUIRE(runs.size() == 2);
  CHECK_HAS(runs[1].at("command"), "shard.db");
  CHECK(sql(main, "SELECT trial FROM measurement WHERE samples IS NULL").empty());
}

}  // namespace tunedb::test
