#pragma once

#include <optional>

#include "driver/engine/compiler.hpp"
#include "driver/targets/cmake/ptxas_report.hpp"
#include "util/files.hpp"

namespace tunedb {

// The executable of one variant or of a batch, in a folder that is removed with it.
struct BuiltProgram : Artifact {
  std::unique_ptr<TemporaryDirectory> folder;
  fs::path executable;
  bool is_batch = false;
  // A batch may also hold a copy of base, which can then take turns in the same process.
  std::optional<size_t> place_of_base;
  std::vector<PtxasReport> kernels;  // Those of each place; a single variant has place 0.
  std::vector<NamedValues> values;   // Likewise. Base's copy has none.

  // Null for base.
  static const BuiltProgram* of(const Runnable& runnable) {
    return static_cast<const BuiltProgram*>(runnable.artifact.get());
  }
};

}  // namespace tunedb
