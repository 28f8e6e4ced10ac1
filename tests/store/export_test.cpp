#include <fmt/core.h>

#include <csignal>

#include "support/standin.hpp"

namespace tunedb::test {
namespace {

// The instructions that SQLite takes to yield CCCL's rows, from sim.plain under so many revisions.
double steps_for_revisions(int revisions) {
  const TemporaryDirectory folder;
  const fs::path plain = folder / "plain.db";
  swept().succeed({"export", "-R", "sim.plain", "--output", plain});
  const std::string table =
      sql(plain, "SELECT algorithm || '.' || bench AS name FROM subbenches")[0].at("name");
  sql(plain, fmt::format(R"(
      CREATE TEMP TABLE copies AS SELECT r.* FROM "{0}" r, generate_series(2, {1});
      UPDATE copies SET cccl = 'v' || rowid;
      INSERT INTO "{0}" SELECT * FROM copies)",
                         table, revisions));
  succeed({"import", plain, "--db", folder / "ours.db"});
  const std::string printed =
      output_of({"sqlite3", folder / "ours.db", ".stats vmstep", "SELECT max(gpu) FROM cccl_rows"});
  return parse_real(trim(printed.substr(printed.rfind(':') + 1))).value();
}

}  // namespace

TEST_CASE("the rows that export copies take ten times the work for ten times the revisions") {
  CHECK(steps_for_revisions(200) < 12 * steps_for_revisions(20));
}

TEST_CASE("an export that is interrupted or killed leaves the old file, and nothing else") {
  const TemporaryDirectory folder;
  const fs::path locked = folder / "locked.db";
  const fs::path target = folder / "out" / "result";
  fs::copy(swept().database, locked);
  fs::create_directory(target.parent_path());
  write_file(target, "old");
  ProcessPool pool;
  const auto wait_for = [&](const std::function<bool()>& holds, double pause = 0.01) {
    const double end = monotonic_seconds() + 60;
    while (!holds() && monotonic_seconds() < end) pool.wait(pause);
    REQUIRE(holds());
  };
  const auto entries = [&] { return std::distance(fs::directory_iterator(target.parent_path()), {}); };
  // The export has to wait for its second file, so it is still at work when the signal comes.
  pool.start({.arguments = {"sqlite3", locked, "BEGIN EXCLUSIVE", ".shell touch held; sleep 600"},
              .directory = folder.path()},
             [](const Exit&) {});
  wait_for([&] { return fs::exists(folder / "held"); });
  for (const char* layout : {"cccl", "tunedb", "t4"}) {
    for (const int signal : {SIGINT, SIGKILL}) {
      std::optional<Exit> exit;
      const pid_t pid = pool.start(
          tunedb_command({"export", swept().database, locked, "--layout", layout, "--output", target}),
          [&](Exit ended) { exit = std::move(ended); });
      // Without a pause, the signal comes in the moment after the scratch folder is made.
      wait_for([&] { return entries() > 1; }, 0);
      kill(pid, signal);
      wait_for([&] { return exit && entries() == 1; });
      CHECK((signal == SIGINT ? exit->code == 130 : exit->signal == SIGKILL));
      CHECK(read_file(target) == "old");
    }
  }
}

}  // namespace tunedb::test
