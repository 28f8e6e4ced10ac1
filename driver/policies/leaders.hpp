#pragma once

#include "driver/engine/workload_results.hpp"

namespace tunedb {

// The best `count` variants of a workload that may win, base aside. After the ranked ones come those that a
// narrower sweep measured, by the states that they have.
std::vector<Variant> leaders_in(const WorkloadResults& results, size_t count,
                                const std::vector<std::string>& conditions = {});

}  // namespace tunedb
