#pragma once

#include <map>
#include <string>

#include "util/files.hpp"

namespace tunedb {

// Digests of files' contents. A file is read again only once its inode, its size or its time of change has
// moved, so an input of many gigabytes costs a later command nothing.
class FileContents {
public:
  // Empty if it is no regular file.
  std::string digest_of(const fs::path& file);

  // What a later command needs to skip the reading of a file, as text; empty if there is nothing.
  std::string shortcut_for(const fs::path& file) const;
  // One that no longer fits the file is passed over.
  void add_shortcut(const fs::path& file, const std::string& shortcut);

private:
  // A file's digest, with what its inode said when it was read.
  struct Known {
    std::string status;
    std::string digest;
  };

  std::map<std::string, Known> known_;
};

}  // namespace tunedb
