#include <nlohmann/json.hpp>

#include "driver/targets/nvbench/executable.hpp"
#include "reading/nvbench_file.hpp"

namespace tunedb::test {
namespace {

fs::path recorded(const std::string& name) { return conformance_data() / "nvbench/recorded" / name; }

// What the driver makes of a recorded run that exited with 0, had it asked for the states in the file.
Trial harvested(const std::string& name) {
  const nvbench::Result result = nvbench::parse_result(read_file(recorded(name) / "result.json"));
  Invocation invocation{.folder = recorded(name), .declared = &result.subbenches};
  for (const nvbench::StateResult& state : result.states) {
    invocation.states.push_back({state.subbench == result.subbenches.front().name ? 0U : 1U, state.point});
  }
  return invocation.record_after({}).trial;
}

}  // namespace

CONFORMANCE_CASE("each recorded run has its outcome, measurements and skips") {
  const std::map<std::string, std::string> expected = {{"jsonbin", "ok 12 0"},
                                                       {"old_jsonbin", "ok 4 0"},
                                                       {"skipped", "ok 1 1"},
                                                       {"skip_time", "ok 0 1"},
                                                       {"no_exec", "ok 1 1"},
                                                       {"profile", "ok 1 0"},
                                                       {"old_profile", "ok 1 0"},
                                                       {"timeout", "ok 1 0"},
                                                       {"cpu_only", "ok 1 0"},
                                                       {"no_axes_batch", "ok 1 0"},
                                                       {"no_batch", "ok 1 0"},
                                                       {"odd_values", "ok 4 0"},
                                                       {"two_devices_d1", "ok 1 0"},
                                                       {"throw", "run_failed 0 0"},
                                                       {"throw_late", "run_failed 0 0"},
                                                       {"throttled", "run_failed 0 0"},
                                                       {"json", "run_failed 0 0"},
                                                       {"criterion_override", "ok 1 0"},
                                                       {"sidecar_blocked", "run_failed 0 0"}};
  for (const auto& entry : expected) {
    const Trial trial = harvested(entry.first);
    CHECK_MESSAGE(fmt::format("{} {} {}", name_of(trial.outcome), trial.measurements.size(),
                              trial.skips.size()) == entry.second,
                  entry.first);
  }
  for (const char* file :
       {"sidecar_subdir/sub/dir/r.json", "sidecar_absolute/abs/r.json", "old_sidecar_subdir/sub/r.json"}) {
    CHECK(rows({"distribution", recorded(file)}).size() == 1);
  }
  for (const char* crash : {"abort", "illegal", "throw_int"})
    check_refused(tunedb({"show", recorded(crash) / "result.json"}), 1, {"is empty"});
  CHECK_HAS(succeed({"show", recorded("json/result.json")}).err, "has no samples, so its summaries are used");
  CHECK(rows({"compare", recorded("throttled/result.json"), recorded("profile/result.json")})
            .only()
            .at("status") == "????");
  CHECK(nvbench::parse_device_list(read_file(recorded("jsonlist-devices-two.json"))).at(1).device.name ==
        "H100 80GB HBM3 (5120, 132, eccon)");
  CHECK(nvbench::parse_benchmark_list(read_file(recorded("jsonlist-benches.json")))
            .at(0)
            .axes.at(0)
            .values.at(0)
            .description == "int8_t");
}

CONFORMANCE_CASE("NVBench's own files are read, and one commit run twice is the same") {
  const fs::path folder = conformance_data() / "nvbench/public";
  const JsonRows pairs = rows({"compare", folder / "2022_test_ref.json", folder / "2022_test_cmp.json"});
  JsonRows cold = pairs;
  std::erase_if(cold, [](const JsonRow& row) { return row.at("subbench").ends_with(" (batch)"); });
  CHECK(cold.size() == 88);
  CHECK(pairs.size() == 2 * cold.size());
  CHECK(cold.where("status", "SAME").size() >= 82);
  CHECK(pairs.where("status", "FAST").size() + pairs.where("status", "SLOW").size() == 0);

  const JsonRow old = rows({"show", folder / "2021-07_test_ref.json", "-b", "copy_type_sweep", "-a", "T=F32",
                            "--device", "GV100"})
                          .only();
  CHECK(old.at("samples") == "456");
  CHECK(old.number("bandwidth") == doctest::Approx(0.57568));
  CHECK(rows({"show", folder / "2021-12_throughput.json"}).size() == 4);
}

CONFORMANCE_CASE("the copy sweep is one mode on a 1.024 us timer") {
  std::vector<float> times;
  const std::string table = read_file(conformance_data() / "copy_sweep_times.csv");
  for (const std::string_view line : split(trim(table), '\n')) {
    const auto cells = split(trim(line), ',');
    if (const auto time = parse_real(cells[0]))
      times.insert(times.end(), static_cast<size_t>(*parse_integer(cells[1])),
                   static_cast<float>(*time * 1e-6));
  }
  const TemporaryDirectory folder;
  const JsonRow shape =
      rows({"distribution", NvbenchFile(folder / "r.json").add_samples({}, times).write()}).only();
  CHECK(shape.at("modes") == "1");
  CHECK(shape.number("tick") / 1.024e-6 == doctest::Approx(1).epsilon(0.002));
}

}  // namespace tunedb::test
