#include <set>

#include "support/standin.hpp"
#include "util/shell.hpp"

namespace tunedb::test {

TEST_CASE("a sweep ranks every workload, and counts what it cannot rank") {
  const JsonRows ranking = swept().rows({"analyze", "-R", "sim.tile", "--top", "99"});
  CHECK(ranking.where("workload", "T{ct}=I8").front().at("variant") == "ipt_6.tpb_256");
  CHECK(ranking.where("workload", "T{ct}=F32").front().at("variant") == "ipt_4.tpb_256");
  CHECK(ranking.where("variant", "base").column("score") == Words{"1", "1"});
  // It skips Bins=2048, which for I8 base skips too.
  CHECK(ranking.where("variant", "ipt_8.tpb_128").column("workload") == Words{"T{ct}=I8"});

  const JsonRows status = swept().rows({"status", "-R", "sim.tile", "-a", "T=F32"});
  CHECK(status.where("outcome", "partial").only().at("variant") == "ipt_8.tpb_128");
  CHECK_HAS(status.where("outcome", "build_failed").only().at("message"), "the tile is too large");
  CHECK_HAS(status.where("outcome", "run_failed").only().at("message"), "signal 6");
  CHECK_HAS(swept().succeed({"status", "--variant", "ipt_8.tpb_256"}).out, "Build log:");
  const JsonRow coverage = swept().rows({"analyze", "--coverage", "-R", "sim.tile", "-a", "T=F32"}).only();
  CHECK(coverage.at("measured") + ' ' + coverage.at("failed") + ' ' + coverage.at("total") == "6 2 8");
}

TEST_CASE("resuming builds and runs only what is missing") {
  const Standin standin;
  const Words narrow = {"run", "-R", "sim.tile", "-a", "T=F32", "-b", "even", "-a", "Elements[pow2]=28"};
  const Ran first = standin.succeed(narrow);
  CHECK(first.out.starts_with("&&&& RUNNING bench\n ctk:  none\n"));
  CHECK_HAS(first.out, "&&&& PERF sim_tile_even_T_ct__F32___Elements_io__pow2__28___Bins_32 0.000");
  CHECK(first.out.ends_with("&&&& PASSED bench\n"));
  standin.clear_log();
  standin.succeed(narrow);
  CHECK(standin.logged().empty());

  standin.succeed({"run", "-R", "sim.tile", "-a", "T=F32"});
  CHECK(standin.logged("compile").size() == 6);
  for (const std::string& line : standin.logged("end")) CHECK_HAS(line, "states=8 ");
  CHECK(standin.rows({"analyze"}).column("score") ==
        swept().rows({"analyze", "-R", "sim.tile", "-a", "T=F32"}).column("score"));

  standin.clear_log();
  standin.succeed({"run", "-R", "sim.tile", "-a", "T=F32", "--retry-failed"});
  CHECK(standin.logged("compile").size() == 2);
  CHECK(fs::is_empty(standin.build / ".tunedb" / host_name()));
}

TEST_CASE("--max-variants counts stored ones, and --repeat is a target") {
  const Standin standin;
  standin.succeed({"run", "-R", "sim.huge", "--max-variants", "2"});
  standin.succeed({"run", "-R", "sim.huge", "--max-variants", "3", "--repeat", "2"});
  CHECK(standin.logged("end").size() == 8);
  CHECK(standin.rows({"show"}).size() == 4 * 2 * 12);
  CHECK(standin.rows({"list", "-R", "sim.huge"}).only().number("variants") ==
        doctest::Approx(24 * 29 * 1e19));
}

TEST_CASE("edited sources start a revision, but a wider range or a moved checkout does not") {
  const Standin standin;
  const Words sweep = {"run", "-R", "sim.odd"};
  standin.succeed(sweep);
  standin.edit("odd.c", "-1:1:2", "-1:3:2");
  CHECK_HAS(standin.succeed(sweep).err, "3 variants, 1 new");

  const Standin moved;
  CHECK_HAS(moved.succeed(sweep + Words{"--db", standin.database}).err, "2 variants, 0 new");

  standin.edit("simulation.h", "#pragma once", "#pragma once\n#define EDITED");
  const Ran edited = standin.succeed(sweep);
  CHECK_HAS(edited.err, "start the new revision bundled+");
  CHECK_HAS(edited.err, "3 variants, 3 new");
  const Words revisions = standin.rows({"analyze", "--revision", "all"}).column("revision");
  CHECK(std::set(revisions.begin(), revisions.end()).size() == 2);
}

TEST_CASE("a base that was already built gets a true build time") {
  const Standin standin;
  output_of({"ninja", "sim.odd.base"}, standin.build);
  standin.succeed({"run", "-R", "sim.odd"}, {"SIM_BUILD_SLEEP=0.3"});
  CHECK(standin.rows({"status"}).where("variant", "base").only().number("build_time") >= 0.3);
}

TEST_CASE("a base that fails is an error, and is tried again") {
  const Standin standin;
  write_file(standin.folder / "broken", "0");
  const Ran crashed =
      standin.run({"run", "-R", "sim.odd"}, {"SIM_BROKEN=" + (standin.folder / "broken").string()});
  check_refused(crashed, 1, {"base of sim.odd failed: signal 6"});
  CHECK(crashed.out.ends_with("&&&& FAILED sim.odd\n"));

  standin.edit("odd.c", "#if TUNE_BASE", "#error not yet\n#if TUNE_BASE");
  check_refused(standin.run({"run", "-R", "sim.odd"}), 1, {"sim.odd.base does not build", "not yet"});
  CHECK(standin.rows({"status"}).where("outcome", "build_failed").size() == 1);
  standin.edit("odd.c", "#error not yet\n", "");
  standin.succeed({"run", "-R", "sim.odd"});
  CHECK(standin.rows({"status"}).column("outcome") == Words{"ok", "ok", "ok"});
}

TEST_CASE("odd names and values are passed on, stored and dumped apart") {
  const Standin standin;
  standin.succeed({"run", "-R", "sim.odd", "-a", "Op=x::y", "-a", "Mu=0.33333"});
  CHECK(standin.rows({"show", "--variant", "base"}).size() == 2);
  standin.succeed({"run", "-R", "sim.odd"});
  CHECK(standin.rows({"speedup", "--top", "1"}).column("subbench") == Words{"2d copy (int, 4GB)", "mean"});
  CHECK(sql(standin.database,
            R"sql(SELECT Op FROM "sim.odd.2d copy (int, 4GB)" WHERE variant = 'shift_by_-1')sql")
            .column("Op") == Words{"a b", "a_b", "x::y", "it's \"so\"", "../up", "=1+1"});
  standin.succeed({"analyze", "-o", "--output-dir", "dump"});
  CHECK(std::distance(fs::directory_iterator(standin.build / "dump"), {}) == 8);
  CHECK_HAS(standin.succeed({"show", "--format", "csv"}).out, R"("Op=it's ""so""")");
}

TEST_CASE("Makefiles build variants one at a time, to the same result") {
  const Standin standin("Unix Makefiles");
  CHECK_HAS(standin.succeed({"run", "-R", "sim.tile", "-a", "T=I8"}).err, "one at a time");
  CHECK(standin.rows({"analyze"}).column("score") ==
        swept().rows({"analyze", "-R", "sim.tile", "-a", "T=I8"}).column("score"));
  standin.edit("simulation.h", "#pragma once", "#pragma once\n#define EDITED");
  CHECK_HAS(standin.succeed({"run", "-R", "sim.tile", "--base-only"}).err, "start the new revision");
}

TEST_CASE("flags in a response file belong to the revision") {
  const Standin standin;
  output_of({"cmake", "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON", standin.build});
  CHECK_HAS(standin.succeed({"run", "-R", "sim.odd"}).err, "one at a time");
  output_of({"cmake", "-DCMAKE_C_FLAGS=-O1", standin.build});
  CHECK_HAS(standin.succeed({"run", "-R", "sim.odd", "--base-only"}).err, "start the new revision");
}

TEST_CASE("what would otherwise pass in silence is said") {
  const Standin standin;
  standin.succeed({"run", "-R", "sim.plain"});
  CHECK_HAS(standin.succeed({"run", "-R", "sim.plain"}).err, "give --repeat or another --db");
  CHECK_HAS(standin.succeed({"run", "-R", "sim.plain", "--num-shards", "2"}).err, "only shard 0 of 2");
  CHECK_HAS(standin.succeed({"run", "-R", "sim.tile", "--base-only", "-a", "T=I8,F32"}).err, "T=[I8,F32]");
  CHECK_HAS(standin.succeed({"run", "-R", "sim.deep", "--time-limit", "1s"}).err, "is up");
  check_refused(standin.run({"export", "--output", "all.csv"}), 2, {"SQLite", "show --format csv"});
  check_refused(standin.run({"export", "--layout", "tunedb", "--output", "all.JSON"}), 2, {"SQLite"});
  CHECK_HAS(standin.run({"run", "-R", "sim.plain"}, {"SIM_DEVICES=0"}).out, "&&&& FAILED");
  check_refused(tunedb({"init", standin.sources}), 1, {"holds a project's sources"});
}

TEST_CASE("init names what is wrong with a compiler") {
  const Standin standin;
  check_refused(tunedb({"init", standin.build / "a", "--", "-DCMAKE_CXX_FLAGS=--no-such-flag"}), 1,
                {"error: un", "--no-such-flag"});
  check_refused(tunedb({"init", standin.build / "b", "--", "-DCMAKE_CXX_COMPILER=/no/compiler"}), 1,
                {"The CMAKE_CXX_COMPILER: /no/compiler is not"});
}

TEST_CASE("several configurations in one directory are refused") {
  check_refused(Standin("Ninja Multi-Config").run({"run"}), 1, {"-G Ninja"});
}

TEST_CASE("a variant that would not read its header is not built") {
  const Standin standin;
  standin.edit(
      "CMakeLists.txt", "endforeach()",
      "endforeach()\nset_target_properties(sim.odd.variant PROPERTIES COMPILE_OPTIONS -DTUNE_BASE=1)");
  check_refused(standin.run({"run", "-R", "sim.odd"}), 1, {"each variant would be base"});
}

TEST_CASE("what a benchmark lacks is ignored there, unless --strict") {
  const Standin standin;
  const Words sweep = {"run", "-R",      "sim.tile", "--base-only", "--largest-only",
                       "-a",  "Bnis=32", "-a",       "T=[I9,F32]"};
  check_refused(standin.run(sweep + Words{"--strict"}), 2, {"no axis 'Bnis'; the nearest is Bins"});
  CHECK_HAS(standin.succeed(sweep).err, "value 'I9', so that is ignored there; the nearest is I8");
  CHECK(standin.rows({"show"}).column("axes.Elements{io}[pow2]") == Words{"28", "28", "28"});
}

TEST_CASE("mistakes get one line with the cause and the remedy") {
  const Standin standin;
  check_refused(tunedb({"-C", standin.sources, "run"}), 1, {"no cccl_meta_bench.csv", "tunedb init"});
  check_refused(standin.run({"run", "-R", "tile"}), 1, {"try -R '.*tile'"});
  check_refused(standin.run({"run", "-R", "sim.(("}), 2, {"sim.(("});
  check_refused(standin.run({"run", "-a", "Bins"}), 2, {"bad axis 'Bins'"});
  check_refused(standin.run({"run", "--max-varients", "3"}), 2, {"the nearest is --max-variants"});
  check_refused(standin.run({"run", "-j", "0"}), 2, {"--jobs cannot be '0'"});
  check_refused(standin.run({"run", "--num-shards", "2", "--run-shard", "2"}), 2, {"from 0 to 1"});
  check_refused(standin.run({"run", "-R", "sim.tile", "--variant", "ipt_4"}), 2, {"is no variant"});
  check_refused(standin.run({"run", "-R", "sim.tile", "--where", "itp < 4"}), 2, {"names itp"});
  check_refused(standin.run({"analyse"}), 2, {"the nearest is analyze"});
  CHECK_FALSE(fs::exists(standin.database));
  check_refused(standin.run({"run", "-R", "sim.tile", "--where", "ipt > 99"}), 1, {"satisfies ipt > 99"});
  check_refused(standin.run({"run", "-R", "sim.tile", "-b", "evne"}), 1,
                {"the nearest is even", "no state to measure"});
  check_refused(standin.run({"run", "-R", "sim.tile", "--devices", "3"}), 2, {"there is no device '3'"});
  const Ran no_gpu = standin.run({"run"}, {"SIM_DEVICES=0"});
  check_refused(no_gpu, 1, {"finds no GPU", "nvidia-smi"});
  CHECK(split(trim(no_gpu.err), '\n').size() == 1);
}

TEST_CASE("a terminal gets a progress line") {
  const Standin standin;
  Command command = standin.command({"run", "-R", "sim.odd"}, {"TERM=xterm", "NO_COLOR="});
  command.arguments = {"script", "-qec", shell_command(command.arguments), "/dev/null"};
  const std::string screen = run_process(command).output;
  CHECK_HAS(screen, "\r\033[K2/2, 0 failed, 0.0 s left, best 1.1");
}

}  // namespace tunedb::test
