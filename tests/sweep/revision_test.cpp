// A result belongs to everything that produced it.
#include <cmath>
#include <set>
#include <utility>

#include "support/standin.hpp"
#include "util/hash.hpp"

namespace tunedb::test {
namespace {

// A copy of sim.odd whose times depend on SPEED, which each test defines in its own way. A variant's
// efficiency is 0.5 + 0.1 * (SPEED + its shift), and the shifts are -1 and 1.
class Revisions : public Standin {
public:
  explicit Revisions(const std::string& definition, const std::string& cmake = "",
                     const std::string& generator = "Ninja")
      : Standin(generator) {
    edit("odd.c", "SIMULATED_MAIN(\"odd\", TUNE_SHIFT)",
         definition + "\nSIMULATED_MAIN(\"odd\", TUNE_SHIFT + SPEED)");
    edit("CMakeLists.txt", "endforeach()", "endforeach()\n" + cmake);
  }

  // Sweeps, and gives the time of base and of the faster variant as efficiencies in tenths, as in "5 6".
  std::string sweep(const Words& environment = {}, const Words& more = {}) const {
    succeed(Words{"run", "-R", "sim.odd", "-b", "mean", "-a", "Mu=1"} + more, environment);
    const JsonRows latest = rows({"show", "--revision", "latest"});
    const auto tenths = [&](const char* variant) {
      return std::to_string(
          std::lround(1e9 / 3e12 / (latest.where("variant", variant).back().number("median") - 5e-6)));
    };
    return tenths("base") + ' ' + tenths("shift_by_1");
  }

  size_t revisions() const { return sql(database, "SELECT DISTINCT label FROM sweep").size(); }
};

}  // namespace

TEST_CASE("a header that is replaced by an older file starts a revision, with a new base") {
  for (const char* generator : {"Ninja", "Unix Makefiles"}) {
    const Revisions project("#include \"speed.h\"", "", generator);
    write_file(project.folder / "older.h", "#define SPEED 2\n");
    fs::last_write_time(project.folder / "older.h", fs::file_time_type::clock::now() - std::chrono::hours(1));
    write_file(project.sources / "speed.h", "#define SPEED 0\n");
    CHECK(project.sweep() == "5 6");
    output_of({"cp", "-p", project.folder / "older.h", project.sources / "speed.h"});
    CHECK(project.sweep() == "7 8");
    CHECK(project.revisions() == 2);
  }
}

TEST_CASE("so does a header that only variants include") {
  const Revisions project(
      "#if TUNE_BASE\n#define SPEED 0\n#else\n#define POLICY \"policy.h\"\n#include POLICY\n#endif");
  write_file(project.sources / "policy.h", "#define SPEED 0\n");
  CHECK(project.sweep() == "5 6");
  write_file(project.sources / "policy.h", "#define SPEED 2\n");
  CHECK(project.sweep() == "5 8");
  write_file(project.sources / "policy.h", "#define SPEED 0\n");
  project.clear_log();
  CHECK(project.sweep() == "5 6");
  CHECK(project.logged().empty());
}

TEST_CASE("so does a linked library, wherever it comes from") {
  std::string kind;
  SUBCASE("a static one of the project") { kind = "STATIC"; }
  SUBCASE("a shared one of the project") { kind = "SHARED"; }
  SUBCASE("one from elsewhere") {}
  const Revisions project("int speed(void);\n#define SPEED speed()",
                          (kind.empty() ? "set(speed ${CMAKE_SOURCE_DIR}/libspeed.a)\n"
                                        : "add_library(speed " + kind + " speed.c)\nset(speed speed)\n") +
                              "target_link_libraries(tunedb_harness_cpu INTERFACE ${speed})");
  const auto set_speed = [&](const std::string& value) {
    write_file(project.sources / "speed.c", "int speed(void) { return " + value + "; }\n");
    if (kind.empty())
      output_of({"sh", "-c", "cc -c speed.c && ar rcs libspeed.a speed.o && touch -d 2020-01-01 libspeed.a"},
                project.sources);
  };
  set_speed("0");
  CHECK(project.sweep() == "5 6");
  set_speed("2");
  CHECK(project.sweep() == "7 8");
}

TEST_CASE("so do linker flags, the compiler, its environment, and a file that is declared as an input") {
  const Revisions project(
      "// %INPUT% data\n#if __has_include(<extra.h>) || defined(FAST)\n#define SPEED 2\n#else\n#define SPEED "
      "0\n#endif");
  fs::create_directories(project.sources / "data");
  write_file(project.sources / "data/table.txt", "1");
  const fs::path compiler = project.folder / "cc";
  write_file(compiler, "#!/bin/sh\nexec cc \"$@\"\n");
  fs::permissions(compiler, fs::perms::owner_all);
  project.edit("CMakeLists.txt", "set(CMAKE_BUILD_TYPE None)",
               "set(CMAKE_BUILD_TYPE None)\nset(CMAKE_C_COMPILER " + compiler.string() + ")");
  CHECK(project.sweep() == "5 6");

  write_file(project.folder / "extra.h", "");
  CHECK(project.sweep({"CPATH=" + project.folder.path().string()}) == "7 8");
  CHECK(project.sweep() == "5 6");
  write_file(compiler, "#!/bin/sh\nexec cc -DFAST \"$@\"\n");
  CHECK(project.sweep() == "7 8");
  CHECK(project.revisions() == 3);

  output_of({"cmake", "-DCMAKE_EXE_LINKER_FLAGS=-Wl,-O1", project.build});
  project.sweep();
  CHECK(project.revisions() == 4);
  write_file(project.sources / "data/table.txt", "2");
  project.sweep();
  CHECK(project.revisions() == 5);
  fs::remove_all(project.sources / "data");
  check_refused(project.run({"run", "-R", "sim.odd"}), 1, {"%INPUT% names 'data', which is not there"});
}

TEST_CASE("so do labels that trade their macros") {
  const Standin standin;
  const Words sweep = {"run", "-R", "sim.wide", "--max-variants", "1"};
  standin.succeed(sweep);
  standin.edit("wide.c", "TUNE_ITEMS ipt", "TUNE_ITEMS tpb");
  standin.edit("wide.c", "TUNE_THREADS tpb", "TUNE_THREADS ipt");
  CHECK_HAS(standin.succeed(sweep).err, "start the new revision");
}

TEST_CASE("another driver or other arguments keep the revision, and base is measured anew") {
  const Standin standin;
  const Words sweep = {"run", "-R", "sim.wide", "--max-variants"};
  standin.succeed(sweep + Words{"1"}, {"SIM_DRIVER=570.1"});
  standin.succeed(sweep + Words{"2"}, {"SIM_DRIVER=580.2", "SIM_SLOWDOWN=10"});
  standin.succeed(sweep + Words{"3", "--", "--min-samples", "20"}, {"SIM_DRIVER=580.2", "SIM_SLOWDOWN=20"});
  const JsonRows sweeps = sql(standin.database,
                              "SELECT label || ' ' || driver || ' ' || arguments || ': ' || "
                              "(SELECT count(*) FROM trial WHERE sweep = sweep.id) AS what FROM sweep");
  CHECK(sweeps.column("what") ==
        Words{"bundled 570.1 : 2", "bundled 580.2 : 2", "bundled 580.2 --min-samples 20: 2"});

  standin.succeed(sweep + Words{"3", "--db", "steady.db"});
  for (const JsonRow& row : standin.rows({"analyze"})) {
    const double steady =
        standin.rows({"analyze", "steady.db"}).where("variant", row.at("variant")).only().number("score");
    CHECK(row.number("score") == doctest::Approx(steady).epsilon(0.005));
  }
}

TEST_CASE("nothing is compiled during a run that NVBench times on the CPU") {
  const Standin standin;
  standin.succeed({"run", "-R", "sim.wide", "--max-variants", "6", "-j", "2"},
                  {"SIM_CPU_ONLY=1", "SIM_RUN_MS=100"});
  bool is_running = false;
  for (const std::string& line : standin.logged()) {
    if (line == "compile") CHECK_FALSE(is_running);
    is_running = line.starts_with("begin") || (is_running && !line.starts_with("end"));
  }
  CHECK(standin.rows({"analyze"}).size() == 7);
}

TEST_CASE("with sccache at hand, a compiler is given no temporary folder that will be deleted") {
  const Standin standin;
  fs::create_directories(standin.folder / "bin");
  fs::create_symlink("/bin/true", standin.folder / "bin/sccache");
  standin.edit("slow_compiler.sh", "exec \"$@\"", "echo \"folder ${TMPDIR:-}\" >>\"$SIM_LOG\"\nexec \"$@\"");
  standin.succeed({"run", "-R", "sim.odd"},
                  {"TMPDIR=/tmp", "PATH=" + environment("PATH") + ':' + (standin.folder / "bin").string()});
  CHECK(standin.logged("folder") == Words(3, "folder /tmp"));
}

}  // namespace tunedb::test
