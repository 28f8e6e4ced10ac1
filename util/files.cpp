#include "util/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "util/error.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Reads at most `wanted` bytes of a regular file that holds at most `limit`.
std::string read_bytes(const fs::path& path, size_t wanted, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) {
    throw Error("cannot read {}: {}; check the path and its permissions", path.string(), system_reason());
  }
  if (!S_ISREG(status.st_mode)) throw Error("{} is not a plain file; name a file", path.string());
  const auto size = static_cast<size_t>(status.st_size);
  if (size > limit) {
    throw Error("{} holds {} bytes, over the limit of {}; check that it is the right file", path.string(),
                size, limit);
  }
  std::string bytes(std::min(size, wanted), '\0');
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t got = read(file.get(), bytes.data() + done, bytes.size() - done);
    if (got < 0) throw Error("cannot read {}: {}; check the disk", path.string(), system_reason());
    if (got == 0) break;
    done += static_cast<size_t>(got);
  }
  bytes.resize(done);
  return bytes;
}

// What a process that was killed had staged for this target, with SQLite's files beside it.
void remove_abandoned_parts(const fs::path& target) {
  const std::string prefix = target.filename().string() + '.';
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(fs::absolute(target).parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    const size_t ending = name.find(".partial", prefix.size());
    if (!name.starts_with(prefix) || ending == std::string::npos) continue;
    const auto owner = parse_integer(name.substr(prefix.size(), ending - prefix.size()));
    if (owner > 0 && kill(static_cast<pid_t>(*owner), 0) != 0 && errno == ESRCH)
      fs::remove(entry.path(), ignored);
  }
}

}  // namespace

void cannot_write(const fs::path& path) {
  throw Error("cannot write {}: {}; check the folder, its permissions and the free space", path.string(),
              system_reason());
}

bool is_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

std::string system_reason() { return std::generic_category().message(errno); }

fs::path own_program() {
  const fs::path running = fs::read_symlink("/proc/self/exe");
  return running.filename().string().starts_with("ld-")
             ? running.parent_path().parent_path().parent_path() / "bin/tunedb"
             : fs::path(fmt::format("/proc/{}/exe", getpid()));
}

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string read_file(const fs::path& path, size_t limit) { return read_bytes(path, limit, limit); }

std::string read_head(const fs::path& path, size_t bytes) { return read_bytes(path, bytes, SIZE_MAX); }

void write_file(const fs::path& path, std::string_view contents) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) cannot_write(path);
  while (!contents.empty()) {
    const ssize_t written = write(file.get(), contents.data(), contents.size());
    if (written < 0) cannot_write(path);
    contents.remove_prefix(static_cast<size_t>(written));
  }
}

StagedFile::StagedFile(fs::path target)
    : target_(std::move(target)), staged_(fmt::format("{}.{}.partial", target_.string(), getpid())) {
  remove_abandoned_parts(target_);
  write_file(staged_, "");
}

StagedFile::~StagedFile() { unlink(staged_.c_str()); }

void StagedFile::commit() {
  const Descriptor file(open(staged_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || fsync(file.get()) != 0 || rename(staged_.c_str(), target_.c_str()) != 0) cannot_write(target_);
}

TemporaryDirectory::TemporaryDirectory(const fs::path& parent) {
  std::string pattern = parent / "tunedb-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) cannot_write(parent);
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

int64_t change_time(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return 0;
  return status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec;
}

std::string digest_of_file(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string piece(size_t{256} << 10, '\0');
  std::string so_far;
  while (stream.read(piece.data(), std::ssize(piece)), stream.gcount() > 0)
    so_far = digest(so_far.append(digest({piece.data(), static_cast<size_t>(stream.gcount())})));
  return so_far;
}

}  // namespace tunedb
