#include "driver/inputs/file_roles.hpp"

#include <unistd.h>

#include <algorithm>
#include <initializer_list>

#include "driver/inputs/trace.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

bool is_among(std::string_view text, std::initializer_list<std::string_view> all) {
  return contains(all, text);
}

bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

// Whether a package manager or the CUDA toolkit's installer fills this folder.
bool holds_packages(const fs::path& folder) {
  return is_among(folder.filename().native(),
                  {"site-packages", "dist-packages", "node_modules", ".pyenv", ".rustup"}) ||
         is_there(folder / "pyvenv.cfg") || is_there(folder / "conda-meta") || is_there(folder / "nvvm/bin");
}

bool is_named_as_cache(const std::string& name) {
  return is_among(name, {".cache", ".ccache", ".nv", ".triton", ".cupy", "__pycache__", ".git"}) ||
         name.starts_with("torchinductor_");
}

// Compilers let a variable such as TRITON_CACHE_DIR, CUDA_CACHE_PATH or CCACHE_DIR move their caches.
std::set<fs::path> caches_in_environment() {
  std::set<fs::path> caches;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting(*entry);
    const std::string_view name = setting.substr(0, setting.find('='));
    if (name == setting ||
        !(name.ends_with("CACHE_DIR") || name.ends_with("CACHE_PATH") || name == "XDG_CACHE_HOME"))
      continue;
    caches.insert((fs::path(setting.substr(name.size() + 1)) / "").lexically_normal().parent_path());
  }
  return caches;
}

}  // namespace

FileRoles::FileRoles(const fs::path& folder)
    : folder_(fs::weakly_canonical(fs::absolute(folder))),
      checkout_(folder_),
      caches_(caches_in_environment()) {
  while (checkout_.has_relative_path() && !is_there(checkout_ / ".git")) checkout_ = checkout_.parent_path();
  if (!checkout_.has_relative_path()) checkout_ = folder_;
  movable_.push_back(checkout_);
}

bool FileRoles::is_ignored_by_target(const fs::path& path) const {
  return std::ranges::any_of(ignored_, [&](const auto& is_ignored) { return is_ignored(path); });
}

FileRole FileRoles::role_of(const fs::path& path) {
  if (is_ignored_by_target(path)) return FileRole::ignored;
  const FileRole role = role_of_folder(path.parent_path());
  if (role != FileRole::users) return role;
  std::error_code absent;
  if (fs::is_directory(path, absent)) return role_of_folder(path);
  return is_written_by_measuring(path) ? FileRole::ignored : role;
}

FileRole FileRoles::role_of_folder(const fs::path& folder) {
  if (const auto found = role_by_folder_.find(folder); found != role_by_folder_.end()) return found->second;
  const auto role = [&] {
    if (is_among(folder.native(), {"/proc", "/sys", "/dev", "/run", "/var/run", "/var/cache"}))
      return FileRole::ignored;
    if (is_among(folder.native(), {"/usr", "/usr/local", "/usr/lib", "/usr/share", "/lib", "/lib64", "/bin",
                                   "/sbin", "/etc", "/opt", "/nix", "/snap"}))
      return folder == checkout_ ? FileRole::users : FileRole::installed;
    // A checkout may lie anywhere, as /usr/src/app does in many containers.
    if (is_within(checkout_, folder) || is_within(folder_, folder) || folder == "/dev/shm" ||
        folder == "/run/media")
      return FileRole::users;
    if (holds_packages(folder)) return FileRole::installed;
    if (caches_.contains(folder) || is_named_as_cache(folder.filename())) return FileRole::ignored;
    return role_of_folder(folder.parent_path());
  }();
  return role_by_folder_[folder] = role;
}

std::string FileRoles::name_of(const fs::path& path, bool was_named_relatively) const {
  const bool moves_along =
      (was_named_relatively && is_near(path)) ||
      std::ranges::any_of(movable_, [&](const fs::path& movable) { return is_within(path, movable); });
  return moves_along ? path.lexically_relative(folder_) : path;
}

bool FileRoles::is_near(const fs::path& path) const {
  return !folder_.has_relative_path() || is_within(path, "/" / *folder_.relative_path().begin());
}

bool is_written_by_measuring(const fs::path& path) {
  const std::string name = path.filename();
  std::error_code absent;
  if (name.starts_with("cccl_meta_bench.db") || name.ends_with("-wal") || name.ends_with("-shm")) return true;
  return fs::is_regular_file(path, absent) &&
         (is_there(path.string() + "-wal") || fs::equivalent(path, "/dev/stdout", absent) ||
          fs::equivalent(path, "/dev/stderr", absent));
}

bool is_emitted_code(std::string_view text) {
  const std::string_view head = text.substr(0, emitted_head_bytes);
  const bool is_json_table =
      head.starts_with('[') && contains(head, "{\"benchmark\":") && contains(head, ",\n  \"sources\":[\n");
  return is_json_table || (contains(head, "`tunedb ") && contains(head, "Do not edit it."));
}

}  // namespace tunedb
