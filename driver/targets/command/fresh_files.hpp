#pragma once

#include <map>
#include <set>

#include "util/files.hpp"

namespace tunedb {

// Tells which of some files a command has not written, and so still hold what an earlier one left. It dates
// them back for as long as it lives, since two runs can fall into one tick of the file system's clock.
class FreshFiles {
public:
  explicit FreshFiles(const std::set<fs::path>& files) {
    for (const fs::path& file : files) {
      std::error_code unusable;
      const fs::file_time_type time = fs::last_write_time(file, unusable);
      if (!unusable) fs::last_write_time(file, long_ago(), unusable);
      if (!unusable) earlier_times_[file] = time;
    }
  }
  ~FreshFiles() {
    std::error_code gone;
    for (const fs::path& file : stale()) fs::last_write_time(file, earlier_times_.at(file), gone);
  }
  FreshFiles(const FreshFiles&) = delete;
  FreshFiles& operator=(const FreshFiles&) = delete;

  std::set<fs::path> stale() const {
    std::set<fs::path> files;
    for (const auto& [file, time] : earlier_times_) {
      std::error_code gone;
      if (fs::last_write_time(file, gone) == long_ago()) files.insert(file);
    }
    return files;
  }

private:
  static fs::file_time_type long_ago() {
    return std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::days(4000)));
  }

  std::map<fs::path, fs::file_time_type> earlier_times_;
};

}  // namespace tunedb
