#include "analysis/roofline.hpp"

#include "profiling/counter_files.hpp"
#include "report/roofline.hpp"

namespace tunedb::test {

TEST_CASE("roofline gives the model's figures, and says what they mean") {
  const CounterFiles files;
  const Words command = {"roofline", files.write("scan.csv", invented_pairs), "--time", "10ms", "--gpu",
                         "V100"};
  const JsonRow row = rows(command).only();
  CHECK(row.at("kernel") == "scan");
  for (const auto& [key, value] : std::map<std::string, double>{{"time", 0.01},
                                                                {"gips", 100},
                                                                {"gips_unpredicated", 200},
                                                                {"l1_intensity", 1},
                                                                {"l2_intensity", 4},
                                                                {"dram_intensity", 5},
                                                                {"global_gips", 10},
                                                                {"global_intensity", 0.25},
                                                                {"shared_gips", 1.5625},
                                                                {"shared_intensity", 0.125},
                                                                {"bound_share", 640.0 / 828}}) {
    CHECK_MESSAGE(row.number(key) == doctest::Approx(value), key);
  }
  const std::string text = succeed(command).out;
  for (const char* part :
       {"Bound by DRAM bandwidth, at 77%", "Only 50%", "stride 1", "8-way bank conflicts", "489.6 GIPS"})
    CHECK_HAS(text, part);
  CHECK(rows(command + Words{"--ceiling", "dram=8280", "--ceiling", "sms=40"}).only().at("bound") == "issue");
  CHECK_HAS(succeed(command + Words{"--ceiling", "dram=8280"}).out, "latency");
  CHECK_HAS(succeed(command + Words{"--ceiling", "l2=100"}).out, "It exceeds L2");
  CHECK_HAS(succeed(command + Words{"--lower-ceilings"}).out, "220.8 GIPS");
}

TEST_CASE("what lies within an SM is judged at the clock that the kernel ran at") {
  const CounterFiles files;
  for (const char* clock : {"Mhz,765", "cycle/usecond,765", "hz,765000000"}) {
    const Words command = {
        "roofline", "--gpu", "v100",
        files.write("k.csv", std::string("ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n"
                                         "0,k,Duration,ms,10\n0,k,Executed Instructions,inst,2000000000\n"
                                         "0,k,SM Frequency,") +
                                 clock + '\n')};
    CHECK(rows(command).only().number("bound_share") == doctest::Approx(200 / (80 * 4 * 0.765)));
    CHECK(rows(command + Words{"--ceiling", "issue=400"}).only().number("bound_share") ==
          doctest::Approx(0.5));
  }
}

TEST_CASE("roofline names what is missing, and refuses flags that it could misread") {
  const CounterFiles files;
  const std::string file =
      files.write("k.csv", replace_all(replace_all(invented_pairs, "dram_write", "x"), "local_", "x"));
  const Ran ran = succeed({"roofline", file, "--format", "json"});
  const JsonRow row = parse_rows(ran.out).only();
  CHECK(row.at("dram_intensity") == "null");
  CHECK(row.at("gips") == "null");
  CHECK(row.number("l1_intensity") == doctest::Approx(1 / 0.9));
  for (const char* part :
       {"dram_write_transactions (dram__sectors_write.sum)", "counted as zero", "--time", "--gpu"})
    CHECK_HAS(ran.err, part);
  check_refused(tunedb({"roofline", file, "--time", "12.5"}), 2, {"with its unit"});
  check_refused(tunedb({"roofline", file, file, "--time", "1ms"}), 2, {"one for each"});
  check_refused(tunedb({"roofline", file, "--gpu", "A1000"}), 2, {"h100-pcie"});
  check_refused(tunedb({"roofline", file, "--ceiling", "l3=1"}), 2, {"l2=5500"});
}

TEST_CASE("L2's atomics count as a read and a write") {
  const KernelCounters kernel{.metrics = {{"smsp__thread_inst_executed.sum", 3200},
                                          {"lts__t_sectors_op_read.sum", 10},
                                          {"lts__t_sectors_op_write.sum", 4},
                                          {"lts__t_sectors_op_atom.sum", 1},
                                          {"lts__t_sectors_op_red.sum", 2}}};
  CHECK(roofline_of(kernel).l2.intensity == 5);
}

TEST_CASE("ceilings follow the device, and estimates are marked") {
  const CeilingChoice from_file("", {});
  for (const auto& [device, dram] : std::map<std::string, double>{{"Tesla V100-SXM2-16GB", 828},
                                                                  {"CC 7.0", 828},
                                                                  {"NVIDIA A100-SXM4-40GB", 1555},
                                                                  {"NVIDIA A100 80GB PCIe", 1935},
                                                                  {"NVIDIA H100 PCIe", 2039},
                                                                  {"H100 80GB HBM3 (5120, 132, eccon)", 3352},
                                                                  {"NVIDIA H200", 4800}}) {
    CHECK_MESSAGE(from_file.for_kernel({.device = device}).dram.value == dram, device);
  }
  for (const char* other : {"NVIDIA H200 NVL", "NVIDIA GH200 480GB", "RTX A1000", "CC 9.0"})
    CHECK_FALSE(known(from_file.for_kernel({.device = other}).issue.value));
  const Ceilings hopper = CeilingChoice("h100-sxm", {}).for_kernel({});
  CHECK(hopper.l1.value == doctest::Approx(33454));
  CHECK((hopper.l1.is_estimate && hopper.l2.is_estimate && !hopper.dram.is_estimate));
  CHECK(hopper.transaction_rate(hopper.shared) == hopper.transaction_rate(hopper.l1) / 4);
  const Ceilings other =
      from_file.for_kernel({.device = "RTX A4500",
                            .metrics = {{"device__attribute_multiprocessor_count", 56},
                                        {"device__attribute_clock_rate", 1650000},
                                        {"device__attribute_memory_clock_rate", 8000000},
                                        {"device__attribute_global_memory_bus_width", 320}}});
  CHECK(other.issue.value == doctest::Approx(369.6));
  CHECK(other.dram.value == doctest::Approx(640));
}

TEST_CASE("each kernel is drawn at its own height, and only where it has traffic") {
  const RooflineOptions options{{"v100", {}}};
  Rooflines rooflines(options);
  for (int i = 1; i <= 12; ++i) {
    rooflines.add({{.name = std::to_string(i),
                    .metrics = {{"duration", 1e-9},
                                {"gld_transactions", 40},
                                {"gst_transactions", 0},
                                {"inst_executed_global_loads", i},
                                {"inst_executed_global_stores", 0},
                                {"shared_load_transactions", i == 1 ? 4 : 0},
                                {"shared_store_transactions", 0},
                                {"inst_executed_shared_loads", i == 1 ? 2 : 0},
                                {"inst_executed_shared_stores", 0}}}});
  }
  const chart::Charts charts = roofline_charts(rooflines.groups(), options);
  REQUIRE(charts.size() == 3);
  const chart::Dots& eighth = charts[1].panels.at(0).dots.at(1);
  CHECK(eighth.points.at(0).x == doctest::Approx(0.2));
  CHECK(eighth.points.at(0).y == doctest::Approx(8));
  CHECK(eighth.marker == 1);
  CHECK(charts[2].panels.at(0).dots.size() == 1);
  CHECK(charts[2].legend.size() == 1);
}

TEST_CASE("roofline writes its two charts") {
  const CounterFiles files;
  succeed({"roofline", files.write("50% `id` T{ct}.csv", invented_pairs), "--time", "10ms", "--gpu", "h200",
           "--lower-ceilings", "--plot", files.folder / "r.svg"});
  for (const char* part : {"Stride 8", "DRAM 150 GTXN/s", "(est.)", "Integer", "50% `id` T{ct}"})
    CHECK_HAS(read_file(files.folder / "r-global.svg"), part);
  CHECK_HAS(read_file(files.folder / "r-shared.svg"), "32-way conflict");
}

}  // namespace tunedb::test
