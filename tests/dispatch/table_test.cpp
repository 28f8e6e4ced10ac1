#include "model/sweep.hpp"
#include "synthetic.hpp"

namespace tunedb::test {
namespace {

// A database of synthetic sweeps, and `dispatch` on it.
struct SyntheticResults {
  explicit SyntheticResults(const std::vector<SyntheticSweep>& sweeps) {
    for (const SyntheticSweep& sweep : sweeps) sweep.store_in(file);
  }
  Words command(const Words& flags) const { return Words{"dispatch", file} + flags; }
  JsonRows table(const Words& flags = {}) const { return rows(command(flags)); }

  std::string in_python(const std::string& expression, const Words& flags = {}) const {
    write_file(folder / "table.py", succeed(command(flags + Words{"--emit", "python"})).out);
    return std::string(
        trim(output_of({"python3", "-c", "from table import *; print(" + expression + ")"}, folder.path())));
  }
  void compile(const std::string& source, const Words& flags = {}) const {
    write_file(folder / "table.hpp", succeed(command(flags + Words{"--emit", "cpp"})).out);
    write_file(folder / "user.cpp", "#include \"table.hpp\"\n#include \"table.hpp\"\n" + source);
    output_of({"c++", "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", "user.cpp"},
              folder.path());
  }

  const TemporaryDirectory folder;
  const fs::path file = folder / "results.db";
};

// Each of v_1 to v_3 is the best on one device, and v_4 and v_5 are compromises.
std::vector<SyntheticSweep> three_devices() {
  const std::vector<std::pair<Device, std::vector<double>>> times = {
      {{.name = "New One (1, 2, eccon)", .architecture = 130}, {4, 1, 3, 3, 1.2, 1.3}},
      {{.name = "New Two (1, 2, eccon)", .architecture = 130}, {4, 3, 1, 3, 1.2, 1.3}},
      {{.name = "A100-SXM4-80GB (5120, 108, eccon)"}, {4, 3, 3, 1, 3, 1.3}}};
  std::vector<SyntheticSweep> sweeps;
  sweeps.reserve(times.size());
  for (const auto& [device, own] : times) {
    sweeps.push_back({{whole_axis("size", {1})},
                      {int64_t{1}, int64_t{2}, int64_t{3}, int64_t{4}, int64_t{5}},
                      [of_device = own](size_t variant, const Point&) { return of_device[variant]; },
                      device});
  }
  return sweeps;
}

}  // namespace

TEST_CASE("the table has the fewest variants, and its limit is where their times cross") {
  const SyntheticResults results({crossing_sweep()});
  const JsonRows table = results.table();
  CHECK(table.column("variant") == Words{"v_1", "v_2"});
  CHECK(parse_real(table[0].at("when").substr(std::string("size <= ").size())).value() ==
        doctest::Approx(1000).epsilon(0.04));
  CHECK(table[0].at("parameters.v") == "1");
  CHECK(table[1].number("slowdown") == 0);
  CHECK(table[1].number("speedup") == doctest::Approx(2));
  CHECK(table[1].number("speedup_over_single") == doctest::Approx(1.25));
  CHECK_HAS(succeed(results.command({})).out, "between measurements at 100 and 10000");
  CHECK(results.table({"--states"}).column("best") == Words{"v_1", "v_1", "v_2", "v_2"});

  for (const Words& one : {Words{"--max-variants", "1"}, {"--max-slowdown", "30%"}, {"--by", "device"}}) {
    const JsonRow row = results.table(one).only();
    CHECK(row.at("when") + row.at("variant") == "alwaysv_3");
    CHECK(row.number("slowdown") == doctest::Approx(0.25));
  }
  CHECK(results.table({"--max-variants", "3"}).size() == 2);
  CHECK(results.table({"--where", "v != 1"}).column("variant") == Words{"v_3", "v_2"});
  CHECK_HAS(succeed(results.command({"--max-variants", "1", "--max-slowdown", "5%"})).err,
            "raise --max-variants");
  CHECK_HAS(succeed(results.command({"--by", "sise"})).err, "no axis 'sise'");
  succeed(results.command({"--plot", results.folder / "chart.svg"}));
  CHECK_HAS(read_file(results.folder / "chart.svg"), "v_2");
  check_refused(tunedb(results.command({"--emit", "cpp", "--namespace", "a;b"})), 2, {"--namespace"});
  check_refused(tunedb(results.command({"--jobs", "2"})), 2, {"add --refine"});
}

TEST_CASE("noise makes no branch, and a real difference of the same size does") {
  std::vector<Value> values;
  for (int64_t value = 1; value <= 30; ++value) values.emplace_back(value);
  SyntheticSweep sweep{{whole_axis("size", {1, 2, 3, 4, 5, 6, 7, 8}), text_axis("T{ct}", {"I8", "F32"})},
                       values,
                       [](size_t, const Point&) { return 1.0; }};
  sweep.noise = 0.2;
  SyntheticSweep other = sweep;
  other.device.name = "Other";
  for (const Words& flags : {Words{}, {"--max-slowdown", "0"}, {"--max-variants", "4"}}) {
    const JsonRows table = SyntheticResults({sweep, other}).table(flags);
    CHECK(table.column("when") == Words{"always", "always"});
    CHECK(table[0].at("variant") == table[1].at("variant"));
  }
  sweep.noise = 0.005;
  sweep.time_of = [](size_t variant, const Point& point) {
    return variant == (point[1].value == "I8" ? 7U : 9U) ? 0.9 : 1;
  };
  const JsonRows table = SyntheticResults({sweep}).table();
  CHECK(table.column("when") == Words{"T == I8", "T != I8"});
  CHECK(table.column("variant") == Words{"v_7", "v_9"});
}

TEST_CASE("base is a candidate, and a variant gets no size beyond the last that it can do") {
  SyntheticSweep sweep = crossing_sweep();
  sweep.time_of = [](size_t variant, const Point& point) {
    return variant == 0 ? 1 : *point[0].number() > 100 ? unknown : 0.5 * static_cast<double>(variant);
  };
  const SyntheticResults results({sweep});
  CHECK(results.table().column("when") == Words{"size <= 100", "size > 100"});
  CHECK(results.table().column("variant") == Words{"v_1", "base"});
  CHECK(results.in_python("choose(size=100), choose(size=101)") == "{'v': 1} {}");
  CHECK_HAS(succeed(results.command({"--emit", "cpp"})).err, "is_base");
  results.compile("static_assert(tunedb_dispatch::demo::choose({101}).is_base);");
}

TEST_CASE("a rule that may not see the size picks by type alone") {
  SyntheticSweep sweep = crossing_sweep();
  sweep.axes.push_back(text_axis("T{ct}", {"I8", "I16", "F32"}));
  sweep.time_of = [crossing = sweep.time_of](size_t variant, const Point& point) {
    return point[1].value == "F32" && variant == 2 ? 0.5 : crossing(variant, point);
  };
  const JsonRows table = SyntheticResults({sweep}).table({"--by", "T"});
  CHECK(table.column("when") == Words{"T == F32", "T != F32"});
  CHECK(table.column("variant") == Words{"v_2", "v_3"});
}

TEST_CASE("a device gets its model's rule, then its architecture's, then one that is good on all") {
  const SyntheticResults results(three_devices());
  CHECK(results.table().column("variant") == Words{"v_1", "v_2", "v_3"});
  const std::string answers =
      "*[choose(**k)['v'] for k in [dict(device='NVIDIA New Two'), dict(device='New One (1, 2, eccon)', "
      "architecture=80), "
      "dict(device='X', architecture=(13, 0)), dict(architecture='sm_80'), dict(architecture=75), {}]]";
  CHECK(results.in_python(answers) == "2 1 4 3 5 5");
  CHECK(results.in_python("*sorted(VARIANTS)", {"--max-variants", "2"}) == "v_3 v_4");
  results.compile(R"(
      using namespace tunedb_dispatch::demo;
      static_assert(choose({}, "NVIDIA New Two", 130).v == 2 && choose({}, "X", 130).v == 4);
      static_assert(choose({}, "X", 80).v == 3 && choose({}).v == 5);
      template <int V> constexpr int kernel() { return 10 * V; }
      static_assert(call({}, [](auto variant) { return kernel<decltype(variant)::v>(); }, "New One") == 10);)");
  succeed(results.command({"--plot", results.folder / "chart.svg"}));
  CHECK_HAS(read_file(results.folder / "chart.svg"), "New Two");

  for (const auto& [flags, schema] : std::vector<std::pair<Words, std::string>>{
           {{"--emit", "json"}, "dispatch"},
           {{"--format", "json"}, "rows/dispatch"},
           {{"--states", "--format", "json"}, "rows/dispatch-states"}}) {
    write_file(results.folder / "out.json", succeed(results.command(flags)).out);
    output_of({"/usr/bin/python3", "-m", "jsonschema", "-i", results.folder / "out.json",
               source_folder() / "schema" / (schema + ".schema.json")});
  }
  CHECK(architecture_of({"RTX A4000 (256, 48, eccoff)"}) == 86);
  CHECK(architecture_of({"RTX A1000"}) == 0);
}

TEST_CASE("emitted names stay the same as the database grows") {
  const SyntheticResults results({crossing_sweep()});
  const std::string user = "static_assert(tunedb_dispatch::demo::choose({5}, \"Synthetic\").v == ";
  results.compile(user + "1);");
  SyntheticSweep edited = crossing_sweep();
  edited.revision = "two";
  edited.base_values = {int64_t{8}};
  edited.time_of = [](size_t variant, const Point&) { return variant == 0 ? 1 : 2; };
  edited.store_in(results.file);
  three_devices().front().store_in(results.file);
  edited.benchmark = "second";
  edited.store_in(results.file);
  results.compile(user + "8);");
  results.compile("static_assert(my::own::choose({5}).v == 1);",
                  {"-R", "demo", "--revision", "one", "--namespace", "my::own"});
  check_refused(tunedb(results.command({"--emit", "python"})), 2, {"demo and second", "-R"});
  CHECK(results.in_python("[s['revision'] for s in SOURCES]", {"-R", "demo"}) == "['two', 'one']");
}

TEST_CASE("users' text stays text in emitted code") {
  const std::string odd = "a\"\"\" b\\ ?\?/ */ {x} \xc3\xa9\\";
  SyntheticSweep sweep{
      {text_axis("class", {odd, "plain"}), whole_axis("2 d", {1}), text_axis("device", {"x"})},
      {odd, std::string("-O2")},
      [&](size_t variant, const Point& point) {
        return variant == (point[0].value == odd ? 1U : 2U) ? 1 : 2;
      },
      {odd + "\n#error"},
      "int\n" + odd};
  const SyntheticResults results({sweep});
  write_file(results.folder / "odd.txt", odd);
  CHECK(results.in_python("(odd := open('odd.txt', encoding='utf-8').read()) == choose(**{'class': "
                          "odd})['v'], choose(**{'class': 1, 'device': 'x'})") == "True {'v': '-O2'}");
  results.compile(
      "constexpr std::string_view odd = R\"raw(" + odd +
          ")raw\";\nstatic_assert(n::choose({odd}).v == odd);\n"
          "static_assert(n::choose({}).v == \"-O2\" && n::Axes{}.class_.empty() && n::Axes{}.n2_d == 0);",
      {"--namespace", "n"});
}

TEST_CASE("a header's names depend neither on the winner nor on other results") {
  SyntheticSweep sweep = crossing_sweep();
  sweep.axes.push_back(text_axis("T{ct}", {"I8"}));
  const SyntheticResults results({sweep});
  const Words header = {"best", results.file, "--emit", "header"};
  const auto names = [&](const Words& flags) {
    const std::string text = succeed(header + flags).out;
    Words found;
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with("#define ")) found.emplace_back(split(line, ' ')[1]);
    }
    return found;
  };
  const Words stable = {"--suffix", "workload", "--device", "Synthetic"};
  CHECK(names({}) == Words{"TUNE_BASE", "TUNE_v", "TUNE_T"});
  CHECK(names(stable) == Words{"TUNE_BASE_I8", "TUNE_v_I8", "TUNE_T_I8"});
  CHECK_HAS(succeed(header + stable).out, "TUNE_BASE_I8 0");

  sweep.revision = "two";
  sweep.time_of = [](size_t variant, const Point&) { return static_cast<double>(variant + 1); };
  sweep.store_in(results.file);
  sweep.device.name = "Other";
  sweep.base_values = {int64_t{8}};
  sweep.store_in(results.file);
  CHECK(names(stable) == Words{"TUNE_BASE_I8", "TUNE_v_I8", "TUNE_T_I8"});
  CHECK_HAS(succeed(header + stable).out, "TUNE_BASE_I8 1");
  CHECK_HAS(succeed(header + stable).err, "declares no values");
  CHECK(names({"--device", "Synthetic", "--revision", "two"}) == Words{"TUNE_BASE", "TUNE_v", "TUNE_T"});
  CHECK_HAS(succeed(header + Words{"--device", "Other"}).out, "#define TUNE_BASE 1\n#define TUNE_v 8\n");
  CHECK(names({"--suffix", "device,benchmark", "--device", "Other"}).at(1) == "TUNE_v_DEMO_OTHER");
  check_refused(tunedb(header), 1, {"the same names", "give --suffix device,", "--device"});
  check_refused(tunedb(header + Words{"--suffix", "revision"}), 2, {"workload"});
}

TEST_CASE("a header holds a value whole, or is refused") {
  const auto header_with = [](const std::string& value) {
    const SyntheticResults results({{{whole_axis("size", {1})}, {value}, [](size_t variant, const Point&) {
                                       return variant == 0 ? 2.0 : 1.0;
                                     }}});
    return tunedb({"best", results.file, "--emit", "header"});
  };
  for (const char* value : {"dir\\", "a\nb", "tcp://host", "a /* b", "it's", "a##b", R"("a\")"})
    check_refused(header_with(value), 1, {"cannot be the value of the macro TUNE_v", "--format json"});
  for (const std::string value : {"unsigned int", R"("tcp://host")", "'/'", "1'000", R"("a\\")", "a/b"})
    CHECK_HAS(header_with(value).out, "#define TUNE_v " + value + '\n');
}

}  // namespace tunedb::test
