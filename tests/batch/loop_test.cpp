#include <algorithm>

#include "batch/batched_project.hpp"

namespace tunedb::test {

TEST_CASE("a variant that does not compile gets its own error, and costs the others little") {
  const BatchedProject project(
      {{"k.cpp", source_with(9, "#include \"tile.hpp\"\n#if TUNE_X == 1\n#error one is too few\n#endif",
                             "spend_microseconds(Tile<TUNE_X>::size)")},
       {"tile.hpp",
        "template <int N> struct Tile { static_assert(N < 7 || N == 10, \"too large\"); static constexpr int "
        "size = N; };\n"}});
  project.sweep();
  project.check_times({"x_2", "x_3", "x_4", "x_5", "x_6"});
  const JsonRows status = project.rows({"status"});
  CHECK(status.where("variant", "x_1").only().at("message") == "k.cpp:8:2: error: #error one is too few");
  for (const char* variant : {"x_7", "x_8", "x_9"})
    CHECK_HAS(status.where("variant", variant).only().at("message"), "static assertion failed: too large");
  CHECK(status.where("variant", "x_4").only().at("batch") == "5");
  // They are base, the batch, one variant alone for each of the two errors, and the batch again.
  CHECK(project.logged("compile").size() == 5);
  // Base and the batch are each traced before they are measured, and base is in its first state before that.
  CHECK(project.logged("begin").size() == 5);

  project.clear_log();
  project.sweep();
  CHECK(project.logged().empty());
}

TEST_CASE("an error that names no variant is found by halving") {
  // The assembler's message has no place in the source.
  const BatchedProject project(Files{
      {"k.cpp", source_with(6, "#if TUNE_X == 1\nasm(\".file \\\"x\\\"; no_such_instruction\");\n#endif",
                            "spend_microseconds(TUNE_X)")}});
  CHECK_FALSE(contains(project.sweep().err, "one to a compile"));
  project.check_times({"x_2", "x_3", "x_4", "x_5", "x_6"});
  CHECK_HAS(project.rows({"status"}).where("outcome", "build_failed").only().at("message"),
            "no_such_instruction");
  CHECK(std::ranges::count(project.batch_sizes(), "3") == 1);
}

TEST_CASE("a crash, a hang or an exception fails only its own variant") {
  const BatchedProject project(
      Files{{"k.cpp", source_with(7, "#include <unistd.h>\n#include <cstdlib>",
                                  "if (TUNE_X == 2) abort(); if (TUNE_X == 4) pause(); "
                                  "if (TUNE_X == 6) throw 6; spend_microseconds(TUNE_X)")}});
  for (const Words& device : {Words{}, Words{"SCRIPTED_CPU=1"}}) {
    fs::remove(project.database);
    project.sweep({"--run-timeout", "1.5"}, device);
    project.check_times({"x_1", "x_3", "x_5", "x_7"});
    const JsonRows status = project.rows({"status"});
    CHECK_HAS(status.where("variant", "x_2").only().at("message"), "signal 6");
    CHECK(status.where("variant", "x_4").only().at("outcome") == "run_timeout");
    CHECK_HAS(status.where("variant", "x_6").only().at("message"), "Unexpected error");
    CHECK(project.batch_sizes() == Words{"7"});
  }
}

TEST_CASE("on a CPU, base and the variants alternate within each state, and base's turns are no repeats") {
  const BatchedProject project(Files{{"k.cpp", source_with(3, "", "spend_microseconds(TUNE_X)")}});
  project.succeed({"run", "--base-only"}, {"SCRIPTED_CPU=1"});
  project.clear_log();
  project.succeed({"run", "-j", "1"}, {"SCRIPTED_CPU=1"});
  // Each state begins with the launches that are traced, of which the second has only base's.
  Words launches = project.logged("launch");
  REQUIRE(launches.size() == 4 + 1 + 4 * 2 * 64);
  launches.erase(launches.begin(), launches.begin() + 4);
  launches.erase(launches.begin() + 4L * 64);
  // A round is four launches of each of the four.
  for (auto round = launches.begin(); round != launches.end(); round += 16)
    CHECK(std::count(round, round + 16, "launch 10") == 4);
  CHECK(project.rows({"show", "--variant", "base"}).size() == 2);
  CHECK(project.rows({"analyze"}).front().number("score") == doctest::Approx(10));
  CHECK(project.rows({"show", "--variant", "x_1"}).front().number("base_time") * 1e6 == doctest::Approx(10));

  project.clear_log();
  project.succeed({"verify", "--top", "2"}, {"SCRIPTED_CPU=1"});
  CHECK(project.logged("compile").size() == 2);
  CHECK(project.rows({"status"}).where("variant", "x_1").only().at("batch") == "1");
  CHECK(project.rows({"analyze"}).where("variant", "x_1").only().number("build_ratio") > 0);
  CHECK(project.rows({"analyze"}).where("variant", "x_3").only().at("build_ratio") == "null");
}

TEST_CASE("a C source costs no trial compile, and --batch 1 says nothing of batches") {
  const Standin standin;
  CHECK_HAS(standin.succeed({"run", "-R", "sim.odd"}).err, "one to a compile, because odd.c is C");
  CHECK(standin.logged("compile").size() == 3);
  CHECK_FALSE(
      contains(standin.succeed({"run", "-R", "sim.odd", "--batch", "1", "--db", "other.db"}).err, "compile"));
  check_refused(standin.run({"run", "--batch", "0"}), 2, {"--batch cannot be '0'"});
}

}  // namespace tunedb::test
