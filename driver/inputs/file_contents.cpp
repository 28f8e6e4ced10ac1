#include "driver/inputs/file_contents.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <chrono>

#include "util/hash.hpp"

namespace tunedb {
namespace {

std::string text_of_status(const struct stat& status) {
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

// Within one tick of the file system's clock, a second edit would leave the time as it is.
bool has_just_changed(const struct stat& status) {
  using namespace std::chrono;
  const nanoseconds changed = seconds(status.st_ctim.tv_sec) + nanoseconds(status.st_ctim.tv_nsec);
  const milliseconds tick(status.st_ctim.tv_nsec == 0 ? 2000 : 20);
  return abs(system_clock::now().time_since_epoch() - changed) < tick;
}

}  // namespace

std::string FileContents::digest_of(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  Known& known = known_[file];
  if (known.status != text_of_status(status)) {
    known.status = has_just_changed(status) ? "" : text_of_status(status);
    known.digest = status.st_size == 0 ? digest("") : digest_of_file(file);
  }
  return known.digest;
}

std::string FileContents::shortcut_for(const fs::path& file) const {
  const auto found = known_.find(file);
  if (found == known_.end() || found->second.status.empty()) return "";
  return found->second.status + ' ' + found->second.digest;
}

void FileContents::add_shortcut(const fs::path& file, const std::string& shortcut) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return;
  if (const std::string now = text_of_status(status); shortcut.starts_with(now + ' '))
    known_[file] = {now, shortcut.substr(now.size() + 1)};
}

}  // namespace tunedb
