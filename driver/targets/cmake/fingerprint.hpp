#pragma once

#include <unordered_map>

#include "driver/inputs/dependency_tracker.hpp"
#include "driver/targets/cmake/build_inputs.hpp"
#include "model/space.hpp"
#include "util/files.hpp"

// What a benchmark is built from, by the contents of files and not by their dates.
namespace tunedb {

// Digests of files' contents, each read once.
class FileDigests {
public:
  // It is empty if the file is not there, or belongs to the surroundings. %RANGE% and %WHERE% comments are
  // left out, so that widening a range keeps a sweep.
  const std::string& of(const fs::path& file);

private:
  std::unordered_map<std::string, std::string> digests_;
};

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
