#include "driver/targets/cmake/recipe.hpp"
#include "support/standin.hpp"

namespace tunedb::test {
namespace {

Words profile_of(const Words& more) {
  return Words{"profile",
               "--ncu",
               source_folder() / "tests/profiling/ncu",
               "-R",
               "sim.tile",
               "-b",
               "even",
               "-a",
               "T=F32",
               "--largest-only"} +
         more;
}

const Standin& profiled_standin() {
  static const Standin standin;
  return standin;
}

}  // namespace

TEST_CASE("profile keeps reports and counters, which roofline reads and import carries") {
  const Standin standin;
  const fs::path log = standin.folder / "ncu.log";
  const Words environment = {"SIM_MODEL=NVIDIA H100 80GB HBM3", "NCU_LOG=" + log.string()};
  const Words command = profile_of({"-a", "Bins=32", "--variant", "ipt_4.tpb_256"});
  const JsonRows fresh = standin.rows(command, environment);
  REQUIRE(fresh.column("variant") == Words{"base", "ipt_4.tpb_256"});
  CHECK(fresh[0].number("gips") == doctest::Approx(50));
  const JsonRow& tuned = fresh[1];
  CHECK(tuned.at("kernel") == "sim::sweep<float, 4>");
  CHECK(tuned.at("axes.Bins") == "32");
  CHECK(tuned.at("missing").empty());
  CHECK(tuned.at("gpu") == "H100 SXM");
  CHECK(tuned.at("bound") == "DRAM");
  CHECK(tuned.number("bound_share") == doctest::Approx(3200.0 / 3352));
  CHECK_HAS(read_file(tuned.at("report")), "sim::sweep");
  CHECK(standin.logged("begin") == Words{"begin card=0 states=0 3 256", "begin card=0 states=0 4 256"});
  for (const char* part : {"--clock-control none", "--import-source yes", " --profile -b even"})
    CHECK_HAS(read_file(log), part);
  CHECK_FALSE(contains(read_file(log), "--set full"));
  CHECK(standin.rows({"roofline"}) == fresh);
  CHECK(sql(standin.database, "SELECT * FROM trial").empty());

  const fs::path merged = standin.folder / "merged.db";
  CHECK(rows({"import", standin.database, "--db", merged}).only().at("runs") == "2");
  CHECK(rows({"import", standin.database, "--db", merged}).only().at("runs") == "0");
  CHECK(rows({"roofline", merged}) == fresh);
  CHECK(sql(merged, "SELECT * FROM sweep").size() == 1);
  succeed({"check", merged});
  check_refused(tunedb({"roofline", merged, "-a", "Bins=2048"}), 1, {"no profiled kernel"});
  CHECK(rows({"forget", "--run", "1", "--yes", "--db", merged}).only().at("profiles") == "2");
  CHECK(rows({"import", standin.database, "--db", merged}).only().at("forgotten_runs") == "2");
  succeed({"check", merged});

  const JsonRows again = standin.rows(command + Words{"--full"}, environment);
  CHECK_HAS(read_file(log), "--set full");
  CHECK(standin.rows({"roofline"}).column("report") == again.column("report"));
  CHECK(again[1].at("report") != tuned.at("report"));
  CHECK(fs::exists(tuned.at("report")));
}

TEST_CASE("profile takes the best variant so far, and every kernel of a program that marks none") {
  const Standin& standin = profiled_standin();
  standin.succeed(
      {"run", "-R", "sim.tile", "-a", "T=F32", "--variant", "ipt_4.tpb_256", "--variant", "ipt_6.tpb_256"});
  check_refused(standin.run({"roofline"}), 1, {"holds no profiles", "tunedb profile"});
  const Ran ran = standin.succeed(profile_of({"-a", "Bins=32", "--format", "json"}),
                                  {"NCU_MARKS=no", "NCU_ENDING=.ncu-repz"});
  CHECK(parse_rows(ran.out).front().at("report").ends_with(".ncu-repz"));
  CHECK_HAS(ran.err, "set-up kernels");
  CHECK(parse_rows(ran.out).where("kernel", "fill").column("variant") == Words{"base", "ipt_4.tpb_256"});
  CHECK(standin.rows({"roofline", "--kernel", "sweep"}).size() == 2);
}

TEST_CASE("profile says what to do when it cannot") {
  const Standin& standin = profiled_standin();
  check_refused(standin.run({"profile", "--ncu", "no-such-ncu"}), 1, {"install Nsight Compute"});
  check_refused(
      standin.run(profile_of({}), {"NCU_ERROR=ERR_NVGPUCTRPERM - The user does not have permission"}), 1,
      {"no permission", "NVreg_RestrictProfilingToAdminUsers=0"});
  check_refused(standin.run(profile_of({}), {"NCU_ERROR=Unsupported GPU"}), 1, {"Unsupported GPU"});
  check_refused(standin.run(profile_of({"--max-states", "1"})), 2, {"2 states", "--max-states"});

  const Ran ran = standin.run(profile_of({"--variant", "ipt_8.tpb_256", "--variant", "ipt_2.tpb_128",
                                          "--variant", "ipt_8.tpb_128", "--format", "json"}));
  check_refused(
      ran, 1,
      {"ipt_8.tpb_256 does not build", "ipt_2.tpb_128 failed under ncu", "is skipped: too many bins"});
  CHECK(parse_rows(ran.out).column("variant") == Words{"base", "ipt_8.tpb_128", "base"});
}

TEST_CASE("line information is asked of CUDA compilers only") {
  const auto script = [](const std::string& compiler, bool wanted = true) {
    const std::string commands = compiler + " -c a.src -o CMakeFiles/a.base.dir/a.o\n" + compiler +
                                 " CMakeFiles/a.base.dir/a.o -o bin/a.base";
    return Recipe("a.base", commands).script("/build", "/own", wanted);
  };
  CHECK_HAS(script("ccache /cuda/bin/nvcc -x cu"), "-x cu -lineinfo -c");
  CHECK_HAS(script("/usr/bin/clang++-19 -x cuda"), "-x cuda -gline-tables-only -c");
  for (const std::string& plain : {script("nvcc", false), script("g++ -I /nvcc"), script("clang++ -O2")})
    CHECK_FALSE(contains(plain, "line"));
}

}  // namespace tunedb::test
