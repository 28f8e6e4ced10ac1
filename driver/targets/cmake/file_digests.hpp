#pragma once

#include <unordered_map>

#include "util/files.hpp"

namespace tunedb {

// Digests of files' contents, each read once.
class FileDigests {
public:
  // It is empty if the file is not there, or belongs to the surroundings. %RANGE% and %WHERE% comments are
  // left out, so that widening a range keeps a sweep.
  const std::string& of(const fs::path& file);

private:
  std::unordered_map<std::string, std::string> digests_;
};

}  // namespace tunedb
