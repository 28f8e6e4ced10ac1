#include "driver/paired/paired_trials.hpp"

#include <algorithm>
#include <list>

#include "analysis/paired_turns.hpp"
#include "driver/engine/outcome.hpp"
#include "driver/engine/turn_loop.hpp"
#include "model/level.hpp"

namespace tunedb {
namespace {

TrialRecord record_of_failure(const ComparedProgram& side) {
  return {.trial = {.variant = side.variant,
                    .outcome = side.failure->timed_out ? Outcome::run_timeout : Outcome::run_failed,
                    .message = side.failure->what(),
                    .check_note = side.failure->check_note()},
          .notes = {.run_log = *side.failure->log}};
}

}  // namespace

PairedState against_base(const PreparedBenchmark& prepared, size_t card, const State& state,
                         const std::string& label, const BuildResult& build, const PairedRules& rules) {
  const Sweep& description = prepared.target.description;
  PairedState paired{prepared.name(), description.subbenches[state.subbench].name, state.point};
  paired.ref = paired.cmp = {&prepared.target.runner(), {}, state, prepared.cards[card]};
  paired.cmp.use(label, build);
  paired.is_maximized = rules.verdict.objective.is_maximized_in(description);
  return paired;
}

std::vector<TrialRecord> trials_of(std::span<const PairedState> states, ComparedProgram PairedState::* side,
                                   const PairedRules& rules) {
  const size_t repeats = rules.repeats;
  const bool is_variant = side == &PairedState::cmp;
  for (const PairedState& state : states) {
    if ((state.*side).failure) return {record_of_failure(state.*side)};
  }
  std::vector<TrialRecord> records;
  for (size_t repeat = 0; repeat < repeats; ++repeat) {
    TrialRecord record{.trial = {.run_time = 0}};
    std::list<PairedTurns> turns;
    std::vector<const PairedTurns*> turns_of_each;
    for (uint32_t index = 0; index < states.size(); ++index) {
      const PairedState& state = states[index];
      const ComparedProgram& program = state.*side;
      record.trial.variant = program.variant;
      record.trial.run_time += state.seconds_spent / static_cast<double>(2 * repeats);
      if (program.skip_reason) record.trial.skips.push_back({index, *program.skip_reason});
      // The earlier repeats get the larger shares, and the first turn stands in where there are no pairs.
      const size_t first = (program.processes.size() * repeat + repeats - 1) / repeats;
      const size_t last = (program.processes.size() * (repeat + 1) + repeats - 1) / repeats;
      if (!program.can_take_turns() || !program.first_turn || (first == last && repeat > 0)) continue;
      add_measurement(record, index, program.pooled(first, last));
      if (is_variant) {
        record.trial.measurements.back().verdict = state.verdict(rules.objective()).status;
        record.trial.judged_by = (state.is_maximized ? "max:" : "") + rules.objective();
        record.trial.margin = rules.verdict.margin;
      }
      PairedTurns& pairs = turns.emplace_back();
      turns_of_each.push_back(&pairs);
      for (size_t pair = first; pair < last; ++pair) {
        const double ref_time = level_of(state.ref.processes[pair].times);
        pairs.add(std::array{static_cast<float>(ref_time * std::exp(state.time_changes[pair]))},
                  std::array{static_cast<float>(ref_time)});
      }
    }
    if (is_variant) pair_with_base(record.trial, turns_of_each);
    if (!record.trial.measurements.empty() || (repeat == 0 && !record.trial.skips.empty()))
      records.push_back(std::move(record));
  }
  return records;
}

const Trial& store_turns(const PreparedBenchmark& prepared, size_t card, const WorkloadResults& results,
                         std::span<const PairedState> states, std::vector<TrialRecord> records) {
  std::vector<State> measured(states.size());
  std::ranges::transform(states, measured.begin(), [](const PairedState& state) { return state.ref.state; });
  for (size_t i = 0; i < records.size(); ++i) {
    records[i].trial.verifies = true;
    prepared.recorder.place(card, results.workload().point, measured, records[i].trial);
    settle_outcome(results, prepared.recorder.sweep(card), records[i]);
    if (is_failure(records[i].trial.outcome)) records.resize(i + 1);
  }
  return *prepared.recorder.record(card, std::move(records)).back();
}

}  // namespace tunedb
