#include "driver/engine/turn_loop.hpp"

#include <algorithm>

#include "driver/engine/recorder.hpp"
#include "model/level.hpp"

namespace tunedb {
namespace {

// A full measurement has up to 16 turns. It is content with 5 once its speedup is known to 0.1% or they have
// taken a second, or 20 ms for a variant that is over a tenth behind the best. A program that has taken 10
// seconds gets no further turn.
constexpr size_t samples_in_full_turn = 4;
constexpr size_t most_turns = 16;
constexpr size_t fewest_turns = 5;
constexpr double error_that_is_enough = 0.001;
constexpr double seconds_near_the_best = 1;
constexpr double seconds_far_behind = 0.02;
constexpr double share_of_best_that_is_near = 0.9;
constexpr double most_seconds_in_a_state = 10;
// A brief one has 3 turns, or fewer once they have taken a second.
constexpr size_t samples_in_brief_turn = 2;
constexpr size_t brief_turns = 3;
constexpr double brief_seconds = 1;

}  // namespace

GroupTurns::GroupTurns(Runner& runner, const RunRequest& run, std::map<std::string, double>& best_speedups)
    : states_(run.states), best_speedups_(best_speedups) {
  programs.push_back({&runner, {}, {states_.begin(), states_.end()}});
  for (const Runnable& member : run.members) {
    if (member.artifact) programs.push_back({&runner, member, {states_.begin(), states_.end()}});
  }
  request = {.card = run.card,
             .effort = run.effort,
             .timeout = run.timeout,
             .may_lack_memory = run.may_lack_memory,
             .is_base_alone = programs.size() == 1,
             .may_reuse_process = true};
  variants_at_once = runner.variants_at_once();
  ends_at_failure = true;
}

double& GroupTurns::best_speedup(size_t state) {
  return best_speedups_.try_emplace(states_[state].key(), 1).first->second;
}

// A launch of microseconds gets many more samples, which cost nothing and average out the timer's tick.
size_t GroupTurns::samples_in_turn(const StateTurns& base) {
  const size_t usual = request.effort == Effort::brief ? samples_in_brief_turn : samples_in_full_turn;
  if (base.all.times.empty() || base.is_process_per_turn || base.all.has_enough) return usual;
  return std::max(usual, samples_for_a_short_turn(base.all.times.back()));
}

bool GroupTurns::wants_turn(size_t program, size_t state) {
  const StateTurns& so_far = programs[program].results[state];
  if (so_far.turns == 0) return true;
  if (so_far.all.has_enough) return !*so_far.all.has_enough;
  if (request.effort == Effort::brief)
    return so_far.turns < brief_turns && so_far.turn_seconds < brief_seconds;
  // Further turns tell nothing of a program that reports exactly the same time in each sample.
  if (so_far.turns >= brief_turns && std::ranges::min(so_far.all.times) == std::ranges::max(so_far.all.times))
    return false;
  if (so_far.turns >= most_turns || so_far.turn_seconds >= most_seconds_in_a_state) return false;
  if (so_far.turns < fewest_turns) return true;
  if (so_far.paired.error() < error_that_is_enough) return false;
  const bool is_near = so_far.paired.rounds() == 0 ||
                       so_far.paired.speedup() > share_of_best_that_is_near * best_speedup(state);
  return so_far.turn_seconds < (is_near ? seconds_near_the_best : seconds_far_behind);
}

void GroupTurns::state_done(size_t state) {
  for (const TurnProgram& program : programs) {
    const StateTurns& turns = program.results[state];
    if (turns.paired.rounds() > 0 && !turns.failure)
      best_speedup(state) = std::max(best_speedup(state), turns.paired.speedup());
  }
}

// A failure leaves no results, so that a variant which is wrong in one state cannot win by the others.
RunResult GroupTurns::result_of(const TurnProgram& program) const {
  TrialRecord record{.trial = {.run_time = 0}};
  std::vector<const PairedTurns*> paired;
  for (uint32_t state = 0; state < states_.size(); ++state) {
    const StateTurns& turns = program.results[state];
    record.trial.run_time += turns.set_up_seconds + turns.turn_seconds;
    if (turns.failure) {
      return {
          .record = {.trial = {.outcome =
                                   turns.failure->timed_out ? Outcome::run_timeout : Outcome::run_failed,
                               .run_time = record.trial.run_time,
                               .message = state_failure_cause(turns.failure->what(), states_[state].point),
                               .check_note = turns.failure->check_note()},
                     .notes = {.run_log = *turns.failure->log, .command = turns.command}},
          .has_failed_twice = true};
    }
    if (record.notes.command.empty()) record.notes.command = turns.command;
    if (turns.all.skip_reason) {
      record.trial.skips.push_back({state, *turns.all.skip_reason});
    } else if (!turns.all.times.empty()) {
      add_measurement(record, state, turns.all);
      paired.push_back(&turns.paired);
    }
  }
  if (program.runnable.artifact) pair_with_base(record.trial, paired);
  return {std::move(record)};
}

RunReport GroupTurns::report() const {
  if (programs.size() == 1) return {.results = {result_of(programs.front())}};
  RunReport report;
  for (size_t state = 0; state < states_.size(); ++state) {
    const StateTurns& base = programs.front().results[state];
    if (base.failure)
      return {.base_failure = state_failure_cause(base.failure->what(), states_[state].point)};
    report.base_times.push_back(level_of(base.all.times));
  }
  for (const TurnProgram& variant : std::span(programs).subspan(1))
    report.results.push_back(result_of(variant));
  return report;
}

}  // namespace tunedb
