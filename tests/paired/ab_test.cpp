#include <fmt/core.h>

#include "batch/batched_project.hpp"

// The benchmarks here are really compiled and run, and their timings are scripted.
namespace tunedb::test {
namespace {

const Words on_cpu = {"SCRIPTED_CPU=1"};

// A benchmark of four states, in which a launch does what `launch` says with the state's number `n`.
std::string kernel_that(const std::string& launch, const std::string& states = "1, 2, 3, 4") {
  return R"(// %RANGE% TUNE_X x 1:3:1
#include <cstdlib>
#include "scripted.hpp"
#if TUNE_BASE
#define TUNE_X 1
#endif
void timed(tunedb::bench::State& state) {
  [[maybe_unused]] const auto n = state.get_int("N");
  [[maybe_unused]] int calls = 0;
  state.measure([&] { )" +
         launch + R"(; }, [] { return true; });
}
void tunedb::bench::declare(Suite& suite) { suite.add("base", timed).int_axis("N", {)" +
         states + "}); }\n";
}

// A configured project whose sources are a git checkout.
class Checkout : public BatchedProject {
public:
  explicit Checkout(const std::string& source) : BatchedProject(Files{{"k.cpp", source}}) {
    git({"init", "--quiet"});
    commit("k.cpp", source);
  }

  std::string git(const Words& arguments) const {
    return output_of(Words{"git", "-c", "user.name=Test", "-c", "user.email=test@example.org"} + arguments,
                     sources);
  }

  void commit(const std::string& file, const std::string& text) const {
    write_file(sources / file, text);
    git({"add", "--all"});
    git({"commit", "--quiet", "--allow-empty", "--message", "Change " + file});
  }
};

JsonRows rows_of_gate(const Ran& ran, int code) {
  CHECK_MESSAGE(ran.code == code, ran.err);
  return parse_rows(ran.out);
}

}  // namespace

TEST_CASE("ab judges each state of two commits, keeps their builds, and leaves the checkout alone") {
  const Checkout project(kernel_that("spend_microseconds(100)"));
  project.commit("k.cpp", kernel_that("spend_microseconds(n == 1 ? 100 : n == 2 ? 105 : n == 3 ? 90 : "
                                      "++calls % 20 == 0 ? 400 : 100)"));
  write_file(project.sources / "k.cpp", kernel_that("spend_microseconds(200)"));
  const std::string before = project.git({"status", "--porcelain", "--branch", "--ignored"});

  const Words ab = {"ab", "HEAD~1", "HEAD", "--format", "json", "--fail-on", "slow"};
  const JsonRows rows = rows_of_gate(project.run(ab, on_cpu), 3);
  CHECK(rows.column("status") == Words{"SAME", "SLOW", "FAST", "SLOW"});
  CHECK(rows[1].number("diff") == doctest::Approx(0.05));
  CHECK(rows[1].number("low") == doctest::Approx(0.05));
  CHECK(rows[1].number("ref_time") * 1e6 == doctest::Approx(100));
  CHECK_HAS(rows[3].at("reason"), "the tail changed");
  CHECK(project.git({"status", "--porcelain", "--branch", "--ignored"}) == before);
  CHECK_FALSE(fs::exists(project.database));

  project.clear_log();
  CHECK(rows_of_gate(project.run(ab + Words{"-a", "N=[1,3]"}, on_cpu), 0).size() == 2);
  CHECK(project.logged("compile").empty());
  CHECK(project.rows({"ab", "HEAD", "HEAD", "-a", "N=2"}, on_cpu).only().at("status") == "SAME");
  // The build directory itself has the edit that is not committed.
  CHECK(project.rows({"ab", "HEAD~1", ".", "-a", "N=1"}, on_cpu).only().number("diff") == doctest::Approx(1));

  // On a GPU each turn is a process, which the states share.
  project.clear_log();
  CHECK(project.rows({"ab", "HEAD~1", "HEAD", "-a", "N=[1,2,3]"}).column("status") ==
        Words{"SAME", "SLOW", "FAST"});
  // Each side is traced, and has a first turn, before the pairs.
  CHECK(project.logged("begin").size() == 2 * (1 + 1 + 8));

  const JsonRow variant = project.rows({"ab", "HEAD", "HEAD", "-a", "N=1", "--cmp-variant", "x_2"}).only();
  CHECK(variant.at("variant") == "x_2");
  CHECK(variant.at("ref_variant") == "base");
  check_refused(project.run({"ab", "HEAD", "HEAD", "--variant", "y_2"}), 2, {"y_2", "tunedb list"});
}

TEST_CASE("ab names what crashes, hangs, is missing or does not build, and the gate tells them apart") {
  const Checkout project(kernel_that("spend_microseconds(100)"));
  project.commit("k.cpp", kernel_that("if (n == 2) abort(); if (n == 3) state.skip(\"not here\"); "
                                      "spend_microseconds(100)",
                                      "1, 2, 3, 5"));
  for (const Words& device : {on_cpu, Words{}}) {
    const Ran ran =
        project.run({"ab", "HEAD~1", "HEAD", "--format", "json", "--fail-on", "broken,missing,slow"}, device);
    const JsonRows rows = rows_of_gate(ran, 3);
    CHECK(rows.column("status") == Words{"SAME", "????", "????"});
    CHECK_HAS(rows[1].at("reason"), "CMP failed: signal 6");
    CHECK_HAS(ran.err, "1 broken state");
    CHECK_HAS(ran.err, "2 missing states");
    CHECK_HAS(ran.err, "1 only in REF, 1 only in CMP");
  }

  write_file(project.sources / "k.cpp", "#include <unistd.h>\n" + kernel_that("pause()"));
  const Words one_state = {"ab", "HEAD~1", ".", "-a", "N=1"};
  CHECK_HAS(project.rows(one_state + Words{"--run-timeout", "2"}, on_cpu).only().at("reason"),
            "CMP failed: no end after");
  check_refused(project.run(one_state + Words{"--time-limit", "6"}, on_cpu), 1, {"the time was up"});

  write_file(project.sources / "k.cpp", "#error not today\n");
  const JsonRows unbuilt =
      rows_of_gate(project.run(one_state + Words{"--format", "json", "--fail-on", "slow,broken"}), 3);
  CHECK_HAS(unbuilt.only().at("reason"), "CMP did not build");
  CHECK_HAS(unbuilt.only().at("reason"), "not today");
  check_refused(project.run({"ab", ".", "."}), 1, {"not today", "no state in common"});
  check_refused(project.run({"ab", "HEAD", "nowhere"}), 1, {"no commit 'nowhere'"});
  check_refused(project.run({"ab", "HEAD"}), 2, {"two sides"});
}

TEST_CASE(
    "a commit is configured as the build directory is, with its own files and submodules, or by --setup") {
  const Checkout project(
      "#include \"own.hpp\"\n#include \"../library/shared.hpp\"\n#include \"untracked.hpp\"\n" +
      kernel_that("spend_microseconds(OWN * SHARED * UNTRACKED * FLAG)", "1"));
  const fs::path library = project.folder / "library";
  for (const fs::path& folder : {library, project.sources / "headers", project.sources / "local"})
    fs::create_directories(folder);
  write_file(library / "shared.hpp", "#define SHARED 3\n");
  for (const Words& step : {Words{"init", "-q"}, Words{"add", "."}, Words{"commit", "-qm", "Begin"}})
    project.git(Words{"-C", library} + step);
  project.git({"-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library, "library"});
  write_file(project.sources / ".gitignore", "local\n");
  write_file(project.sources / "local/untracked.hpp", "#define UNTRACKED 5\n");
  project.edit("CMakeLists.txt", "-Werror", "-Werror ${MORE}");
  project.commit("headers/own.hpp", "#define OWN 1\n");
  project.commit("headers/own.hpp", "#define OWN 2\n");
  const std::string sources = project.sources;
  output_of({"cmake", project.build, fmt::format("-DMORE=-DFLAG=7 -I{0}/headers -I{0}/local", sources)});

  const JsonRow row = project.rows({"ab", "HEAD~1", "HEAD"}, on_cpu).only();
  CHECK(row.number("ref_time") * 1e6 == doctest::Approx(3 * 5 * 7));
  CHECK(row.number("diff") == doctest::Approx(1));

  const std::string setup = fmt::format(
      "cmake -B out/tuning -G Ninja '-DHARNESS={}' '-DSCRIPTED={}' \"-DMORE=-DFLAG=11 -I../../headers "
      "-I{}/local\"",
      (source_folder() / "bench_variants").string(), scripted_harness().string(), sources);
  const Words in_checkout = {"-C", sources, "ab", "HEAD", "HEAD"};
  CHECK(rows(in_checkout + Words{"--setup", setup}, on_cpu).only().number("ref_time") * 1e6 ==
        doctest::Approx(2 * 3 * 5 * 11));
  CHECK(project.git({"status", "--porcelain"}).empty());
  check_refused(tunedb(in_checkout), 2, {"--setup"});
  check_refused(tunedb(in_checkout + Words{"--setup", "echo no compiler; false"}), 1, {"no compiler"});
  check_refused(tunedb(in_checkout + Words{"--setup", "sleep 600", "--time-limit", "1"}), 1,
                {"the time was up"});
}

}  // namespace tunedb::test
