#pragma once

#include "driver/engine/cards.hpp"

namespace tunedb {

// Throws MachineError if a CUDA executable has no machine code for one of these cards. The driver would
// compile its PTX instead, with another architecture's tuning, and the times would be those of code that
// nobody ships. `object_folder` holds the objects of its sources.
void require_machine_code(const fs::path& executable, const fs::path& object_folder,
                          const std::vector<Card>& cards);

}  // namespace tunedb
