#include "driver/targets/cmake/regenerate.hpp"

#include <unistd.h>

#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/build_directory.hpp"
#include "util/log.hpp"

namespace tunedb {
namespace {

bool may_regenerate(const fs::path& directory) {
  std::error_code absent;
  const auto manifest = fs::last_write_time(directory / "build.ninja", absent);
  if (absent || !fs::exists(directory / "CMakeCache.txt") || access(directory.c_str(), W_OK) != 0)
    return false;
  // Another tunedb's build may take minutes, and runs CMake itself.
  const fs::path lock = directory / ".tunedb/lock";
  if (fs::exists(lock) && !FileLock(lock).try_lock()) return false;
  // CMake writes the registry first, so a later one was edited by hand, and would be lost.
  return fs::last_write_time(directory / "cccl_meta_bench.csv", absent) <= manifest && !absent &&
         has_program("cmake");
}

}  // namespace

Registry current_registry(const fs::path& directory) {
  if (may_regenerate(directory)) {
    const Exit exit = BuildDirectory(directory).build({"build.ninja"}, 1);
    if (!exit.succeeded())
      log::warn("CMake fails, so the ranges may be out of date: {}", build_failure_cause(exit));
  }
  return Registry(directory);
}

}  // namespace tunedb
