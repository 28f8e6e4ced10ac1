#pragma once

#include <string>
#include <vector>

#include "util/files.hpp"

namespace tunedb {

// What `tunedb check` has read, and the damage that it found.
struct CheckReport {
  size_t measurements = 0;
  size_t samples = 0;
  std::vector<std::string> problems;  // each names the file and the place
};

// Verifies a file's structure, and that all its samples decode and give their stored time.
CheckReport check_file(const fs::path& path);

// Throws Error unless a file from another machine is a database that is only data. NVBench's JSON would name
// files of ours, and reading a virtual table or a generated column would run what the sender wrote.
void check_upload(const fs::path& path);

}  // namespace tunedb
