#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <set>
#include <utility>

#include "batch/batched_project.hpp"

namespace tunedb::test {
namespace {

// Any that were started from, or work in, the folder.
bool has_processes(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    std::error_code gone;
    if (fs::read_symlink(entry.path() / "cwd", gone).string().starts_with(folder.string())) return true;
  }
  return false;
}

bool eventually(const std::function<bool()>& holds) {
  for (int attempt = 0; attempt < 3000 && !holds(); ++attempt) usleep(10'000);
  return holds();
}

// Whether it was still running by then.
bool killed_after(const Command& command, double seconds) {
  const double when = monotonic_seconds() + seconds;
  return signalled(command, SIGKILL, [&] { return monotonic_seconds() >= when; }).signal == SIGKILL;
}

double seconds_for(const Command& command) { return run_process(command).seconds; }

JsonRows summary_of(const fs::path& database) {
  return sql(database,
             "SELECT variant, workload, outcome, (SELECT total(center) FROM measurement WHERE trial = t.id) "
             "AS times "
             "FROM trial t ORDER BY 1, 2");
}

// A line for each trial that another process can see. There is none while the database is still being made.
std::set<std::string> committed_trials(const fs::path& database) {
  const char* const query =
      "SELECT t.id, digest, count(s.id), total(center), total(length(s.times)) FROM trial t "
      "LEFT JOIN measurement m ON m.trial = t.id LEFT JOIN samples s ON s.id = m.samples GROUP BY t.id";
  const Exit exit = run_process(
      {.arguments = {"sqlite3", "-readonly", database, ".timeout 60000", query}, .keep_stdout = true});
  std::set<std::string> trials;
  for (const std::string_view line : split(exit.output, '\n')) {
    if (!line.empty()) trials.emplace(line);
  }
  return trials;
}

}  // namespace

TEST_CASE("a benchmark that hangs, is wrong, floods, forks or says nothing is a result") {
  const Standin standin;
  standin.succeed({"run", "-R", "sim.faults", "--run-timeout", "3"});
  const JsonRows status = standin.rows({"status"});
  const auto end_of = [&](const char* variant) {
    const JsonRow row = status.where("variant", variant).only();
    return row.at("outcome") + ": " + row.at("message");
  };
  CHECK(end_of("fault_1") == "ok: ");
  CHECK_HAS(end_of("fault_2"), "run_timeout: no end after 3.");
  CHECK_HAS(end_of("fault_3"), "run_failed: Unexpected error: the output differs");
  CHECK_HAS(end_of("fault_4"), "run_failed: signal 6");
  CHECK(end_of("fault_5") == "ok: ");
  CHECK_HAS(end_of("fault_6"), "run_failed");
  CHECK_HAS(end_of("fault_7"), "run_failed: faster than memory allows");
  CHECK(sql(standin.database, "SELECT max(length(run_log)) AS longest FROM trial_notes")
            .only()
            .number("longest") < 8192);
  CHECK(eventually([&] { return !has_processes(standin.build); }));
}

TEST_CASE("a slow compiler times out") {
  const Standin standin;
  standin.succeed({"run", "-R", "sim.odd", "--build-timeout", "0.2"}, {"SIM_BUILD_SLEEP=1"});
  CHECK(standin.rows({"status"}).where("outcome", "build_timeout").size() == 2);
}

TEST_CASE("no child outlives the driver, however that ends") {
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    CAPTURE(signal);
    const Standin standin;
    standin.succeed({"run", "-R", "sim.faults", "--variant", "fault_1"});
    const auto hangs = [&] { return standin.logged("begin card=0 states=0 2").size() == 1; };
    const Exit exit =
        signalled(standin.command({"run", "-R", "sim.faults", "--variant", "fault_2"}), signal, hangs);
    CHECK((signal == SIGKILL ? exit.signal == SIGKILL : exit.code == 130));
    CHECK_FALSE(contains(exit.output, "PASSED"));
    CHECK(eventually([&] { return !has_processes(standin.build); }));

    standin.clear_log();
    signalled(standin.command({"run", "-R", "sim.faults"}, {"SIM_BUILD_SLEEP=600"}), signal,
              [&] { return !standin.logged("compile").empty(); });
    CHECK(eventually([&] { return !has_processes(standin.build); }));
    CHECK(standin.rows({"status"}).column("outcome") == Words{"ok", "ok"});
  }
}

TEST_CASE("kill -9 at 200 moments loses and doubles nothing") {
  std::mt19937 random(1);
  const auto share = [&] { return std::uniform_real_distribution<>()(random); };
  const Standin standin;
  const Words sweep = {"run", "-R", "sim.tile"};
  const fs::path plain = standin.folder / "plain.db";
  swept().succeed({"export", "-R", "sim.tile", "-a", "T=F32", "--output", plain});
  const auto start_over = [&](const fs::path& start) {
    for (const char* ending : {"", "-wal", "-shm", "-journal", ".cccl"})
      fs::remove(standin.database.string() + ending);
    if (!start.empty()) fs::copy(start, standin.database);
  };
  const auto check_whole = [&] {
    const Ran ran = standin.run({"check"});
    REQUIRE_MESSAGE((ran.code == 0 || contains(ran.err, "no results yet") || contains(ran.err, "is empty") ||
                     contains(ran.err, "there is no")),
                    ran.err);
  };
  const double sweep_time = seconds_for(standin.command(sweep));
  const JsonRows undisturbed = summary_of(standin.database);

  start_over({});
  int kills_after_commits = 0;
  for (int kills = 0; kills < 100;) {
    // Every fifth kill waits for a commit of that very process, however slow the machine is.
    const size_t awaited = kills % 5 == 4 ? committed_trials(standin.database).size() + 1 : 0;
    const double when = monotonic_seconds() + share() * sweep_time / 3;
    std::set<std::string> committed;
    const auto is_time = [&] {
      if (monotonic_seconds() < when) return false;
      committed = committed_trials(standin.database);
      return committed.size() >= awaited;
    };
    if (signalled(standin.command(sweep), SIGKILL, is_time).signal == SIGKILL) {
      ++kills;
      kills_after_commits += committed.empty() ? 0 : 1;
      check_whole();
      REQUIRE(std::ranges::includes(committed_trials(standin.database), committed));
      if (kills % 20 != 0) continue;
      standin.succeed(sweep);
    }
    REQUIRE(summary_of(standin.database) == undisturbed);
    start_over({});
  }
  CHECK(kills_after_commits >= 20);

  const fs::path earlier = standin.folder / "earlier.db";
  succeed({"import", swept().database, "-R", "sim.plain", "--db", earlier});
  const JsonRows before_import = summary_of(earlier);
  const Words import = {"import", swept().database, "-R", "sim.tile"};
  const Words upgrade = {"import", plain};
  for (const Words& command : {import, upgrade}) {
    const fs::path& start = command == upgrade ? plain : earlier;
    start_over(start);
    const double time = seconds_for(standin.command(command));
    const JsonRows expected = summary_of(standin.database);
    for (int kills = 0; kills < 50;) {
      start_over(start);
      kills += killed_after(standin.command(command), share() * time) ? 1 : 0;
      standin.succeed({"check"});
      // The file has what it had before, or all that the command adds.
      if (command == import || read_file(standin.database) != read_file(plain)) {
        const JsonRows found = summary_of(standin.database);
        REQUIRE((found == expected || (command == import && found == before_import)));
      }
      standin.succeed(command);
      REQUIRE(summary_of(standin.database) == expected);
      if (command == upgrade) REQUIRE(read_file(standin.database.string() + ".cccl") == read_file(plain));
    }
  }
  standin.succeed(sweep);
  CHECK(eventually([&] { return !has_processes(standin.build); }));
  CHECK(fs::is_empty(standin.build / ".tunedb" / host_name()));
  for (const fs::directory_entry& entry : fs::directory_iterator(standin.build))
    CHECK_FALSE(contains(entry.path().filename().string(), ".part"));
}

TEST_CASE("an interruption loses only the group of variants under way") {
  const BatchedProject project(
      Files{{"k.cpp", source_with(8, "#include <unistd.h>\n#include <cstdlib>",
                                  "spend_microseconds(TUNE_X); if (atoi(getenv(\"HANG\")) == TUNE_X) { "
                                  "close(creat(getenv(\"MARK\"), 0600)); pause(); }")}});
  project.edit("k.cpp", "#include <unistd.h>", "#include <fcntl.h>\n#include <unistd.h>");
  const Words sweep = {"run", "-j", "1", "--batch", "4"};
  project.succeed(sweep, {"HANG=0"});
  const std::string last =
      sql(project.database, "SELECT variant FROM trial ORDER BY id").back().at("variant");
  for (const auto& [signal, device] : {std::pair(SIGINT, "SCRIPTED_CPU=1"), {SIGKILL, "SCRIPTED_GPU=1"}}) {
    const fs::path mark = project.folder / device;
    const Words own = {"--db", std::string(device) + ".db"};
    signalled(project.command(sweep + own, {device, "HANG=" + last.substr(2), "MARK=" + mark.string()}),
              signal, [&] { return fs::exists(mark); });
    CHECK(eventually([&] { return !has_processes(project.build); }));
    CHECK(project.rows(Words{"status"} + own).column("outcome") == Words(1 + 4, "ok"));
  }
}

TEST_CASE("a full disk or a killed compiler fails no variant for good") {
  const Standin standin;
  const Words sweep = {"run", "-R", "sim.odd"};
  check_refused(
      standin.run(sweep, {"SIM_COMPILER_SAYS=fatal error: error writing to a.s: No space left on device"}), 1,
      {"is full"});
  check_refused(
      standin.run(sweep, {"SIM_COMPILER_SAYS=cc: fatal error: Killed signal terminated program cc1"}), 1,
      {"killed twice"});

  // Writing past the limit fails as it does on a full disk.
  Command cramped = standin.command({"import", swept().database});
  cramped.arguments = Words{"sh", "-c", "trap '' XFSZ; ulimit -f 80; exec \"$@\"", "sh"} + cramped.arguments;
  CHECK_HAS(run_process(cramped).log, "free some space");
  CHECK(standin.rows({"status"}).column("variant") == Words{"base"});

  write_file(standin.folder / "once", "");
  CHECK_HAS(standin.succeed(sweep, {"SIM_KILL_ONCE=" + (standin.folder / "once").string()}).err,
            "trying again");
  CHECK(standin.rows({"status"}).column("outcome") == Words{"ok", "ok", "ok"});
}

TEST_CASE("two processes in one directory take turns on the card, and keep their variants apart") {
  const Standin standin;
  ProcessPool pool;
  for (const char* type : {"T=I8", "T=F32"}) {
    pool.start(
        standin.command({"run", "-R", "sim.tile", "-a", type, "--where", "ipt > 2"}, {"SIM_RUN_MS=100"}),
        [](const Exit& exit) { CHECK_MESSAGE(exit.succeeded(), exit.log); });
  }
  while (!pool.empty()) pool.wait(1);
  bool is_running = false;
  for (const std::string& line : standin.logged()) {
    if (line != "compile")
      CHECK(std::exchange(is_running, line.starts_with("begin")) == line.starts_with("end"));
  }
  const JsonRows alone = swept().rows({"analyze", "-R", "sim.tile", "--top", "99"});
  const JsonRows together = standin.rows({"analyze", "--top", "99"});
  CHECK(together.size() == 11);
  for (const JsonRow& row : together) {
    CHECK(row.at("score") ==
          alone.where("workload", row.at("workload")).where("variant", row.at("variant")).only().at("score"));
  }
}

TEST_CASE("an edit during a sweep stops it") {
  const Standin standin;
  bool has_edited = false;
  const Exit exit = signalled(standin.command({"run", "-R", "sim.wide"}, {"SIM_RUN_MS=100"}), SIGKILL, [&] {
    if (standin.logged("end").size() > 1 && !std::exchange(has_edited, true))
      standin.edit("wide.c", "TUNE_THREADS, 1,", "TUNE_THREADS, 2,");
    return false;
  });
  CHECK(exit.code == 1);
  CHECK_HAS(exit.log, "were edited while it was measured");
}

}  // namespace tunedb::test
