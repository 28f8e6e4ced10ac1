#pragma once

#include <span>

#include "driver/engine/turn_loop.hpp"
#include "driver/paired/paired_state.hpp"

namespace tunedb {

// Decides which of some paired states take turns next, until each is decided or out of time. The states must
// outlive it, and always hold what has been measured so far.
class PairedComparison {
public:
  PairedComparison(std::span<PairedState> states, PairedRules rules);

  // Whether any state wants more turns.
  bool is_open() const;
  // The turns of the open state that has had the least time, and of those that can share its processes. Every
  // program starts afresh for them. The card that they need is in the plan's request.
  std::shared_ptr<TurnPlan> next_turns() const;

private:
  std::span<PairedState> states_;
  PairedRules rules_;
};

// Whether a state has neither been decided nor given up.
bool wants_more_pairs(const PairedState& state, const PairedRules& rules);

}  // namespace tunedb
