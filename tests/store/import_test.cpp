#include <fmt/core.h>

#include <random>

#include "support/standin.hpp"

namespace tunedb::test {
namespace {

JsonRows scores_in(const Words& files) {
  return rows(Words{"analyze", "--top", "99", "-R", "sim.tile"} + files);
}

fs::path exported(const fs::path& folder) {
  swept().succeed({"export", "--layout", "cccl", "--output", folder / "plain.db"});
  return folder / "plain.db";
}

}  // namespace

TEST_CASE("importing twice, in any order and pieces, gives the same as importing once") {
  const TemporaryDirectory folder;
  const Words pieces = {"T=I8", "T=F32", "T=[I8,F32]"};
  std::mt19937 random(1);
  for (int round = 0; round < 3; ++round) {
    const fs::path merged = folder / fmt::format("{}.db", round);
    for (int i = 0; i < 3; ++i)
      succeed({"import", swept().database, "--db", merged, "-a", pieces[random() % 3]});
    succeed({"merge", swept().database, "--db", merged});
    CHECK(rows({"import", swept().database, "--db", merged}).only().at("runs") == "0");
    CHECK(rows({"show", merged}).size() == rows({"show", swept().database}).size());
    CHECK(scores_in({merged}) == scores_in({swept().database}));
    CHECK(sql(merged, "SELECT DISTINCT origin FROM trial_notes").only().at("origin") ==
          swept().database.string());
  }
}

TEST_CASE("a second measurement is kept as a repeat, which CCCL's views leave out") {
  const Standin other;
  other.succeed({"run", "-R", "sim.tile", "--base-only"}, {"SIM_SEED=1"});
  const size_t states = other.rows({"show"}).size();
  other.succeed({"import", swept().database});
  CHECK(other.rows({"show", "-R", "sim.tile", "--variant", "base"}).size() == 2 * states);
  CHECK(sql(other.database,
            "SELECT DISTINCT repeats FROM speedups WHERE variant = 'base' AND subbench = 'even'")
            .only()
            .at("repeats") == "2");
  const std::string in_view =
      R"(SELECT variant, "T{ct}", "Elements{io}[pow2]" FROM "sim.tile.range" ORDER BY 1, 2, 3)";
  CHECK(sql(other.database, in_view) == sql(swept().database, in_view));
}

TEST_CASE("CCCL's layout takes the results there and back") {
  const TemporaryDirectory folder;
  const fs::path plain = exported(folder.path());
  CHECK(sql(plain, "SELECT name FROM sqlite_master WHERE type = 'view'").empty());
  CHECK(scores_in({plain}).column("score") == scores_in({swept().database}).column("score"));
  CHECK(rows({"status", plain}).where("outcome", "build_failed").size() == 2);
  fs::copy(swept().database, folder / "copy.db");
  CHECK(rows({"import", plain, "--db", folder / "copy.db"}).only().at("measurements") == "0");
  check_refused(swept().run({"export", "--output", plain}), 1, {"is a database", "--force"});
  check_refused(swept().run({"export", "--force", "--output", swept().database}), 1,
                {"is what is being read"});
}

TEST_CASE("run goes on with a database of CCCL's, and keeps the original") {
  const Standin standin;
  swept().succeed({"export", "-R", "sim.tile", "-a", "T=F32", "--output", standin.database});
  sql(standin.database, R"(DELETE FROM "sim.tile.range" WHERE variant = 'ipt_4.tpb_256')");
  const std::string original = read_file(standin.database);
  CHECK_HAS(standin.succeed({"run", "-R", "sim.tile", "-a", "T=F32", "-a", "Bins=32"}).err,
            "the original is");
  // A spot check comes first, and stores nothing. Then only the missing variant is measured.
  CHECK(standin.logged("end").back() == "end card=0 states=2 4 256");
  CHECK(sql(standin.database, "SELECT variant FROM trial WHERE finished > 0").column("variant") ==
        Words{"ipt_4.tpb_256"});
  CHECK(read_file(standin.database.string() + ".cccl") == original);
  CHECK(scores_in({standin.database}).column("score") ==
        scores_in({swept().database, "-a", "T=F32"}).column("score"));
}

TEST_CASE("a damaged blob is named, stops an import whole, and spoils nothing else") {
  const TemporaryDirectory folder;
  const fs::path plain = exported(folder.path());
  sql(plain, R"(UPDATE "sim.tile.range" SET samples = substr(samples, 1, 40) WHERE rowid = 3)");
  check_refused(tunedb({"check", plain}), 1, {"plain.db", "row 3, of sim.tile.range[", "cut short"});
  check_refused(tunedb({"import", plain, "--db", folder / "new.db"}), 1, {"nothing of", "row 3"});
  CHECK(sql(folder / "new.db", "SELECT id FROM trial").empty());

  const size_t all = rows({"show", swept().database}).size();
  CHECK(parse_rows(tunedb({"show", plain, "--format", "json"}).out).size() == all);
  succeed({"import", plain, "--skip-damaged", "--db", folder / "new.db"});
  CHECK(rows({"check", folder / "new.db"}).only().number("measurements") == all - 1);
}

TEST_CASE("what is intact of a truncated database is read") {
  const TemporaryDirectory folder;
  const std::string whole = read_file(swept().database);
  write_file(folder / "cut.db", whole.substr(0, whole.size() - 4096));
  const Ran ran = tunedb({"analyze", folder / "cut.db", "--format", "json"});
  check_refused(ran, 1, {"cut.db is cut off after"});
  CHECK_FALSE(parse_rows(ran.out).empty());
  write_file(folder / "stub.db", whole.substr(0, 300));
  check_refused(tunedb({"analyze", folder / "stub.db"}), 1, {"stub.db"});
}

}  // namespace tunedb::test
