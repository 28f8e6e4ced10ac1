#pragma once

#include "driver/targets/cmake/run_context.hpp"

// The two ways in which an executable of a build directory takes turns.
namespace tunedb {

// A process of the harness for each state, which stays set up from turn to turn.
std::unique_ptr<Sampler> start_harness_sampler(const RunContext& context, const Runnable& program,
                                               SamplerRequest request, std::vector<std::string> arguments);
// A short process for each turn. `on_results` sees each one's file.
std::unique_ptr<Sampler> start_process_sampler(const RunContext& context, const Runnable& program,
                                               SamplerRequest request, std::vector<std::string> arguments,
                                               bool shares_processes,
                                               std::function<void(const ResultFile&)> on_results = {});

}  // namespace tunedb
