#pragma once

#include <string>
#include <vector>

#include "model/sweep.hpp"

namespace tunedb {

// The -b and -a arguments that make NVBench run these states, and as few others as its syntax allows.
std::vector<std::string> state_arguments(const std::vector<Subbench>& declared,
                                         const std::vector<State>& states);
// Whether those arguments can ask for this state and no other.
bool can_run_alone(const std::vector<Subbench>& declared, const State& state);

}  // namespace tunedb
