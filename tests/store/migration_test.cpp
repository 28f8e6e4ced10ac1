#include <unistd.h>

#include <algorithm>

#include "db/store.hpp"
#include "support/standin.hpp"

namespace tunedb::test {
namespace {

// A copy of the database that the released program wrote in format 1.
struct FormatOne {
  const TemporaryDirectory folder;
  const fs::path fixture = source_folder() / "tests/fixtures/format_1.db";
  const fs::path copy = folder / "copy.db";

  FormatOne() { fs::copy(fixture, copy); }
  std::string version() const { return sql(copy, "PRAGMA user_version").only().at("user_version"); }
};

// The rows of a table or view, in the columns that format 1 gave it.
std::string old_columns_of(const fs::path& database, const std::string& name, const fs::path& fixture) {
  Words columns;
  for (const JsonRow& column : sql(fixture, fmt::format("PRAGMA table_info('{}')", name)))
    columns.push_back('"' + column.at("name") + '"');
  // Format 2 takes the views' speedups as ratios, which can differ in the last bit.
  if (name == "speedups")
    std::ranges::replace(columns, std::string("\"speedup\""), "printf('%.12g', speedup)");
  if (name == "speedups")
    std::ranges::replace(columns, std::string("\"base_time\""), "printf('%.12g', base_time)");
  return output_of({"sqlite3", "-quote", database,
                    fmt::format(R"(SELECT {0} FROM "{1}" ORDER BY {0})", join(columns, ", "), name)});
}

}  // namespace

TEST_CASE_FIXTURE(FormatOne, "reading format 1 leaves it as it is, also in a read-only folder") {
  for (const bool is_read_only : {false, true}) {
    if (is_read_only) output_of({"chmod", "-R", "a-w", folder.path()});
    for (const char* name : {"analyze", "show", "status", "best", "runs", "check"}) {
      Command command = tunedb_command({name, copy});
      // Root would otherwise write wherever it likes.
      if (geteuid() == 0)
        command.arguments = Words{"setpriv", "--bounding-set=-dac_override"} + command.arguments;
      const Exit exit = run_process(command);
      CHECK_MESSAGE(exit.succeeded(), exit.log);
    }
    CHECK(read_file(copy) == read_file(fixture));
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
  }
  output_of({"chmod", "-R", "u+w", folder.path()});
  CHECK(version() == "1");
}

TEST_CASE_FIXTURE(FormatOne, "the first write upgrades format 1, and every row and view stays the same") {
  // This opens the file for writing, and finds every trial by its stored digest or its times.
  CHECK(rows({"import", fixture, "--db", copy}).only().at("known_runs") == "13");
  CHECK(version() == "3");
  const Words names =
      sql(fixture, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')").column("name");
  CHECK(names.size() == 21);
  for (const std::string& name : names)
    CHECK_MESSAGE(old_columns_of(copy, name, fixture) == old_columns_of(fixture, name, fixture), name);
  for (const char* command : {"analyze", "show", "status", "best"})
    CHECK(rows({command, copy}) == rows({command, fixture}));
  succeed({"check", copy});

  Words digests;
  const auto reader = open_reader(copy);
  for (const Sweep& sweep : reader->read("sim.tile")) {
    for (const Trial& trial : sweep.trials) digests.push_back(digest_of(sweep, trial));
  }
  CHECK(digests == sql(fixture, "SELECT digest FROM trial ORDER BY id").column("digest"));
}

TEST_CASE_FIXTURE(FormatOne, "an upgrade that fails midway leaves format 1 whole") {
  // The migration drops this view last, after it has made the table of trials anew.
  sql(copy, "DROP VIEW cccl_rows");
  const std::string before = output_of({"sqlite3", copy, ".dump"});
  check_refused(tunedb({"import", swept().database, "--db", copy}), 1, {"copy.db", "cccl_rows"});
  CHECK(version() == "1");
  CHECK(output_of({"sqlite3", copy, ".dump"}) == before);
}

TEST_CASE("a database of format 2 opens with its runs, notes and what it has forgotten") {
  const TemporaryDirectory folder;
  const fs::path copy = folder / "copy.db";
  fs::copy(source_folder() / "tests/fixtures/format_2.db", copy);
  CHECK(sql(copy, "PRAGMA user_version").only().at("user_version") == "2");
  CHECK(rows({"check", copy}).only().at("status") == "ok");
  CHECK(rows({"runs", copy}).only().at("note") == "Imported from format 1");
  const JsonRow best = rows({"best", copy}).only();
  CHECK(best.at("variant") == "ipt_4.tpb_256");
  CHECK(read_file(copy) == read_file(source_folder() / "tests/fixtures/format_2.db"));
  const JsonRow again = rows({"import", source_folder() / "tests/fixtures/format_1.db", "--db", copy}).only();
  CHECK(again.at("known_runs") == "12");
  CHECK(again.at("forgotten_runs") == "1");
  CHECK(rows({"best", copy}).only() == best);
  CHECK(sql(copy, "SELECT cccl_score FROM sweep").only().at("cccl_score") == "1");
}

TEST_CASE("a database of format 3 opens with its goal, its verdicts and its checks") {
  const fs::path fixture = source_folder() / "tests/fixtures/format_3.db";
  CHECK(sql(fixture, "PRAGMA user_version").only().at("user_version") == "3");
  CHECK(rows({"check", fixture}).only().at("status") == "ok");
  const JsonRow best = rows({"best", fixture}).only();
  CHECK(best.at("variant") == "k_2");
  CHECK(best.at("verified") == "true");
  CHECK(best.at("checked") == "base");
  CHECK(rows({"analyze", fixture, "--require", "none"}).front().at("variant") == "k_4");
}

}  // namespace tunedb::test
