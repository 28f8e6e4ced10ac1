#pragma once

#include <map>
#include <stop_token>

#include "analysis/paired_turns.hpp"
#include "driver/engine/runner.hpp"

// The one loop that gives turns, for sweeps, races, `verify`, `ab` and `--refine`.
namespace tunedb {

// What one program measured in one state.
struct StateTurns {
  Turn all;  // Its turns, joined.
  size_t turns = 0;
  PairedTurns paired;  // A variant's turns, each with base's turn of the same round.
  Turn base_beside;    // Those turns of base, joined.
  std::optional<TurnFailure> failure;
  double set_up_seconds = 0;
  double turn_seconds = 0;
  bool is_process_per_turn = false;
  std::string command;
};

// Base or a variant, with the states in which it is to take turns.
struct TurnProgram {
  Runner* runner = nullptr;
  Runnable runnable;
  // It has an entry for each state of the plan, which is empty if the program takes no part there.
  std::vector<std::optional<State>> states;
  // Whether it has failed once. It then has the card to itself, and another failure is its own.
  bool is_suspect = false;
  std::vector<StateTurns> results;  // The loop fills in one for each state.
};

// What the loop is to measure, and the rule for stopping.
class TurnPlan {
public:
  virtual ~TurnPlan() = default;

  // The most samples of the next round's turns.
  virtual size_t samples_in_turn(const StateTurns& base) = 0;
  // Base is asked only if there are no variants, and otherwise goes on for as long as any of them does.
  virtual bool wants_turn(size_t program, size_t state) = 0;
  // The programs' results in this state are complete.
  virtual void state_done(size_t /*state*/) {}

  std::vector<TurnProgram> programs;  // The first is base.
  SamplerRequest request;             // Its states are left empty.
  size_t variants_at_once = SIZE_MAX;
  bool ends_at_failure = false;  // Whether a program that has failed in one state is left out of the others.
  double deadline = INFINITY;    // No state is begun after it.
};

// What the loop has learnt of how many processes a card and its machine can hold.
struct CardCapacity {
  explicit CardCapacity(const Card& card) : processes(card.admits_one_process ? 1 : SIZE_MAX) {}

  size_t processes;
  size_t cleared_suspects = 0;  // The programs that failed beside others, and then worked alone.
  std::map<std::string, double> bytes_by_state;  // The memory of one process.
};

// Measures state after state. The programs are set up side by side, and then take turns in rounds, one at a
// time and in random order. A failure counts only if it recurs while the program has the card to itself;
// where it does not, fewer processes are used from then on. The caller holds the card's lock.
void give_turns(TurnPlan& plan, CardCapacity& capacity, const EventLoop& clock, const std::stop_token& stop);

// How many launches that take this long make a short turn, in which the machine's speed has no time to
// change.
size_t samples_for_a_short_turn(double launch_seconds);

// Adds a program's joined turns in one state to its trial.
void add_measurement(TrialRecord& record, uint32_t state, Turn all);

// The turns of one request of a sweep or a race, with the rules by which a brief or a full measurement stops.
class GroupTurns : public TurnPlan {
public:
  // `best_speedups` holds the highest speedup so far in each state, and is kept up to date: a variant that
  // comes near it gets more turns.
  GroupTurns(Runner& runner, const RunRequest& run, std::map<std::string, double>& best_speedups);

  size_t samples_in_turn(const StateTurns& base) override;
  bool wants_turn(size_t program, size_t state) override;
  void state_done(size_t state) override;

  RunReport report() const;

private:
  double& best_speedup(size_t state);
  RunResult result_of(const TurnProgram& program) const;

  std::vector<State> states_;
  std::map<std::string, double>& best_speedups_;
};

}  // namespace tunedb
