#pragma once

#include "driver/engine/target.hpp"

namespace tunedb {

// Digests of the instructions, constants, attributes and relocations of each kernel in a file. They do not
// depend on the kernel's name, nor on its neighbours. Throws Error.
KernelDigests kernel_digests_in(const fs::path& file);

}  // namespace tunedb
