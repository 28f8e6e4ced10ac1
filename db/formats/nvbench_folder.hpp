#pragma once

#include "db/reader.hpp"

namespace tunedb {

// The JSON files directly in a folder, gzipped or not, sorted. Throws Error.
std::vector<fs::path> json_files_in(const fs::path& folder);

// Reads a folder of JSON files as one. Other programs' JSON is passed over, with a warning.
std::shared_ptr<Reader> read_nvbench_folder(const fs::path& folder, const OnDamage& on_damage,
                                            FolderNaming naming);

// The result of a NAME.variant executable means something only beside that of NAME.base. So if there is one
// among these files and folders, all that NVBench wrote form one group. Any other is a group by itself.
std::vector<std::vector<std::string>> groups_to_read_together(const std::vector<std::string>& paths);
// Reads files and folders as one, so that each variant finds its base.
std::shared_ptr<Reader> read_together(const std::vector<std::string>& paths, const OnDamage& on_damage);

}  // namespace tunedb
