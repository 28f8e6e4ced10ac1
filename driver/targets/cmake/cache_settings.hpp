#pragma once

#include <string>
#include <vector>

#include "util/files.hpp"

// Reading CMake's cache, and configuring a second build directory as a first one is configured.
namespace tunedb {

// A checkout, and the copy of it that stands in its place.
struct MovedCheckout {
  fs::path from;
  fs::path to;
};

// The value of an entry in a build directory's CMakeCache.txt; empty if there is none.
std::string cached_value(const fs::path& directory, std::string_view name);

// The arguments that give CMake a build directory's generator, and every setting of its cache.
std::vector<std::string> cache_settings(const fs::path& directory);

// Configures `directory` from `sources` with the settings of `model`. Paths into the checkout or into `model`
// lead to their counterparts. Throws Error.
void configure_like(const fs::path& model, const fs::path& directory, const fs::path& sources,
                    const MovedCheckout& checkout);

}  // namespace tunedb
