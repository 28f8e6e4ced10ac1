#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace tunedb {

namespace fs = std::filesystem;

// It is false where that cannot be told, which reading the file then reports.
bool is_folder(const fs::path& path);

// Refuses a file of more than `limit` bytes without reading it.
std::string read_file(const fs::path& path, size_t limit = size_t{1} << 30);
// As read_file, without the byte-order mark that some editors add.
std::string read_text(const fs::path& path, size_t limit);
std::string read_head(const fs::path& path, size_t bytes);
void write_file(const fs::path& path, std::string_view contents);
// Throws the Error for a write that has failed, with the reason that errno gives.
[[noreturn]] void cannot_write(const fs::path& path);

// A file that is written under another name, and takes its place only when it is whole.
class StagedFile {
public:
  explicit StagedFile(fs::path target);
  ~StagedFile();
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  const fs::path& path() const { return staged_; }
  void commit();

private:
  fs::path target_;
  fs::path staged_;
};

// A new folder that is removed with all that it holds.
class TemporaryDirectory {
public:
  explicit TemporaryDirectory(const fs::path& parent = fs::temp_directory_path());
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

private:
  fs::path path_;
};

// Owns a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor();
  Descriptor(Descriptor&& other) noexcept : number_(other.number_) { other.number_ = -1; }
  Descriptor& operator=(Descriptor&& other) noexcept;

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

private:
  int number_;
};

// The file that starts this program. In the archive and the wheel, that is a script which runs it on its own
// glibc.
fs::path own_program();
std::string host_name();
// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);
// The text of errno.
std::string system_reason();

// When a file's contents or name last changed, in nanoseconds; 0 if it is not there. Unlike the time of
// modification, this cannot be set back, as `cp -p` and `tar` do.
int64_t change_time(const fs::path& file);

// A digest of a file of any size, which is read a piece at a time; empty if it is empty or not there.
std::string digest_of_file(const fs::path& file);

}  // namespace tunedb
