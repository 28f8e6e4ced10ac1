#pragma once

#include "driver/targets/cmake/build_inputs.hpp"
#include "driver/targets/cmake/file_digests.hpp"

namespace tunedb {

// Remembers, in the build directory, the contents that each of base's objects was built from. Ninja and Make
// go by dates, so they miss a file that was replaced by an older one, another compiler behind the same name,
// and the compiler's environment. Base would then be stale while its variants are not.
class BuildRecord {
public:
  explicit BuildRecord(const fs::path& directory);

  // Returns whether it removed any, which the build tool must then make again.
  bool remove_stale_outputs(const BuildInputs& inputs, FileDigests& digests) const;
  void update(const BuildInputs& inputs, FileDigests& digests);

private:
  // What an output was when it was last known to be up to date.
  struct Entry {
    int64_t change_time = 0;
    std::string built_from;
    bool operator==(const Entry&) const = default;
  };

  fs::path file_;
  fs::path generated_;  // The build directory, unless it holds the sources too.
  std::map<std::string, Entry> entries_;
};

}  // namespace tunedb
