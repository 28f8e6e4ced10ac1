#include "driver/paired/paired_comparison.hpp"

#include <algorithm>
#include <random>

#include "model/level.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// With these, a clear change is proved however slow the processes are, among up to 1,000 states.
constexpr size_t pairs_before_giving_up = 24;
constexpr size_t most_pairs = 10'000;
constexpr size_t most_states_in_a_process = 32;
// A state that seems the same goes on for this long, if it has too few samples to show a tail.
constexpr double seconds_to_look_for_a_tail = 3;
constexpr size_t samples_in_first_turn = 3;
constexpr size_t most_kept_samples = 1000;

// What a state needs next. A side's first turn is taken by itself: REF's sets the time limits, and the first
// whole process of either side finds the caches cold.
enum class Step { try_ref, try_cmp, pair };

Step next_step(const PairedState& state) {
  if (!state.ref.is_tried()) return Step::try_ref;
  const bool has_partner = state.ref.can_take_turns() && !state.is_process_per_turn;
  return state.cmp.is_tried() || has_partner ? Step::pair : Step::try_cmp;
}

bool is_same_program(const ComparedProgram& a, const ComparedProgram& b) {
  return a.runner == b.runner && a.program.artifact == b.program.artifact &&
         a.program.place == b.program.place;
}

// Whether the sides differ by so much that few samples show it.
bool is_clear(const PairedState& state, double margin) {
  if (!state.has_begun()) return false;
  const std::vector<float>& ref =
      (state.ref.processes.empty() ? *state.ref.first_turn : state.ref.processes.back()).times;
  const double change = state.time_changes.empty()
                            ? log_change(level_of(ref), level_of(state.cmp.first_turn->times))
                            : median(state.time_changes);
  return std::abs(change) > 3 * std::fmax(margin, relative_noise(ref));
}

// A process costs far more than a sample, so it takes many, unless they are slow.
size_t most_samples_in_a_process(const PairedState& state) {
  if (next_step(state) != Step::pair) return samples_in_first_turn;
  const double time = level_of(state.ref.first_turn->times);
  return time < 0.5e-3 ? 50 : time < 20e-3 ? 10 : 3;
}

// One new process of each program, in some states that all need the same step. Several CMPs share one REF.
class ProcessPairs : public TurnPlan {
public:
  ProcessPairs(Step step, PairedRules rules) : step_(step), rules_(std::move(rules)) {
    request = {.effort = Effort::paired, .timeout = 0};
    deadline = rules_.deadline;
  }

  // Returns false if the state cannot share these processes.
  bool try_add(PairedState& state) {
    if (next_step(state) != step_) return false;
    const ComparedProgram& first = first_side(state);
    if (rows_.empty()) {
      request.card = first.card;
      programs.push_back({first.runner, first.program});
    } else if (!is_same_program(first, first_side(*rows_.front().front().state)) ||
               most_samples_in_a_process(state) != most_samples_in_a_process(*rows_.front().front().state)) {
      return false;
    }
    const auto& states = programs.front().states;
    const auto row = index_of(states, std::optional(first.state));
    if (row == most_states_in_a_process) return false;
    const size_t column = step_ == Step::pair ? column_of(state.cmp) : 0;
    rows_.resize(std::max(rows_.size(), row + 1));
    rows_[row].push_back({&state, column});
    for (TurnProgram& program : programs) program.states.resize(rows_.size());
    programs.front().states[row] = first.state;
    if (column > 0) programs[column].states[row] = state.cmp.state;
    programs[column].is_suspect = programs[column].is_suspect || (column > 0 && state.cmp.is_suspect);
    request.timeout = std::max(request.timeout, rules_.run_timeout.value_or(state.timeout));
    is_clear_ = is_clear_ && step_ == Step::pair && is_clear(state, rules_.verdict.margin);
    return true;
  }

  size_t samples_in_turn(const StateTurns& base) override {
    constexpr size_t samples_of_a_clear_case = 10;
    const PairedState& state =
        *rows_[static_cast<size_t>(&base - programs.front().results.data())].front().state;
    const size_t most = most_samples_in_a_process(state);
    if (step_ != Step::pair) return most;
    if (base.is_process_per_turn) return is_clear_ ? std::min(most, samples_of_a_clear_case) : most;
    // The count varies, so that a launch which is slow every so often cannot always fall between turns.
    return samples_for_a_short_turn(level_of(state.ref.first_turn->times)) * (1 + random_() % 2);
  }

  // Each pair of processes has its own luck with memory, which more rounds cannot average out. So it takes
  // only as many as outweigh its start, and more only to show the tail.
  bool wants_turn(size_t program, size_t row) override {
    constexpr size_t rounds_of_a_clear_case = 4;
    constexpr size_t usual_rounds = 8;
    constexpr size_t samples_for_the_tail = 50;
    constexpr double longest_seconds = 0.125;
    const StateTurns& so_far = programs[program].results[row];
    if (so_far.turns == 0) return true;
    const bool is_one_round = so_far.is_process_per_turn || programs.front().results[row].is_process_per_turn;
    if (step_ != Step::pair || is_one_round || rules_.objective() != time_metric) return false;
    const PairedState& state = *std::ranges::find(rows_[row], program, &Cell::column)->state;
    if (so_far.turns >= rounds_of_a_clear_case && is_clear(state, rules_.verdict.margin)) return false;
    if (so_far.turn_seconds > longest_seconds) return false;
    if (so_far.turns < usual_rounds || so_far.turn_seconds < so_far.set_up_seconds / 4) return true;
    return so_far.all.times.size() < samples_for_the_tail &&
           (state.time_changes.empty() || state.evidence->lacks_samples() || state.evidence->suspects_tail());
  }

  void state_done(size_t row) override {
    const StateTurns& of_first = programs.front().results[row];
    for (const auto& [state, column] : rows_[row]) {
      take_outcome(step_ == Step::try_cmp ? state->cmp : state->ref, of_first);
      if (step_ == Step::try_ref) {
        // As in a sweep, a turn may take CCCL's multiple of REF's, and at least ten seconds.
        longest_try_ = std::max(longest_try_, seconds_of(of_first));
        if (state->ref.can_take_turns()) state->timeout = std::max(10.0, 50 * longest_try_);
        state->is_process_per_turn = of_first.is_process_per_turn;
      }
      if (step_ == Step::pair && state->ref.can_take_turns()) {
        const StateTurns& of_cmp = programs[column].results[row];
        take_outcome(state->cmp, of_cmp);
        state->cmp.is_suspect = programs[column].is_suspect;
        if (state->can_be_judged(rules_.objective())) add_pair(*state, of_first, of_cmp);
      }
    }
    charge_time(row);
  }

private:
  // A paired state, and the place of its CMP among the programs.
  struct Cell {
    PairedState* state;
    size_t column;
  };

  const ComparedProgram& first_side(const PairedState& state) const {
    return step_ == Step::try_cmp ? state.cmp : state.ref;
  }

  size_t column_of(const ComparedProgram& cmp) {
    for (const std::vector<Cell>& row : rows_) {
      for (const Cell& cell : row) {
        if (is_same_program(cell.state->cmp, cmp)) return cell.column;
      }
    }
    programs.push_back({cmp.runner, cmp.program});
    return programs.size() - 1;
  }

  static double seconds_of(const StateTurns& turns) { return turns.set_up_seconds + turns.turn_seconds; }

  static void take_outcome(ComparedProgram& side, const StateTurns& turns) {
    side.failure = turns.failure;
    side.skip_reason = turns.all.skip_reason;
    if (side.can_take_turns() && !side.first_turn) side.first_turn = turns.all;
  }

  // On a GPU, the process that one state starts takes the turns of the later ones too.
  void charge_time(size_t row) {
    const StateTurns& of_first = programs.front().results[row];
    const size_t end = of_first.is_process_per_turn && !request.card.device.is_cpu ? rows_.size() : row + 1;
    for (size_t charged = row; charged < end; ++charged) {
      for (const auto& [state, column] : rows_[charged]) {
        const double seconds =
            seconds_of(of_first) + (column > 0 ? seconds_of(programs[column].results[row]) : 0);
        state->seconds_spent += seconds / static_cast<double>(end - row);
      }
    }
  }

  void add_pair(PairedState& state, const StateTurns& of_ref, const StateTurns& of_cmp) const {
    Turn ref = of_ref.all;
    ref.times = of_cmp.base_beside.times;
    Turn cmp = of_cmp.all;
    const std::string& objective = rules_.objective();
    for (auto [side, turn] : {std::pair(&state.ref, &ref), std::pair(&state.cmp, &cmp)}) {
      if (known(objective_in(*turn, objective))) continue;
      side->failure = TurnFailure(fmt::format("it no longer reports {}", objective));
      return;
    }
    state.time_changes.push_back(of_cmp.paired.rounds() > 0 ? -std::log(of_cmp.paired.speedup()) : 0);
    if (objective == time_metric) {
      state.evidence->add(state.time_changes.back(), ref.times, cmp.times);
    } else {
      state.evidence->add(log_change(objective_in(ref, objective), objective_in(cmp, objective)), {}, {});
    }
    for (auto [side, turn] : {std::pair(&state.ref, &ref), std::pair(&state.cmp, &cmp)}) {
      turn->times.resize(std::min(turn->times.size(), most_kept_samples));
      side->processes.push_back(std::move(*turn));
    }
  }

  Step step_;
  PairedRules rules_;
  std::vector<std::vector<Cell>> rows_;  // One for each state of the plan.
  bool is_clear_ = true;                 // Whether every cell is.
  double longest_try_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace

bool wants_more_pairs(const PairedState& state, const PairedRules& rules) {
  if (!state.has_begun()) return true;
  if (!state.can_be_judged(rules.objective())) return false;
  const PairedEvidence& evidence = *state.evidence;
  if (evidence.pairs() < rules.repeats) return true;
  const bool has_had_its_time =
      state.seconds_spent >= rules.seconds_for_a_state && evidence.pairs() >= pairs_before_giving_up;
  if (has_had_its_time || evidence.pairs() >= most_pairs) return false;
  if (!evidence.is_settled()) return true;
  return evidence.lacks_samples() && state.seconds_spent < seconds_to_look_for_a_tail &&
         evidence.verdict().status == Status::same;
}

PairedComparison::PairedComparison(std::span<PairedState> states, PairedRules rules)
    : states_(states), rules_(std::move(rules)) {
  for (PairedState& state : states) {
    state.evidence.emplace(rules_.verdict, states.size() * rules_.parts_of_command);
    state.is_direction_stated = rules_.verdict.objective.is_stated_maximized.has_value();
  }
}

bool PairedComparison::is_open() const {
  return std::ranges::any_of(states_,
                             [&](const PairedState& state) { return wants_more_pairs(state, rules_); });
}

std::shared_ptr<TurnPlan> PairedComparison::next_turns() const {
  std::vector<PairedState*> open;
  for (PairedState& state : states_) {
    if (wants_more_pairs(state, rules_)) open.push_back(&state);
  }
  log::status_line(fmt::format("measuring in turns: {} of {} done", states_.size() - open.size(),
                               count_of(states_.size(), "state")));
  PairedState* const first = *std::ranges::min_element(
      open, {}, [](const PairedState* state) { return std::pair(next_step(*state), state->seconds_spent); });
  const auto plan = std::make_shared<ProcessPairs>(next_step(*first), rules_);
  plan->try_add(*first);
  // A slow state waits until the quick ones have had about as much time.
  for (PairedState* other : open) {
    if (other != first && other->seconds_spent <= 2 * first->seconds_spent + 1) plan->try_add(*other);
  }
  return plan;
}

}  // namespace tunedb
