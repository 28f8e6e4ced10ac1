#include "driver/targets/declared/source_files.hpp"

#include <fnmatch.h>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_source_files = 100'000;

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
    if (name == "__pycache__" || is_written_by_measuring(entry) ||
        fnmatch(is_any_depth ? "*" : part->c_str(), name.c_str(), FNM_PERIOD) != 0)
      continue;
    // A link to a folder above would never end.
    if (is_any_depth && entry.is_symlink() && entry.is_directory()) continue;
    add_matches(entry, is_any_depth ? part : std::next(part), end, found);
  }
}

}  // namespace

void add_declared_inputs(const DeclaredBenchmark& benchmark, DependencyTracker& dependencies) {
  std::set<std::string> values;
  for (const auto& [name, value] : benchmark.values_of(nullptr)) values.insert(name + '=' + text_of(value));
  dependencies.add_setting("a value of base", join({values.begin(), values.end()}, "\n"));

  for (const fs::path pattern : benchmark.sources) {
    std::set<fs::path> files;
    add_matches(dependencies.folder(), pattern.begin(), pattern.end(), files);
    // A pattern such as *.hpp may be there for files to come, but a plain name that is missing is a slip.
    if (files.empty() && pattern.string().find_first_of("*?[") == std::string::npos) {
      throw Error("sources names '{}', but {} has no such file; mend the name", one_line(pattern.string()),
                  dependencies.folder().string());
    }
    for (const fs::path& file : files) dependencies.add_declared_file(file, pattern.is_relative());
  }
}

}  // namespace tunedb
