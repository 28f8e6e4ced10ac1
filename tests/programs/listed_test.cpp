// Listed variants and states, conditions on axes, and the values that emitted code gives back. Times are
// simulated.
#include "model/condition.hpp"
#include "programs/project.hpp"

namespace tunedb::test {

TEST_CASE("only the listed variants and states of a manifest are measured and ranked") {
  const auto manifest = [](const std::string& last_variant, const std::string& last_state) {
    return fmt::format(R"toml([[benchmark]]
name = "p"
build = "echo {{opt}} >{{out}}/flags"
run = "echo took $(({{m}} * {{n}} * 64 / {{tile}}))"
variants = [{{ tile = 16, opt = "-O2" }}, {{ opt = "-O3 -g", tile = 32 }}{}]
states = [{{ m = 1, n = 8 }}{}]
metrics.time = {{ regex = 'took (\S+)', unit = "ms" }}
)toml",
                       last_variant, last_state);
  };
  const Project project("tunedb.toml", manifest(R"(, { tile = 64, opt = "-O2" })", ", { m = 4, n = 2 }"));
  CHECK(project.rows({"list", "-a", "m=1"}).only().at("variants") == "3");
  project.ok({"search"});
  CHECK(count_distinct(project.rows({"show"}).column("variant")) == 3);
  CHECK(sql(project.path() / "cccl_meta_bench.db", "SELECT id FROM state").size() == 2);
  CHECK(project.rows({"best"}).only().at("parameters.tile") == "64");
  CHECK_HAS(project.ok({"best", "--emit", "command"}).out,
            "\necho -O2 >./flags\necho took $(({m} * {n} * 64 / 64))\n");

  project.write("tunedb.toml", manifest("", ""));
  project.ok({"search"});
  CHECK(project.rows({"best"}).only().at("parameters.opt") == "-O3 -g");
  project.write("tunedb.toml", manifest(", { tile = 8 }", ""));
  check_refused(project.run({"list"}), 1, {"tunedb.toml:5", "item 3 has other names"});
}

TEST_CASE("a condition may name an axis, and emitted Python takes and gives the very objects") {
  const Project project("b.py", R"(import tunedb
@tunedb.benchmark(variants=[{"tile": 1, "shape": (1, 1), "limit": 9, "flag": False},
                            {"tile": 2, "shape": (2, 4), "limit": None, "flag": True},
                            {"tile": 8, "shape": (1, 1), "limit": None, "flag": False}],
                  states=[{"n": 4, "kind": int}, {"n": 64, "kind": float}], where="tile ** 2 <= max(n // 2, 4) * 2")
def f(tile, shape, limit, flag, n, kind):
    assert tile <= n and type(flag) is bool and type(shape) is tuple
    return lambda: {"time": 1 / tile}
)");
  project.ok({"run", "-f", "b.py"});
  CHECK(project.trials().where("outcome", "run_failed").empty());
  project.write("table.py", project.ok({"dispatch", "--emit", "python"}).out);
  CHECK(
      output_of({"python3", "-c",
                 "import table; print(table.choose(n=4, kind=int), table.choose(n=64, kind=float)['tile'])"},
                project.path()) == "{'tile': 2, 'shape': (2, 4), 'limit': None, 'flag': True} 8\n");
}

TEST_CASE("conditions take //, **, min and max as Python does") {
  const Space space = Space::parse("A|a=7:7:1");
  for (const char* text : {"a // 2 == 3", "-a // 2 == -4", "2 ** 3 ** 2 == 512", "-a ** 2 == -49",
                           "2 ** -1 == 0.5", "min(a, 9, 8) == 7", "max(a, 9) * 2 == 18"})
    CHECK_MESSAGE(parse_condition(text, space)({7}), text);
  CHECK_THROWS_AS(parse_condition("min(a) > 1", space), UsageError);
}

}  // namespace tunedb::test
