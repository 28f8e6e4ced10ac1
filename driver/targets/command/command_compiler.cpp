#include "driver/targets/command/command_compiler.hpp"

#include <algorithm>
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/command/command_template.hpp"
#include "driver/targets/command/shell_line.hpp"
#include "util/log.hpp"

namespace tunedb {

CommandProgram::CommandProgram(NamedValues parameters, std::shared_ptr<const CommandBuild> build,
                               bool is_shared)
    : values(std::move(parameters)), build_(std::move(build)) {
  const fs::path& built = build_->folder.path();
  if (is_shared) {
    fs::copy(
        built, own_folder_.emplace(built.parent_path()).path(),
        fs::copy_options::recursive | fs::copy_options::create_hard_links | fs::copy_options::copy_symlinks);
  }
  values.emplace_back("out", (is_shared ? own_folder_->path() : built).string());
}

// A request whose variants are built one after another.
struct CommandCompiler::Batch {
  BuildRequest request;
  OnBuilt on_built;
  std::shared_ptr<const bool> is_cancelled;
  std::vector<BuildResult> results;
};

CommandCompiler::CommandCompiler(const CommandBenchmark& benchmark, ProcessEvents& events,
                                 SourceFiles& sources)
    : benchmark_(benchmark),
      events_(events),
      sources_(sources),
      checks_(benchmark),
      are_builds_shared_(benchmark.protocol == Protocol::nvbench ||
                         std::ranges::any_of(benchmark.space.parameters, [&](const Parameter& parameter) {
                           return !names_placeholder(benchmark.build, parameter.label);
                         })) {}

std::string CommandCompiler::key_of(const NamedValues& values, const Point& workload) const {
  return fill_placeholders(benchmark_.build, with_coordinates(values, benchmark_, workload));
}

Command CommandCompiler::command_of(NamedValues values, const Point& workload, const CommandBuild& build,
                                    double timeout) const {
  values.emplace_back("out", build.folder.path().string());
  return checks_.in_turn_with_others(shell_line(benchmark_, key_of(values, workload), timeout));
}

std::shared_ptr<CommandBuild> CommandCompiler::build_base(const Point& workload) {
  const NamedValues values = benchmark_.values_of(nullptr);
  std::shared_ptr<CommandBuild>& kept = builds_[key_of(values, workload)];
  if (kept && kept->exit && kept->exit->succeeded()) return kept;
  const auto build = std::make_shared<CommandBuild>(scratch_.path());
  build->exit = Exit{};
  if (!benchmark_.build.empty()) {
    log::status_line("building base of " + benchmark_.name);
    build->exit = checks_.watch_base(
        [&] { return run_process(command_of(values, workload, *build, INFINITY)); }, build->folder.path());
  }
  if (!build->exit->succeeded()) {
    throw_if_disk_is_full(*build->exit, scratch_.path());
    throw BaseBuildError(benchmark_.description(), {.trial = {.variant = std::string(base_label),
                                                              .outcome = Outcome::build_failed,
                                                              .build_time = build->exit->seconds,
                                                              .message = build_failure_cause(*build->exit)},
                                                    .notes = {.build_log = build->exit->log}});
  }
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

const CommandProgram& CommandCompiler::first_base() {
  Point first_state;
  for (const Axis& axis : benchmark_.axes) first_state.push_back(axis.at(0));
  return base(workload_of(first_state), 0);
}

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
  const auto is_built_in = [&](const Parameter& own) {
    return names_placeholder(benchmark_.build, own.label);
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
  if (batch->results.size() == request.variants.size()) {
    sources_.require_unchanged();
    return batch->on_built(std::move(batch->results));
  }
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
  if (!is_new) return;
  running_[key] =
      events_.pool.start(command_of(values, request.workload, build, request.timeout),
                         [this, key, ended = entry->second](Exit exit) {
                           running_.erase(key);
                           if (!exit.succeeded()) throw_if_disk_is_full(exit, scratch_.path());
                           if (exit.succeeded()) checks_.review_variant(ended->folder.path());
                           if (!are_builds_shared_ || was_starved(exit)) builds_.erase(key);
                           ended->exit = std::move(exit);
                           for (const std::function<void()>& waiter : std::exchange(ended->waiting, {}))
                             waiter();
                         });
}

BuildResult CommandCompiler::result_of(NamedValues values, const std::shared_ptr<CommandBuild>& build) const {
  using Kind = BuildResult::Kind;
  const Exit& exit = *build->exit;
  BuildResult result{.kind = Kind::built, .seconds = exit.seconds, .log = exit.log};
  if (exit.succeeded()) {
    result.runnable = {std::make_shared<CommandProgram>(std::move(values), build, are_builds_shared_)};
    result.peak_memory = std::fmax(1, exit.peak_memory);
  } else {
    result.kind = exit.timed_out ? Kind::timed_out : was_starved(exit) ? Kind::starved : Kind::failed;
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
}

}  // namespace tunedb
