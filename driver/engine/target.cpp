#include "driver/engine/target.hpp"

namespace tunedb {

bool TargetBenchmark::trace_base(const SamplerRequest& request) {
  runner().before_turns(request.card, request.states.front());
  try {
    const std::unique_ptr<Sampler> sampler = runner().start_sampler({}, request);
    sampler->set_up(request.states.front());
    sampler->take_turn(0, -1);
    return true;
  } catch (const TurnFailure&) {
    return false;
  }
}

}  // namespace tunedb
