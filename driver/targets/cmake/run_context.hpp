#pragma once

#include "driver/processes/process_events.hpp"
#include "driver/targets/cmake/variant_compiler.hpp"
#include "driver/targets/nvbench/executable.hpp"

namespace tunedb {

// What the runners need to start a benchmark's executables.
struct RunContext {
  BuildDirectory& directory;
  Builder& builder;
  VariantCompiler& compiler;
  ProcessEvents& events;
  DependencyTracker& dependencies;
  const std::vector<Subbench>& declared;
  std::vector<std::string> arguments;  // These are passed on to the benchmark.
  bool builds_variants = true;         // If not, one more compile of base is too much to pay for its metrics.
  // The states in which base passes its check after its samples too. Where it does not, the launch builds on
  // its own earlier results, and the check holds only for the first.
  struct RepeatableChecks {
    std::mutex mutex;
    std::set<std::string> states;
  };
  std::unique_ptr<RepeatableChecks> repeatable_checks = std::make_unique<RepeatableChecks>();

  fs::path executable_of(const Runnable& member) const {
    return member.artifact ? BuiltProgram::of(member)->executable : builder.base_executable();
  }
  // A process of base or of a single build, which has no folder yet.
  Invocation invocation_of(const Runnable& member, const Card& card, std::vector<State> states) const {
    return {executable_of(member), {}, card, arguments, &declared, std::move(states)};
  }
  // Runs these members of one executable once, traced and untimed, in the states in which that is due.
  // Returns false if that process fails.
  bool trace_if_due(const std::vector<Runnable>& members, const SamplerRequest& request) const;
};

// Decides whether the results of batches are believed. That a variant fails is believed only once some member
// of a batch has worked, since until then the batch itself may be at fault.
class BatchTrust {
public:
  explicit BatchTrust(VariantCompiler& compiler) : compiler_(compiler) {}

  // Marks the results of batches as unfaithful if those are not believed.
  void review(const RunRequest& request, RunReport& report);
  void add_success() { has_worked_ = true; }
  // No batch is built or believed from now on, nor any earlier one. The first call throws UnfaithfulBatches.
  void withdraw(const std::string& reason);

private:
  VariantCompiler& compiler_;
  bool has_worked_ = false;
  bool is_withdrawn_ = false;
};

}  // namespace tunedb
