#include "driver/engine/process_per_turn.hpp"

#include <algorithm>

namespace tunedb {
namespace {

// Starts and ends a program for each turn, although it could stay set up. A turn then holds many samples, so
// few turns are enough.
class RestartedSampler : public ProcessPerTurn {
public:
  RestartedSampler(Runner& runner, Runnable program, SamplerRequest request)
      : ProcessPerTurn(request.states, true),
        runner_(runner),
        program_(std::move(program)),
        request_(std::move(request)) {}

  Turn take_turn(size_t samples, int core) override {
    Turn turn = ProcessPerTurn::take_turn(samples, core);
    turn.has_enough = ++turns_ >= (request_.effort == Effort::full ? 3 : 1);
    return turn;
  }

  Turn leave_state() override {
    turns_ = 0;
    return {};
  }

  std::string command() const override { return command_; }

private:
  std::vector<Turn> run_process_in(std::span<const State> states, size_t samples, int core) override {
    constexpr size_t short_turns = 8;
    constexpr size_t fewest_samples = 5;
    request_.states.assign(states.begin(), states.end());
    const std::unique_ptr<Sampler> sampler = runner_.start_sampler(program_, request_);
    std::vector<Turn> turns(states.size());
    for (size_t i = 0; i < states.size(); ++i) {
      sampler->set_up(states[i]);
      command_ = sampler->command();
      Turn& all = turns[i];
      for (size_t count = 0; count < short_turns && !all.skip_reason; ++count) {
        all.append(sampler->take_turn(std::max(samples, fewest_samples), core));
        if (count > 0 && all.times.front() * static_cast<double>(all.times.size()) > 1) break;
      }
      if (!all.skip_reason) all.append(sampler->leave_state());
    }
    return turns;
  }

  Runner& runner_;
  Runnable program_;
  SamplerRequest request_;
  size_t turns_ = 0;
  std::string command_;
};

}  // namespace

void ProcessPerTurn::set_up(const State& state) {
  while (states_.at(present_) != state) ++present_;
}

Turn ProcessPerTurn::take_turn(size_t samples, int core) {
  while (turns_ahead_[present_].empty()) {
    const size_t count = shares_processes_ ? states_.size() - present_ : 1;
    try {
      std::vector<Turn> turns = run_process_in(std::span(states_).subspan(present_, count), samples, core);
      for (size_t i = 0; i < count; ++i) turns_ahead_[present_ + i].push_back(std::move(turns[i]));
    } catch (const TurnFailure&) {
      // Only a process of its own shows which state fails.
      if (count == 1) throw;
      shares_processes_ = false;
    }
  }
  Turn turn = std::move(turns_ahead_[present_].front());
  turns_ahead_[present_].pop_front();
  return turn;
}

std::unique_ptr<Sampler> start_sampler_alone(Runner& runner, const Runnable& program,
                                             SamplerRequest request) {
  request.may_reuse_process = false;
  std::unique_ptr<Sampler> sampler = runner.start_sampler(program, request);
  if (sampler->starts_a_process_for_each_turn()) return sampler;
  return std::make_unique<RestartedSampler>(runner, program, std::move(request));
}

}  // namespace tunedb
