#include <nlohmann/json.hpp>

#include "driver/targets/cmake/ptxas_report.hpp"
#include "model/sweep.hpp"
#include "reading/nvbench_file.hpp"
#include "util/hash.hpp"

namespace tunedb::test {

TEST_CASE("NVBench's other summaries are metrics, in its JSON and in its CSV") {
  const TemporaryDirectory folder;
  auto root = nlohmann::json::parse(read_file(NvbenchFile(folder / "result.json").add({}, 1e-3).write()));
  const auto add = [&](const char* tag, const char* name, const char* hint, const char* value) {
    root["benchmarks"][0]["states"][0]["summaries"].push_back(
        {{"tag", tag}, {"name", name}, {"hint", hint}, {"data", {{{"name", "value"}, {"value", value}}}}});
  };
  add("nv/batch/time/gpu/mean", "Batch GPU", "duration", "0.0009");
  add("nv/cold/time/cpu/mean", "CPU Time", "duration", "0.0011");
  add("nv/cold/walltime", "Walltime", "duration", "2");
  add("peak_memory_usage", "Peak Memory", "bytes", "4096");
  add("my/rows", "Rows", "item_rate", "5");
  add("my/kind", "Kind", "", "sorted");
  write_file(folder / "result.json", root.dump());
  write_file(folder / "result.csv",
             "Benchmark,Device,Device Name,Skipped,Samples,CPU Time (sec),Noise,GPU Time (sec),Noise,"
             "Samples,Batch GPU (sec),Peak Memory (bytes),Rows (elem/sec),Kind\n"
             "copy,0,Test,No,200,0.0011,0.01,0.001,0.002,500,0.0009,4096,5,sorted\n");
  for (const char* name : {"result.json", "result.csv"}) {
    const fs::path database = folder / (name + std::string(".db"));
    succeed({"import", folder / name, "--db", database});
    CHECK(nlohmann::json::parse(rows({"show", database, "-b", "copy"}).only().at("metrics")) ==
          nlohmann::json{{"batch_time", 0.0009}, {"cpu_time", 0.0011}, {"peak_memory", 4096}, {"rows", 5}});
    CHECK(sql(database, "SELECT name FROM maximized_metric").only().at("name") == "rows");
  }
}

TEST_CASE("ptxas's report gives the most that a kernel takes in the code that the card runs") {
  const std::string output = R"(a.cu(3): warning #177-D: variable "x" was declared but never referenced
ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function '_Z3bigPf' for 'sm_80'
ptxas info    : Function properties for _Z3bigPf
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 96 registers, used 0 barriers, 360 bytes cmem[0]
ptxas info    : Compiling entry function '_Z3bigPf' for 'sm_90a'
ptxas info    : Function properties for _Z3bigPf
    40 bytes stack frame, 36 bytes spill stores, 44 bytes spill loads
ptxas info    : Used 64 registers, used 0 barriers, 40 bytes cumulative stack size
ptxas info    : Function properties for _Z6helperf
    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
ptxas info    : Compiling entry function '_Z4tilePf' for 'sm_90a'
ptxas info    : Function properties for _Z4tilePf
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 10 registers, used 1 barriers, 512 bytes smem
)";
  PtxasReport report = parse_ptxas_report(output);
  CHECK(resource_metrics(report, 90) == Metrics{{"registers", 64}, {"spills", 88}, {"shared_memory", 512}});
  CHECK(resource_metrics(report, 86) == Metrics{{"registers", 96}, {"spills", 0}, {"shared_memory", 0}});
  CHECK(resource_metrics(report, 120).empty());
  CHECK(without_ptxas_report(output) == output.substr(0, output.find('\n') + 1));
  report.back().is_certain = false;
  CHECK(resource_metrics(report, 90) == Metrics{{"registers", 64}, {"spills", 88}});
}

}  // namespace tunedb::test
