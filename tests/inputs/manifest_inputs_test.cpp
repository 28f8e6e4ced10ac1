// What the results of a manifest's benchmark belong to. Its programs print simulated times.
#include "history/repository.hpp"
#include "inputs/observed_project.hpp"

namespace tunedb::test {
namespace {

std::string run_key(const std::string& line) { return "run = '" + line + "'\n"; }

// The bytes that a sweep's processes read, by the kernel's count.
double bytes_read_by_sweep(const ObservedProject& project) {
  Command command = tunedb_command({"run", "-C", project.path()});
  command.arguments = Words{"sh", "-c", R"("$@" >&2 && grep rchar /proc/$$/io)", "sh"} + command.arguments;
  const Exit exit = run_process(command);
  REQUIRE_MESSAGE(exit.succeeded(), exit.log);
  return parse_real(trim(split(exit.output, ':').back())).value();
}

}  // namespace

TEST_CASE("a file that a run reads is an input, the notice names it, and undoing the edit goes back") {
  const ObservedProject project;
  project.write_manifest(run_key(fastest_is("$(cat input.bin)")));
  project.write("input.bin", "2");
  project.sweep();
  CHECK(project.winner() == "x_2");
  project.write("input.bin", "2");
  project.write("notes.txt", "");
  project.sweep({}, {"SLURM_JOB_ID=7", "SSH_TTY=/dev/pts/9"});
  CHECK_FALSE(project.has_run());

  project.write("input.bin", "3");
  CHECK_HAS(project.sweep(), "input.bin has changed, so the results of demo start the new revision local+");
  CHECK(project.winner() == "x_3");
  project.write("input.bin", "2");
  project.sweep();
  CHECK_FALSE(project.has_run());
  CHECK(project.winner() == "x_2");
}

TEST_CASE("so is a program behind a launcher, and a header that only a variant's build reads") {
  const ObservedProject project;
  SUBCASE("a launcher") {
    project.write_manifest(run_key("nice ./kernel {x}"));
    project.write_script("kernel", fastest_is("2", "$1"));
    project.sweep();
    project.write_script("kernel", fastest_is("3", "$1"));
    CHECK_HAS(project.sweep(), "kernel has changed");
  }
  SUBCASE("a header") {
    project.write_manifest("build = 'cpp -P -DX={x} kernel.c -o {out}/text'\n" + run_key("cat {out}/text"));
    project.write("kernel.c",
                  "#if X == 3\n#include \"three.h\"\n#elif X == 2\ntook 5\n#else\ntook 8\n#endif\n");
    project.write("three.h", "took 9\n");
    project.sweep();
    CHECK(project.winner() == "x_2");
    project.write("three.h", "took 1\n");
    CHECK_HAS(project.sweep(), "three.h has changed");
  }
  CHECK(project.winner() == "x_3");
}

TEST_CASE("a file that one variant reads in one state is an input, also after shards were merged") {
  const ObservedProject project;
  project.write_manifest("axes.n = [1, 2]\n" + run_key("cat times/{x}.{n}"));
  fs::create_directory(project.path() / "times");
  const Words files = {"times/1.1", "times/1.2", "times/2.1", "times/2.2", "times/3.1", "times/3.2"};
  for (const std::string& file : files) project.write(file, "took 8");
  for (const char* shard : {"0", "1"})
    project.sweep({"--num-shards", "2", "--run-shard", shard, "--db", std::string(shard) + ".db"});
  project.ok({"import", project.path() / "0.db", project.path() / "1.db"});
  CHECK_FALSE(contains(project.sweep(), "changed"));
  CHECK(project.revisions() == 1);
  project.write("times/2.2", "took 4");
  CHECK_HAS(project.sweep(), "times/2.2 has changed");
  CHECK(project.winner() == "x_2");
  project.write("times/3.2", "took 1");
  project.sweep();
  CHECK(project.winner() == "x_3");
}

TEST_CASE("a link that is pointed elsewhere, and a file that joins those of a pattern, start a revision") {
  const ObservedProject project;
  for (const char* version : {"2", "3"}) {
    fs::create_directory(project.path() / version);
    project.write(fs::path(version) / "best", version);
  }
  std::string best;
  SUBCASE("opened through the link") { best = "$(cat current/best)"; }
  SUBCASE("after cd") { best = "$(cd current && cat best)"; }
  SUBCASE("after realpath") { best = "$(cat $(realpath current/best))"; }
  SUBCASE("a pattern") { best = "$(cat *.txt | tail -c 1)"; }
  project.write_manifest(run_key(fastest_is(best)));
  fs::create_directory_symlink("2", project.path() / "current");
  project.write("a.txt", "2");
  project.sweep();
  CHECK(project.winner() == "x_2");
  fs::remove(project.path() / "current");
  fs::create_directory_symlink("3", project.path() / "current");
  project.write("b.txt", "3");
  CHECK_FALSE(contains(project.sweep(), "checking"));
  CHECK(project.winner() == "x_3");
}

TEST_CASE("a checkout can be moved, and what the benchmark writes is no input") {
  const ObservedProject project;
  fs::create_directories(project.path() / "old/bench");
  project.write("old/input", "2");
  project.write("old/bench/count", "0");
  project.write_manifest(run_key("echo $(($(cat count) + 1)) >count; " + fastest_is("$(cat ../input)")),
                         "old/bench/tunedb.toml");
  project.sweep({"-f", project.path() / "old/bench"});
  fs::rename(project.path() / "old", project.path() / "new");
  project.write("new/bench/count", "0");
  project.sweep({"-f", project.path() / "new/bench"});
  CHECK(project.lines("new/bench/count") == Words{"0"});
  CHECK(project.revisions() == 1);
}

TEST_CASE("an edit is noticed although the build had nothing to do, or touches or edits the source itself") {
  const ObservedProject project;
  project.write("Makefile", "program: source\n\tcp source program\n");
  std::string build;
  SUBCASE("nothing to do") { build = "make"; }
  SUBCASE("touch") { build = "touch source && make"; }
  SUBCASE("sed") { build = "sed -i s/unused/x/ source && make"; }
  project.write_manifest("build = '" + build + " && cp program {out}'\n" + run_key("sh {out}/program {x}"));
  project.write("source", fastest_is("2", "$1"));
  output_of({"make"}, project.path());
  project.sweep();
  project.sweep();
  CHECK_FALSE(project.has_run());
  project.write("source", fastest_is("3", "$1"));
  project.sweep();
  CHECK(project.winner() == "x_3");
}

TEST_CASE("a large input is read once") {
  constexpr size_t bytes = size_t{256} << 20;
  const ObservedProject project;
  project.write("large.bin", "");
  fs::resize_file(project.path() / "large.bin", bytes);
  project.write_manifest("sources = ['large.bin']\n" + run_key("head -c 1 large.bin; cat time"));
  project.write("time", "took 1");
  CHECK(bytes_read_by_sweep(project) > bytes);
  CHECK(bytes_read_by_sweep(project) < bytes / 10);
  project.write("time", "took 2");
  CHECK(bytes_read_by_sweep(project) < bytes / 10);
  CHECK(project.revisions() == 2);
}

TEST_CASE("arguments and the variables that a command names are inputs, and no value is stored") {
  const ObservedProject project;
  project.write_manifest(run_key(": \"$TOKEN\"; ./kernel {x}"));
  project.write_script("kernel", fastest_is("$2", "$1"));
  const Words secrets = {"TOKEN=first-secret", "PASSWORD=other-secret"};
  project.sweep({"--", "2"}, secrets);
  CHECK_HAS(project.sweep({"--", "3"}, secrets), "the arguments after -- ");
  CHECK(project.winner() == "x_3");
  project.sweep({"--", "3", "--min-samples", "20"}, secrets);
  CHECK(project.revisions() == 2);
  CHECK_HAS(project.sweep({"--", "3"}, {"TOKEN=second-secret"}), "$TOKEN has changed");
  CHECK_FALSE(contains(read_file(project.path() / "cccl_meta_bench.db"), "-secret"));
}

TEST_CASE("an edit during a sweep stops it before anything is stored under the old inputs") {
  const ObservedProject project;
  project.write_manifest(
      run_key("[ {x} = 2 ] && ! grep -q \"TracerPid:.[1-9]\" /proc/self/status && echo 3 >input; " +
              fastest_is("$(cat input)")));
  project.write("input", "2");
  check_refused(project.run({"run"}), 1, {"input changed while demo was measured"});
  CHECK(project.trials().where("variant", "x_2").empty());
}

TEST_CASE("no sample is traced") {
  const ObservedProject project;
  project.write_manifest(
      run_key("grep -q \"TracerPid:.[1-9]\" /proc/self/status && echo >>traced.log && echo took 1000 || echo "
              "took {x}"));
  project.sweep();
  CHECK(read_file(project.path() / "traced.log") == "\n\n\n");
  for (const JsonRow& row : project.rows({"show"})) CHECK(row.number("median") < 0.004);
}

TEST_CASE("variants that are all built into base's very files are refused, unless one of them differs") {
  const ObservedProject project;
  project.write_manifest("build = 'echo took $(({x} / 3 + 1)) >{out}/text'\n" + run_key("cat {out}/text"));
  project.sweep({"--variant", "x_2"});
  project.write("Makefile", "text:\n\techo took $(X) >text\n");
  project.write_manifest("build = 'make X={x} && cp text {out}'\n" + run_key("cat {out}/text"));
  const size_t before = project.trials().where("variant", "x_2").size();
  check_refused(project.run({"run"}), 1, {"exactly the files that base is", "-B"});
  CHECK(project.trials().where("variant", "x_2").size() == before);
  CHECK(project.trials().where("variant", "x_3").empty());
}

TEST_CASE("builds that share a file only from the second on are made again, one at a time") {
  const ObservedProject project;
  project.write("text", "took 1\n");
  project.write_manifest(
      "build = '[ \"$(cat text)\" = \"took {x}\" ] || echo took {x} >text; sleep 0.1; cp text {out}'\n" +
      run_key("cat {out}/text") + "parameters.x = [1, 2, 3, 4]");
  CHECK_HAS(project.sweep({"-j", "3", "--batch", "1"}), "one at a time");
  for (const int x : {2, 3, 4}) {
    CHECK(project.rows({"show"}).where("variant", fmt::format("x_{}", x)).only().number("median") ==
          doctest::Approx(1e-3 * x));
  }
}

TEST_CASE("ab and bisect stop if a commit's side reads the checkout's copy of a tracked file") {
  const ObservedProject project;
  const TestRepository repository(project.path());
  project.write(".gitignore", "untracked\n");
  project.write("untracked", "");
  project.write_manifest(run_key("cat \"$CHECKOUT/untracked\" \"${SOURCES:-.}/time\"") + "parameters = {}");
  for (const char* time : {"took 1", "took 1.0", "took 2"}) {
    project.write("time", time);
    repository.commit(time);
  }
  const Words variables = {"CHECKOUT=" + project.path().string()};
  CHECK(project.run({"ab", "HEAD~1", "HEAD", "--fail-on", "slow"}, variables).code == 3);
  for (const char* command : {"ab", "bisect"}) {
    check_refused(
        project.run({command, "HEAD~2", "HEAD"}, variables + Words{"SOURCES=" + project.path().string()}), 1,
        {(fs::canonical(project.path()) / "time").string(), "checkout"});
  }
}

}  // namespace tunedb::test
