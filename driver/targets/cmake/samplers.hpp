#pragma once

#include "driver/targets/cmake/run_context.hpp"

// How the executables of a build directory take turns.
namespace tunedb {

// A process of the harness for each state, which stays set up from turn to turn.
std::unique_ptr<Sampler> start_harness_sampler(const RunContext& context, const Runnable& program,
                                               SamplerRequest request, std::vector<std::string> arguments);
// A short process for each turn. `on_results` sees each one's file.
std::unique_ptr<Sampler> start_process_sampler(const RunContext& context, const Runnable& program,
                                               SamplerRequest request, std::vector<std::string> arguments,
                                               bool shares_processes,
                                               std::function<void(const ResultFile&)> on_results = {});

// Starts the harness's CPU benchmarks. A process costs next to nothing there, so base and each variant get
// one in each state, and share nothing.
class HarnessRunner : public Runner {
public:
  explicit HarnessRunner(const RunContext& context) : context_(context) {}

  bool is_disturbed_by_builds() const override { return true; }
  void require_same_sources() override { context_.builder.require_same_sources(); }
  void review(const RunRequest& request, RunReport& report) override { trust_.review(request, report); }
  std::unique_ptr<Sampler> start_sampler(const Runnable& program, const SamplerRequest& request) override;

private:
  const RunContext& context_;
  BatchTrust trust_{context_.compiler};
};

}  // namespace tunedb
