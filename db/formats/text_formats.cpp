#include "db/formats/readers.hpp"

#include <set>

#include "db/formats/nvbench_json.hpp"
#include "db/json.hpp"
#include "util/text.hpp"
#include "util/unicode.hpp"

namespace tunedb {
namespace {

std::string not_a_known_format(const fs::path& path, std::string_view remark = "") {
  return fmt::format(
      "{} is not a database, nor in another format that tunedb reads{}; it reads its own and CCCL's "
      "databases, and these, gzipped or not: NVBench's JSON and CSV, Google Benchmark's JSON, Kernel Tuner's "
      "cache, and T4; a CSV of parameters and times is for `tunedb replay`",
      path.string(), remark);
}

[[noreturn]] void refuse_text(const fs::path& path, std::string_view text) {
  if (!contains("{[", trim(text).substr(0, 1))) throw Error("{}", not_a_known_format(path));
  try {
    parse_json(text);
  } catch (const Error& cause) {
    throw Error("{}", not_a_known_format(path, fmt::format(" (as JSON it is damaged: {})", cause.what())));
  }
  throw ForeignJson("{}", not_a_known_format(path));
}

std::string text_of_results(const fs::path& path) {
  try {
    return read_text(path, nvbench::most_json_bytes);
  } catch (const NotText&) {
    throw Error("{}", not_a_known_format(path, " (it is not UTF-8 text)"));
  }
}

}  // namespace

std::shared_ptr<Reader> read_text_format(const fs::path& path, const OnDamage& on_damage) {
  const std::string text = text_of_results(path);
  if (trim(text).empty()) {
    throw Error("{} is empty, as after a benchmark that crashed; measure again, or name another file",
                path.string());
  }
  if (nvbench::has_csv_header(std::string_view(text).substr(0, 4096))) return read_nvbench_csv(path, text);
  // Many tools have "benchmarks" or "results", so each format needs a second sign. A file that is cut off
  // may have only its first keys.
  const std::set<std::string_view> keys = outermost_keys(text);
  const auto has = [&](std::string_view outermost, std::string_view anywhere) {
    return keys.contains(outermost) && contains(text, fmt::format("\"{}\"", anywhere));
  };
  if (has("meta", "argv") || has("devices", "sm_version") || has("benchmarks", "states") ||
      has("benchmarks", "axes") || (keys.contains("benchmarks") && keys.contains("devices")))
    return read_nvbench_json(path, text, on_damage);
  if (has("context", "num_cpus") || has("context", "executable") || has("benchmarks", "real_time"))
    return read_google_benchmark(path, text, on_damage);
  if (keys.contains("tune_params_keys")) return read_kernel_tuner_cache(path, text);
  if (has("results", "invalidity")) return read_t4(path, text);
  refuse_text(path, text);
}

std::string result_name(const fs::path& path) {
  return (lowercase(path.extension().string()) == ".gz" ? path.stem() : path).stem();
}

}  // namespace tunedb
