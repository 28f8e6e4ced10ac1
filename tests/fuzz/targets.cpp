#include "fuzz/targets.hpp"

#include <sstream>

#include "db/axis_json.hpp"
#include "db/sample_codec.hpp"
#include "db/store.hpp"
#include "driver/search/allowed.hpp"
#include "driver/targets/cmake/batch/batch_errors.hpp"
#include "driver/targets/cmake/recipe.hpp"
#include "driver/targets/cmake/registry.hpp"
#include "driver/targets/cmake/source_text.hpp"
#include "driver/targets/command/manifest.hpp"
#include "driver/targets/command/shell_line.hpp"
#include "report/measured.hpp"
#include "report/ranking.hpp"

namespace tunedb::test {
namespace {

const TemporaryDirectory scratch;

fs::path saved(const char* name, std::string_view bytes) {
  write_file(scratch / name, bytes);
  return scratch / name;
}

void read_results(std::string_view bytes) {
  Results results({saved("results", bytes)});
  std::ostringstream text;
  const auto out = markdown_output(text);
  write_ranking({results}, {.alpha = 0.05}, *out);
  write_measurements({results}, *out);
  out->finish();
}

std::string small_database() {
  const fs::path path = scratch / "small.db";
  fs::remove(path);
  {
    Store store(path);
    Sweep sweep{.benchmark = "b", .space = Space::parse("X|x=1:2:1")};
    const uint32_t subbench =
        sweep.add_subbench({"s", {{"N{io}", AxisKind::integer, true, {{"4"}, {"8"}}}}, true});
    const uint32_t state = sweep.add_state(subbench, {{"N{io}", "4", true}});
    sweep.add_workload({});
    store.save(sweep);
    for (const char* variant : {"base", "x_1"}) {
      store.add(sweep, {.trial = {.variant = variant, .measurements = {{.state = state, .center = 2}}},
                        .samples = {pack({{1, 2, 3}, {5, 5, 5}})}});
    }
  }
  return read_file(path);
}

constexpr const char* nvbench_result = R"({"meta":{"argv":["./b.base"]},
"devices":[{"id":0,"name":"G","number_of_sms":2,"global_memory_bus_bandwidth":9}],
"benchmarks":[{"name":"s","axes":[
 {"name":"N{io}","type":"int64","flags":"pow2","values":[{"input_string":"4","value":16}]},
 {"name":"X","type":"float64","flags":"","values":[{"input_string":"0.5","value":0.5}]}],
"states":[{"device":0,"axis_values":[{"name":"N{io}","value":"16"},{"name":"X","value":"0.5"}],"is_skipped":false,
"summaries":[{"tag":"nv/cold/sample_size","data":[{"name":"value","value":"9"}]},
 {"tag":"nv/cold/time/gpu/mean","data":[{"name":"value","value":"0.1"}]}]}]}]})";

void read_condition(std::string_view text) {
  parse_condition(text, Space::parse("A|a=1:9:1,B|b=-4:4:2"))({3, -2});
}

void read_registry(std::string_view bytes) {
  const Registry registry(saved("cccl_meta_bench.csv", bytes).parent_path());
  for (const std::string& name : registry.benchmarks()) registry.space(name).exact_size();
}

void read_tuning_manifest(std::string_view text) {
  for (const CommandBenchmark& benchmark : parse_manifest(text, "tunedb.toml"))
    fill_placeholders(benchmark.run, benchmark.values_of(nullptr));
}

void read_recipe(std::string_view commands) {
  const Recipe recipe("t.variant", commands);
  recipe.flags();
  recipe.script("/build", "/private", "-g");
}

void read_source(std::string_view text) {
  Declarations declarations;
  for (const SourceLine& line : source_lines(text)) declarations.add(line);
  batch_errors_in(text, {{{"A", "1"}}, {{"A", "256"}}});
}

}  // namespace

std::vector<FuzzTarget> fuzz_targets() {
  return {
      {"samples", [](std::string_view bytes) { unpack({std::string(bytes), {}}); },
       pack({{1e-3F, 1e-3F, 2e-3F, 1.5e-3F, 7}}).times},
      {"nvbench", read_results, nvbench_result},
      {"database", read_results, small_database()},
      {"axis", [](std::string_view text) { AxisFilter::parse(text).accepts({"N", "4", true}); },
       "N{io}[pow2]=[2:8:2]"},
      {"stored_axes", [](std::string_view text) { axes_from_json(text); },
       axes_json({{"T", AxisKind::type, false, {{"I8", "int8_t"}}}})},
      {"condition", read_condition, "not (a * b <= 8 || a % 2 == 0) and (a << 1) / -b in (1, 2.5)"},
      {"registry", read_registry, "ctk_version,13\ncccl_revision,v1\nb.c,A|a=1:9:2,B|b=-4:4:1\nplain\n"},
      {"manifest", read_tuning_manifest,
       "[[benchmark]]\nname='a'\nrun=\"x '{t}' $({n}) {u}\"\nparameters={t=['a "
       "b',2.5],u='1:9:*2'}\naxes.n='1:3:1'\n"
       "base.u=2\nwhere='u<8'\nmetrics.time={regex='(.)',unit='ms'}\n"},
      {"source", read_source,
       "namespace a::b { int f(R\"x(/*)x\", '\\'', 1'0); } // \\\n\n#if 1\ntunedb_v1_/k.cu(1): error: no\n"},
      {"recipe", read_recipe,
       "cc '-include/b d/t.variant.h' -MF C/t.variant.dir/a.o.d -o C/t.variant.dir/a.o -c a.c\n"
       ": && cc C/t.variant.dir/a.o -o bin/t.variant \"-Wl,-rpath,\\$ORIGIN\" && :\n"}};
}

}  // namespace tunedb::test
