#pragma once

#include "db/reader.hpp"

namespace tunedb {

// Reads `text`, which `--json` or `--jsonbin` wrote to `path`. Its benchmark is named after the executable.
std::shared_ptr<Reader> read_nvbench_json(const fs::path& path, std::string_view text,
                                          const OnDamage& on_damage);
// Reads the result of `--csv`. That names no executable, so its benchmark is "nvbench".
std::shared_ptr<Reader> read_nvbench_csv(const fs::path& path, std::string_view text);

}  // namespace tunedb
