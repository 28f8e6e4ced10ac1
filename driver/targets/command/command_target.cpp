#include "driver/targets/command/command_target.hpp"

#include <algorithm>

#include "driver/search/allowed.hpp"
#include "driver/targets/command/command_inputs.hpp"
#include "driver/targets/command/command_sampler.hpp"
#include "driver/targets/declared/sampled_runner.hpp"
#include "util/network_disk.hpp"
#include "util/shell.hpp"

namespace tunedb {
namespace {

// Gives the turns to a manifest's `run` command.
class CommandRunner : public SampledRunner {
public:
  CommandRunner(const CommandBenchmark& benchmark, const RunProtocol& protocol, CommandCompiler& compiler,
                ProcessEvents& events, SourceFiles& sources, bool is_for_cpu)
      : SampledRunner(events, sources, is_for_cpu),
        benchmark_(benchmark),
        protocol_(protocol),
        compiler_(compiler) {}

  std::unique_ptr<Sampler> start_sampler(const Runnable& member, const State& state, const Card& card,
                                         double timeout) override {
    if (!member.artifact) bases_[card.index] = &compiler_.base(workload_of(state.point), card.index);
    return sampler_of(member, state, card, timeout);
  }

  // Between its turns a command holds nothing.
  size_t most_at_once() const override { return SIZE_MAX; }

  std::unique_ptr<Sampler> start_in_slot(const RunRequest& request, const Runnable& member,
                                         const State& state, size_t /*slot*/) override {
    return sampler_of(member, state, request.card, request.timeout);
  }

  void add_card(int index) { bases_[index] = nullptr; }

private:
  void before_turns(const RunRequest& request) override {
    bases_.at(request.card.index) =
        &compiler_.base(workload_of(request.states.front().point), request.card.index);
  }

  std::unique_ptr<Sampler> sampler_of(const Runnable& member, const State& state, const Card& card,
                                      double timeout) const {
    const auto& program =
        member.artifact ? static_cast<const CommandProgram&>(*member.artifact) : *bases_.at(card.index);
    auto sampler = std::make_unique<CommandSampler>(benchmark_, protocol_, program, state, card, timeout,
                                                    compiler_.scratch());
    sampler->artifact = member.artifact;
    return sampler;
  }

  const CommandBenchmark& benchmark_;
  const RunProtocol& protocol_;
  CommandCompiler& compiler_;
  // The base of each card's request under way. Every card has its entry before any thread reads one.
  std::map<int, const CommandProgram*> bases_;
};

// One benchmark of a manifest, open for measuring.
class OpenCommandBenchmark : public TargetBenchmark {
public:
  OpenCommandBenchmark(const CommandBenchmark& benchmark, const MeasuringOptions& options)
      : sources_(benchmark.name, benchmark.folder, input_files_of(benchmark)),
        compiler_(benchmark, events_, sources_),
        protocol_(open_protocol(benchmark, compiler_, options)) {
    if (!options.builds_base_on_demand) compiler_.first_base();
    description = benchmark.description();
    description.fingerprint = sources_.fingerprint(settings_of(benchmark), benchmark);
    description.subbenches = protocol_->subbenches;
    description.arguments = shell_command(options.benchmark_arguments);
    cards = !protocol_->cards.empty() ? protocol_->cards
            : benchmark.is_for_gpu    ? visible_cards(options.devices)
                                      : std::vector{processor_card()};
    runner_.emplace(benchmark, *protocol_, compiler_, events_, sources_, cards.front().device.is_cpu);
    for (const Card& card : cards) runner_->add_card(card.index);
  }

  ~OpenCommandBenchmark() override { events_.stop_all(); }

  Compiler& compiler() override { return compiler_; }
  Runner& runner() override { return *runner_; }
  EventLoop& events() override { return events_; }

private:
  ProcessEvents events_;
  SourceFiles sources_;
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
    SourceFiles sources(name, benchmark.folder, input_files_of(benchmark));
    ProcessEvents events;
    // On one machine the tasks take turns by a lock, which need not reach across a network.
    if (!CommandCompiler(benchmark, events, sources).builds_side_by_side() && is_on_network(benchmark.folder))
      throw Error("tasks would overwrite each other's builds of {}; have build write only to {{out}}", name);
  }
}

}  // namespace tunedb
