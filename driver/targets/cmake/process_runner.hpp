#pragma once

#include <atomic>

#include "driver/targets/cmake/run_context.hpp"

namespace tunedb {

// Runs executables through NVBench's command line, one process at a time. The variants of a batch share a
// process, so CUDA starts once, and take turns with the batch's copy of base in each state.
class ProcessRunner : public Runner, public GroupRunner {
public:
  // `skips_batch_runs` turns off NVBench's launches back to back, which take half a second for each state.
  ProcessRunner(const RunContext& context, bool skips_batch_runs)
      : context_(context), skips_batch_runs_(skips_batch_runs) {}

  bool can_group(const Runnable& one, const Runnable& other) const override {
    return one.artifact == other.artifact;
  }
  bool includes_base(const Runnable& variant) const override {
    return BuiltProgram::of(variant)->place_of_base.has_value();
  }
  // NVBench lists a CPU-only benchmark like any other, so only a result tells.
  bool is_disturbed_by_builds() const override { return !has_seen_gpu_times_ || has_seen_cpu_times_; }
  void start(RunRequest request, std::function<void(RunReport)> on_done) override;
  GroupRunner* group_runner() override { return this; }
  void before_turns(const Card& /*card*/, const State& /*state*/) override { arguments(); }
  void require_same_sources() override { context_.builder.require_same_sources(); }
  std::unique_ptr<Sampler> start_sampler(const Runnable& program, const SamplerRequest& request) override;

private:
  class Group;

  const std::vector<std::string>& arguments();
  void note_what_is_timed(const ResultFile& file, const Card& card);

  const RunContext& context_;
  bool skips_batch_runs_;
  std::optional<std::vector<std::string>> arguments_;  // They are settled when the first request comes.
  BatchTrust trust_{context_.compiler};
  std::atomic<bool> has_seen_gpu_times_ = false;
  std::atomic<bool> has_seen_cpu_times_ = false;
};

}  // namespace tunedb
