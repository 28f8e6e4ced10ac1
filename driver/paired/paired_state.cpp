#include "driver/paired/paired_state.hpp"

#include <algorithm>

#include "analysis/verdict_reasons.hpp"
#include "model/level.hpp"

namespace tunedb {

double objective_in(const Turn& turn, const std::string& objective) {
  if (objective == time_metric) return level_of(turn.times);
  const auto found = turn.metrics.find(objective);
  if (found == turn.metrics.end()) return value_of(turn.summary, objective).value_or(unknown);
  return std::ranges::all_of(found->second, known) ? median(found->second) : unknown;
}

void ComparedProgram::use(const std::string& label, const BuildResult& build) {
  variant = label;
  program = build.runnable;
  if (build.kind == BuildResult::Kind::built) return;
  runner = nullptr;
  build_failure = build.message.empty() ? "its compiler was killed" : build.message;
}

double ComparedProgram::typical(const std::string& objective) const {
  if (!first_turn) return unknown;
  return objective_in(pooled(0, processes.size()), objective);
}

Turn ComparedProgram::pooled(size_t first, size_t last) const {
  if (first == last) return first_turn.value_or(Turn{});
  Turn all = processes[first];
  for (size_t i = first + 1; i < last; ++i) all.append(processes[i]);
  return all;
}

bool PairedState::can_be_judged(const std::string& objective) const {
  return std::ranges::all_of(std::array{&ref, &cmp}, [&](const ComparedProgram* side) {
    return side->can_take_turns() && side->first_turn && known(objective_in(*side->first_turn, objective));
  });
}

Verdict PairedState::verdict(const std::string& objective) const {
  const std::string time(time_metric);
  const bool is_judged = can_be_judged(objective);
  const bool has_pairs = is_judged && !time_changes.empty();
  Verdict result = has_pairs ? evidence->verdict() : Verdict{};
  const std::vector<float> ref_times = ref.pooled(0, ref.processes.size()).times;
  if (ref.can_take_turns()) {
    result.ref_time = has_pairs && evidence->judges_means() ? mean(ref_times) : ref.typical(time);
    result.ref_noise = relative_noise(ref_times);
  }
  if (cmp.can_take_turns()) {
    result.cmp_time = has_pairs ? result.ref_time * (1 + result.diff) : cmp.typical(time);
    result.cmp_noise = relative_noise(cmp.pooled(0, cmp.processes.size()).times);
  }
  if (objective != time) {
    result.ref_time = ref.can_take_turns() ? ref.typical(objective) : unknown;
    result.cmp_time = cmp.can_take_turns() ? cmp.typical(objective) : unknown;
    result.ref_noise = result.cmp_noise = unknown;
  }
  if (is_judged && !has_pairs) {
    result.status = Status::ambiguous;
    result.diff = std::expm1(log_change(ref.typical(objective), cmp.typical(objective)));
    result.reason = reason::out_of_time;
  } else if (!is_judged) {
    result.reason = !ref.can_take_turns() || !cmp.can_take_turns() ? reason::no_timing
                    : has_begun()                                  ? reason::no_objective
                                                                   : reason::out_of_time;
  }
  const bool is_higher_better =
      is_maximized || (is_judged && !is_direction_stated && ref.first_turn->maximized.contains(objective));
  if (is_higher_better && (result.status == Status::slow || result.status == Status::fast))
    result.status = result.status == Status::slow ? Status::fast : Status::slow;
  return result;
}

}  // namespace tunedb
