#pragma once

#include "driver/engine/runner.hpp"
#include "driver/processes/process_events.hpp"
#include "driver/targets/declared/source_files.hpp"

namespace tunedb {

// A runner for programs that tunedb gives every turn itself, through a Sampler. It measures a group state by
// state, in rounds in which base and the variants each take one turn, in random order.
class SampledRunner : public Runner {
public:
  SampledRunner(ProcessEvents& events, SourceFiles& sources, bool is_for_cpu)
      : events_(events), sources_(sources), is_for_cpu_(is_for_cpu) {}

  bool can_group(const Runnable& /*one*/, const Runnable& /*other*/) const override { return true; }
  bool includes_base(const Runnable& /*variant*/) const override { return true; }
  bool is_disturbed_by_builds() const override { return is_for_cpu_; }
  void start(RunRequest request, std::function<void(RunReport)> on_done) override;

  // How many variants can be set up beside base.
  virtual size_t most_at_once() const = 0;
  // Sets a member of the request up in one state. Base has slot 0, and the variants that are set up at the
  // same time have the following ones. Each call is made on a thread of its own. Throws TurnFailure.
  virtual std::unique_ptr<Sampler> start_in_slot(const RunRequest& request, const Runnable& member,
                                                 const State& state, size_t slot) = 0;

protected:
  // This is called on the engine's thread before a request's first turn.
  virtual void before_turns(const RunRequest& request) = 0;

private:
  ProcessEvents& events_;
  SourceFiles& sources_;
  bool is_for_cpu_;
  // For each card, the highest speedup that has been seen in each state.
  std::map<int, std::map<std::string, double>> best_speedups_;
};

}  // namespace tunedb
