#pragma once

#include "driver/targets/cmake/run_context.hpp"

namespace tunedb {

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
