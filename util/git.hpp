#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/process.hpp"

namespace tunedb {

// A commit as git describes it.
struct GitCommit {
  std::string hash;  // In full.
  int64_t date = 0;  // When it was committed, in seconds since 1970.
  std::string subject;
  std::vector<std::string> parents;
};

// A git checkout, asked through the git program. Only `run` and `output` can change anything in it.
class GitRepository {
public:
  // The checkout that holds `folder`; nothing if there is none, or if git is not installed.
  static std::optional<GitRepository> containing(const fs::path& folder);

  // The checkout's top folder.
  const fs::path& root() const { return root_; }
  // The commit of a branch, a tag, a hash, `HEAD~2` or any other name that git takes.
  std::optional<GitCommit> find(const std::string& name) const;
  // As `find`, but throws an Error that names the remedy.
  GitCommit resolve(const std::string& name) const;
  // The commits that descend from `first` and lead to `last`, by any parents, with `last` but not `first`.
  // Children come before their parents.
  std::vector<GitCommit> descendants_between(const std::string& first, const std::string& last) const;
  // How many commits this one descends from, itself included.
  int64_t count_commits(const std::string& hash) const;
  // Whether a tracked file differs from HEAD's, other than the one that is ignored.
  bool has_edits(const fs::path& ignored = {}) const;
  // Whether the clone lacks older commits, as those of CI services do by default.
  bool is_shallow() const;

  // The command that runs git with these arguments in the top folder.
  Command command(const std::vector<std::string>& arguments) const;
  Exit run(const std::vector<std::string>& arguments) const;
  // What git printed, without the last line's end. Throws Error if git fails.
  std::string output(const std::vector<std::string>& arguments) const;

private:
  explicit GitRepository(fs::path root) : root_(std::move(root)) {}
  std::vector<GitCommit> log(const std::vector<std::string>& selection) const;

  fs::path root_;
};

}  // namespace tunedb
