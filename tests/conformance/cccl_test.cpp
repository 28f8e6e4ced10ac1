#include <nlohmann/json.hpp>
#include <set>

#include "support/program.hpp"

namespace tunedb::test {
namespace {

fs::path cccl(const std::string& name) { return conformance_data() / "cccl" / name; }

// CCCL ranks unrl_1.tpb_384, though it lacks a sub-benchmark.
void check_scores(const JsonRows& ours, size_t entry, double tolerance = 1e-6) {
  const nlohmann::json cases = nlohmann::json::parse(read_file(cccl("scores.json"))).at(entry).at("cases");
  size_t compared = 0;
  for (const auto& one : cases.items()) {
    for (const nlohmann::json& theirs : one.value()) {
      const std::string variant = replace_all(theirs.at("variant").get<std::string>(), " ()", "");
      const size_t bracket = one.key().find('[');
      const JsonRows own =
          ours.where("benchmark", one.key().substr(0, bracket))
              .where("workload", one.key().substr(bracket + 1, one.key().size() - bracket - 2))
              .where("variant", variant);
      if (variant == "unrl_1.tpb_384") continue;
      ++compared;
      CAPTURE(variant);
      for (const auto& [key, their_key] :
           {std::pair("score", "score"), {"min", "mins"}, {"mean", "means"}, {"max", "maxs"}}) {
        // An extreme is one state's speedup, so nothing averages its difference out.
        const bool is_extreme = key == std::string_view("min") || key == std::string_view("max");
        CHECK(std::abs(own.only().number(key) - theirs.at(their_key).get<double>()) <
              tolerance * (is_extreme ? 3 : 1));
      }
    }
  }
  CHECK(compared == ours.size());
}

JsonRows all_scores(const Words& arguments) { return rows(Words{"analyze", "--top", "99"} + arguments); }

struct TheirStandin {
  TemporaryDirectory build;
  TheirStandin() {
    output_of({"cmake", "-S", conformance_data() / "../standin", "-B", build.path(), "-G", "Ninja",
               "-DSTANDIN_ODD=ON"});
  }
};

}  // namespace

CONFORMANCE_CASE("a sweep of CCCL's stand-in gives CCCL's scores, in at most 2.7 bytes a sample") {
  const TheirStandin standin;
  const fs::path database = standin.build / "cccl_meta_bench.db";
  succeed({"-C", standin.build.path(), "run", "-R", "cub"});
  // A time that tunedb measures is a level, which lies a little beside the scripts' median.
  check_scores(all_scores({database}), 0, 4e-3);
  CHECK(sql(database,
            "SELECT total(length(times)) / total(count) AS bytes FROM measurement m JOIN samples s ON s.id = "
            "m.samples")
            .only()
            .number("bytes") <= 2.7);

  const Ran base =
      succeed({"-C", standin.build.path(), "run", "-R", "cub|thrust", "--base-only", "--largest-only"});
  const auto perf_lines = [](const std::string& text) {
    std::set<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with("&&&&")) lines.emplace(line);
    }
    return lines;
  };
  CHECK(perf_lines(base.out) == perf_lines(read_file(cccl("run_ref.txt"))));

  succeed({"-C", standin.build.path(), "run", "-R", "odd", "--run-timeout", "3"});
  CHECK(rows({"status", database, "-R", "odd.faults"}).column("outcome") ==
        Words{"ok", "ok", "run_timeout", "run_failed", "run_failed"});
  CHECK(all_scores({database, "-R", "odd.(?!faults)"}).size() == 5 * 3);
}

CONFORMANCE_CASE("CCCL's sweep is continued with only what it lacks") {
  const TheirStandin standin;
  write_file(standin.build / "cccl_meta_bench.db", read_file(cccl("search.db")));
  succeed({"-C", standin.build.path(), "run", "-R", "cub"},
          {"STANDIN_LOG=" + (standin.build / "log").string()});
  check_scores(all_scores({"-C", standin.build.path()}), 0);
  // Its tables cannot record a skipped state, so only those are run.
  CHECK(rows({"show", "-C", standin.build.path()}).size() == rows({"show", cccl("search.db")}).size());
}

CONFORMANCE_CASE("each of CCCL's layouts gives CCCL's scores") {
  check_scores(all_scores({cccl("search.db")}), 0);
  check_scores(all_scores({cccl("layout_2023_07.db")}), 0);
  check_scores(all_scores({cccl("search_gpu2.db")}), 1);
  CHECK(all_scores({cccl("layout_2023_05.db")}).column("score") ==
        all_scores({cccl("search.db"), "-R", ".*hist"}).column("score"));
  // Its declared axes keep the weights that the missing sizes would shift.
  CHECK(all_scores({cccl("layout_2026_09.db"), "-R", ".*hist"}).column("score") ==
        all_scores({cccl("search.db"), "-R", ".*hist", "-a", "Elements[pow2]=[24,28]"}).column("score"));
  CHECK(all_scores({cccl("search.db"), cccl("search_gpu2.db")}).where("variant", "base").column("score") ==
        Words(12, "1"));
  for (const fs::directory_entry& entry : fs::directory_iterator(cccl(""))) {
    if (entry.path().extension() == ".db") CHECK(rows({"check", entry.path()}).only().number("samples") > 0);
  }
}

CONFORMANCE_CASE("the dump has CCCL's names, keys and values") {
  for (const char* name : {"search", "ref"}) {
    const TemporaryDirectory folder;
    succeed({"analyze", "-o", cccl(name + std::string(".db")), "--output-dir", folder.path()});
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.path()))
      names.insert(entry.path().filename());
    CHECK(join({names.begin(), names.end()}, "\n") + '\n' ==
          read_file(cccl("offload_names_" + std::string(name) + ".txt")));
    if (name != std::string("search")) continue;

    const std::string file =
        "cub_bench_transform_stream_gather_T_ct__F64___Rows_io__pow2__22___Stride_4.json";
    const JsonRows ours = parse_rows(read_file(folder / file));
    for (const JsonRow& theirs : parse_rows(read_file(cccl("offload/" + file)))) {
      const JsonRow own = ours.where("variant", theirs.at("variant")).only();
      CHECK(own.size() == theirs.size());
      for (const char* key : {"samples", "base_samples", "bw", "Stride", "Rows{io}[pow2]"})
        CHECK(own.at(key) == theirs.at(key));
      CHECK(own.number("speedup") == doctest::Approx(theirs.number("speedup")));
    }
  }
}

}  // namespace tunedb::test
