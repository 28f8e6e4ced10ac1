#include "db/formats/profiler/counter_file.hpp"
#include "model/counters.hpp"
#include "profiling/counter_files.hpp"
#include "util/error.hpp"

namespace tunedb::test {
namespace {

const std::string details_header = "ID,Kernel Name,Device,CC,Metric Name,Metric Unit,Metric Value\n";

KernelCounters only_kernel(const std::string& text) {
  const CounterFile file = parse_counter_file("k.csv", text);
  REQUIRE(file.kernels.size() == 1);
  return file.kernels.front();
}

std::string refusal_of(const std::string& text) {
  try {
    parse_counter_file("k.csv", text);
  } catch (const Error& error) {
    return error.what();
  }
  return "it was read";
}

}  // namespace

TEST_CASE("every layout gives the mean of a kernel's launches") {
  for (const std::string& text :
       {"==PROF== Connected\nsay \"hello\n" + details_header +
            "0,k(int),0,7.0,smsp__inst_executed.sum,inst,\"1,000\"\n0,k(int),0,7.0,Duration,usecond,1.5\n"
            "1,k(int),0,7.0,smsp__inst_executed.sum,Kinst,3\n1,k(int),0,7.0,Duration,ns,\"2,500.00\"\n"
            "1,k(int),0,7.0,,,\n1,k(int),0,7.0,dram__sectors_read.sum,,n/a\nall done\n",
        std::string("Kernel Name,Invocations,Metric Name,Metric Unit,Minimum,Maximum,Average\n"
                    "k,3,inst_executed,inst,1,9000,1000\nk,1,inst_executed,inst,1,9000,5000\n"
                    "k,4,gpu__time_active.avg,us,1,3,2\n"),
        std::string("ID,Kernel Name,inst_executed,gpu__time_duration.sum\n,,inst,ms\n0,k,1500; 500,0.002\n"),
        std::string("Title;;\r\n\r\nKERNEL "
                    "NAME;INST_EXECUTED;DURATION\r\n;INST;US\r\nk;1.500;1,5\r\nk;2.500;2,5\r\n"),
        std::string(
            "Type,Time(%),Time,Calls,Avg,Min,Max,Name\n,%,s,,us,ns,ms,\n"
            "GPU activities,9,1,2,2.000000,1,3,void k(int)\nGPU activities,9,1,2,7,1,3,[CUDA memset]\n"
            "API calls,9,1,2,7,1,3,cudaMalloc\n==1== Event result:\n"
            "Device,Kernel,Invocations,Event Name,Min,Max,Avg,Total\n"
            ",void k(int),2,inst_executed,1,3000,2000,4000\n")}) {
    CAPTURE(text);
    const KernelCounters kernel = only_kernel(text);
    CHECK(kernel.name == "k");
    CHECK(kernel.metrics.size() == 2);
    CHECK(kernel[Counter::warp_instructions] == doctest::Approx(2000));
    CHECK(kernel[Counter::time] * 1e6 == doctest::Approx(2));
  }
}

TEST_CASE("a two-column file survives a spreadsheet") {
  const auto clean = only_kernel(invented_pairs).metrics;
  REQUIRE(clean.size() == 16);
  const CounterFiles files;
  for (const std::string& text :
       {"\xef\xbb\xbf" + replace_all(invented_pairs, "\n", "\r\n"), replace_all(invented_pairs, "\n", "\r"),
        "My run;\n;\nMetric;Value\n" + replace_all(replace_all(invented_pairs, ",", ";"), "\n", ",0\n\n"),
        replace_all(replace_all(invented_pairs, ",", " \t "), "inst", "Inst"),
        replace_all(invented_pairs, "32000000000", "\"32,000,000,000\""),
        replace_all(invented_pairs, "32000000000", "32 000 000 000,,")}) {
    CAPTURE(text);
    CHECK(read_counter_file(files.write("k.csv", text)).kernels.at(0).metrics == clean);
  }
}

TEST_CASE("what could be misread is refused, with its line") {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"\ninst_executed,3,750,000", "k.csv:2: inst_executed has more than one value"},
           {"inst_executed;3.750", "may be 3.75 or 3750"},
           {"inst_executed,12x", "not a number"},
           {"inst_executed,-4", "negative"},
           {"inst_executed,4\ninst_executed,5", "k.csv:2: inst_executed: it was given another value"},
           {"", "no profiler's table"},
           {details_header, "no kernel"},
           {details_header + "0,k,0,7.0,Duration,,4", "no unit"},
           {details_header + "0,k,0,7.0,Duration,cycle,4", "unit 'cycle'"},
           {details_header + "0,k,0,7.0,inst_executed,inst,\"4,0", "cut off"},
           {details_header + "0,k,0,7.0,inst_executed,inst,4,000", "8 cells under a header of 7"},
           {details_header + "0,,0,7.0,inst_executed,inst,4", "names no kernel"}}) {
    CHECK_HAS(refusal_of(text), cause);
  }
}

TEST_CASE("kernels are joined across spellings, and told apart by their arguments and devices") {
  CHECK(KernelName("enable_if<!T7, void>::type ns::run<int, A<B, (int)2>>(T1 (*)(int))").name ==
        "ns::run<int, A<B, (int)2>>");
  const auto joined = [](const Words& first, const Words& second) {
    std::vector<CounterFile> files;
    for (const Words& rows : {first, second})
      files.push_back(
          parse_counter_file("k.csv", "Kernel;Device;inst_executed\n" + join(rows, ";8\n") + ";8"));
    Words names;
    for (const KernelCounters& kernel : join_kernels(files))
      names.push_back(fmt::format("{} {}", kernel.name, kernel.launches));
    return names;
  };
  CHECK(joined({"_Z3addIfEvPT_;V100 (0)"}, {"add;0"}) == Words{"add<float> 2"});
  CHECK(joined({"void a<int, 2>(int*);0", "void a<int, 4>(int*);0"}, {"void a<int,(int)4>(T1 *);0"}) ==
        Words{"a<int, 2> 1", "a<int, 4> 2"});
  CHECK(joined({"a<int>;0"}, {"a<float>;0"}) == Words{"a<int> 1", "a<float> 1"});
  CHECK(joined({"a(int);0", "a(float);0"}, {"a;0"}) == Words{"a(int) 1", "a(float) 1", "a 1"});
  CHECK(joined({"a;V100 (0)"}, {"a;A100 (0)"}) == Words{"a 1", "a 1"});
}

CONFORMANCE_CASE("each layout of the reference kernels gives their roofline") {
  const fs::path data = conformance_data() / "profiler";
  const JsonRows expected = parse_rows(
      sql(":memory:", "SELECT json_group_array(json(value)) AS kernels FROM json_each(CAST(readfile('" +
                          (data / "expected.json").string() + "') AS TEXT))")
          .only()
          .at("kernels"));
  for (const Words& arguments :
       std::vector<Words>{{"ncu_details.csv"},
                          {"ncu_raw.csv"},
                          {"ncu_summary.csv"},
                          {"nvprof_events.csv", "nvprof_metrics.csv", "nvprof_timing.csv"},
                          {"pairs_forward.csv", "pairs_reverse.csv", "--time", "12.5ms", "--time", "4ms"}}) {
    CAPTURE(arguments.front());
    const JsonRows found = rows(Words{"roofline", "-C", data} + arguments);
    REQUIRE(found.size() == 2);
    for (size_t i = 0; i < found.size(); ++i) {
      for (const auto& [key, value] : expected.at(i))
        CHECK(found[i].number(key) / expected[i].number(key) == doctest::Approx(1).epsilon(1e-12));
    }
  }
}

CONFORMANCE_CASE("real exports give what they can") {
  const Words command = {"roofline", "-C", conformance_data() / "profiler/public"};
  const JsonRow nvprof =
      rows(command + Words{"nvprof_gtx1080_metrics_all.txt", "nvprof_gtx1080_gpu_trace.txt"}).only();
  CHECK(nvprof.number("gips_unpredicated") == doctest::Approx(344 / 3264.0));
  CHECK(nvprof.number("global_intensity") == doctest::Approx(12 / 119.0));
  const JsonRow raw = rows(command + Words{"ncu_raw_gtx1080_preamble.txt"}).only();
  CHECK(raw.at("launches") == "3");
  CHECK(raw.number("gips_unpredicated") == doctest::Approx(344 / 2720.0));
  CHECK_HAS(raw.at("missing"), "gld_transactions");
  const JsonRow details = rows(command + Words{"ncu_cc120_details_rules.csv"}).only();
  CHECK(details.number("time") * 1e6 == doctest::Approx(6.75));
  CHECK_HAS(details.at("missing"), "smsp__thread_inst_executed.sum");
}

}  // namespace tunedb::test
