#pragma once

#include <vector>

#include "util/files.hpp"

// The libraries that a benchmark is made of. Those of the system, the CUDA toolkit and the driver are left
// out: they differ from node to node, and the toolkit's and the driver's versions are recorded apart.
namespace tunedb {

// The objects and libraries that a link command names, by path or with -l and -L. It runs in `directory`.
std::vector<fs::path> linked_files(const std::vector<std::string>& words, const fs::path& directory);

}  // namespace tunedb
