#pragma once

#include "cli/measuring.hpp"

namespace tunedb::cli {

// Tunes the kernel at which the Triton program that started this process waits, and tells it the winner.
void tune_waiting_kernel(const Context& context, SweepPlan plan, size_t leaders, double start_of_command);

}  // namespace tunedb::cli
