// The outputs of Python benchmarks are checked with nothing declared. Times are simulated unless a test says
// otherwise.
#include "programs/project.hpp"

namespace tunedb::test {
namespace {

// `body` is that of a function of `k`, whose variants 2 and 3 are faster than base.
Project benchmark_with(const std::string& body, const std::string& arguments = "",
                       const std::string& values = "[1, 2, 3]") {
  return {"b.py", fmt::format("import os, time, tunedb, numpy as np\n@tunedb.benchmark(parameters={{'k': "
                              "{}}}, {})\ndef f(k):\n{}\n",
                              values, arguments, body)};
}

JsonRow winner_of_search(const Project& project, const Words& flags = {}) {
  project.ok(Words{"search", "-f", "b.py"} + flags);
  return project.rows({"best"}).only();
}

}  // namespace

TEST_CASE("no planted Python variant wins, and no right one is refused") {
  const Project project("traps.py", read_file(source_folder() / "tests/outputs/traps.py"));
  const std::string said = project.ok({"search", "-f", "traps.py"}).out;
  CHECK_HAS(said, "its output agrees with base's (y)");
  const JsonRows winners = project.rows({"best"});
  CHECK(winners.size() == 12);
  for (const JsonRow& row : winners) {
    CAPTURE(row.at("benchmark"));
    CHECK(row.at("parameters.kind") == "right_fast");
    CHECK(row.at("checked") == "base");
    CHECK(row.at("verified") == "true");
  }
  const JsonRows all = project.rows({"status"});
  for (const JsonRow& row : all) {
    const std::string& kind = row.at("parameters.kind");
    CHECK_MESSAGE((row.at("outcome") == "run_failed") == (kind != "plain" && !kind.starts_with("right")),
                  row.at("benchmark"), ' ', kind, ' ', row.at("message"));
  }
  CHECK_HAS(all.where("variant", "kind_tail").only().at("message"),
            "its y differs from base's in 1 of 99 elements; at [98] it has nan for ");
  CHECK_HAS(all.where("parameters.kind", "spoils_input").only().at("message"), "it changes x");
}

TEST_CASE("real kernels may add their floats in any order") {
  const Project project("sums.py", read_file(source_folder() / "tests/outputs/float_sums.py"));
  project.ok({"run", "-f", "sums.py"});
  CHECK(project.rows({"status"}).column("outcome") == Words(9, "ok"));
  CHECK(project.rows({"best"}).column("checked") == Words(3, "base"));
}

TEST_CASE("an output that proves nothing is reported as not checked, with the cause") {
  std::string input;
  std::string cause;
  SUBCASE("unseeded") {
    std::tie(input, cause) = std::pair("np.frombuffer(os.urandom(80), 'uint8') + 0.", "not seeded");
  }
  SUBCASE("constant") { std::tie(input, cause) = std::pair("np.ones(80)", "constant"); }
  SUBCASE("infinite") { std::tie(input, cause) = std::pair("np.arange(-40., 40) * np.inf", "no number"); }
  const JsonRow winner =
      winner_of_search(benchmark_with("  x = " + input + "\n  return lambda: {'time': 1 / k, 'y': 2 * x}"));
  CHECK(winner.at("variant") == "k_3");
  CHECK(winner.at("checked") == "null");
  CHECK_HAS(winner.at("unchecked"), cause);
}

TEST_CASE("a padded output is not compared if padding has changed its random input") {
  const JsonRow winner = winner_of_search(benchmark_with(R"(  size = -(-100 // k) * k
  a, b, c = np.random.rand(size), np.random.rand(size), np.zeros(size)
  return lambda: {'time': 1 / k + 0 * np.add(a, b, out=c)[0]})",
                                                         "", "[8, 16, 24]"));
  CHECK(winner.at("variant") == "k_24");
  CHECK_HAS(winner.at("unchecked"), "the padded input b differs");
}

TEST_CASE("checking needs memory for two more copies of the arrays") {
  const Project project = benchmark_with(R"(  import tracemalloc
  tracemalloc.start()
  x = np.arange(2. ** 24)
  return lambda: {'time': 1 / k + 0 * np.add(x, k * 1e-9, out=x)[0],
                  'copies': tracemalloc.get_traced_memory()[1] / x.nbytes - 1})",
                                         "", "[1, 2]");
  project.ok({"run", "-f", "b.py"});
  // The chunks that are being compared take the rest.
  for (const JsonRow& row : project.rows({"show"})) CHECK(row.number("metrics.copies") < 2.5);
}

TEST_CASE("a search whose time ends before base has a result names no winner") {
  const Project project = benchmark_with("  waits = iter([0, 60])\n  return lambda: time.sleep(next(waits))");
  CHECK_HAS(project.ok({"search", "-f", "b.py", "--time-limit", "4s"}).out,
            "f has no winner, because base has no results");
}

TEST_CASE("a base that disagrees with itself blames no variant") {
  const JsonRow winner = winner_of_search(
      benchmark_with("  return lambda: {'time': 1 / k, 'y': np.frombuffer(os.urandom(80), 'uint8')}"));
  CHECK(winner.at("variant") == "k_3");
  CHECK_HAS(winner.at("unchecked"), "differs from launch to launch");
}

TEST_CASE("a tolerance, or a requirement on an error, lets variants trade accuracy") {
  const std::string body =
      "  x = np.arange(9.)\n  return lambda: {'time': 1 / k, 'y': x * (1 + (k - 1) / 100), 'error': k - 1}";
  CHECK(winner_of_search(benchmark_with(body, "tolerance=0.05")).at("variant") == "k_3");
  const JsonRow by_requirement = winner_of_search(benchmark_with(body, "require='error < 2'"));
  CHECK(by_requirement.at("variant") == "k_2");
  CHECK(by_requirement.at("checked") == "own");

  const Project project = benchmark_with(body);
  CHECK_HAS(project.ok({"search", "-f", "b.py"}).out,
            "no other variant has a score; 2 gave another output than base");
  CHECK(project.rows({"best"}).only().at("variant") == "base");
  const JsonRow unchecked = winner_of_search(project, {"--tolerance", "none"});
  CHECK(unchecked.at("variant") == "k_3");
  CHECK(unchecked.at("checked") == "null");
  check_refused(project.run({"search", "-f", "b.py", "--tolerance", "much"}), 2, {"--tolerance"});
}

TEST_CASE(
    "neither a mask, a name, an unrelated requirement nor an earlier --tolerance lets a wrong variant win") {
  const Project project =
      benchmark_with(R"(    a, temp, edge = np.random.rand(64, 8), np.empty((64, 8)), np.empty(8)
    a[:, 0] = -1e9
    def launch():
        edge[:], temp[:] = a[0], a
        temp[40:, 1:] *= k != 3
        return {"time": 1 / k, "bytes_transferred": 1}
    return launch)",
                     "require='bytes_transferred < 9'");
  CHECK(winner_of_search(project, {"--tolerance", "none"}).at("variant") == "k_3");
  const JsonRow winner = winner_of_search(project);
  CHECK(winner.at("variant") == "k_2");
  CHECK(winner.at("checked") == "base");
}

TEST_CASE("an edit of a listed object, or of a script's variable, is measured") {
  const Project project("b.py", R"(import tunedb, types
def named(name, seconds): return types.SimpleNamespace(__name__=name, seconds=seconds)
@tunedb.benchmark(parameters={"k": [named("a", 3), named("b", 1)]})
def f(k): return lambda: {"time": k.seconds}
)");
  CHECK(winner_of_search(project).at("variant") == "k_b");
  project.write("b.py", replace_all(read_file(project.path() / "b.py"), "\"b\", 1", "\"b\", 9"));
  CHECK(winner_of_search(project).at("variant") == "base");

  project.write("script.py", R"(import os.path, threading, tunedb
best, lock = 1, threading.Lock()
@tunedb.benchmark(parameters={"k": [1, 2, 3]})
def g(k): return lambda: {"time": 1 + abs(k - best) + lock.locked() + os.path.exists("none")}
winners = []
for best in (3, 2):
    winners.append(tunedb.search(g).parameters["k"])
print("winners", winners)
)");
  CHECK_HAS(
      output_of({"env", "PYTHONPATH=" + (source_folder() / "python").string(),
                 "PATH=" + program().parent_path().string() + ":/usr/bin", "python3", "-B", "script.py"},
                project.path()),
      "winners [3, 2]");
}

TEST_CASE("if most variants disagree with base, none is blamed") {
  const Project project =
      benchmark_with("  return lambda: {'time': 1 / k, 'y': np.arange(9) + k}", "", "range(1, 30)");
  check_refused(project.run({"search", "-f", "b.py"}), 1,
                {"disagree with base", "tunedb.Launch", "--tolerance"});
  CHECK(project.trials().where("outcome", "run_failed").empty());
}

TEST_CASE("a checked winner is not called implausible, and emitted code says that it was checked") {
  const Project project = benchmark_with("  return lambda: {'time': 1 / k ** 4, 'y': np.arange(9)}");
  CHECK(winner_of_search(project).at("implausible") == "false");
  for (const Words& emit : {Words{"best", "--emit", "header"}, Words{"dispatch", "--emit", "cpp"},
                            Words{"dispatch", "--emit", "python"}})
    CHECK_HAS(project.ok(emit).out, "k_3: its output agrees with base's");
}

TEST_CASE("the real clock covers a coroutine, a thread and an OpenCL queue, and a generator is refused") {
  std::string body;
  SUBCASE("a coroutine") {
    body = "  import asyncio\n  async def launch(): await asyncio.sleep(0.02)\n  return launch";
  }
  SUBCASE("a thread") {
    body = "  import threading\n  return lambda: threading.Thread(target=time.sleep, args=[0.02]).start()";
  }
  SUBCASE("a queue") {
    body = R"(  import pyopencl as cl, threading
  queue = cl.CommandQueue(cl.create_some_context(interactive=False))
  def launch():
    event = cl.UserEvent(queue.context)
    cl.enqueue_marker(queue, wait_for=[event])
    timer = threading.Timer(0.02, event.set_status, [cl.command_execution_status.COMPLETE])
    timer.daemon = True
    timer.start()
  return launch)";
  }
  SUBCASE("a generator") {
    check_refused(benchmark_with("  def launch(): yield\n  return launch").run({"run", "-f", "b.py"}), 1,
                  {"generator"});
    return;
  }
  const Project project = benchmark_with(body);
  project.ok({"run", "-f", "b.py", "--base-only"});
  CHECK(project.rows({"show"}).only().number("median") >= 0.02);
}

TEST_CASE("an OpenCL kernel may reorder its sums, but not skip any") {
  const Project project = benchmark_with(R"(  import pyopencl as cl
  queue = cl.CommandQueue(cl.create_some_context(interactive=False))
  kernel = cl.Program(queue.context, """__kernel void f(__global float* x, __global float* y, int k) {
    float sum = 0;
    for (int i = 0; i < (k == 3 ? 950 : 1000); ++i) sum += x[get_global_id(0) * 1000 + (k == 2 ? 999 - i : i)];
    y[get_global_id(0)] = sum; }""").build().f
  x = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.random.rand(8000).astype("float32"))
  y = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 32)
  kernel.set_args(x, y, np.int32(k))
  return lambda: cl.enqueue_nd_range_kernel(queue, kernel, (8,), None) and {"time": 1 / k})");
  const JsonRow winner = winner_of_search(project);
  CHECK(winner.at("variant") == "k_2");
  CHECK(winner.at("checked") == "base");
}

}  // namespace tunedb::test
