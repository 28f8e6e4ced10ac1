#pragma once

#include "driver/commits/revision_folder.hpp"
#include "driver/places/target_place.hpp"

namespace tunedb {

// One side of a comparison: a build directory, a manifest, or a commit in a worktree of tunedb's. It builds
// each benchmark when it is first asked for, so it can serve several comparisons.
class AbSide {
public:
  // A benchmark whose base is built, or the reason why it is not.
  struct Opened {
    std::unique_ptr<TargetBenchmark> benchmark;
    std::string failure;
  };

  // Throws Error if there are no benchmarks in that place.
  AbSide(std::string name, const TargetPlace& place, const MeasuringOptions& options);
  // Checks the commit out and sets it up, unless that was done before. If it cannot be set up, `failure` says
  // why.
  AbSide(const RevisionSettings& settings, const GitCommit& commit, const MeasuringOptions& options);

  // The folder as it was given, or the start of the commit's hash.
  const std::string& name() const { return name_; }
  // Why none of its benchmarks can be built; empty if there is no such reason.
  const std::string& failure() const { return failure_; }
  std::vector<std::string> benchmarks() const;
  // Builds these bases side by side, so that `open` need not build them one by one.
  void build_ahead(std::vector<std::string> names);
  // Both members are empty if the side works, but has no such benchmark.
  const Opened& open(const std::string& benchmark);
  // Those that `open` has failed to build, each with the reason.
  std::map<std::string, std::string> unbuilt_benchmarks() const;
  // Throws Error if a commit's side has been seen to read the user's checkout in place of its worktree.
  void require_isolation() const;

private:
  void open_place(const TargetPlace& place, const MeasuringOptions& options);
  bool has(const std::string& benchmark) const;

  std::string name_;
  std::string failure_;
  std::optional<GitRepository> checkout_;  // Only a commit has these two.
  std::unique_ptr<RevisionFolder> folder_;
  std::unique_ptr<BenchmarkList> listed_;
  std::unique_ptr<Target> target_;
  std::map<std::string, Opened> opened_;
};

// The side that a word of the command line names: a build directory, a manifest or its folder, or else a git
// revision. Throws Error if it is none of them.
std::unique_ptr<AbSide> open_side(const std::string& word, const RevisionSettings& settings,
                                  const MeasuringOptions& options);
// Comes before `open_side`. It throws the same Error, and locks the commits' folders, but sets nothing up.
RevisionLocks reserve_sides(const std::vector<std::string>& words, const RevisionSettings& settings);

}  // namespace tunedb
