#pragma once

#include <span>

#include "db/store.hpp"
#include "model/selection.hpp"

namespace tunedb {

// Says whether a sweep is wanted. It also gets all the sweeps of that benchmark in the same file.
using SweepFilter = std::function<bool(const Sweep&, std::span<const Sweep>)>;

// Which part of a file is imported, and how.
struct ImportOptions {
  Selection selection;
  std::string revision;  // replaces the file's, unless it is empty
  // Damage is otherwise thrown, and then nothing of the file is added.
  bool skip_damaged = false;
  SweepFilter takes;             // If it is empty, every sweep is taken.
  std::optional<Commit> commit;  // If it is given, it replaces those of the file's runs.
};

// What an import did with a file's results.
struct ImportCounts {
  size_t trials = 0;  // It counts profiles too.
  size_t measurements = 0;
  size_t known_trials = 0;      // that were there already
  size_t forgotten_trials = 0;  // that were left out, because they were forgotten
};

// Adds a file's results in one transaction.
ImportCounts import_file(Store& store, const fs::path& file, const ImportOptions& options);

// The same for one of the groups that `groups_to_read_together` makes.
ImportCounts import_group(Store& store, const std::vector<std::string>& files, const ImportOptions& options);

// Imports each such group, and adds up the counts.
ImportCounts import_files(Store& store, const std::vector<std::string>& files, const ImportOptions& options);

// Opens a database for writing. One in CCCL's layout is first replaced by an upgraded copy, and kept beside
// it.
std::unique_ptr<Store> open_store(const fs::path& path);

}  // namespace tunedb
