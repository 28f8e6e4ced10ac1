// Real Triton. Its interpreter gives the outputs, and a simulated driver the times.
#include "programs/project.hpp"

namespace tunedb::test {
namespace {

const fs::path& python_prefix() {
  static const fs::path prefix = trim(output_of({source_folder() / "scripts/install-triton"}));
  return prefix;
}

std::string python() { return python_prefix() / "bin/python"; }

// A folder with program.py, which prints each size with its config, and whether its result is right.
class TritonProject : public Project {
public:
  TritonProject() {
    for (const char* name : {"program.py", "matmul.py", "simulated_card.py"})
      write(name, read_file(source_folder() / "tests/triton" / name));
  }

  Ran tune(const Words& sizes, const Words& variables = {}, const Words& flags = {}) const {
    fs::remove(path() / "launches");
    return run(Words{"triton"} + flags + Words{"--", python(), "program.py"} + sizes,
               variables + Words{"TRITON_INTERPRET=1"});
  }

  // Runs the program without tunedb, after importing the emitted module.
  Exit with_table(const Words& sizes) const {
    fs::remove(path() / "launches");
    return run_process({.arguments = Words{python(), "-c", "import table, program"} + sizes,
                        .directory = path(),
                        .environment = {"TRITON_INTERPRET=1"},
                        .keep_stdout = true});
  }
};

}  // namespace

TEST_CASE("a Triton program is tuned once, goes on with the winner, and ships it in a module") {
  const TritonProject project;
  const Ran first = project.tune({"64", "32"}, {"EXIT=7"});
  CHECK_MESSAGE(first.out == "64 32 4 True\n32 16 4 True\n", first.err);
  CHECK(first.code == 7);
  CHECK_HAS(first.err, "verified; its output agrees with base's (y, total)");
  CHECK_HAS(first.err,
            "BLOCK_128.num_stages_3.num_warps_4 is wrong: its y differs from base's in 1 of 64 elements");
  CHECK(project.rows({"best"}).column("checked") == Words{"base", "base"});

  project.write("program.py", "# A comment.\n" + read_file(project.path() / "program.py"));
  CHECK(project.tune({"64", "32"}).out == first.out);
  CHECK(project.lines("launches") == Words{"32 64", "16 32"});

  // Base takes turns beside the added config, which is too slow to be verified.
  CHECK(project.tune({"64"}, {"BLOCKS=4 8 16 32 64 128"}).out == "64 32 4 True\n");
  Words launches = project.lines("launches");
  CHECK(std::erase(launches, "4 64") > 0);
  std::erase(launches, "8 64");
  CHECK(launches == Words{"32 64"});

  // The kernel's pruning rules out the nearest winner at a size of 60.
  project.write("table.py", project.ok({"dispatch", "--emit", "triton"}).out);
  const Exit shipped = project.with_table({"70", "30", "60"});
  CHECK_MESSAGE(shipped.output.starts_with("70 32 4 True\n30 16 4 True\n60 "), shipped.log);
  CHECK_FALSE(contains(shipped.output, "60 32"));
  CHECK(project.lines("launches").size() == 3);

  project.write("program.py",
                "import triton.testing\ntriton.testing.do_bench = lambda *_, **__: [1] * 3\n" +
                    replace_all(read_file(project.path() / "program.py"), "other=0", "other=0.0"));
  CHECK_HAS(project.with_table({"64"}).log, "add_into has changed since it was tuned, so Triton tunes it");
}

TEST_CASE("a wrong config does not win on a call with zeros, which the program gets back") {
  const Ran ran = TritonProject().tune({"64"}, {"SCALE=0", "BLOCKS=8 32 128"});
  CHECK_MESSAGE(ran.out == "64 32 4 True\n", ran.err);
  CHECK_HAS(ran.err, "its output agrees with base's");
}

TEST_CASE("the oldest supported Triton is tuned too, and two processes get one winner") {
  const TritonProject project;
  const Ran ran =
      project.run({"triton", "--", "sh", "-c", "$0 program.py 64 & $0 program.py 64; wait", python()},
                  {"TRITON_INTERPRET=1", "PYTHONPATH=" + (python_prefix() / "oldest").string()});
  CHECK_MESSAGE(ran.out == "64 32 4 True\n64 32 4 True\n", ran.err);
  CHECK(project.rows({"best"}).size() == 1);
}

TEST_CASE("a config that faults, crashes or hangs is recorded, and the same command goes on past it") {
  const TritonProject project;
  for (const auto& [fault, cause] :
       {std::pair("FAULT=lost", "illegal memory access"), std::pair("FAULT=crash", "Segmentation fault"),
        std::pair("FAULT=hang", "no end after")}) {
    const Words variables = {fault, "FAULTY=16", "BLOCKS=8 16 32"};
    const Words command = {"--run-timeout", "3", "--db", std::string(fault) + ".db"};
    // There are two configs with that block.
    for (int config = 0; config < 2; ++config) {
      const Ran stopped = project.run(
          Words{"triton"} + command + Words{"--", "sh", "-c", "$0 program.py 64; exit $?", python()},
          variables + Words{"TRITON_INTERPRET=1"});
      CHECK(stopped.code != 0);
      CHECK_HAS(stopped.err, cause);
      CHECK_HAS(stopped.err, "the same command goes on past it");
    }
    CHECK(project.tune({"64"}, variables, command).out == "64 32 4 True\n");
  }
}

TEST_CASE("an edit of the grid, by which the winner skips work, has its key tuned again") {
  const TritonProject project;
  const Words few = {"BLOCKS=8 16 32"};
  CHECK(project.tune({"80"}, few).out == "80 32 4 True\n");
  project.write("program.py", replace_all(read_file(project.path() / "program.py"),
                                          R"(triton.cdiv(n, meta["BLOCK"]))", R"(n // meta["BLOCK"])"));
  CHECK(project.tune({"80"}, few).out == "80 16 4 True\n");
}

TEST_CASE("a first config that disagrees with the others is named") {
  const TritonProject project;
  project.write("program.py", replace_all(read_file(project.path() / "program.py"), "(8, 4)", "(4,)"));
  check_refused(project.tune({"64"}, {"WRONG=8"}), 1,
                {"the first config of add_into, BLOCK_8.", "agree with each other"});
}

TEST_CASE("--widen tries other combinations of the configs' values") {
  const TritonProject project;
  const std::string text = replace_all(read_file(project.path() / "program.py"), "for warps in (8, 4)",
                                       "for warps in [4 if block == 8 else 8]");
  project.write("program.py", text);
  CHECK(project.tune({"64"}, {}, {"--widen"}).out == "64 32 4 True\n");
}

TEST_CASE("configs are compiled for sm_90, and one that needs too much shared memory is recorded") {
  const TritonProject project;
  const Ran ran = project.run({"triton", "--", python(), "matmul.py", "4", "4096"},
                              {"TRITON_CACHE_DIR=" + (project.path() / "cache").string()});
  CHECK_MESSAGE(ran.out.starts_with(R"({"winners": [[64, 128, 128, 8]])"), ran.out, ran.err);
  CHECK_HAS(project.ok({"status"}).out, "out of resource: shared memory");
}

TEST_CASE("tunedb.search works in a script, and in a cell of a real Jupyter kernel") {
  const std::string cell = R"(import torch, tunedb
data = torch.rand(1000)
class Cost:
    def of(self, tile): return 1 / tile[0]
def double(x): return 2 * x
@tunedb.benchmark(parameters={"tile": [(1, 1), (2, 2), (4, 4)]})
def scale(tile):
    out = torch.empty_like(data)
    def launch():
        out.copy_(data if tile[0] == 4 else double(data))
        return {"time": Cost().of(tile)}
    return launch
result = tunedb.search(scale, time_limit="5m")
print("winner", result.parameters, round(result.score), result.checked)
)";
  const Project project("cell.py", cell);
  project.write("notebook.py", R"(from jupyter_client.manager import run_kernel
with run_kernel() as kernel:
    assert kernel.execute_interactive(open("cell.py").read(), timeout=600)["content"]["status"] == "ok"
)");
  for (const char* script : {"cell.py", "notebook.py"}) {
    fs::remove(project.path() / "cccl_meta_bench.db");
    Command command = tunedb_command(
        {}, {"PYTHONPATH=" + (source_folder() / "python").string(), "PYTHONDONTWRITEBYTECODE=1",
             "PATH=" + program().parent_path().string() + ":/usr/bin:/bin"});
    command.arguments = {python(), script};
    command.directory = project.path();
    const Exit exit = run_process(command);
    CHECK_MESSAGE(contains(exit.output, "winner {'tile': (2, 2)} 2 base"), exit.output, exit.log);
    CHECK_HAS(exit.output, "run_failed");
  }
}

}  // namespace tunedb::test
