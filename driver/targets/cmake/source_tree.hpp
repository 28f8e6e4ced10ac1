#pragma once

#include <map>
#include <optional>
#include <set>

#include "driver/targets/cmake/source_text.hpp"
#include "util/files.hpp"

namespace tunedb {

// What an #include names.
struct Include {
  std::string spelling;  // With its quotes or angle brackets; empty if a macro gives the name.
  fs::path file;         // Empty if it is in none of the compile's folders, as the system's headers are.
  // It belongs to the system, CUDA, CCCL, NVBench or the harness, and not to the benchmark's own project.
  bool is_library = true;
};

// One source and the headers that it can reach, whatever the conditions around their #includes say. It is
// found by reading, so it costs no compile, and holds what any variant may include.
class SourceTree {
public:
  // `command` is the compile's words, whose relative paths start from `directory`.
  SourceTree(const fs::path& source, const std::vector<std::string>& command, const fs::path& directory);

  const fs::path& source() const { return source_; }
  const std::vector<SourceLine>& lines_of(const fs::path& file) const;
  Include resolve(const SourceLine& include, const fs::path& includer) const;
  // A file with all of the project's own headers that it reaches.
  std::set<fs::path> project_files_from(const fs::path& file) const;
  // Everything that the source reaches. Libraries' headers that are among `known` are not opened.
  std::set<fs::path> all_files(const std::set<fs::path>& known) const;

private:
  std::optional<fs::path> find(const std::string& name, const std::vector<fs::path>& folders) const;
  std::vector<fs::path> computed_includes(const fs::path& includer) const;

  fs::path source_;
  std::vector<fs::path> quote_folders_;
  std::vector<fs::path> folders_;
  std::vector<fs::path> system_folders_;
  mutable std::map<fs::path, std::vector<SourceLine>> lines_;
};

}  // namespace tunedb
