#pragma once

#include "db/import.hpp"
#include "db/store.hpp"

namespace tunedb {

// Writes the chosen results as a new database of ours, with their runs, notes and profiles.
// Returns the number of measurements.
size_t export_tunedb_database(const std::vector<std::string>& files, const ImportOptions& options,
                              const fs::path& output);

// Writes the results as the tables that CCCL's scripts make, so that they can also go on with them.
// Returns the number of rows.
size_t export_cccl_database(const std::vector<std::string>& files, const ImportOptions& options,
                            const fs::path& output);

// Writes a small database that knows all that a store does of some benchmarks, but holds no samples or logs.
// A sweep can go on in it, and importing it back adds only what is new.
void write_snapshot(Store& store, const std::vector<std::string>& benchmarks, const fs::path& path);

}  // namespace tunedb
