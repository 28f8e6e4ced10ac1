#pragma once

#include "report/query.hpp"

namespace tunedb::dispatch {

// A Python module that gives each kernel which `tunedb triton` has tuned its config. Throws Error if there is
// none.
std::string triton_module(const Query& query);

}  // namespace tunedb::dispatch
