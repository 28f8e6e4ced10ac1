#pragma once

#include <deque>
#include <span>

#include "driver/engine/runner.hpp"

namespace tunedb {

// A sampler whose every turn is a process. Where starting one is dear, that process also takes a turn in each
// later state, which is kept until the loop comes to that state.
class ProcessPerTurn : public Sampler {
public:
  ProcessPerTurn(std::vector<State> states, bool shares_processes)
      : states_(std::move(states)), turns_ahead_(states_.size()), shares_processes_(shares_processes) {}

  bool starts_a_process_for_each_turn() const final { return true; }
  void set_up(const State& state) final;
  Turn take_turn(size_t samples, int core) override;

protected:
  // Returns a turn for each state. Throws TurnFailure.
  virtual std::vector<Turn> run_process_in(std::span<const State> states, size_t samples, int core) = 0;

private:
  std::vector<State> states_;
  std::vector<std::deque<Turn>> turns_ahead_;  // For each state.
  size_t present_ = 0;
  bool shares_processes_;
};

// A sampler that holds no process between its turns, so that the program has the card to itself in each.
std::unique_ptr<Sampler> start_sampler_alone(Runner& runner, const Runnable& program, SamplerRequest request);

}  // namespace tunedb
