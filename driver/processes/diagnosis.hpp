#pragma once

#include <string>

#include "driver/engine/target.hpp"
#include "util/process.hpp"

// What the end of a compiler or a benchmark means.
namespace tunedb {

// One line: the compiler's first error.
std::string build_failure_cause(const Exit& exit);
// One line: how it ended, and the last line that it printed.
std::string run_failure_cause(const Exit& exit);

// The machine or a batch system ended it, which says nothing about the variant.
bool was_killed(const Exit& exit);
// The same of a compiler, which may only report that of a child, or say that it lacks memory.
bool was_compiler_killed(const Exit& exit);
bool found_no_device(const Exit& exit);
// This judges the reason that NVBench gives for a skipped state.
bool lacks_device_memory(std::string_view reason);
// Throws MachineError if the disk that holds `folder` may be why it failed.
void throw_if_disk_is_full(const Exit& exit, const fs::path& folder);

// What is thrown when base's build has failed. It throws MachineError itself if `folder` is on a full disk.
BaseBuildError base_build_error(const Sweep& named, const Exit& exit, const fs::path& folder);

}  // namespace tunedb
