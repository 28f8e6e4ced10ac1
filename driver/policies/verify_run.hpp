#pragma once

#include "analysis/dispatch/table.hpp"
#include "driver/engine/prepared_benchmark.hpp"
#include "driver/engine/workload_results.hpp"
#include "driver/paired/paired_results.hpp"

namespace tunedb {

// The best `count` variants of a workload that may win, base aside. After the ranked ones come those that a
// narrower sweep measured, by the states that they have.
std::vector<Variant> leaders_in(const WorkloadResults& results, size_t count,
                                const std::vector<std::string>& conditions = {});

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

// Makes the table of a benchmark from these sweeps.
using TableOfSweeps = std::function<std::optional<dispatch::Table>(const std::vector<Sweep>&)>;

// Verifies the variants of a benchmark's table on the prepared model of device, and then locates the
// crossovers between them. Either may change the table, so it goes on until the table needs nothing more, for
// a few passes at most. What is stored already is not measured again. Throws Error.
void refine_table(const PreparedBenchmark& prepared, const TableOfSweeps& table_of);

}  // namespace tunedb
