#include "driver/targets/declared/source_files.hpp"

#include <fnmatch.h>

#include "util/error.hpp"
#include "util/file_state.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_source_files = 100'000;

// tunedb and Python write these beside the sources, so a pattern that covers them would never stay the same.
bool is_written_by_measuring(const fs::path& path) {
  const std::string name = path.filename();
  return name == "__pycache__" || name.starts_with("cccl_meta_bench.db") || name.ends_with(".db-wal") ||
         name.ends_with(".db-shm") || (fs::is_regular_file(path) && fs::exists(path.string() + "-wal"));
}

void add_matches(const fs::path& path, fs::path::const_iterator part, fs::path::const_iterator end,
                 std::set<fs::path>& found) {
  if (found.size() > most_source_files)
    throw Error("sources names more than {}; narrow it", count_of(most_source_files, "file"));
  if (part == end && fs::is_regular_file(path)) found.insert(path.lexically_normal());
  if (!fs::is_directory(path)) return;
  const bool is_any_depth = part == end || *part == "**";
  if (part != end && (is_any_depth || fs::exists(path / *part))) {
    add_matches(is_any_depth ? path : path / *part, std::next(part), end, found);
    if (!is_any_depth) return;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    const std::string name = entry.path().filename();
    if (is_written_by_measuring(entry) ||
        fnmatch(is_any_depth ? "*" : part->c_str(), name.c_str(), FNM_PERIOD) != 0)
      continue;
    // A link to a folder above would never end.
    if (is_any_depth && entry.is_symlink() && entry.is_directory()) continue;
    add_matches(entry, is_any_depth ? part : std::next(part), end, found);
  }
}

}  // namespace

std::set<fs::path> files_matching(const std::vector<std::string>& patterns, const fs::path& folder) {
  std::set<fs::path> files;
  for (const fs::path pattern : patterns) {
    std::set<fs::path> own;
    add_matches(folder, pattern.begin(), pattern.end(), own);
    // A pattern such as *.hpp may be there for files to come, but a plain name that is missing is a slip.
    if (own.empty() && pattern.string().find_first_of("*?[") == std::string::npos) {
      throw Error("sources names '{}', but {} has no such file; mend the name", one_line(pattern.string()),
                  folder.string());
    }
    files.merge(own);
  }
  return files;
}

SourceFiles::SourceFiles(std::string benchmark, fs::path folder, const std::set<fs::path>& files)
    : benchmark_(std::move(benchmark)), folder_(std::move(folder)) {
  for (const fs::path& file : files) files_[file] = {change_time(file), digest_of_file(file)};
}

std::string SourceFiles::fingerprint(std::string settings, const DeclaredBenchmark& benchmark,
                                     const fs::path& left_out) const {
  std::set<std::string> lines;
  for (const auto& [name, value] : benchmark.values_of(nullptr)) lines.insert(name + '=' + text_of(value));
  for (const auto& [file, seen] : files_) {
    const std::string relative = file.lexically_relative(folder_);
    if (file != left_out)
      lines.insert((relative.starts_with("..") ? file.filename().string() : relative) + ' ' + seen.digest);
  }
  for (const std::string& line : lines) (settings += '\n') += line;
  return digest(settings);
}

void SourceFiles::require_unchanged() {
  for (auto& [file, seen] : files_) {
    const int64_t now = change_time(file);
    if (now != seen.change_time && digest_of_file(file) != seen.digest) {
      throw Error(
          "{} changed while {} was measured; run again for a new revision, or if the benchmark writes that "
          "file, give sources that leave it out",
          file.string(), benchmark_);
    }
    seen.change_time = now;
  }
}

}  // namespace tunedb
