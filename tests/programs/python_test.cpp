#include "programs/project.hpp"

// The benchmarks here report simulated times.
namespace tunedb::test {
namespace {

std::string python_with(const std::string& code) {
  return R"(import os, time, tunedb
def note(name, text):
    with open(name, "a") as log:
        print(text, file=log)
)" + code;
}

}  // namespace

TEST_CASE("a Python benchmark is searched in workers that measure one at a time") {
  const Project project("blur.py", python_with(R"(
@tunedb.benchmark(parameters={"tile": range(1, 21), "kind": [float, int]}, axes={"size": [2, 8]},
                  base={"tile": 20}, where="tile != 4")
def blur(tile, kind, size):
    def launch():
        os.mkdir("busy")
        os.rmdir("busy")
        return {"time": size * (1 + abs(tile - 7)) * (1e-3 if kind is int else 2e-3), "error": 1 / tile, "text": "a"}
    return launch
)"));
  project.ok({"run", "-f", "blur.py", "-j", "2"});
  CHECK(project.trials().where("outcome", "ok").size() == 38);
  const JsonRow shown =
      project.rows({"show"}).where("variant", "tile_8.kind_int").where("axes.size", "8").only();
  CHECK(shown.number("median") == doctest::Approx(0.016));
  CHECK(shown.number("metrics.error") == doctest::Approx(0.125));

  project.ok({"search", "-f", "blur.py", "--db", "searched.db"});
  CHECK(project.rows({"best", "searched.db"}).only().at("variant") == "tile_7.kind_int");

  project.write("read.py", R"(import tunedb
(best,) = tunedb.rows("analyze", "searched.db", top=1)
print(best["parameters"]["tile"] + 1, round(best["score"]))
try:
    tunedb.rows("analyze", "absent.db")
except tunedb.Error as error:
    print(error)
)");
  const std::string read =
      output_of({"env", "PYTHONPATH=" + (source_folder() / "python").string(),
                 "PATH=" + program().parent_path().string(), "/usr/bin/python3", "-B", "read.py"},
                project.path());
  CHECK(read.starts_with("8 28\n"));
  CHECK_HAS(read, "absent.db");
}

TEST_CASE("a Python variant that raises, dies or hangs fails alone, and its settings reach no other") {
  const Project project("faults.py", python_with(R"(
setting = 0
@tunedb.benchmark(parameters={"x": range(1, 11)})
def faults(x):
    global setting
    setting = x
    if x == 2: raise ValueError("too little\nshared memory")
    if x == 3: os.abort()
    def launch():
        print("chatter" * 20000)
        if x == 4: os._exit(7)
        if x == 5: time.sleep(100)
        return {"time": 0 if x == 6 else setting}
    return launch
)"));
  project.ok({"run", "-f", "faults.py", "-j", "3", "--run-timeout", "4"});
  const JsonRows trials = project.trials();
  const auto message = [&](const char* variant) {
    return trials.where("variant", variant).only().at("message");
  };
  CHECK(message("x_2") == "faults.py:11: ValueError: too little shared memory");
  CHECK_HAS(message("x_3"), "signal 6");
  CHECK_HAS(message("x_4"), "exit code 7");
  CHECK(trials.where("variant", "x_5").only().at("outcome") == "run_timeout");
  CHECK_HAS(message("x_6"), "seconds above zero");
  for (const int x : {7, 8, 9, 10})
    CHECK(project.rows({"show"}).where("variant", fmt::format("x_{}", x)).only().number("median") == x);
}

TEST_CASE("a CUDA error that never clears fails only the Python variant that caused it") {
  const Project project("sticky.py", python_with(R"(
is_broken = False
@tunedb.benchmark(parameters={"x": range(1, 9)}, device="gpu")
def sticky(x):
    global is_broken
    is_broken = is_broken or x in (2, 5)
    assert not is_broken and os.environ["CUDA_VISIBLE_DEVICES"] == "3"
    return lambda: {"time": x}
)"));
  project.ok({"run", "-f", "sticky.py", "-j", "1"}, {"CUDA_VISIBLE_DEVICES=3"});
  CHECK(sorted(project.trials().where("outcome", "run_failed").column("variant")) == Words{"x_2", "x_5"});
}

TEST_CASE(
    "an edit of a Python file's code or modules starts a revision, and a comment or a wider space does not") {
  const auto file = [](const char* values, const char* rest) {
    return fmt::format(
        "import tunedb, helper\n@tunedb.benchmark(parameters=dict(x={}))\ndef f(x):\n"
        "    return lambda: dict(time=x * helper.SCALE{})\n",
        values, rest);
  };
  const Project project("f.py", file("[1, 2]", ""));
  project.write("helper.py", "SCALE = 1");
  const auto revisions_after_run = [&] {
    project.ok({"run", "-f", "f.py", "-j", "1"});
    return count_distinct(project.rows({"show"}).column("revision"));
  };
  CHECK(revisions_after_run() == 1);
  project.write("f.py", "# A comment.\n" + file("[1, 2, 3]", ""));
  CHECK(revisions_after_run() == 1);
  project.write("helper.py", "SCALE = 2");
  CHECK(revisions_after_run() == 2);
  project.write("f.py", file("[1, 2, 3]", " + 1"));
  CHECK(revisions_after_run() == 3);
}

TEST_CASE("a library is imported once for all workers, with the variables that the file had set by then") {
  const Project project("b.py", python_with(R"(
os.environ["THREADS"] = "3"
import heavy, threaded
@tunedb.benchmark(parameters={"x": [1, 2, 4]}, axes={"n": [1, 2]})
def k(x, n):
    assert heavy.threads == "3" and threaded.helper.is_alive()
    note("workers", os.getpid())
    return lambda: {"time": 1 / x}
)"));
  fs::create_directory(project.path() / "site-packages");
  project.write("site-packages/heavy.py", R"(import os
threads = os.environ.get("THREADS")
print("import", file=open(os.environ["IMPORTS"], "a"))
)");
  // A fork would lose this one's thread, as it would CUDA's.
  project.write("site-packages/threaded.py", R"(import threading
helper = threading.Thread(target=threading.Event().wait, daemon=True)
helper.start()
)");
  project.ok({"search", "-f", "b.py"}, {"PYTHONPATH=" + (project.path() / "site-packages").string(),
                                        "IMPORTS=" + (project.path() / "imports").string()});
  CHECK(project.rows({"best"}).only().at("verified") == "true");
  CHECK(count_distinct(project.lines("workers")) > 20);
  CHECK(project.lines("imports").size() <= 4);
}

TEST_CASE("a worker that starts slowly is used again, but not after a variant that may have left a setting") {
  const auto sweep = [](const std::string& setting, const std::string& reading) {
    const Project project("b.py", python_with(R"(
import errno
time.sleep(0.12)
options = {}
@tunedb.benchmark(parameters={"fast": [0, 1], "tile": range(1, 5)})
def k(fast, tile):
    note("workers", os.getpid())
    )" + setting + R"(
    return lambda: {"time": 1 / tile / (1 + bool()" +
                                              reading + "))}\n"));
    project.ok({"run", "-f", "b.py", "-j", "1"});
    const JsonRows ranking = project.rows({"analyze", "--top", "99"});
    CHECK(ranking.size() == 8);
    for (const JsonRow& row : ranking)
      CHECK(row.number("score") ==
            doctest::Approx(row.number("parameters.tile") * (1 + row.number("parameters.fast"))));
    return count_distinct(project.lines("workers"));
  };
  CHECK(sweep("errno.fast = fast", "errno.fast") <= 3);
  CHECK(sweep("if fast: errno.fast = 1", "hasattr(errno, 'fast')") > 2);
  CHECK(sweep("os.environ.update(dict.fromkeys(['FAST'] * fast, '1'))", "os.getenv('FAST')") > 2);
  CHECK(sweep("options.update(dict.fromkeys(['fast'] * fast))", "options") > 2);
}

TEST_CASE("what base leaves in a spare worker never counts for a variant") {
  const Project project("b.py", python_with(R"(
import errno, threading
threading.Thread(target=time.sleep, args=[1000], daemon=True).start()
time.sleep(0.12)
@tunedb.benchmark(parameters={"tile": range(1, 5)})
def k(tile):
    if tile == 1:
        note("bases", os.getpid())
        errno.fast = 1
    return lambda: {"time": 1 / tile / (1 + hasattr(errno, "fast"))}
)"));
  project.ok({"run", "-f", "b.py", "-j", "2"});
  CHECK(count_distinct(project.lines("bases")) >= 3);
  const JsonRows ranking = project.rows({"analyze"});
  CHECK(ranking.size() == 4);
  for (const JsonRow& row : ranking) {
    if (row.at("variant") != "base")
      CHECK(row.number("score") == doctest::Approx(row.number("parameters.tile") / 2));
  }
}

TEST_CASE("a benchmark can spawn processes that run its own functions") {
  for (const char* file : {"pool.py", "json.py"}) {
    const Project project(file, R"(import multiprocessing, tunedb
def double(x):
    return 2 * x
@tunedb.benchmark
def spread():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(double, [2]) == 4
    return lambda: {"time": 1}
)");
    project.ok({"run", "-f", file});
    CHECK(project.trials().only().at("outcome") == "ok");
  }
}

TEST_CASE("a mistake in a Python file is refused with its line") {
  const auto refusal = [](const std::string& code) {
    return Project("f.py", code).run({"run", "-f", "f.py"});
  };
  check_refused(refusal("import tunedb\nimport absent_package"), 1, {"f.py:2", "absent_package", "python3"});
  check_refused(refusal("def f(:"), 1, {"SyntaxError", "line 1"});
  check_refused(refusal("import tunedb"), 1, {"declares no benchmark"});
  const std::string start = "import tunedb\n@tunedb.benchmark(parameters={'tile': [1]}";
  check_refused(refusal(start + ", base={'tlie': 1})\ndef f(tile): pass"), 1,
                {"f.py:2", "the nearest is tile"});
  check_refused(refusal(start + ")\ndef f(tile): pass"), 1, {"return the function to be timed"});
}

}  // namespace tunedb::test
