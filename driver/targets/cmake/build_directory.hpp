#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "driver/targets/cmake/ptxas_report.hpp"
#include "driver/targets/cmake/recipe.hpp"
#include "util/file_lock.hpp"
#include "util/files.hpp"
#include "util/process.hpp"

namespace tunedb {

// Two Ninjas must not run in one directory, and a lock may not reach across machines. So `submit` builds and
// asks all that its tasks need, and they read the answers from a folder. Without a folder, nothing is kept.
class NinjaQueryCache {
public:
  void record_in(const fs::path& folder);
  // If there is such a folder.
  void replay_from(const fs::path& folder);
  bool are_replayed() const { return are_replayed_; }

  std::string answer(const std::string& question, const std::function<std::string()>& ask) const;

private:
  fs::path folder_;
  bool are_replayed_ = false;
};

// A configured CMake build directory that other tunedb processes may be using too.
class BuildDirectory {
public:
  // Clears the scratch folders that dead processes of this machine left.
  explicit BuildDirectory(const fs::path& path);

  const fs::path& path() const { return path_; }
  bool uses_ninja() const { return uses_ninja_; }
  // An empty folder, which goes with the object.
  std::unique_ptr<TemporaryDirectory> new_folder() const;
  // The build tool may be run by one process at a time.
  FileLock& lock() { return lock_; }

  // A command for a compiler, with no cache in the way of its true time. Its temporary files go into
  // `folder`, unless sccache is in use: its server would keep that folder for later builds, long after it is
  // gone.
  Command command(std::vector<std::string> arguments, const fs::path& folder) const;
  std::vector<std::string> build_arguments(const std::vector<std::string>& targets, unsigned jobs) const;
  // Builds as much of them as can be built.
  Exit build(const std::vector<std::string>& targets, unsigned jobs);
  // How long a target's own steps took, if this object saw it compiled.
  double build_time(const std::string& target) const;
  // What ptxas said of each of a target's objects that this object saw compiled.
  std::vector<std::string> ptxas_texts(const std::string& target) const;

  // These need Ninja.
  Recipe recipe(const std::string& target);
  // The sources and headers that each of these objects was last compiled from.
  std::map<std::string, std::vector<fs::path>> inputs_of(const std::vector<std::string>& objects);
  // The lines of build.ninja that set these variables for an output. Response files hide them from the
  // commands.
  std::vector<std::string> variables_of(const std::string& output,
                                        const std::vector<std::string>& names) const;
  // For other generators: the folder in which CMake keeps a target's flags and objects.
  fs::path folder_of(const std::string& target) const;

  NinjaQueryCache answers;

private:
  std::string ninja_tool(const std::vector<std::string>& arguments);
  std::map<std::string, std::string> ninja_log() const;
  void keep_ptxas_texts(std::string_view output);

  fs::path path_;
  bool uses_ninja_;
  bool uses_sccache_ = false;
  std::string ninja_ = "ninja";
  FileLock lock_;
  std::unique_ptr<FileLock> scratch_lock_;
  std::unique_ptr<TemporaryDirectory> scratch_;
  std::map<std::string, double> seconds_by_output_;
  std::map<std::string, std::string> ptxas_text_by_object_;
};

// The files below a folder whose names end like this.
std::vector<fs::path> files_under(const fs::path& folder, std::string_view ending);
// The files that a compiler's dependency file lists, whose relative paths start from `directory`.
std::vector<fs::path> files_in_dependency_file(const fs::path& file, const fs::path& directory);

}  // namespace tunedb
