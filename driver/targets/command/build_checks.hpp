#pragma once

#include <mutex>

#include "driver/inputs/dependency_tracker.hpp"
#include "driver/targets/command/manifest.hpp"

namespace tunedb {

// Guards against the ways in which a user's build command gives a variant another's program: builds that
// overlap in the checkout, a program that stays there, and a `make` that finds nothing to do after only a
// flag has changed.
class BuildChecks {
public:
  // Builds with these values, and gives the folder's digest; empty if the build fails.
  using Rebuild = std::function<std::string(const NamedValues&)>;

  BuildChecks(const CommandBenchmark& benchmark, DependencyTracker& dependencies)
      : benchmark_(benchmark), dependencies_(dependencies) {}

  // These two take what a traced command did. They throw Error if a build has replaced a file that runs read.
  // `line` tells one build from another.
  void review_build(const std::string& line, const FileAccesses& accesses);
  void review_run(const FileAccesses& accesses);
  // Whether a build has used the checkout for files that another build could overwrite, or none has ended
  // yet.
  bool builds_in_place() const { return builds_in_place_.value_or(true); }
  // Unless builds are known to keep to {out}, this has the command wait for those of every other tunedb.
  Command in_turn_with_others(Command command) const;

  void note_files_of_base(const Point& workload, const fs::path& out);
  // If the first variant was built into base's very files, this builds others until one is not.
  // Throws Error if none is.
  void review_files_of_variant(const Point& workload, const NamedValues& values, const fs::path& out,
                               const Rebuild& rebuild);

private:
  // What a build left in a file outside {out}.
  struct Product {
    std::string line;
    std::string digest;
  };

  FileAccesses files_that_run_names() const;
  void refuse_replaced_files() const;
  std::vector<NamedValues> values_unlike_base() const;

  const CommandBenchmark& benchmark_;
  DependencyTracker& dependencies_;
  std::mutex mutex_;  // Runs are reviewed on threads of their own.
  std::map<fs::path, Product> products_;
  std::set<fs::path> replaced_;
  std::set<fs::path> read_by_runs_;
  std::optional<bool> builds_in_place_;
  std::map<std::string, std::string> digests_of_base_;  // By workload.
  bool has_reviewed_files_ = false;
};

// A digest of the contents of all files in a folder; empty if there are none.
std::string digest_of_folder(const fs::path& folder);

}  // namespace tunedb
