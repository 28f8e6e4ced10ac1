#include "driver/targets/cmake/registry.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/build_directory.hpp"
#include "model/tuning_comments.hpp"
#include "util/error.hpp"
#include "util/log.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_registry_bytes = size_t{64} << 20;
constexpr std::array<const char*, 2> file_names = {"cccl_meta_bench.csv", "cub_bench_meta.csv"};

fs::path registry_in(const fs::path& directory) {
  for (const char* name : file_names) {
    if (fs::exists(directory / name)) return directory / name;
  }
  return {};
}

// A name becomes a target and a file, so anything else is a sign of another separator or encoding.
bool is_target_name(std::string_view name) { return is_word(name, "_.+-") && name.front() != '-'; }

std::string_view without_padding(std::string_view cells) {
  cells.remove_prefix(std::min(cells.find_first_not_of(", \t"), cells.size()));
  return cells.substr(0, cells.find_last_not_of(", \t") + 1);
}

bool may_regenerate(const fs::path& directory) {
  std::error_code absent;
  const auto manifest = fs::last_write_time(directory / "build.ninja", absent);
  if (absent || !fs::exists(directory / "CMakeCache.txt") || access(directory.c_str(), W_OK) != 0)
    return false;
  // Another tunedb's build may take minutes, and runs CMake itself.
  const fs::path lock = directory / ".tunedb/lock";
  if (fs::exists(lock) && !FileLock(lock).try_lock()) return false;
  // CMake writes the registry first, so a later one was edited by hand, and would be lost.
  return fs::last_write_time(directory / "cccl_meta_bench.csv", absent) <= manifest && !absent &&
         has_program("cmake");
}

}  // namespace

bool Registry::is_in(const fs::path& directory) { return !registry_in(directory).empty(); }

Registry::Registry(const fs::path& directory) : file_(registry_in(directory)) {
  if (file_.empty()) {
    throw Error(
        "{} has no tunedb.toml and no {}; name a manifest or a Python file with -f, or a build directory of "
        "CCCL's cub-tune preset with -C, or make one with `tunedb init DIR`",
        fs::absolute(directory).lexically_normal().string(), file_names.front());
  }
  // A spreadsheet adds quotes and pads rows with commas; neither can be part of a name or a range.
  const std::string text = replace_all(
      replace_all(replace_all(read_text(file_, most_registry_bytes), "\"", ""), "\r\n", "\n"), "\r", "\n");
  size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (line.find_first_not_of(", \t") == std::string_view::npos) continue;
    const size_t comma = std::min(line.find(','), line.size());
    const std::string name(trim(line.substr(0, comma)));
    const std::string_view rest = line.substr(std::min(comma + 1, line.size()));
    if (!is_target_name(name)) {
      throw Error("{}:{}: '{}' is not a benchmark's name; run CMake again to rewrite the file",
                  file_.string(), number, one_line(name, 60));
    }
    if (name == "ctk_version") {
      toolkit = trim(split(rest, ',').front());
    } else if (name == "cccl_revision" || name == "cub_revision") {
      revision = trim(split(rest, ',').front());
    } else if (const auto [entry, is_new] = entries_.emplace(name, Entry{std::string(rest), number});
               !is_new && entry->second.ranges != rest) {
      throw Error("{}:{}: {} is listed twice; run CMake again to rewrite the file", file_.string(), number,
                  name);
    }
  }
  if (toolkit.empty() || revision.empty() || entries_.empty()) {
    throw Error("{} lacks ctk_version, cccl_revision or any benchmark; run CMake again to rewrite it",
                file_.string());
  }
  if (fs::exists(directory / "tunedb_comments.txt")) {
    read_source_lines(directory / "tunedb_comments.txt");
  } else {
    is_cccl = true;
  }
}

// Each benchmark has its line of the registry, a tab and its source's path; then come the source's lines,
// each after a tab.
void Registry::read_source_lines(const fs::path& file) {
  const std::string text = read_text(file, most_registry_bytes);
  Entry* entry = nullptr;
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).empty()) continue;
    const size_t tab = line.find('\t');
    if (tab == std::string_view::npos) {
      throw Error("{}: '{}' has no tab; run CMake again to rewrite the file", file.string(),
                  one_line(line, 60));
    }
    if (tab == 0) {
      if (entry != nullptr) entry->source_lines.append(line.substr(1)) += '\n';
      continue;
    }
    const size_t comma = std::min(line.find(','), tab);
    const auto found = entries_.find(std::string(line.substr(0, comma)));
    entry = found == entries_.end() ? nullptr : &found->second;
    if (entry == nullptr) continue;
    entry->source = trim(line.substr(tab));
    entry->is_edited = without_padding(entry->ranges) != without_padding(line.substr(comma, tab - comma));
  }
}

std::vector<std::string> Registry::benchmarks() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

Space Registry::space(const std::string& benchmark) const {
  const auto entry = entries_.find(benchmark);
  if (entry == entries_.end())
    throw Error("{} no longer lists {}; see `tunedb list`", file_.string(), benchmark);
  const Entry& registered = entry->second;
  Space space;
  try {
    if (!registered.source.empty()) space = read_tuning_comments(registered.source_lines);
  } catch (const Error& cause) {
    throw Error("{}: {}", registered.source, cause.what());
  }
  try {
    if (registered.source.empty() || registered.is_edited)
      space.parameters = Space::parse(registered.ranges).parameters;
  } catch (const Error& cause) {
    throw Error("{}:{}: {} has a {}", file_.string(), registered.line, benchmark, cause.what());
  }
  return space;
}

bool is_p0_benchmark(const std::string& benchmark) {
  static const Regex in_cub(
      R"(cub\.bench\.((merge|radix)_sort\.(keys|pairs)|reduce\.(by_key|custom|sum)|scan\.exclusive\.(deterministic|sum))"
      R"(|select\.(flagged|if|unique|unique_by_key)|transform\.(babelstream|fill))$)");
  static const Regex elsewhere(
      R"((?!cub\.|.*(segmented|P[1-9])).*(scan|reduce|select|sort|transform\.(babelstream|fill)))");
  return in_cub.matches(benchmark) || elsewhere.matches(benchmark);
}

Registry current_registry(const fs::path& directory) {
  if (may_regenerate(directory)) {
    const Exit exit = BuildDirectory(directory).build({"build.ninja"}, 1);
    if (!exit.succeeded())
      log::warn("CMake fails, so the ranges may be out of date: {}", build_failure_cause(exit));
  }
  return Registry(directory);
}

}  // namespace tunedb
