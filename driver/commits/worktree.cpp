#include "driver/commits/worktree.hpp"

#include <fstream>

#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Removes git's records of those of tunedb's worktrees that the user has deleted. `git worktree prune` would
// also remove those of the user's worktrees that are only out of reach for now.
void prune_deleted_worktrees(const GitRepository& repository) {
  const fs::path records = repository.root() / repository.output({"rev-parse", "--git-path", "worktrees"});
  std::error_code absent;
  for (const fs::directory_entry& record : fs::directory_iterator(records, absent)) {
    std::string link;
    std::getline(std::ifstream(record.path() / "gitdir"), link);
    const fs::path folder = (record.path() / link).parent_path();
    if (contains(link, "/.tunedb/revisions/") &&
        fs::status(folder, absent).type() == fs::file_type::not_found)
      fs::remove_all(record.path(), absent);
  }
}

}  // namespace

void add_worktree(const GitRepository& repository, const std::string& commit, const fs::path& folder) {
  prune_deleted_worktrees(repository);
  // --force takes over git's record of a folder that has been emptied.
  repository.output({"-c", "core.hooksPath=/dev/null", "worktree", "add", "--quiet", "--force", "--force",
                     "--detach", folder, commit});
  if (!fs::exists(folder / ".gitmodules")) return;
  const std::string tree = repository.output({"ls-tree", "-r", "-z", commit});
  constexpr std::string_view submodule_mark = "160000 commit ";
  for (std::string_view entry : split(tree, '\0')) {
    if (!entry.starts_with(submodule_mark)) continue;
    entry.remove_prefix(submodule_mark.size());
    const std::string hash(entry.substr(0, entry.find('\t')));
    const fs::path path = entry.substr(hash.size() + 1);
    const auto submodule = fs::exists(repository.root() / path / ".git")
                               ? GitRepository::containing(repository.root() / path)
                               : std::nullopt;
    if (submodule && submodule->find(hash)) {
      add_worktree(*submodule, hash, folder / path);
    } else {
      log::warn("the submodule {} stays empty in {}, because your checkout lacks its commit {}; fetch that",
                path.string(), folder.string(), hash.substr(0, 10));
    }
  }
}

void remove_worktree(const GitRepository& repository, const fs::path& folder) {
  if (!fs::exists(folder)) return;
  // Git refuses a worktree that it does not know, which is then only a folder.
  repository.run({"worktree", "remove", "--force", "--force", folder});
  fs::remove_all(folder);
}

}  // namespace tunedb
