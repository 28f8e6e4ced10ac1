#pragma once

#include "util/git.hpp"

namespace tunedb {

// Checks a commit out in a new folder, without running the repository's hooks. The submodules that the user
// has checked out become worktrees too, so nothing is fetched. Throws Error.
void add_worktree(const GitRepository& repository, const std::string& commit, const fs::path& folder);
// Removes the folder, if it is there, and git's record of it.
void remove_worktree(const GitRepository& repository, const fs::path& folder);

}  // namespace tunedb
