#pragma once

#include <functional>

#include "driver/places/target_place.hpp"
#include "util/file_lock.hpp"
#include "util/git.hpp"

namespace tunedb {

// Where the user works, from which follows how another commit is set up.
struct RevisionSettings {
  fs::path directory;  // A build directory, a manifest's folder or, with `setup`, any folder of the checkout.
  fs::path file;       // The manifest or Python file that -f names, relative to `directory`; usually empty.
  std::string setup;   // A shell line that prepares a new worktree, in place of CMake with today's settings.

  TargetPlace place() const { return TargetPlace(directory, file.empty() ? file : directory / file); }
  // The checkout that holds the benchmarks' sources.
  std::optional<GitRepository> repository() const;
};

using RevisionLocks = std::vector<std::shared_ptr<FileLock>>;

// Reserves the folders of commits that are about to be used together. So that two commands cannot wait for
// each other, this waits for the folders in one fixed order, and first calls `release_others`, which must
// close every RevisionFolder that is still open. Throws Error.
RevisionLocks lock_revisions(const RevisionSettings& settings, const std::vector<GitCommit>& commits,
                             const std::function<void()>& release_others = {});

// A worktree of one commit with its builds, under .tunedb/revisions of the user's directory. It is kept for
// the next command that wants this commit with these settings. Only the latest few are kept.
class RevisionFolder {
public:
  // Checks the commit out if need be. Throws Error.
  RevisionFolder(RevisionSettings settings, const GitCommit& commit);

  // Runs the setup command or CMake, unless that has succeeded here before, and says where the benchmarks
  // are. Throws Error.
  TargetPlace set_up();
  fs::path worktree() const { return folder_ / "source"; }

private:
  fs::path in_worktree(const fs::path& path_in_checkout) const;
  void run_setup_command() const;
  TargetPlace find_benchmarks() const;

  RevisionSettings settings_;
  GitRepository repository_;
  std::string name_;
  fs::path folder_;
  std::shared_ptr<FileLock> lock_;
};

}  // namespace tunedb
