#include "driver/engine/recorder.hpp"

#include <algorithm>

#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

void turn_into_failure(TrialRecord& record, std::string_view cause, const Point& state) {
  record.trial.message = state_failure_cause(cause, state);
  record.trial.outcome = Outcome::run_failed;
  record.trial.measurements.clear();
  record.trial.skips.clear();
  record.samples.clear();
}

void settle_base(const WorkloadResults& results, const Sweep& sweep, TrialRecord& record) {
  const Trial& trial = record.trial;
  const auto first = std::ranges::find_if(trial.skips, &Skip::is_failure);
  if (first == trial.skips.end()) return;
  // Variants would be asked for a state that base once ran in, and be blamed for the card.
  for (const Skip& skip : trial.skips) {
    const auto is_same = [&](const auto& scored) {
      return scored.sweep->state_key(scored.index) == sweep.state_key(skip.state);
    };
    if (skip.is_failure() && std::ranges::any_of(results.baseline().states(), is_same))
      return turn_into_failure(record, skip.reason, sweep.states[skip.state].point);
  }
  const Point& state = sweep.states[first->state].point;
  if (trial.measurements.empty() && results.baseline().states().empty())
    return turn_into_failure(record, first->reason, state);
  log::warn(
      "base of {} runs out of memory in {}, such as {}; the score leaves those out, and the next run tries "
      "them again",
      title_of(sweep.benchmark, results.workload().point),
      count_of(count_where(trial.skips, &Skip::is_failure), "state"), describe(run_time_part(state)));
}

}  // namespace

std::string state_failure_cause(std::string_view reason, const Point& state) {
  constexpr size_t most_bytes = 500;
  const std::string place = describe(run_time_part(state));
  return one_line(reason, most_bytes) + (place.empty() ? "" : " (at " + place + ')');
}

std::string without_digits(std::string message) {
  std::erase_if(message, [](unsigned char c) { return std::isdigit(c) != 0 || c == '-'; });
  return message;
}

void settle_outcome(const WorkloadResults& results, const Sweep& sweep, TrialRecord& record) {
  Trial& trial = record.trial;
  if (trial.is_base()) return settle_base(results, sweep, record);
  if (const auto found = results.baseline().impossible({{&sweep, &trial}})) {
    turn_into_failure(record, Baseline::impossible_reason, sweep.states[found->measurement->state].point);
  } else if (!trial.skips.empty()) {
    trial.outcome = Outcome::partial;
    trial.message = trial.skips.front().reason;
  }
}

}  // namespace tunedb
