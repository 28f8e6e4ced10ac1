#include "driver/targets/command/command_target.hpp"

#include <algorithm>

#include "driver/inputs/dependency_tracker.hpp"
#include "driver/inputs/environment.hpp"
#include "driver/search/allowed.hpp"
#include "driver/targets/command/command_sampler.hpp"
#include "driver/targets/declared/declared_benchmark.hpp"
#include "util/machine.hpp"
#include "util/shell.hpp"

namespace tunedb {
namespace {

// Adds what is known of a manifest's benchmark before anything is traced: its commands, the variables that
// they name, its metrics, base's values, its `sources` and the user's arguments. Throws Error.
void add_known_inputs(const CommandBenchmark& benchmark, const std::vector<std::string>& arguments,
                      DependencyTracker& dependencies) {
  dependencies.add_setting("the build command", benchmark.build);
  dependencies.add_setting("the run command",
                           fmt::format("{} {}", static_cast<int>(benchmark.protocol), benchmark.run));
  dependencies.add_setting("the check command", benchmark.check);
  if (!benchmark.prepare.empty()) dependencies.add_setting("the prepare command", benchmark.prepare);
  if (!benchmark.outputs.empty())
    dependencies.add_setting("the list of outputs", shell_command(benchmark.outputs));
  for (const MetricPattern& metric : benchmark.metrics)
    dependencies.add_setting("metrics." + metric.name, fmt::format("{} {}", metric.scale, metric.pattern));
  dependencies.add_arguments(arguments);
  // A program of the user's may mean something else by a flag such as --timeout.
  if (benchmark.protocol == Protocol::plain)
    dependencies.add_condition("a flag after --", shell_command(arguments));

  const std::string commands =
      shell_command({benchmark.build, benchmark.prepare, benchmark.run, benchmark.check});
  std::set<std::string> variables = variables_named_in(commands);
  if (!benchmark.build.empty()) {
    variables.merge(compiler_variables());
    variables.insert({"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"});
  }
  dependencies.add_variables(variables, commands);
  add_declared_inputs(benchmark, dependencies);
}

// Starts a manifest's `run` command for each turn.
class CommandRunner : public Runner {
public:
  CommandRunner(const CommandBenchmark& benchmark, const RunProtocol& protocol, CommandCompiler& compiler,
                const OutputRules& rules, bool is_for_cpu)
      : context_{benchmark, protocol, compiler, BaseOutputs(rules)}, rules_(rules), is_for_cpu_(is_for_cpu) {}

  bool is_disturbed_by_builds() const override { return is_for_cpu_; }
  void require_same_sources() override {
    context_.compiler.dependencies().require_unchanged(context_.benchmark.name);
  }
  bool lacks_output_of_base(const State& state) override {
    return !context_.benchmark.outputs.empty() && rules_.compares() && !context_.outputs_of_base.has(state);
  }

  // Base may have to be built for the state's workload.
  void before_turns(const Card& card, const State& state) override {
    const CommandProgram& base = context_.compiler.base(workload_of(state.point), card.index);
    const std::scoped_lock lock(mutex_);
    bases_[{card.index, identity(workload_of(state.point))}] = &base;
  }

  std::unique_ptr<Sampler> start_sampler(const Runnable& program, const SamplerRequest& request) override {
    const auto program_in = [this, program,
                             card = request.card.index](const State& state) -> const CommandProgram& {
      if (program.artifact) return static_cast<const CommandProgram&>(*program.artifact);
      const std::scoped_lock lock(mutex_);
      return *bases_.at({card, identity(workload_of(state.point))});
    };
    return std::make_unique<CommandSampler>(context_, program_in, !program.artifact, request);
  }

private:
  CommandContext context_;
  const OutputRules& rules_;
  bool is_for_cpu_;
  std::mutex mutex_;
  std::map<std::pair<int, std::string>, const CommandProgram*> bases_;  // By the card and the workload.
};

// One benchmark of a manifest, open for measuring.
class OpenCommandBenchmark : public TargetBenchmark {
public:
  OpenCommandBenchmark(const CommandBenchmark& benchmark, const MeasuringOptions& options)
      : TargetBenchmark(benchmark.folder), compiler_(benchmark, events_, dependencies) {
    add_known_inputs(benchmark, options.benchmark_arguments, dependencies);
    protocol_ = open_protocol(benchmark, compiler_, options);
    if (!options.builds_base_on_demand) compiler_.first_base();
    description = benchmark.description();
    description.subbenches = protocol_->subbenches;
    description.arguments = shell_command(options.benchmark_arguments);
    cards = !protocol_->cards.empty() ? protocol_->cards
            : benchmark.is_for_gpu    ? visible_cards(options.devices)
                                      : std::vector{processor_card()};
    runner_.emplace(benchmark, *protocol_, compiler_, output_rules, cards.front().device.is_cpu);
  }

  ~OpenCommandBenchmark() override { events_.stop_all(); }

  Compiler& compiler() override { return compiler_; }
  Runner& runner() override { return *runner_; }
  EventLoop& events() override { return events_; }

private:
  ProcessEvents events_;
  CommandCompiler compiler_;
  std::unique_ptr<RunProtocol> protocol_;
  std::optional<CommandRunner> runner_;
};

}  // namespace

const CommandBenchmark& CommandTarget::named(const std::string& benchmark) const {
  const auto found = std::ranges::find(benchmarks_, benchmark, &CommandBenchmark::name);
  if (found == benchmarks_.end())
    throw Error("the manifest has no benchmark {}; see `tunedb list`", benchmark);
  return *found;
}

std::unique_ptr<TargetBenchmark> CommandTarget::open(const std::string& benchmark) {
  allowed_variants(named(benchmark).space);  // This refuses a bad condition before it is stored.
  return std::make_unique<OpenCommandBenchmark>(named(benchmark), options_);
}

void CommandTarget::prepare_for_tasks(std::span<const std::string> benchmarks, const fs::path& /*folder*/) {
  for (const std::string& name : benchmarks) {
    const CommandBenchmark& benchmark = named(name);
    DependencyTracker dependencies(benchmark.folder);
    ProcessEvents events;
    // On one machine the tasks take turns by a lock, which need not reach across a network.
    if (!CommandCompiler(benchmark, events, dependencies).builds_side_by_side() &&
        is_on_network(benchmark.folder))
      throw Error("tasks would overwrite each other's builds of {}; have build write only to {{out}}", name);
  }
}

}  // namespace tunedb
