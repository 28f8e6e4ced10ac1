#pragma once

#include "driver/engine/target.hpp"
#include "driver/processes/process_events.hpp"
#include "driver/targets/command/build_checks.hpp"
#include "util/scratch_directory.hpp"

namespace tunedb {

// What one `build` command made. Variants for which the command is the same share it.
struct CommandBuild {
  explicit CommandBuild(const fs::path& parent) : folder(parent) {}

  TemporaryDirectory folder;
  bool may_be_mixed_up =
      false;                 // It ran beside another build, and builds have since been seen to share files.
  std::optional<Exit> exit;  // It is empty while the command runs.
  std::vector<std::function<void()>> waiting;  // These are called when it ends.
};

// Base or one variant, built and with its own {out}.
class CommandProgram : public Artifact {
public:
  // With `is_shared`, {out} is a new folder with copies of the build's files. What one variant's run writes
  // there then cannot pass another's check.
  CommandProgram(NamedValues parameters, std::shared_ptr<const CommandBuild> build, bool is_shared);

  NamedValues values;  // The parameters, and `out`.
  const std::string& build_log() const { return build_->exit->log; }

private:
  std::shared_ptr<const CommandBuild> build_;
  std::optional<TemporaryDirectory> private_folder_;
};

// Runs a manifest's `build` command, once for each different text that it takes.
class CommandCompiler : public Compiler {
public:
  CommandCompiler(const CommandBenchmark& benchmark, ProcessEvents& events, DependencyTracker& dependencies);

  // Builds base for this workload if need be, and waits for that. Each card gets an {out} of its own.
  // Throws BaseBuildError.
  const CommandProgram& base(const Point& workload, int card);
  const CommandProgram& first_base();
  const fs::path& scratch() const { return scratch_.path(); }
  DependencyTracker& dependencies() { return dependencies_; }
  BuildChecks& checks() { return checks_; }

  double base_build_time() override;
  bool builds_side_by_side() override;
  bool can_batch() override;
  bool try_start(const BuildRequest& request, OnBuilt on_built) override;
  void cancel_all() override;

private:
  struct Batch;

  // The build's text with all but {out} filled in.
  std::string key_of(const NamedValues& values, const Point& workload) const;
  // Without a trace it is untraced.
  Command command_of(NamedValues values, const Point& workload, const CommandBuild& build, double timeout,
                     const Trace* trace) const;
  Exit run_build_of_base(const Point& workload, const CommandBuild& build);
  std::shared_ptr<CommandBuild> build_base(const Point& workload);
  void build_next(const std::shared_ptr<Batch>& batch);
  void start_build(const NamedValues& values, const BuildRequest& request,
                   const std::shared_ptr<CommandBuild>& build);
  void review_files(const NamedValues& values, const BuildRequest& request, const CommandBuild& build);
  BuildResult result_of(NamedValues values, const std::shared_ptr<CommandBuild>& build) const;

  const CommandBenchmark& benchmark_;
  ProcessEvents& events_;
  DependencyTracker& dependencies_;
  ScratchDirectory scratch_;
  BuildChecks checks_;
  bool are_builds_shared_;
  std::map<std::string, std::shared_ptr<CommandBuild>> builds_;
  std::map<std::pair<std::string, int>, CommandProgram> bases_;
  std::map<std::string, pid_t> running_;
  std::set<std::string> running_without_lock_;
  std::shared_ptr<bool> is_cancelled_ = std::make_shared<bool>();  // The batches under way share it.
  double base_seconds_ = unknown;
};

}  // namespace tunedb
