#include "driver/commits/revision_folder.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/cache_settings.hpp"
#include "driver/targets/cmake/registry.hpp"
#include "driver/targets/command/shell_line.hpp"
#include "util/hash.hpp"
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

// Checks a commit out in a new folder, without running the repository's hooks. The submodules that the user
// has checked out become worktrees too, so nothing is fetched. Throws Error.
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

// Removes the folder, if it is there, and git's record of it.
void remove_worktree(const GitRepository& repository, const fs::path& folder) {
  if (!fs::exists(folder)) return;
  // Git refuses a worktree that it does not know, which is then only a folder.
  repository.run({"worktree", "remove", "--force", "--force", folder});
  fs::remove_all(folder);
}

// These are enough for a bisection of a thousand commits.
constexpr size_t kept_revisions = 12;
// Files beside the worktree. The first is written anew at each use, so its date is that of the last.
constexpr const char* checked_out_mark = "checked-out";
constexpr const char* set_up_mark = "set-up";

GitRepository repository_of(const RevisionSettings& settings) {
  if (auto repository = settings.repository()) return *repository;
  throw Error("no git checkout holds the benchmarks' sources; go to a build directory of one with -C");
}

fs::path lock_beside(const fs::path& folder) { return folder.string() + ".lock"; }

// Both sides of a command may be the same commit, and must then not wait for each other. This is null if
// another process has the lock and `may_wait` is false.
std::shared_ptr<FileLock> lock_for_this_process(const fs::path& folder, bool may_wait = true) {
  static std::map<fs::path, std::weak_ptr<FileLock>> held;
  if (auto lock = held[folder].lock()) return lock;
  auto lock = std::make_shared<FileLock>(lock_beside(folder));
  if (!may_wait && !lock->try_lock()) return nullptr;
  lock->lock("waiting for another tunedb, which uses the same commit");
  held[folder] = lock;
  return lock;
}

void remove_revision(const GitRepository& repository, const fs::path& folder) {
  std::error_code absent;
  fs::remove(folder / checked_out_mark, absent);
  remove_worktree(repository, folder / "source");
  fs::remove_all(folder);
}

void remove_oldest_revisions(const GitRepository& repository, const fs::path& parent) {
  std::vector<std::pair<fs::file_time_type, fs::path>> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
    std::error_code unfinished;
    if (entry.is_directory())
      folders.emplace_back(fs::last_write_time(entry.path() / checked_out_mark, unfinished), entry.path());
  }
  std::ranges::sort(folders, std::greater());
  for (size_t i = kept_revisions; i < folders.size(); ++i) {
    FileLock lock(lock_beside(folders[i].second));
    if (lock.is_surely_free()) remove_revision(repository, folders[i].second);
  }
}

bool is_build_directory(const fs::path& folder) { return fs::exists(folder / "CMakeCache.txt"); }

// The folder for a commit with these settings. Only its parent is made.
fs::path folder_for_commit(const RevisionSettings& settings, const GitCommit& commit) {
  std::string recipe = "setup " + settings.setup;
  if (settings.setup.empty() && settings.place().file().empty()) {
    if (!is_build_directory(settings.directory)) {
      throw UsageError(
          "{} is no build directory and has no tunedb.toml, so nothing says how to build a commit; name one "
          "with -C or -f, or give --setup",
          fs::canonical(settings.directory).string());
    }
    recipe = join(cache_settings(settings.directory), "\n");
  }
  const fs::path parent = fs::canonical(settings.directory) / ".tunedb/revisions";
  fs::create_directories(parent);
  write_file(parent / ".gitignore", "*\n");
  return parent / fmt::format("{}-{}", commit.hash.substr(0, 16), digest(recipe).substr(0, 8));
}

}  // namespace

std::optional<GitRepository> RevisionSettings::repository() const {
  const fs::path sources = place().source_folder();
  return GitRepository::containing(sources.empty() ? directory : sources);
}

RevisionLocks lock_revisions(const RevisionSettings& settings, const std::vector<GitCommit>& commits,
                             const std::function<void()>& release_others) {
  std::set<fs::path> folders;
  for (const GitCommit& commit : commits) folders.insert(folder_for_commit(settings, commit));
  RevisionLocks locks;
  locks.reserve(folders.size());
  for (const fs::path& folder : folders) locks.push_back(lock_for_this_process(folder, false));
  if (!contains(locks, nullptr)) return locks;
  locks.clear();
  if (release_others) release_others();
  for (const fs::path& folder : folders) locks.push_back(lock_for_this_process(folder));
  return locks;
}

RevisionFolder::RevisionFolder(RevisionSettings settings, const GitCommit& commit)
    : settings_(std::move(settings)),
      repository_(repository_of(settings_)),
      name_(commit.hash.substr(0, 10)),
      folder_(folder_for_commit(settings_, commit)),
      lock_(lock_for_this_process(folder_)) {
  if (!fs::exists(folder_ / checked_out_mark) || !fs::exists(folder_ / "source/.git")) {
    log::status_line("checking out " + name_);
    remove_revision(repository_, folder_);
    add_worktree(repository_, commit.hash, folder_ / "source");
  }
  write_file(folder_ / checked_out_mark, commit.hash + '\n');
  remove_oldest_revisions(repository_, folder_.parent_path());
}

fs::path RevisionFolder::in_worktree(const fs::path& path_in_checkout) const {
  return (folder_ / "source" / fs::relative(path_in_checkout, repository_.root())).lexically_normal();
}

TargetPlace RevisionFolder::set_up() {
  const bool uses_cmake = settings_.setup.empty() && settings_.place().file().empty();
  if (!fs::exists(folder_ / set_up_mark)) {
    log::note("setting {} up in {}", name_, folder_.string());
    if (uses_cmake) {
      fs::remove_all(folder_ / "build");
      configure_like(settings_.directory, folder_ / "build", in_worktree(settings_.place().source_folder()),
                     {repository_.root(), folder_ / "source"});
    } else if (!settings_.setup.empty()) {
      run_setup_command();
    }
  }
  TargetPlace place = uses_cmake ? TargetPlace(folder_ / "build") : find_benchmarks();
  write_file(folder_ / set_up_mark, "");
  return place;
}

void RevisionFolder::run_setup_command() const {
  // Within a git hook, these variables would point the command's git at the user's checkout.
  std::vector<std::string> arguments = shell_arguments(settings_.setup);
  arguments.insert(arguments.begin(),
                   {"env", "--unset=GIT_DIR", "--unset=GIT_WORK_TREE", "--unset=GIT_INDEX_FILE"});
  const Exit exit = run_process({arguments, folder_ / "source"});
  if (exit.succeeded()) return;
  throw_if_disk_is_full(exit, folder_);
  throw Error("--setup failed: {}", run_failure_cause(exit));
}

TargetPlace RevisionFolder::find_benchmarks() const {
  const fs::path worktree = folder_ / "source";
  if (const fs::path file = settings_.place().file(); !file.empty()) {
    const fs::path checked_out = in_worktree(file);
    if (fs::exists(checked_out)) return TargetPlace(checked_out.parent_path(), checked_out);
    throw Error("it has no {}", fs::relative(checked_out, worktree).string());
  }
  const fs::path counterpart = in_worktree(settings_.directory);
  const bool is_in_checkout =
      !fs::relative(settings_.directory, repository_.root()).string().starts_with("..");
  if (is_in_checkout && (Registry::is_in(counterpart) || fs::exists(counterpart / "tunedb.toml")))
    return TargetPlace(counterpart);
  std::vector<std::string> found;
  for (fs::recursive_directory_iterator entry(folder_), end; entry != end; ++entry) {
    if (!entry->is_directory() || entry->is_symlink() || !is_build_directory(entry->path())) continue;
    entry.disable_recursion_pending();
    if (Registry::is_in(entry->path())) found.push_back(entry->path());
  }
  if (found.size() == 1) return TargetPlace(found.front());
  throw Error("--setup left {} build directories with benchmarks in {}; it must configure one there",
              found.size(), worktree.string());
}

}  // namespace tunedb
