#pragma once

#include "driver/engine/target.hpp"
#include "driver/targets/cmake/cccl/policy_probe.hpp"
#include "driver/targets/cmake/run_context.hpp"

namespace tunedb {

// A benchmark of a CMake build directory, whose executables speak NVBench's protocol.
class CmakeBenchmark : public TargetBenchmark {
public:
  // Ninja must have built its base, unless that is a private one. `named` holds its names and its space.
  CmakeBenchmark(BuildDirectory& build_directory, Sweep named, const MeasuringOptions& options,
                 const PrivateBase* base = nullptr);

  Compiler& compiler() override { return *compiler_; }
  Runner& runner() override { return *runner_; }
  EventLoop& events() override { return events_; }
  bool trace_base(const SamplerRequest& request) override {
    return context_->trace_if_due({Runnable{}}, request);
  }
  std::string program_key(const Point& workload, const Variant& variant) override;
  std::vector<OutputVerdict> check_outputs(const Workload& workload, const std::vector<Variant>& variants,
                                           const Card& card) override;
  KernelDigests kernels_of(const Runnable& program) override;

  BuildDirectory& directory;
  Builder builder;

private:
  unsigned jobs_;
  bool is_of_cccl_ = false;
  std::optional<EqualPolicies> equal_policies_;
  ProcessEvents events_;
  std::optional<VariantCompiler> compiler_;
  std::optional<RunContext> context_;
  std::unique_ptr<Runner> runner_;
};

// A build directory of CCCL's, or of a project that uses tunedb_add_benchmark.
class CmakeTarget : public Target {
public:
  CmakeTarget(const fs::path& directory, MeasuringOptions options)
      : directory_(directory), options_(std::move(options)) {}

  void build_ahead(std::span<const std::string> benchmarks) override { build_bases(benchmarks); }
  std::unique_ptr<TargetBenchmark> open(const std::string& benchmark) override;
  // Does all that needs Ninja.
  void prepare_for_tasks(std::span<const std::string> benchmarks, const fs::path& folder) override;

private:
  Exit build_bases(std::span<const std::string> benchmarks);

  BuildDirectory directory_;
  MeasuringOptions options_;
};

}  // namespace tunedb
