#include "driver/commits/worktree.hpp"

#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {

void add_worktree(const GitRepository& repository, const std::string& commit, const fs::path& folder) {
  // --force takes over git's record of a folder that the user has deleted.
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
