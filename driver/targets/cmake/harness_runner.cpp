#include "driver/targets/cmake/harness_runner.hpp"

#include <algorithm>

#include "driver/targets/cmake/samplers.hpp"
#include "driver/targets/nvbench/state_arguments.hpp"

namespace tunedb {

std::unique_ptr<Sampler> HarnessRunner::start_sampler(const Runnable& program,
                                                      const SamplerRequest& request) {
  // Unless the user chooses a criterion, these end a variant's measurement.
  constexpr size_t full_samples = 64;
  constexpr size_t brief_samples = 8;
  std::vector<std::string> arguments = context_.arguments;
  const auto can_be_chosen = [&](const State& state) { return can_run_alone(context_.declared, state); };
  if (!std::ranges::all_of(request.states, can_be_chosen))
    return start_process_sampler(context_, program, request, std::move(arguments), false);
  if (request.effort == Effort::brief) {
    arguments = with_few_samples(arguments, brief_samples);
  } else if (!request.is_base_alone && !sets_criterion(arguments)) {
    arguments.insert(arguments.end(), {"--target-samples", std::to_string(full_samples)});
  }
  return start_harness_sampler(context_, program, request, std::move(arguments));
}

}  // namespace tunedb
