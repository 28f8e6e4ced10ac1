#include "driver/paired/paired_results.hpp"

#include <algorithm>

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
    timings.runs.emplace_back(&sweep, &measurement);
  }
  return timings;
}

bool lacks_the_state(const ComparedProgram& side) {
  return side.runner == nullptr && side.build_failure.empty();
}
bool has_nothing_to_show(const ComparedProgram& side) { return lacks_the_state(side) || side.skip_reason; }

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
    if (!state.has_begun() && state.cmp.runner != nullptr) ref.runs.clear();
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

}  // namespace tunedb
