#include "programs/project.hpp"

namespace tunedb::test {
namespace {

// An example as `tunedb init` copies it out.
struct CopiedExample : Project {
  explicit CopiedExample(const char* name) { ok({"init", "--example", name, "."}); }
};

}  // namespace

TEST_CASE("the Makefile example is searched and verified") {
  const CopiedExample example("makefile");
  example.ok({"search", "--max-variants", "4", "-a", "size=256", "--time-limit", "120"});
  CHECK(example.trials().where("outcome", "run_failed").empty());
  CHECK(count_distinct(example.rows({"show"}).column("variant")) >= 2);
  CHECK(example.rows({"best"}).size() == 1);
  check_refused(example.run({"init", "--example", "makefile", "."}), 1, {"already there"});
  check_refused(example.run({"init", "--example", "../docs", "x"}), 2, {"opencl"});
}

TEST_CASE("Google Benchmark's benchmarks are states, and its counters are metrics") {
  const CopiedExample example("google-benchmark");
  example.ok({"run", "--variant", "lanes_16"});
  const JsonRows shown = example.rows({"show"});
  REQUIRE(shown.size() == 4);
  const JsonRows own = shown.where("variant", "lanes_16");
  CHECK(own.front().at("subbench") == "BM_sum");
  CHECK(own.front().number("metrics.accumulators") == 16);
  CHECK(own.where("axes.size", "262144").only().number("median") >
        own.where("axes.size", "4096").only().number("median"));
}

TEST_CASE("Google Benchmark's odd names, sparse arguments and errors are understood") {
  const Project project("odd.cpp", R"(#include <benchmark/benchmark.h>
#include <cstdlib>
template <class T> void BM_odd(benchmark::State& state) {
  const int x = std::atoi(std::getenv("X"));
  if (x == 3) state.SkipWithError("wrong result");
  static int start_up = 1;  // The first iteration of a process takes a second more, as CUDA's does.
  for (auto _ : state) state.SetIterationTime(1e-3 * x * state.range(0) + start_up), start_up = 0;
}
BENCHMARK_TEMPLATE(BM_odd, char*[2])->Args({1, 1})->Args({2, 2})->UseManualTime();
BENCHMARK_MAIN();
)");
  project.write("tunedb.toml", R"([[benchmark]]
name = "odd"
protocol = "google-benchmark"
build = "g++ odd.cpp -lbenchmark -o {out}/odd"
run = "X={x} {out}/odd"
parameters.x = [2, 1, 3]
)");
  project.ok({"run"});
  CHECK(project.rows({"analyze", "--top", "1"}).only().number("score") == doctest::Approx(2));
  CHECK(project.rows({"show"}).where("variant", "x_1").size() == 2);
  CHECK(sql(project.path() / "cccl_meta_bench.db", "SELECT max(mean) AS slowest FROM measurement")
            .only()
            .number("slowest") == doctest::Approx(0.004));
  CHECK_HAS(project.trials().where("variant", "x_3").only().at("message"), "wrong result");
}

TEST_CASE("an executable with NVBench's protocol gives its own states") {
  const Project project(
      "tunedb.toml", fmt::format(R"([[benchmark]]
name = "stream"
protocol = "nvbench"
run = "'{}'"
)",
                                 (program().parent_path() / "../tests/bin/harness_stream_variant").string()));
  project.ok({"run", "-b", "copy", "-a", "T=F32", "-a", "Elements[pow2]=[10,12]"});
  const JsonRows shown = project.rows({"show"});
  REQUIRE(shown.size() == 2);
  CHECK(shown.front().number("median") > 0);
}

TEST_CASE("the OpenCL example runs on PoCL") {
  const CopiedExample example("opencl");
  example.ok({"run", "-f", "transpose.py", "--max-variants", "2", "--run-timeout", "300"},
             {"XDG_CACHE_HOME=" + example.path().string()});
  CHECK(example.trials().where("outcome", "ok").size() == 3);
}

TEST_CASE("the CuPy example is timed by events, with a cold cache, on a stand-in for CuPy") {
  const CopiedExample example("cupy");
  example.ok(
      {"run", "-f", "saxpy.py", "-a", "n=4096", "--variant", "threads_128.items_4", "--run-timeout", "300"},
      {"PYTHONPATH=" + (source_folder() / "tests/programs/standin_cupy").string(), "CUDA_VISIBLE_DEVICES=0"});
  // The stand-in takes a millisecond for each block, or half of one with a warm cache. Queuing the
  // launch takes another half on the host, which must not count.
  CHECK(example.rows({"show"}).where("variant", "threads_128.items_4").only().number("median") ==
        doctest::Approx(0.008));
  const JsonRow winner = example.rows({"best"}).only();
  CHECK(winner.at("device") == "GPU");
  CHECK(winner.at("checked") == "base");
}

TEST_CASE(
    "the CUDA timer takes a PyTorch before 2.5, a launch that waits for the card, and one on another "
    "stream") {
  const Project project("torch.py", R"(import types, cupy
int32 = "int32"
class Event(cupy.Event):
    def __init__(self, enable_timing): assert enable_timing
    def query(self): return self.done
    elapsed_time = cupy.get_elapsed_time
def empty(count, dtype, device): return types.SimpleNamespace(zero_=lambda: cupy.CacheBuffer().fill(0))
cuda = types.SimpleNamespace(Event=Event, current_device=lambda: 0, get_device_properties=lambda device: object(),
                             synchronize=cupy.card.synchronize)
)");
  project.write("use.py", R"(import cupy, tunedb.cuda
calls = []
def launch(waits):
    calls.append(waits)
    cupy.card.host = (cupy.card.queue_end if waits else cupy.card.host) + 3
    cupy.card.enqueue(1)
for waits in (False, True):
    timer = tunedb.cuda.timed(lambda: launch(waits), "torch")
    first = timer()["time"]
    calls.clear()
    print(f"{first:.4f} {timer()['time']:.4f} {len(calls)}")
def on_other_stream(): cupy.card.end_of_other_stream = cupy.card.host + 7
print(f"{tunedb.cuda.timed(on_other_stream, 'torch')()['time']:.4f}")
)");
  const std::string path =
      fmt::format("PYTHONPATH={0}/python:{0}/tests/programs/standin_cupy", source_folder().string());
  CHECK(output_of({"env", path, "/usr/bin/python3", "-B", "use.py"}, project.path()) ==
        "0.0010 0.0010 1\n0.0040 0.0040 1\n0.0070\n");
}

}  // namespace tunedb::test
