#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "reading/nvbench_file.hpp"
#include "support/standin.hpp"

// Importing files must store what reading them shows. The files are random, and their times are invented.
namespace tunedb::test {
namespace {

// Writes random files of each format into one folder.
class RandomResults {
public:
  explicit RandomResults(unsigned seed) : random_(seed) {}

  Words nvbench_json() {
    Words files;
    const size_t bases = 1 + below(2);
    for (size_t i = 0, count = bases + 1 + below(3); i < count; ++i) {
      NvbenchFile file(folder / fmt::format("run{}.json", i));
      for (const char* size : {"1", "2", "3"}) {
        if (size[0] == '1' || below(5) > 0)
          file.add({{"T{ct}", size[0] == '3' ? "F32" : "I8"}, {"N", size}}, time());
      }
      files.push_back(file.write());
      if (i >= bases)
        write_file(files.back(), replace_all(read_file(files.back()), "demo.base", "demo.variant"));
    }
    return files;
  }

  Words nvbench_csv() {
    std::string text =
        "Benchmark,Device,Device Name,N,Skipped,Samples,GPU Time (sec),Noise,Samples,Batch GPU (sec)\n";
    for (size_t n = 1, count = 2 + below(3); n <= count; ++n) {
      text += n > 1 && below(4) == 0 ? fmt::format("fill,0,L4,{},Yes,,,,,\n", n)
                                     : fmt::format("fill,0,L4,{},No,500,{},0.01,900,{}\n", n, time(), time());
    }
    return {saved("table.csv", text)};
  }

  Words google_benchmark() {
    Words files;
    for (size_t i = 0, count = 1 + below(2); i < count; ++i) {
      nlohmann::json rows;
      for (size_t family = 0; family < 4; ++family) {
        const std::string name = fmt::format("BM_{}/{}", below(2), below(2));
        const bool fails = family > 0 && below(6) == 0;
        for (size_t left = 1 + below(4); left > 0; --left) {
          rows.push_back({{"name", name},
                          {"run_name", name},
                          {"family_index", family},
                          {"error_occurred", fails},
                          {"real_time", time()},
                          {"time_unit", "s"},
                          {"GB/s", time()}});
        }
      }
      const nlohmann::json context = {
          {"executable", "maps"}, {"host_name", "ci"}, {"num_cpus", 4 << below(2)}};
      files.push_back(saved(fmt::format("maps{}.json", i),
                            nlohmann::json{{"context", context}, {"benchmarks", rows}}.dump()));
    }
    return files;
  }

  Words kernel_tuner_cache() {
    nlohmann::json cache;
    for (const nlohmann::json& values : configurations()) {
      nlohmann::json& entry = cache[values.dump()] = values;
      entry.update({{"time", time()}, {"GB/s", time()}, {"compile_time", time()}});
      if (below(2) == 0) entry["times"] = {time(), time(), time()};
      if (cache.size() > 1 && below(5) == 0)
        entry["time"] = below(2) == 0 ? nlohmann::json(1e20) : nlohmann::json("CompilationFailedConfig");
    }
    const std::string file = saved(
        "cache.json",
        nlohmann::json{{"kernel_name", "blur"}, {"tune_params_keys", {"x", "T"}}, {"cache", cache}}.dump());
    output_of({"gzip", file});
    return {file + ".gz"};
  }

  Words t4() {
    nlohmann::json results;
    for (const nlohmann::json& values : configurations()) {
      const bool fails = !results.empty() && below(5) == 0;
      results.push_back({{"configuration", values},
                         {"invalidity", fails ? "runtime" : "correct"},
                         {"times", {{"runtimes", {time(), time()}}}}});
      if (below(4) == 0) results.push_back(nlohmann::json(results.back()));
    }
    return {saved("tuning.json",
                  nlohmann::json{{"metadata", {{"device", "A100"}}}, {"results", results}}.dump())};
  }

  Words databases() {
    Words files;
    for (const std::string layout : {"cccl", "tunedb"}) {
      files.push_back(folder / (layout + ".db"));
      const bool takes_tile = (layout == "cccl") == takes_tile_from_cccl_;
      swept().succeed({"export", "-R", takes_tile ? "sim.tile" : "sim.plain", "--layout", layout, "--output",
                       files.back()});
    }
    return files;
  }

  void shuffle(Words& files) { std::ranges::shuffle(files, random_); }

  const TemporaryDirectory folder;

private:
  size_t below(size_t limit) { return random_() % limit; }
  double time() { return std::uniform_real_distribution(1e-3, 9e-3)(random_); }

  std::vector<nlohmann::json> configurations() {
    std::vector<nlohmann::json> all;
    all.reserve(8);
    for (size_t i = 0; i < 8; ++i)
      all.push_back({{"x", 16 << below(4)}, {"T", below(2) == 0 ? "float" : "unsigned int"}});
    return all;
  }

  std::string saved(const std::string& name, const std::string& text) const {
    write_file(folder / name, text);
    return folder / name;
  }

  std::mt19937 random_;
  bool takes_tile_from_cccl_ = below(2) == 0;
};

// A command's rows as lines in a fixed order, without the name of the file that each came from.
Words lines_shown(const Words& command) {
  const Ran ran = tunedb(command + Words{"--format", "json"});
  Words lines = {fmt::format("exit {}", ran.code)};
  for (JsonRow row : parse_rows(ran.out.empty() ? "[]" : ran.out)) {
    row.erase("file");
    std::string& line = lines.emplace_back();
    for (const auto& [key, value] : row) line += fmt::format("{}={} ", key, value);
  }
  std::ranges::sort(lines);
  return lines;
}

void check_import_stores_what_is_read(const Words& files, const fs::path& database) {
  const Words import = Words{"import", "--db", database} + files;
  succeed(import);
  for (const JsonRow& again : rows(import)) CHECK(again.at("runs") == "0");
  CHECK(lines_shown(Words{"show"} + files).size() > 1);
  for (const Words& command : {Words{"show"}, Words{"analyze"}, Words{"best"}, Words{"status"},
                               Words{"analyze", "--objective", "GB/s"}}) {
    CAPTURE(command);
    const Words read = lines_shown(command + files);
    const Words stored = lines_shown(command + Words{database});
    const auto [of_read, of_stored] = std::ranges::mismatch(read, stored);
    CHECK((of_read == read.end() ? "" : *of_read) == (of_stored == stored.end() ? "" : *of_stored));
  }
}

}  // namespace

TEST_CASE("importing files stores what reading them shows, for each format and for all together") {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    CAPTURE(seed);
    RandomResults results(seed);
    Words all;
    for (Words files : {results.nvbench_json(), results.nvbench_csv(), results.google_benchmark(),
                        results.kernel_tuner_cache(), results.t4(), results.databases()}) {
      CAPTURE(files);
      results.shuffle(files);
      check_import_stores_what_is_read(files, files.front() + ".imported");
      all = all + files;
    }
    results.shuffle(all);
    check_import_stores_what_is_read(all, results.folder / "all.imported");
    check_import_stores_what_is_read({results.folder.path()}, results.folder / "folder.imported");
  }
}

TEST_CASE("files that are imported together keep their origins, and another's damage does not stop them") {
  RandomResults results(1);
  const Words files = results.nvbench_json();
  write_file(results.folder / "crashed.json", "");
  const fs::path database = results.folder / "all.db";
  check_refused(tunedb(Words{"import", "--db", database, results.folder / "crashed.json"} + files), 1,
                {"crashed.json is empty"});
  CHECK(sql(database, "SELECT DISTINCT origin FROM trial_notes ORDER BY origin").column("origin") == files);
}

}  // namespace tunedb::test
