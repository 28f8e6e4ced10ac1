#pragma once

#include <map>
#include <set>

#include "driver/targets/declared/declared_benchmark.hpp"
#include "util/files.hpp"

namespace tunedb {

// The files that shell patterns such as `src/*.cpp` name within a folder. A folder stands for all that it
// holds, and `**` for any depth of folders. Throws Error if a file that is named in full is missing.
std::set<fs::path> files_matching(const std::vector<std::string>& patterns, const fs::path& folder);

// The files that a benchmark's results depend on, with what they held when it was opened.
class SourceFiles {
public:
  SourceFiles(std::string benchmark, fs::path folder, const std::set<fs::path>& files);

  // A digest of these settings, of base's values, and of each file's name and contents. It does not depend on
  // where the folder lies. `left_out` is a file that the settings already stand for.
  std::string fingerprint(std::string settings, const DeclaredBenchmark& benchmark,
                          const fs::path& left_out = {}) const;
  // Throws Error if a file has been edited since.
  void require_unchanged();

private:
  // A file's contents are read again only after its time of change has moved.
  struct Seen {
    int64_t change_time = 0;
    std::string digest;
  };

  std::string benchmark_;
  fs::path folder_;
  std::map<fs::path, Seen> files_;
};

}  // namespace tunedb
