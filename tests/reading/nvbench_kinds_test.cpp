#include "db/formats/nvbench_json.hpp"
#include "driver/targets/nvbench/state_arguments.hpp"
#include "reading/nvbench_file.hpp"

namespace tunedb::test {
namespace {

using nlohmann::json;

json summary_of(const std::string& tag, const std::string& value) {
  return {{"tag", tag}, {"data", {{{"name", "value"}, {"value", value}}}}};
}

// A benchmark with one axis, and one state at the value 1.
json entry_of(const std::string& name, const std::string& axis, const std::vector<json>& summaries = {}) {
  const json state = {{"axis_values", {{{"name", axis}, {"value", "1"}}}}, {"summaries", summaries}};
  return {{"name", name},
          {"axes", {{{"name", axis}, {"type", "int64"}, {"values", {{{"input_string", "1"}}}}}}},
          {"states", json::array({state})}};
}

std::string result_of(const std::vector<json>& entries, const Words& arguments = {}) {
  return json{{"meta", {{"argv", Words{"./demo"} + arguments}}}, {"benchmarks", entries}}.dump();
}

Words subbenches_in(const nvbench::Result& result) {
  Words names;
  for (const nvbench::StateResult& state : result.states) names.push_back(state.subbench);
  return names;
}

// Writes one state of an executable, with samples.
std::string write_run(const fs::path& path, const std::string& executable, double seconds) {
  const std::string file = NvbenchFile(path).add({{"N", "1"}}, seconds).write();
  write_file(file, replace_all(read_file(file), "demo.base", executable));
  return file;
}

// As NVBench adds columns, the second benchmark's axes follow the first one's summaries.
const std::string two_benchmarks_csv =
    "Benchmark,Device,Device Name,N (pow2),N,Skipped,Items,Samples,CPU Time (sec),Noise,GPU Time (sec),Noise,"
    "BWUtil,Samples,Batch GPU (sec),Load,Hits\n"
    "fill,0,NVIDIA L4,2^4,16,No,16,500,1.5e-05,0.1,1e-05,0.01,0.25,900,8e-06,,\n"
    "fill,0,NVIDIA L4,2^5,32,Yes,,,,,,,,,,,\n"
    "probe,0,NVIDIA L4,,,No,,300,4.5e-05,0.1,4e-05,0.02,,,,0.5,71\n"
    "probe,0,NVIDIA L4,,,No,,200,6.5e-05,0.1,6e-05,inf,,,,0.75,93\n";

}  // namespace

TEST_CASE("batch times are shown, compared and imported apart from cold ones") {
  const TemporaryDirectory folder;
  const auto write = [&](const std::string& name, const std::string& time) {
    const json cold = summary_of("nv/cold/time/gpu/mean", "0.002");
    const json batch = summary_of("nv/batch/time/gpu/mean", time);
    const json count = summary_of("nv/batch/sample_size", "500");
    write_file(folder / name,
               result_of({entry_of("hot", "N", {batch, count}), entry_of("both", "N", {cold, batch})}));
    return (folder / name).string();
  };
  const std::string before = write("a.json", "0.001");
  const JsonRow hot = rows({"show", before}).where("subbench", "hot (batch)").only();
  CHECK(hot.number("time") == 0.001);
  CHECK(hot.at("samples") == "500");
  const JsonRows compared = rows({"compare", before, write("b.json", "0.0015")});
  CHECK(compared.size() == 3);
  CHECK(compared.where("status", "SLOW").column("subbench") == Words{"hot (batch)", "both (batch)"});

  const fs::path database = folder / "all.db";
  CHECK(rows({"import", write("cold.json", ""), "--db", database}).only().at("measurements") == "1");
  CHECK(rows({"import", before, "--db", database}).only().at("measurements") == "2");
}

TEST_CASE("a file that yields no rows says why") {
  const TemporaryDirectory folder;
  const fs::path file = folder / "r.json";
  write_file(file, result_of({entry_of("j", "N", {summary_of("nv/cold/time/gpu/mean", "0e-20")})}));
  CHECK_HAS(tunedb({"show", file}).err,
            "1 state a time of zero or less, which is left out, as for demo.j[N=1]");
  write_file(file, result_of({entry_of("j", "N", {summary_of("own/time", "1")})}));
  CHECK_HAS(tunedb({"import", file, "--db", folder / "r.db"}).err, "demo.j[N=1]: Nothing was timed");
  write_file(file, result_of({}));
  CHECK_HAS(tunedb({"show", file}).err, "holds no states");

  const json of_march = {{"name", "Average GPU Time (Cold)"},
                         {"values", {{{"name", "value"}, {"value", 2.5e-4}}}}};
  write_file(file, result_of({entry_of("j", "N", {of_march})}));
  CHECK(rows({"show", file}).only().number("time") == 2.5e-4);
}

TEST_CASE("benchmarks that share a name are selected and recognized apart") {
  const json rows_entry = entry_of("insert", "Rows");
  const json load_entry = entry_of("insert", "Load");
  const auto declared = nvbench::parse_benchmark_list(result_of({rows_entry, load_entry, rows_entry}));
  CHECK(state_arguments(declared, {{0, {{"Rows", "1"}}}, {2, {{"Rows", "1"}}}}) ==
        Words{"-b", "insert", "-b", "2"});

  const std::string selected =
      result_of({rows_entry, rows_entry, rows_entry}, {"-b", "2", "-b", "insert", "-b", "2"});
  CHECK(subbenches_in(nvbench::parse_result(selected, declared)) == Words{"insert#3", "insert", "insert#3"});
  CHECK(subbenches_in(nvbench::parse_result(result_of({load_entry}), declared)) == Words{"insert#2"});
  const std::string twice = result_of({rows_entry, rows_entry});
  CHECK(subbenches_in(nvbench::parse_result(twice, {declared.front()})) == Words{"insert", "insert"});
  CHECK(subbenches_in(nvbench::parse_result(twice)) == Words{"insert", "insert#2"});
  CHECK(subbenches_in(nvbench::parse_result(result_of({rows_entry, rows_entry}, {"-b", "0", "-b", "0"}))) ==
        Words{"insert", "insert"});
}

TEST_CASE("two folders are compared file by file, and one is read as its files") {
  const TemporaryDirectory folder;
  write_run(folder / "old/small.json", "join", 1e-3);
  write_run(folder / "old/large.json", "join", 5e-3);
  write_run(folder / "new/small.json", "join_v2", 1.2e-3);
  write_run(folder / "new/large.json", "join_v2", 5e-3);
  write_file(folder / "old/compile_commands.json", "[]");
  const JsonRows compared = rows({"compare", folder / "old", folder / "new"});
  CHECK(compared.column("benchmark") == Words{"large", "small"});
  CHECK(compared.column("status") == Words{"SAME", "SLOW"});

  const fs::path database = folder / "all.db";
  CHECK(rows({"import", folder / "old", "--db", database}).only().at("measurements") == "2");
  CHECK(rows({"import", folder / "old/small.json", "--db", database}).only().at("measurements") == "0");
  check_refused(tunedb({"show", folder.path()}), 1, {"holds no readable JSON"});
  write_file(folder / "new/crashed.json", "");
  check_refused(tunedb({"compare", folder / "old", folder / "new"}), 1, {"crashed.json is empty"});
}

TEST_CASE("a variant's file is ranked against base's") {
  const TemporaryDirectory folder;
  const std::string base = write_run(folder / "a.json", "k.base", 2e-3);
  const std::string fast = write_run(folder / "fast.json", "k.variant", 1e-3);
  const JsonRow winner = rows({"best", fast, base}).only();
  CHECK(winner.at("variant") == "variant");
  CHECK(winner.number("score") == doctest::Approx(2).epsilon(0.01));

  write_run(folder / "slow.json", "k.variant", 4e-3);
  const JsonRows ranking = rows({"analyze", folder.path(), "--alpha", "0.05"});
  CHECK(ranking.column("variant") == Words{"fast", "base", "slow"});
  CHECK(ranking.back().number("score") == doctest::Approx(0.5).epsilon(0.01));
}

TEST_CASE("NVBench's CSV is read, also after a spreadsheet saved it") {
  const TemporaryDirectory folder;
  const fs::path file = folder / "r.csv";
  write_file(file, two_benchmarks_csv);
  const JsonRows all = rows({"show", file});
  REQUIRE(all.size() == 4);
  const JsonRow fill = all.where("subbench", "fill").only();
  CHECK(fill.number("time") == 1e-5);
  CHECK(fill.number("noise") == 0.01);
  CHECK(fill.number("bandwidth") == 0.25);
  CHECK(fill.at("samples") == "500");
  CHECK(fill.at("axes.N[pow2]") == "4");
  CHECK(all.where("subbench", "fill (batch)").only().at("samples") == "900");
  const JsonRows probe = all.where("subbench", "probe");
  CHECK(probe.column("axes.Load") == Words{"0.5", "0.75"});
  CHECK(probe.back().number("time") == 6e-5);
  CHECK_FALSE(probe.back().contains("axes.Hits"));

  const std::string german = replace_all(replace_all(two_benchmarks_csv, ",", ";"), ".", ",");
  write_file(file, "\xef\xbb\xbfMy run;;\r\n" + replace_all(german, "\n", "\r\n"));
  CHECK(rows({"show", file}) == all);
  write_file(file, replace_all(two_benchmarks_csv, "probe,0", "probe<a, b>,0"));
  check_refused(tunedb({"show", file}), 1, {"r.csv:4: 18 cells under a header of 17"});
  write_file(file, "GPU Time (sec),Skipped,Benchmark,Device,Device Name\n1,No,fill,0,L4\n");
  check_refused(tunedb({"show", file}), 1, {"r.csv:1:", "NVBench's order"});
  write_file(file, two_benchmarks_csv.substr(0, two_benchmarks_csv.size() - 20));
  check_refused(tunedb({"show", file}), 1, {"r.csv:5:", "cut off"});
}

TEST_CASE("a row of CCCL's database that the end of the file cuts through is left out") {
  const TemporaryDirectory folder;
  const fs::path file = folder / "cccl.db";
  sql(file,
      "CREATE TABLE subbenches (algorithm, bench); INSERT INTO subbenches VALUES ('k', 'base');"
      "CREATE TABLE \"k.base\" (ctk, cccl, gpu, variant, elapsed, center, bw, samples, \"T{ct}\");"
      "INSERT INTO \"k.base\" VALUES ('13', 'v', 'G', 'base', 1, 0.5, 0.5, x'', 'I32'),"
      "('13', 'v', 'G', 'base', 2, 0.5, 0.5, x'', 'I64')");
  // SQLite fills a page from its end, so the file ends with the first row.
  fs::resize_file(file, fs::file_size(file) - 2);
  const Ran ran = tunedb({"status", file, "--format", "json"});
  check_refused(ran, 1, {"cut off"});
  CHECK(parse_rows(ran.out).column("workload") == Words{"T{ct}=I64"});
}

}  // namespace tunedb::test
