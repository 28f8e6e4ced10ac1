#pragma once

#include <functional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "util/files.hpp"

namespace tunedb {

// Whose a file is, which decides what a change of it means.
enum class FileRole {
  users,      // It is an input if it is read.
  installed,  // It is the system's or a package's, and so a part of the surroundings.
  ignored,    // It is the kernel's, a cache's or tunedb's.
};

// Tells a file's role from its place, and names files so that a checkout can be moved.
class FileRoles {
public:
  // `folder` holds the benchmark. The checkout is the git checkout around it, or else the folder itself.
  explicit FileRoles(const fs::path& folder);

  const fs::path& folder() const { return folder_; }
  const fs::path& checkout() const { return checkout_; }
  // The files that this accepts are ignored.
  void ignore(std::function<bool(const fs::path&)> is_ignored) { ignored_.push_back(std::move(is_ignored)); }
  // Says that another folder, such as a build directory, moves with the checkout.
  void add_to_checkout(const fs::path& other) { movable_.push_back(other); }

  bool is_ignored_by_target(const fs::path& path) const;
  FileRole role_of(const fs::path& path);
  // A path from the benchmark's folder if the file would move with it, or else the absolute path.
  std::string name_of(const fs::path& path, bool was_named_relatively) const;
  fs::path path_of(const std::string& name) const { return (folder_ / name).lexically_normal(); }
  // Whether a file outside the checkout is near enough to be copied along with it.
  bool is_near(const fs::path& path) const;

private:
  FileRole role_of_folder(const fs::path& folder);

  fs::path folder_;
  fs::path checkout_;
  std::vector<fs::path> movable_;
  std::set<fs::path> caches_;
  std::vector<std::function<bool(const fs::path&)>> ignored_;
  std::unordered_map<std::string, FileRole> role_by_folder_;
};

// Whether a file is tunedb's database or receives its output, and so changes whenever it measures.
bool is_written_by_measuring(const fs::path& path);
// Whether `tunedb best` or `tunedb dispatch` wrote a file, which its first bytes tell.
inline constexpr size_t emitted_head_bytes = 300;
bool is_emitted_code(std::string_view text);

}  // namespace tunedb
