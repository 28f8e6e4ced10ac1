#include "driver/paired/paired_results.hpp"

#include <algorithm>

#include "analysis/paired_turns.hpp"
#include "driver/engine/recorder.hpp"
#include "driver/engine/turn_loop.hpp"
#include "model/level.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

Timings timings_in_sweep(Sweep& sweep, uint32_t state, const ComparedProgram& side) {
  Trial& trial = sweep.trials.emplace_back(Trial{.variant = side.variant});
  Timings timings{&sweep, state, trial.variant, sweep.device.name};
  if (!side.build_failure.empty()) timings.failure = "did not build: " + one_line(side.build_failure);
  if (side.failure) timings.failure = "failed: " + one_line(side.failure->what());
  timings.has_timed_out = side.failure && side.failure->timed_out;
  if (side.can_take_turns() && side.first_turn) {
    Measurement& measurement = trial.measurements.emplace_back(Measurement{.state = state});
    const Turn all = side.pooled(0, side.processes.size());
    measurement.summarize(all.times);
    measurement.summarize_metrics(all.metrics);
    timings.repeats.emplace_back(&sweep, &measurement);
  }
  return timings;
}

bool lacks_the_state(const ComparedProgram& side) {
  return side.runner == nullptr && side.build_failure.empty();
}
bool has_nothing_to_show(const ComparedProgram& side) { return lacks_the_state(side) || side.skip_reason; }

TrialRecord record_of_failure(const ComparedProgram& side) {
  return {.trial = {.variant = side.variant,
                    .outcome = side.failure->timed_out ? Outcome::run_timeout : Outcome::run_failed,
                    .message = side.failure->what(),
                    .check_note = side.failure->check_note()},
          .notes = {.run_log = *side.failure->log}};
}

}  // namespace

void PairedResults::add(std::span<const PairedState> states, const std::string& objective) {
  Comparisons& result = comparisons.emplace_back();
  if (states.empty()) return;
  const PairedState& first = states.front();
  Sweep& sweep = sweeps_.emplace_back(Sweep{.benchmark = first.benchmark});
  sweep.device = (first.ref.card.device.name.empty() ? first.cmp : first.ref).card.device;
  for (const PairedState& state : states) {
    if (has_nothing_to_show(state.ref) && has_nothing_to_show(state.cmp)) continue;
    const uint32_t index = sweep.add_state(sweep.add_subbench({state.subbench}), state.point);
    Timings ref = timings_in_sweep(sweep, index, state.ref);
    Timings cmp = timings_in_sweep(sweep, index, state.cmp);
    // The time may have ended between the first turns of the two sides, and CMP then misses nothing.
    if (!state.has_begun() && state.cmp.runner != nullptr) ref.repeats.clear();
    if (lacks_the_state(state.cmp)) {
      result.only_in_ref.push_back(std::move(ref));
    } else if (lacks_the_state(state.ref)) {
      result.only_in_cmp.push_back(std::move(cmp));
    } else {
      result.matched.push_back(
          {std::move(ref), std::move(cmp), state.verdict(objective), state.has_same_code});
    }
  }
  std::ranges::stable_sort(result.matched, {},
                           [&](const Comparison& pair) { return sweep.states[pair.ref.state].subbench; });
}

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
  std::vector<State> measured = mapped(states, [](const PairedState& state) { return state.ref.state; });
  for (size_t i = 0; i < records.size(); ++i) {
    records[i].trial.verifies = true;
    prepared.recorder.place(card, results.workload().point, measured, records[i].trial);
    settle_outcome(results, prepared.recorder.sweep(card), records[i]);
    if (is_failure(records[i].trial.outcome)) records.resize(i + 1);
  }
  return *prepared.recorder.record(card, std::move(records)).back();
}

}  // namespace tunedb
