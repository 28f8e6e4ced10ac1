#include "programs/project.hpp"

// The loop that gives turns, under a card's limits and the user's. The times are simulated unless a test says
// otherwise.
namespace tunedb::test {
namespace {

// A card with room for $PLACES processes. Each keeps its place until it ends, as it does a CUDA context.
const std::string crowded_card = R"(import fcntl, os, tunedb
held = []
def take_place():
    for i in range(0 if held else int(os.environ["PLACES"])):
        place = open(f"place{i}", "w")
        try:
            fcntl.flock(place, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return held.append(place)
        except OSError:
            place.close()
    assert held, "words that no library uses"
@tunedb.benchmark(parameters={"v": range(1, 13)}, axes={"n": [1, 2]}, device="gpu")
def k(v, n):
    take_place()
    assert v != 5, "five is wrong"
    return lambda: {"time": n * (1 + abs(v - 9))}
)";

}  // namespace

TEST_CASE("on a full or an exclusive card, only a variant that also fails alone is stored as failed") {
  for (const char* places : {"PLACES=3", "PLACES=1"}) {
    const Project project("b.py", crowded_card);
    const Words card = {places, "CCCL_BENCH_GPU=Simulated"};
    project.ok({"search", "-f", "b.py", "-j", "8", "--no-screening"}, card);
    const JsonRow failure = project.trials().where("outcome", "run_failed").only();
    CHECK(failure.at("variant") == "v_5");
    CHECK_HAS(failure.at("message"), "five is wrong");
    const JsonRow best = project.rows({"best"}).only();
    CHECK(best.at("variant") == "v_9");
    CHECK(best.at("verified") == "true");
    CHECK(best.number("score") == doctest::Approx(9));

    const Ran ab = project.ok({"ab", "b.py", "b.py", "--cmp-variant", "v_2", "--format", "json"}, card);
    CHECK(parse_rows(ab.out).column("status") == Words{"FAST", "FAST"});
  }
}

TEST_CASE("a fault that reaches the other processes, as under MPS, fails only the variant that caused it") {
  const Project project("b.py", R"(import fcntl, tunedb
clients = open("clients", "a+")
try:
    fcntl.flock(clients, fcntl.LOCK_EX | fcntl.LOCK_NB)
    clients.truncate(0)
except OSError:
    pass
fcntl.flock(clients, fcntl.LOCK_SH)
@tunedb.benchmark(parameters={"v": range(1, 7)}, device="gpu")
def k(v):
    def launch():
        if v == 3: print("fault", file=clients, flush=True)
        assert not open("clients").read(), "the server has faulted"
        return {"time": 1 / v}
    return launch
)");
  const Ran ran = project.ok({"run", "-f", "b.py", "-j", "6"}, {"CCCL_BENCH_GPU=Simulated"});
  CHECK(project.trials().where("outcome", "run_failed").column("variant") == Words{"v_3"});
  CHECK(project.trials().where("outcome", "ok").size() == 5);
  CHECK_FALSE(contains(ran.err, "at a time"));
}

TEST_CASE("a command that fails once, and not again by itself, is measured") {
  const Project project("tunedb.toml",
                        R"toml([[benchmark]]
name = "once"
run = "if [ {x} = 2 ] && mkdir failed; then exit 1; fi; echo took $((4 / {x}))"
parameters = { x = [1, 2] }
metrics.time = { regex = 'took (\S+)', unit = "us" }
)toml");
  project.ok({"run"});
  CHECK(fs::exists(project.path() / "failed"));
  CHECK(project.trials().column("outcome") == Words{"ok", "ok"});
}

TEST_CASE("a full disk stops a Python sweep, and fails no variant") {
  const Project project("b.py", R"(import os, tunedb
@tunedb.benchmark(parameters={"x": [1, 2]})
def k(x):
    if x == 2 and "FULL" in os.environ:
        os.write(os.open("/dev/full", os.O_WRONLY), b"kernel")
    return lambda: {"time": 1 / x}
)");
  check_refused(project.run({"run", "-f", "b.py"}, {"FULL=1"}), 1, {"is full"});
  project.ok({"run", "-f", "b.py"});
  CHECK(project.trials().column("outcome") == Words{"ok", "ok"});
}

TEST_CASE("a pause of tunedb is no sample, and no time-out") {
  // The times are real. The first untraced process of the variant suspends tunedb, and wakes it later.
  const Project project("tunedb.toml", R"([[benchmark]]
name = "paused"
run = "if [ {x} = 2 ] && grep -q 'TracerPid:.0' /proc/$$/status && mkdir mark; then kill -STOP $PPID; sleep 6; kill -CONT $PPID; sleep 0.1; fi"
parameters = { x = [1, 2] }
)");
  project.ok({"run", "--run-timeout", "5"});
  const JsonRow shown = project.rows({"show", "--variant", "x_2"}).only();
  CHECK(shown.number("time") * shown.number("samples") < 6);
  CHECK(project.trials().column("outcome") == Words{"ok", "ok"});
}

TEST_CASE("the output of a timed command is not collected, unless the command fails") {
  const Project project("tunedb.toml", R"([[benchmark]]
name = "writer"
run = "test -c /dev/stdout -a {x} = 1 || { echo the cause; exit 1; }"
parameters = { x = [1, 2] }
)");
  project.ok({"run"});
  CHECK(project.trials().where("variant", "base").only().at("outcome") == "ok");
  CHECK_HAS(project.trials().where("variant", "x_2").only().at("message"), "the cause");
}

TEST_CASE("the time limit ends a verification, and the next search takes it up") {
  const Project project("b.py", R"(import os, time, tunedb
@tunedb.benchmark(parameters={"x": [1, 2]})
def k(x):
    time.sleep(1000 * os.path.exists("slow"))
    return lambda: {"time": 1 / x}
)");
  project.ok({"search", "-f", "b.py", "--no-verify"});
  project.write("slow", "");
  CHECK_HAS(project.ok({"search", "-f", "b.py", "--time-limit", "3"}).err, "the time was up");
  CHECK(project.rows({"best"}).only().at("verified") == "false");
  fs::remove(project.path() / "slow");
  project.ok({"search", "-f", "b.py"});
  CHECK(project.rows({"best"}).only().at("verified") == "true");
}

TEST_CASE("scores are right on a timer that ticks about every microsecond") {
  const Project project("b.py", R"(import itertools, math, tunedb
@tunedb.benchmark(parameters={"us": [6.8, 6.3, 5.75, 6.19]})
def k(us):
    phases = (i * 0.618034 % 1 for i in itertools.count())
    return lambda: {"time": math.floor(us / 1.024 + next(phases)) * 1.024e-6}
)");
  for (const char* command : {"run", "verify"}) {
    project.ok({command, "-f", "b.py"});
    for (const JsonRow& row : project.rows({"analyze"}))
      CHECK(row.number("score") == doctest::Approx(6.8 / row.number("parameters.us")).epsilon(0.005));
  }
}

}  // namespace tunedb::test
