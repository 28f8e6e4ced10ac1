#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/engine/target.hpp"
#include "util/files.hpp"

namespace tunedb {

// What CMake wrote down about a build directory's benchmarks.
class Registry : public BenchmarkList {
public:
  static bool is_in(const fs::path& directory);
  // Throws Error.
  explicit Registry(const fs::path& directory);

  std::vector<std::string> benchmarks() const override;
  bool has(const std::string& benchmark) const { return entries_.contains(benchmark); }
  Space space(const std::string& benchmark) const override;

private:
  struct Entry {
    std::string ranges;
    size_t line = 0;
    std::string source;        // Its path, if CMake handed over its lines.
    std::string source_lines;  // Those that may be tuning comments.
    bool is_edited = false;    // The ranges are not those that CMake wrote, and so overrule the comments.
  };

  void read_source_lines(const fs::path& file);

  fs::path file_;
  std::map<std::string, Entry> entries_;
};

// CCCL's short list for continuous benchmarking.
bool is_p0_benchmark(const std::string& benchmark);

// The registry, after Ninja has run CMake again if a source was edited. Nothing is compiled. If that fails,
// it warns and gives the registry as it was.
Registry current_registry(const fs::path& directory);

}  // namespace tunedb
