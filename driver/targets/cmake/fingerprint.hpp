#pragma once

#include "driver/inputs/dependency_tracker.hpp"
#include "driver/targets/cmake/build_inputs.hpp"
#include "driver/targets/cmake/file_digests.hpp"
#include "model/space.hpp"

namespace tunedb {

// Identifies what a benchmark is built from: its flags, its compilers, the contents of its sources, headers
// and libraries, and which macro each label stands for. The places of files and the values of ranges are left
// out, so that moving a checkout or widening a range keeps a sweep.
class Fingerprint {
public:
  Fingerprint(BuildInputs inputs, const Space& space, FileDigests& digests);

  std::string value() const;
  // Looks at the files again.
  bool still_holds();
  // Adds each part under its own name, and has the tracker ignore what is built from them.
  void add_to(DependencyTracker& dependencies) const;

private:
  // By a name for messages, which for a file is its name without folders.
  using Parts = std::map<std::string, std::string>;

  Parts digests_of_files(FileDigests& digests) const;

  BuildInputs inputs_;
  Parts settings_;
  Parts contents_;
  std::vector<fs::path> files_;
  std::vector<fs::path> surroundings_;  // The system's headers, and those that tunedb emitted.
  std::vector<int64_t> change_times_;
};

}  // namespace tunedb
