#pragma once

#include <functional>

#include "driver/targets/cmake/build_directory.hpp"

namespace tunedb {

// Everything that a benchmark's times depend on and that can be known without running it.
struct BuildInputs {
  // A file that the build tool makes, with the files that it is made from, its compilers included.
  struct Output {
    fs::path file;
    std::vector<fs::path> inputs;
    bool is_harness =
        false;  // The harness's own code is no part of a fingerprint, so that tunedb can be upgraded.
  };

  // Base's own compile flags, sources and headers.
  std::string base_flags;
  std::vector<fs::path> base_files;

  std::vector<Output>
      outputs;  // The objects of base and of the libraries that are built for it, and base itself.
  std::string other_flags;               // Those of the linker, the libraries and the variants.
  std::vector<fs::path> other_files;     // The headers that only variants include.
  std::vector<fs::path> declared_files;  // Those that %INPUT% comments name.
  // Whether the build makes a file from sources that are listed here.
  std::function<bool(const fs::path&)> is_built_here;
};

// `variant` is there if the benchmark has any parameter. These two throw Error.
BuildInputs inputs_from_ninja(BuildDirectory& directory, const Recipe& base,
                              const std::optional<Recipe>& variant, const fs::path& executable);
BuildInputs inputs_from_make(const BuildDirectory& directory, const std::string& benchmark, bool has_variants,
                             const fs::path& executable);

}  // namespace tunedb
