// When stored results are checked, and what comes of it. All times are simulated.
#include "inputs/observed_project.hpp"
#include "support/standin.hpp"

namespace tunedb::test {
namespace {

// Its variables are read by a script, so that no command names them.
class ProjectWithVariables : public ObservedProject {
public:
  ProjectWithVariables() {
    write_manifest("run = './kernel {x}'\nmetrics.size = { regex = 'size (\\S+)' }");
    write_script("kernel",
                 "echo x >>runs.log; [ $1 != \"$BROKEN\" ] || exit 9\n"
                 "echo took $((($1 == ${BEST:-2} ? 4 : 8) * ${SCALE:-1})) size ${SIZE:-1000}");
  }
};

void forget_dependencies(const fs::path& database) {
  sql(database, "DELETE FROM dependency; UPDATE sweep SET fingerprint = 'of an earlier release'");
}

}  // namespace

TEST_CASE("results that reproduce in other surroundings stand, and the check stores nothing") {
  const ProjectWithVariables project;
  project.sweep();
  const size_t trials = project.trials().size();
  CHECK_HAS(project.sweep({}, {"UNRELATED=1"}), "because the environment has changed");
  CHECK(project.has_run());
  CHECK(project.trials().size() == trials);
  CHECK(project.revisions() == 1);
  project.sweep({}, {"UNRELATED=1"});
  CHECK_FALSE(project.has_run());
}

TEST_CASE("results that do not reproduce start a revision, and hold again in their own surroundings") {
  const ProjectWithVariables project;
  project.sweep();
  const std::map<std::string, std::string> differences = {
      {"BEST=3", "the speedup of x_2 went from 2 to 1"},
      {"SCALE=3", "base now takes 3 times as long"},
      {"SIZE=1010", "size of base went from 1000 to 1010"},
      {"BROKEN=2", "x_2 now fails"}};
  size_t revisions = 1;
  for (const auto& [variable, difference] : differences) {
    CHECK_HAS(project.sweep({}, {variable}), difference);
    CHECK(project.revisions() == ++revisions);
    project.sweep();
    CHECK_FALSE(project.has_run());
    CHECK(project.winner() == "x_2");
  }
}

TEST_CASE("a base that fails in a spot check costs no results") {
  const ProjectWithVariables project;
  project.sweep();
  check_refused(project.run({"run"}, {"BROKEN=1"}), 1, {"base of demo failed"});
  CHECK(project.revisions() == 1);
  CHECK(project.winner() == "x_2");
}

TEST_CASE("an installed package is a part of the surroundings") {
  const ObservedProject project;
  fs::create_directory(project.path() / "site-packages");
  project.write_manifest("run = '" + fastest_is("$(head -c 1 site-packages/library)") + "'");
  project.write("site-packages/library", "2 first");
  project.sweep();
  project.write("site-packages/library", "2 second");
  CHECK_HAS(project.sweep(), "because site-packages/library has changed");
  CHECK(project.revisions() == 1);
  project.write("site-packages/library", "3 third");
  project.sweep();
  CHECK(project.winner() == "x_3");
}

TEST_CASE("a sweep of an earlier format resumes after one spot check, unless it has gone stale") {
  const ObservedProject project;
  project.write_manifest("run = '" + fastest_is("$(cat input)") + "'");
  project.write("input", "2");
  project.sweep();
  const size_t trials = project.trials().size();
  forget_dependencies(project.path() / "cccl_meta_bench.db");
  SUBCASE("unchanged") {
    CHECK_HAS(project.sweep(), "not recorded");
    CHECK(project.trials().size() == trials);
    project.sweep();
    CHECK_FALSE(project.has_run());
  }
  SUBCASE("stale") {}
  project.write("input", "3");
  project.sweep();
  CHECK(project.revisions() == 2);
  CHECK(project.winner() == "x_3");
}

TEST_CASE("results in CCCL's layout are continued if they reproduce, and are otherwise kept apart") {
  const Standin standin;
  const Words sweep = {"run", "-R", "sim.odd", "-b", "mean", "-a", "Mu=1"};
  standin.succeed(sweep + Words{"--db", "first.db"});
  standin.succeed({"export", "first.db", "--output", standin.database, "--layout", "cccl"});
  const auto labels = [&] { return sql(standin.database, "SELECT DISTINCT label FROM sweep").size(); };
  SUBCASE("the same sources") {
    CHECK_HAS(standin.succeed(sweep).err, "0 new");
    CHECK(labels() == 1);
  }
  SUBCASE("edited sources") {
    standin.edit("odd.c", "\"odd\", TUNE_SHIFT", "\"odd\", -TUNE_SHIFT");
    CHECK_HAS(standin.succeed(sweep).err, "2 new");
    CHECK(labels() == 2);
  }
  standin.clear_log();
  standin.succeed(sweep);
  CHECK(standin.logged().empty());
}

TEST_CASE("where tracing is forbidden, every command makes a spot check") {
  const ObservedProject project;
  project.write("forbid.c", R"(#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char** arguments) {
  struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_ptrace, 0, 1),
                                 BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  struct sock_fprog program = {4, filter};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)) return 1;
  return execv(arguments[1], arguments + 1);
})");
  output_of({"cc", "forbid.c", "-o", "forbid"}, project.path());
  project.write_manifest("build = 'echo {x} >{out}/x'\nrun = '" +
                         fastest_is("$(cat input)", "$(cat {out}/x)") + "'");
  const auto sweep = [&] {
    Command command = tunedb_command({"run", "-C", project.path()});
    command.arguments.insert(command.arguments.begin(), project.path() / "forbid");
    const Exit exit = run_process(command);
    REQUIRE_MESSAGE(exit.succeeded(), exit.log);
    return exit.log;
  };
  project.write("input", "2");
  sweep();
  CHECK_HAS(sweep(), "could not be traced");
  CHECK(project.revisions() == 1);
  project.write("input", "3");
  sweep();
  CHECK(project.winner() == "x_3");
}

}  // namespace tunedb::test
