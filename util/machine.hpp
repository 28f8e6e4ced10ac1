#pragma once

#include <cstdint>

#include "util/files.hpp"

// What the machine offers to this process.
namespace tunedb {

// The bytes that this process and its children can still take: what the machine has available, within the
// limits of the control groups that a container or a batch system has put it in.
double available_memory();

// Whether other machines may use it too, with no memory and perhaps no locks in common. TUNEDB_SHARED_DISK=1
// says so of a disk that this machine exports, or whose kind is not known here.
bool is_on_network(const fs::path& path);

// The same for the `f_type` that statfs reports.
bool is_network_file_system(uint32_t type);

}  // namespace tunedb
