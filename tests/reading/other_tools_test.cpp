#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "model/sweep.hpp"
#include "support/standin.hpp"

// The fixtures were written by Google Benchmark 1.7.1, and by Kernel Tuner 1.5.0 for a kernel under PoCL.
namespace tunedb::test {
namespace {

fs::path fixture_named(const std::string& name) { return source_folder() / "tests/fixtures" / name; }

// The time that tunedb gives these samples.
// The times are in a unit of so many seconds.
double center_of(std::vector<float> times, double unit = 1e-3) {
  for (float& time : times) time = static_cast<float>(time * unit);
  Measurement measurement;
  measurement.summarize(times);
  return measurement.center / unit;
}

// The milliseconds of the tuners' fixtures, for the configuration that stands for base and for the best.
const std::vector<float> of_first_configuration = {0.173245F, 0.173285F, 0.194113F, 0.195276F, 0.196278F};
const std::vector<float> of_best_configuration = {0.073327F, 0.084308F, 0.100999F, 0.121998F, 0.161001F};

// A folder for altered copies of the fixtures.
struct AlteredFixtures {
  const TemporaryDirectory folder;

  fs::path saved(const std::string& name, const std::string& text) const {
    write_file(folder / name, text);
    return folder / name;
  }
  fs::path edited(const std::string& name, const std::function<void(nlohmann::json&)>& edit) const {
    auto file = nlohmann::json::parse(read_file(fixture_named(name)));
    edit(file);
    return saved(name, file.dump());
  }
};

nlohmann::json gbench_row(const std::string& name, double nanoseconds, const nlohmann::json& more = {}) {
  nlohmann::json row = {
      {"name", name}, {"iterations", 100}, {"real_time", nanoseconds}, {"cpu_time", nanoseconds}};
  if (!more.is_null()) row.update(more);
  return row;
}

std::string gbench_text(const std::vector<nlohmann::json>& benchmarks) {
  return nlohmann::json{{"context", {{"num_cpus", 8}}}, {"benchmarks", benchmarks}}.dump();
}

// Each state as "SUBBENCH SAMPLES NANOSECONDS".
Words gbench_states(const fs::path& file) {
  Words states;
  for (const JsonRow& row : rows({"show", file}))
    states.push_back(
        fmt::format("{} {} {:.0f}", row.at("subbench"), row.at("samples"), row.number("median") * 1e9));
  return states;
}

}  // namespace

TEST_CASE_FIXTURE(AlteredFixtures,
                  "Google Benchmark's JSON gives repetitions as samples, and counters as metrics") {
  const fs::path file = fixture_named("google_benchmark.json");
  const JsonRows shown = rows({"show", file});
  CHECK(shown.column("axes.size") == Words{"4096", "262144"});
  CHECK(shown[1].at("benchmark") == "sum");
  CHECK(shown[1].at("subbench") == "BM_sum");
  CHECK(shown[1].at("samples") == "3");
  CHECK(shown[1].number("level") * 1e9 ==
        doctest::Approx(center_of({287156.33F, 291133.67F, 285437.44F}, 1e-9)));
  CHECK(shown[1].number("metrics.accumulators") == 4);
  CHECK_HAS(rows({"status", file}).only().at("message"), "no device");

  const fs::path database = folder / "imported.db";
  succeed({"import", file, "--db", database});
  CHECK(rows({"show", database}).column("median") == shown.column("median"));
  CHECK(rows({"import", file, "--db", database}).only().at("known_runs") == "1");
}

TEST_CASE_FIXTURE(AlteredFixtures, "two files of Google Benchmark compare, whatever their hosts") {
  const fs::path slower = edited("google_benchmark.json", [](nlohmann::json& file) {
    file["context"]["host_name"] = "node2";
    for (auto& row : file["benchmarks"]) row["real_time"] = 2 * row["real_time"].get<double>();
  });
  const JsonRows compared = rows({"compare", fixture_named("google_benchmark.json"), slower});
  CHECK(compared.where("axes.size", "262144").only().number("diff") == doctest::Approx(1));
}

TEST_CASE_FIXTURE(AlteredFixtures, "Google Benchmark's machines are told apart by cores, caches and host") {
  const fs::path file = fixture_named("google_benchmark.json");
  const auto with = [&](const char* key, const nlohmann::json& value) {
    return edited("google_benchmark.json", [&](nlohmann::json& json) { json["context"][key] = value; });
  };
  const auto device_of = [](const fs::path& path) { return rows({"show", path}).at(0).at("device"); };
  CHECK(device_of(with("mhz_per_cpu", 800)) == device_of(file));
  CHECK_FALSE(contains(tunedb({"compare", file, with("mhz_per_cpu", 800)}).err, "different"));
  CHECK_HAS(device_of(with("num_cpus", 96)), "CPU (96 cores, L1 ");
  CHECK_HAS(device_of(with("caches", {{{"type", "Unified"}, {"level", 3}, {"size", 8 << 20}}})), "L3 8 MiB)");
  CHECK_HAS(device_of(with("caches", {{{"level", 1}, {"size", 48'000'000}}})), "L1 48 KiB)");
  CHECK_HAS(tunedb({"compare", file, with("num_cpus", 96)}).err, "comparing different devices");
  CHECK_HAS(tunedb({"compare", file, with("host_name", "node2")}).err, "comparing different machines");
}

TEST_CASE_FIXTURE(AlteredFixtures, "Google Benchmark's namesakes stay apart, in every version") {
  const auto numbered = [](int family, int repetition) {
    return gbench_row("BM/8", 100 * (family + 1),
                      {{"run_name", "BM/8"}, {"family_index", family}, {"repetition_index", repetition}});
  };
  std::vector<nlohmann::json> all = {numbered(1, 0), numbered(0, 0), numbered(1, 1), numbered(0, 1)};
  const Words apart = {"BM 2 100", "BM#2 2 200"};
  CHECK(gbench_states(saved("shuffled.json", gbench_text(all))) == apart);
  all = {numbered(0, 0), numbered(0, 1), numbered(1, 0), numbered(1, 1)};
  for (nlohmann::json& row : all) row.erase("family_index");
  CHECK(gbench_states(saved("1.5.json", gbench_text(all))) == apart);
  all.clear();
  for (const double time : {100, 200}) {
    for (const char* name : {"BM/8", "BM/8", "BM/8_mean", "BM/8_stddev"})
      all.push_back(gbench_row(name, time));
  }
  CHECK(gbench_states(saved("1.2.json", gbench_text(all))) == apart);
}

TEST_CASE_FIXTURE(AlteredFixtures, "the aggregates of an old Google Benchmark are no states") {
  const fs::path file = saved(
      "old.json",
      gbench_text({gbench_row("BM_a", 100), gbench_row("BM_a", 100), gbench_row("BM_a_mean", 100),
                   gbench_row("BM_a_median", 100), gbench_row("BM_a_stddev", 1), gbench_row("BM_a_max", 101),
                   gbench_row("BM_a_fast", 50, {{"iterations", 200}}), gbench_row("BM_b_mean", 31),
                   gbench_row("BM_b_median", 30), gbench_row("BM_b_stddev", 2), gbench_row("BM_mean", 7),
                   gbench_row("BM_stddev", 9, {{"iterations", 80}})}));
  CHECK(rows({"show", file}).column("subbench") ==
        Words{"BM_a", "BM_a_fast", "BM_b", "BM_mean", "BM_stddev"});
  CHECK(rows({"show", file, "-b", "BM_b"}).only().number("median") * 1e9 == doctest::Approx(30));
}

TEST_CASE_FIXTURE(AlteredFixtures,
                  "a counter is a rate if its name says so, or if it moves against the time") {
  const auto taking = [&](const char* name, double slowdown) {
    std::vector<nlohmann::json> all;
    for (int i = 0; i < 20; ++i) {
      const double time = slowdown * (1000 + i);
      all.push_back(gbench_row("BM", time,
                               {{"GB/s", 9 / slowdown},
                                {"Pixels", 1e9 / time},
                                {"PerPixel", time / 1e9},
                                {"miss_rate", 0.1 * slowdown}}));
    }
    return saved(name, gbench_text(all));
  };
  const Words compare = {"compare", taking("before.json", 1), taking("after.json", 4), "--objective"};
  for (const std::string counter : {"GB/s", "Pixels", "PerPixel", "miss_rate"}) {
    CAPTURE(counter);
    CHECK(rows(compare + Words{counter}).only().at("status") == "SLOW");
  }
  const auto once = [&](double time) {
    return saved(fmt::format("{}.json", time),
                 gbench_text({gbench_row("BM", time, {{"Pixels", 4096e9 / time}, {"misses", time / 7}})}));
  };
  for (const std::string counter : {"Pixels", "misses"}) {
    CHECK(rows({"compare", once(1234.56789012345), once(9876.54321098765), "--objective", counter})
              .only()
              .at("status") == "SLOW");
  }
}

TEST_CASE_FIXTURE(AlteredFixtures,
                  "a file of Google Benchmark that is cut off says so, and gives its whole rows") {
  const std::string text = read_file(fixture_named("google_benchmark.json"));
  const Ran ran =
      tunedb({"show", saved("cut.json", text.substr(0, text.find("size:262144"))), "--format", "json"});
  check_refused(ran, 1, {"cut.json is cut off"});
  CHECK(parse_rows(ran.out).only().at("axes.size") == "4096");
}

TEST_CASE_FIXTURE(AlteredFixtures,
                  "Kernel Tuner's cache and its T4 give the same ranking, with typed values") {
  for (const char* name : {"kernel_tuner_cache.json", "kernel_tuner_t4.json"}) {
    CAPTURE(name);
    const fs::path file = fixture_named(name);
    CHECK_HAS(succeed({"analyze", file}).err, "block_size_x_16.unroll_1.T_double stands for it");
    const JsonRow best = rows({"analyze", file, "--top", "1"}).only();
    CHECK(best.at("parameters") == R"({"T":"double","block_size_x":64,"unroll":1})");
    CHECK(best.number("score") ==
          doctest::Approx(center_of(of_first_configuration) / center_of(of_best_configuration)));
    CHECK(rows({"status", file}).where("outcome", "build_failed").size() == 2);
    CHECK(rows({"analyze", file, "--top", "1", "--objective", "GB/s"}).only().at("variant") ==
          best.at("variant"));

    const fs::path database = folder / (std::string(name) + ".db");
    succeed({"import", file, "--db", database});
    CHECK(rows({"analyze", database, "--top", "1"}).only() == best);
  }
  const JsonRow shown = rows({"show", fixture_named("kernel_tuner_cache.json")}).at(0);
  CHECK(shown.at("benchmark") == "scale");
  CHECK(shown.at("axes.problem_size") == "262144");
}

TEST_CASE_FIXTURE(AlteredFixtures, "a cache is read while it is open, and in its older form") {
  const std::string whole = read_file(fixture_named("kernel_tuner_cache.json"));
  const fs::path open = saved("open.json", whole.substr(0, whole.find("\"16,1,float\"")));
  CHECK_HAS(succeed({"analyze", open}).err, "was not finished");
  CHECK(rows({"analyze", open, "--top", "1"}).only().at("parameters.T") == "double");

  const fs::path older = edited("kernel_tuner_cache.json", [](nlohmann::json& file) {
    file["objective"] = "time";
    file["problem_size"] = {512, 512};
    file["cache"]["64,1,double"]["time"] = "RuntimeFailedConfig";
    file["cache"]["64,4,double"]["time"] = "InvalidConfig";
  });
  CHECK(rows({"status", older}).where("outcome", "run_failed").only().at("parameters.unroll") == "1");
  CHECK(rows({"analyze", older, "--top", "1"}).only().at("parameters.T") == "float");
  CHECK(rows({"show", older}).at(0).at("axes.problem_size") == "512x512");
}

TEST_CASE_FIXTURE(AlteredFixtures,
                  "T4's unit of time is obeyed, and a faulty file is refused with the cause") {
  const auto with_unit = [&](const char* unit) {
    return edited("kernel_tuner_t4.json", [&](nlohmann::json& file) { file["metadata"]["timeunit"] = unit; });
  };
  CHECK(rows({"show", with_unit("microseconds")}).at(0).number("level") * 1e6 ==
        doctest::Approx(center_of(of_first_configuration, 1e-6)));
  check_refused(tunedb({"show", with_unit("ticks")}), 1, {"T4", "'ticks' is no unit of time"});
  const fs::path uneven = edited("kernel_tuner_t4.json", [](nlohmann::json& file) {
    file["results"][3]["configuration"].erase("unroll");
  });
  check_refused(tunedb({"show", uneven}), 1, {"different parameters"});
}

TEST_CASE_FIXTURE(AlteredFixtures, "a tuner's marks of failure are no times") {
  const auto check_first_failed = [](const fs::path& file) {
    CHECK(rows({"status", file}).where("outcome", "run_failed").only().at("variant") == "x_1");
    CHECK(rows({"analyze", file, "--top", "1"}).only().number("score") == doctest::Approx(2));
  };
  for (const char* mark : {"1e20", "1.7976931348623157e308", "\"RuntimeFailedConfig\""}) {
    CAPTURE(std::string(mark));
    check_first_failed(saved("cache.json", replace_all(R"({"tune_params_keys": ["x"], "cache": {
        "1": {"x": 1, "time": @}, "2": {"x": 2, "time": 4}, "3": {"x": 3, "time": 2}}})",
                                                       "@", mark)));
  }
  const auto result = [](int x, double time, int correctness) {
    return nlohmann::json{{"configuration", {{"x", x}}},
                          {"invalidity", "correct"},
                          {"correctness", correctness},
                          {"measurements", {{{"name", "time"}, {"value", time}}}}};
  };
  for (const nlohmann::json& first : {result(1, 1e20, 1), result(1, 0.1, 0)}) {
    const nlohmann::json results = {first, result(2, 4, 1), result(3, 2, 1), result(3, 2, 1)};
    const fs::path file = saved("t4.json", nlohmann::json{{"results", results}}.dump());
    check_first_failed(file);
    CHECK(rows({"show", file, "--variant", "x_3"}).size() == 1);
  }
}

TEST_CASE_FIXTURE(AlteredFixtures, "a cache that has a score and no time is ranked by its score") {
  const fs::path file = saved("cache.json", R"({"tune_params_keys": ["x"], "objective": "score", "cache": {
      "1": {"x": 1, "score": -0.2, "benchmark_time": 800}, "2": {"x": 2, "score": 0.9, "benchmark_time": 900},
      "3": {"x": 3, "score": 0.1, "benchmark_time": 100}, "4": {"x": 4, "score": 1e20, "benchmark_time": 1}}})");
  CHECK(rows({"best", file, "--objective", "score"}).only().at("variant") == "x_2");
  CHECK(rows({"show", file, "--variant", "x_2"}).only().number("median") == doctest::Approx(0.9));
}

TEST_CASE_FIXTURE(AlteredFixtures,
                  "T4's times have the unit of its objective, and its device is the one it names") {
  nlohmann::json file = nlohmann::json::parse(R"({"results": [{"configuration": {"x": "32"},
      "objectives": ["TotalDuration"], "times": {"runtimes": [250]}, "invalidity": "correct", "correctness": 1,
      "measurements": [{"name": "TotalDuration", "value": 250, "unit": "Microseconds"}]}]})");
  const auto shown = [&] {
    return rows({"show", saved("t4.json", file.dump()), "--variant", "x_32"}).only();
  };
  CHECK(shown().number("median") * 1e6 == doctest::Approx(250));
  file["results"][0]["times"].erase("runtimes");
  file["metadata"]["environment"]["device_query"]["nvidia-smi"]["nvidia_smi_log"]["gpu"]["product_name"] =
      "A100";
  CHECK(shown().number("median") * 1e6 == doctest::Approx(250));
  CHECK(shown().at("device") == "A100");
  file["metadata"] = {{"device", "RTX 3090"}, {"autotuner", "KTT"}};
  CHECK(shown().at("device") == "RTX 3090");
}

TEST_CASE_FIXTURE(AlteredFixtures, "a file is the same gzipped, in UTF-16, and with a byte-order mark") {
  for (const std::string name :
       {"google_benchmark.json", "kernel_tuner_cache.json", "kernel_tuner_t4.json"}) {
    CAPTURE(name);
    const fs::path plain = saved(name, read_file(fixture_named(name)));
    const JsonRows expected = rows({"show", plain});
    const std::string packed = output_of({"gzip", "-c", plain});
    for (const std::string& bytes :
         {output_of({"iconv", "-t", "UTF-16", plain}), "\xef\xbb\xbf" + read_file(plain)})
      CHECK(rows({"show", saved(name, bytes)}) == expected);
    const JsonRows unpacked = rows({"show", saved(name + ".gz", packed)});
    for (const char* key : {"benchmark", "variant", "median"})
      CHECK(unpacked.column(key) == expected.column(key));
    check_refused(tunedb({"show", saved("cut.gz", packed.substr(0, packed.size() - 9))}), 1,
                  {"gzip", "cut off"});
  }
  write_file(folder / "long", std::string(100'000, 'x'));
  const fs::path small = saved("long.gz", output_of({"gzip", "-c", folder / "long"}));
  CHECK(read_text(small, 100'000).size() == 100'000);
  CHECK_THROWS_WITH(read_text(small, 99'999), doctest::Contains("limit"));
}

TEST_CASE_FIXTURE(AlteredFixtures, "a file of no known format is told which formats there are") {
  for (const std::string& bytes :
       {std::string(R"({"results": [{"command": "sleep 1", "mean": 1.0}]})"),
        std::string(R"({"machine_info": {}, "benchmarks": [{"name": "test_a", "stats": {"mean": 1}}]})"),
        std::string("[1, 2]"), std::string("[[benchmark]]\nname = 'a'"),
        std::string("name,real_time\nBM,1\n"), std::string("PK\3\4\0\0{[", 8)}) {
    const Ran ran = tunedb({"show", saved("other.json", bytes)});
    check_refused(ran, 1,
                  {"other.json is not a database", "NVBench", "Google Benchmark", "Kernel Tuner", "T4"});
    CHECK_FALSE(contains(ran.err, "--jsonbin"));
  }
}

TEST_CASE_FIXTURE(AlteredFixtures, "the T4 that tunedb writes is read back with the same winners") {
  const fs::path file = folder / "t4.json";
  succeed({"export", swept().database, "-R", "sim.tile", "--layout", "t4", "--output", file});
  CHECK_HAS(succeed({"analyze", file}).err, "was tuned for score");
  const JsonRows written = rows({"analyze", swept().database, "-R", "sim.tile", "--top", "1"});
  const JsonRows read = rows({"analyze", file, "--top", "1", "--objective", "score"});
  REQUIRE(written.size() > 1);
  for (const JsonRow& winner : written) {
    const JsonRow same = read.where("workload", winner.at("workload")).only();
    for (const char* key : {"benchmark", "device", "variant"}) CHECK(same.at(key) == winner.at(key));
  }
}

}  // namespace tunedb::test
