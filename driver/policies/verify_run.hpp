#pragma once

#include "driver/engine/prepared_benchmark.hpp"
#include "driver/paired/paired_results.hpp"

namespace tunedb {

inline constexpr unsigned default_repeats = 3;

// The new runs of one workload's verification.
struct VerifiedWorkload {
  const WorkloadResults& fresh;
  std::map<std::string, double, std::less<>> scores_before;    // A score is unknown if the variant had none.
  std::map<std::string, PairedResults, std::less<>> verdicts;  // Each variant's, against base.

  // Gives a variant's confirmed score, or why it has none, beside the score that it had before.
  std::string describe(const VariantResult& confirmed) const;
};

// A state that base gains in a verification costs all other variants their scores.
enum class VerifiedStates { all_selected, those_of_base };

// The rules of a command that wants scores and prints no verdicts, and so waits less for an undecided state.
inline PairedRules rules_for_scores(const MeasuringOptions& options) {
  return {.verdict = {.objective = options.goal.objective},
          .seconds_for_a_state = 2,
          .repeats = default_repeats,
          .run_timeout = options.run_timeout};
}

// Builds the chosen variants of each workload singly, as they would ship, and lets each take turns with base
// until its states are decided. What they measure is stored as `rules.repeats` repeats.
std::list<VerifiedWorkload> run_verification(
    const PreparedBenchmark& prepared, PairedRules rules,
    const std::function<std::vector<Variant>(const WorkloadResults&)>& choose,
    VerifiedStates states = VerifiedStates::all_selected);

}  // namespace tunedb
