#include "driver/targets/command/command_compiler.hpp"

#include <algorithm>
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/command/shell_line.hpp"
#include "util/log.hpp"

namespace tunedb {

CommandProgram::CommandProgram(NamedValues parameters, std::shared_ptr<const CommandBuild> build,
                               bool is_shared)
    : values(std::move(parameters)), build_(std::move(build)) {
  const fs::path& built = build_->folder.path();
  if (is_shared) {
    fs::copy(built, private_folder_.emplace(built.parent_path()).path(),
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }
  values.emplace_back("out", (is_shared ? private_folder_->path() : built).string());
}

// A request whose variants are built one after another.
struct CommandCompiler::Batch {
  BuildRequest request;
  OnBuilt on_built;
  std::shared_ptr<const bool> is_cancelled;
  std::vector<BuildResult> results;
};

CommandCompiler::CommandCompiler(const CommandBenchmark& benchmark, ProcessEvents& events,
                                 DependencyTracker& dependencies)
    : benchmark_(benchmark),
      events_(events),
      dependencies_(dependencies),
      checks_(benchmark, dependencies),
      are_builds_shared_(benchmark.protocol == Protocol::nvbench ||
                         std::ranges::any_of(benchmark.space.parameters, [&](const Parameter& parameter) {
                           return !names_placeholder(benchmark.build, parameter.label);
                         })) {
  dependencies.ignore([made = fs::canonical(scratch_.path()), named = scratch_.path()](const fs::path& file) {
    return is_within(file, made) || is_within(file, named);
  });
}

std::string CommandCompiler::key_of(const NamedValues& values, const Point& workload) const {
  return fill_placeholders(benchmark_.build, with_coordinates(values, benchmark_, workload));
}

Command CommandCompiler::command_of(NamedValues values, const Point& workload, const CommandBuild& build,
                                    double timeout, const Trace* trace) const {
  values.emplace_back("out", build.folder.path().string());
  const Command command = shell_line(benchmark_, key_of(values, workload), timeout);
  return checks_.in_turn_with_others(trace != nullptr && dependencies_.can_trace() ? trace->of(command)
                                                                                   : command);
}

Exit CommandCompiler::run_build_of_base(const Point& workload, const CommandBuild& build) {
  const NamedValues values = benchmark_.values_of(nullptr);
  const Trace trace(scratch_.path());
  Exit exit = run_process(command_of(values, workload, build, INFINITY, &trace));
  const std::optional<FileAccesses> accesses = trace.accesses();
  dependencies_.add_build(accesses);
  // Some programs do not work under a tracer, such as `sudo` and those with LeakSanitizer.
  if (!exit.succeeded() && dependencies_.can_trace()) {
    for (const fs::directory_entry& left : fs::directory_iterator(build.folder.path())) fs::remove_all(left);
    exit = run_process(command_of(values, workload, build, INFINITY, nullptr));
    if (exit.succeeded()) dependencies_.stop_tracing();
  }
  if (!exit.succeeded()) return exit;
  checks_.review_build(key_of(values, workload), accesses.value_or(FileAccesses()));
  checks_.note_files_of_base(workload, build.folder.path());
  return exit;
}

std::shared_ptr<CommandBuild> CommandCompiler::build_base(const Point& workload) {
  const NamedValues values = benchmark_.values_of(nullptr);
  std::shared_ptr<CommandBuild>& kept = builds_[key_of(values, workload)];
  if (kept && kept->exit && kept->exit->succeeded()) return kept;
  const auto build = std::make_shared<CommandBuild>(scratch_.path());
  build->exit = Exit{};
  if (!benchmark_.build.empty()) {
    log::status_line("building base of " + benchmark_.name);
    build->exit = run_build_of_base(workload, *build);
  }
  if (!build->exit->succeeded())
    throw base_build_error(benchmark_.description(), *build->exit, scratch_.path());
  if (!known(base_seconds_)) base_seconds_ = build->exit->seconds;
  if (!kept || kept->exit) kept = build;
  return build;
}

const CommandProgram& CommandCompiler::base(const Point& workload, int card) {
  const NamedValues values = benchmark_.values_of(nullptr);
  const std::pair key(key_of(values, workload), card);
  if (const auto found = bases_.find(key); found != bases_.end()) return found->second;
  return bases_.try_emplace(key, values, build_base(workload), true).first->second;
}

const CommandProgram& CommandCompiler::first_base() { return base(workload_of(benchmark_.first_state()), 0); }

double CommandCompiler::base_build_time() {
  if (!known(base_seconds_)) first_base();
  return base_seconds_;
}

bool CommandCompiler::builds_side_by_side() {
  base_build_time();
  return !checks_.builds_in_place();
}

// A batch is no faster to build here. It only makes the groups larger, so that base takes a smaller share of
// the turns, and that counts where the builds take next to no time.
bool CommandCompiler::can_batch() {
  constexpr double quick_build_seconds = 0.2;
  const auto is_built_in = [&](const Parameter& parameter) {
    return names_placeholder(benchmark_.build, parameter.label);
  };
  return std::ranges::none_of(benchmark_.space.parameters, is_built_in) ||
         base_build_time() < quick_build_seconds;
}

bool CommandCompiler::try_start(const BuildRequest& request, OnBuilt on_built) {
  // Base's build shows whether builds may overlap, and is the one that a variant with its values shares.
  build_base(request.workload);
  const auto batch = std::make_shared<Batch>(Batch{request, std::move(on_built), is_cancelled_});
  events_.post([this, batch] { build_next(batch); });
  return true;
}

void CommandCompiler::build_next(const std::shared_ptr<Batch>& batch) {
  const BuildRequest& request = batch->request;
  if (*batch->is_cancelled) return;
  if (batch->results.size() == request.variants.size()) return batch->on_built(std::move(batch->results));
  const NamedValues values = benchmark_.values_of(&request.variants[batch->results.size()]);
  const std::string key = key_of(values, request.workload);
  const auto [entry, is_new] = builds_.try_emplace(key);
  if (is_new) entry->second = std::make_shared<CommandBuild>(scratch_.path());
  CommandBuild& build = *entry->second;
  const auto go_on = [this, batch, values, weak = std::weak_ptr(entry->second)] {
    batch->results.push_back(result_of(values, weak.lock()));
    build_next(batch);
  };
  if (build.exit) return go_on();
  build.waiting.emplace_back(go_on);
  if (is_new) start_build(values, request, entry->second);
}

void CommandCompiler::start_build(const NamedValues& values, const BuildRequest& request,
                                  const std::shared_ptr<CommandBuild>& build) {
  const std::string key = key_of(values, request.workload);
  const auto trace = std::make_shared<Trace>(scratch_.path());
  if (!checks_.builds_in_place()) running_without_lock_.insert(key);
  const bool is_alone = running_without_lock_.empty();
  const auto on_exit = [=, this](Exit exit) {
    running_.erase(key);
    running_without_lock_.erase(key);
    if (!exit.succeeded()) throw_if_disk_is_full(exit, scratch_.path());
    const std::optional<FileAccesses> accesses = trace->accesses();
    dependencies_.add_build(accesses);
    checks_.review_build(key, accesses.value_or(FileAccesses()));
    build->may_be_mixed_up = !is_alone && checks_.builds_in_place();
    if (exit.succeeded() && !build->may_be_mixed_up) review_files(values, request, *build);
    if (!are_builds_shared_ || was_compiler_killed(exit) || build->may_be_mixed_up) builds_.erase(key);
    build->exit = std::move(exit);
    for (const std::function<void()>& waiter : std::exchange(build->waiting, {})) waiter();
  };
  running_[key] =
      events_.pool.start(command_of(values, request.workload, *build, request.timeout, trace.get()), on_exit);
}

void CommandCompiler::review_files(const NamedValues& values, const BuildRequest& request,
                                   const CommandBuild& build) {
  checks_.review_files_of_variant(
      request.workload, values, build.folder.path(), [&](const NamedValues& other) {
        const CommandBuild trial(scratch_.path());
        const Exit exit = run_process(command_of(other, request.workload, trial, request.timeout, nullptr));
        return exit.succeeded() ? digest_of_folder(trial.folder.path()) : "";
      });
}

BuildResult CommandCompiler::result_of(NamedValues values, const std::shared_ptr<CommandBuild>& build) const {
  using Kind = BuildResult::Kind;
  if (build->may_be_mixed_up) return {.kind = Kind::unbatched};
  const Exit& exit = *build->exit;
  BuildResult result{.kind = Kind::built, .seconds = exit.seconds, .log = exit.log};
  if (exit.succeeded()) {
    result.runnable = {std::make_shared<CommandProgram>(std::move(values), build, are_builds_shared_)};
    result.peak_memory = std::fmax(1, exit.peak_memory);
  } else {
    result.kind = exit.timed_out ? Kind::timed_out : was_compiler_killed(exit) ? Kind::killed : Kind::failed;
    result.message = build_failure_cause(exit);
  }
  return result;
}

void CommandCompiler::cancel_all() {
  *std::exchange(is_cancelled_, std::make_shared<bool>()) = true;
  for (const auto& [key, process] : std::exchange(running_, {})) {
    events_.pool.cancel(process);
    builds_.erase(key);
  }
  running_without_lock_.clear();
}

}  // namespace tunedb
