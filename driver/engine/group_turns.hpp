#pragma once

#include "driver/engine/turn_loop.hpp"

namespace tunedb {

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
