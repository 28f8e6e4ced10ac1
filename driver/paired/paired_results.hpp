#pragma once

#include <list>

#include "analysis/comparison.hpp"
#include "driver/engine/prepared_benchmark.hpp"
#include "driver/paired/paired_state.hpp"

// What becomes of paired states once they have taken their turns: verdicts to report, and trials to store.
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

// A state in which a variant that was built singly is to take turns with base, on one of the prepared cards.
PairedState against_base(const PreparedBenchmark& prepared, size_t card, const State& state,
                         const std::string& label, const BuildResult& build, const PairedRules& rules);

// What one side measured in some states, as trials to be stored. Each of the rules' repeats holds a stretch
// of the pairs of processes. Their states are indices into `states`. A side that failed anywhere gives one
// trial, the failure. CMP's measurements carry their verdicts, and the time of the base beside them.
std::vector<TrialRecord> trials_of(std::span<const PairedState> states, ComparedProgram PairedState::* side,
                                   const PairedRules& rules);

// Stores such trials as verifications, up to the first failure, and returns the last that it stored.
const Trial& store_turns(const PreparedBenchmark& prepared, size_t card, const WorkloadResults& results,
                         std::span<const PairedState> states, std::vector<TrialRecord> records);

}  // namespace tunedb
