#pragma once

#include <string>
#include <vector>

#include "model/selection.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// The flags that choose among a benchmark's states.
struct Narrowing {
  Selection selection;
  bool largest_only = false;
  bool p0 = false;
  bool strict = false;  // an axis or value that the benchmark lacks is an error
};

// The states to measure with one build of each variant.
struct Workload {
  Point point;
  std::vector<State> states;  // their `subbench` is an index into the declared ones
};

// Whether a benchmark can be asked for values of this axis that it does not declare.
bool takes_any_number(const Axis& axis);

// Every compile-time workload that is asked for, in declared order. Warns of what the benchmark lacks.
std::vector<Workload> plan_workloads(const std::string& benchmark, const std::vector<Subbench>& declared,
                                     const Narrowing& narrowing);

}  // namespace tunedb
