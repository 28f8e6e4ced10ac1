#pragma once

#include <list>

#include "analysis/comparison.hpp"
#include "driver/paired/paired_state.hpp"

namespace tunedb {

// The verdicts on paired states, in the form that `compare` reports.
class PairedResults {
public:
  PairedResults() = default;
  PairedResults(PairedResults&&) = default;
  PairedResults& operator=(PairedResults&&) = default;

  // Adds one element to `comparisons`. The states must be of one benchmark, and of one variant on each side.
  void add(std::span<const PairedState> states, const std::string& objective);

  std::vector<Comparisons> comparisons;
  std::vector<std::string> remarks;  // These say what was compared, and which kernels differ.

private:
  std::list<Sweep> sweeps_;  // The comparisons point into them.
};

}  // namespace tunedb
