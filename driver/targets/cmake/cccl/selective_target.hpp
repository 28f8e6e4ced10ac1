#pragma once

#include "driver/engine/target.hpp"
#include "driver/targets/cmake/builder.hpp"

namespace tunedb {

// One side of `ab` in a build directory of CCCL's. It compiles only the benchmarks' own sources, for the
// types that -a selects. NVBench and CCCL's helper only drive a benchmark, so both sides use those of the
// directory.
class SelectiveTarget : public Target {
public:
  // Whether a directory is such a one, and can stand for a commit that differs from its checkout in these
  // files.
  static bool suits(const fs::path& directory, const std::vector<std::string>& changed_files = {});

  SelectiveTarget(const fs::path& directory, MeasuringOptions options, PrivateBase sources = {})
      : directory_(directory), options_(std::move(options)), sources_(std::move(sources)) {}

  std::unique_ptr<TargetBenchmark> open(const std::string& benchmark) override;

private:
  void build_libraries(const std::string& benchmark);
  std::string macros_for_selection(const std::string& benchmark) const;

  BuildDirectory directory_;
  MeasuringOptions options_;
  PrivateBase sources_;
};

}  // namespace tunedb
