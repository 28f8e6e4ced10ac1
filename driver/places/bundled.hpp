#pragma once

#include <string>
#include <vector>

#include "util/files.hpp"

namespace tunedb {

// The running program's own file.
fs::path own_executable();

// Has CMake configure the bundled benchmarks, of an installation or else of the checkout that this was built
// from.
void configure_bundled(const fs::path& directory, const std::vector<std::string>& cmake_arguments);

// Copies a folder of examples/ into a directory, and overwrites nothing. Throws Error.
void copy_example(const std::string& name, const fs::path& directory);

}  // namespace tunedb
