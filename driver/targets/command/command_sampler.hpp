#pragma once

#include "driver/engine/output_comparison.hpp"
#include "driver/engine/plan.hpp"
#include "driver/engine/runner.hpp"
#include "driver/targets/command/command_compiler.hpp"

namespace tunedb {

// What a protocol adds to a `run` command to measure one state, and how it reads the result.
class RunProtocol {
public:
  // One process of the program.
  struct Process {
    std::vector<std::string> arguments;
    // This is called after a good end, with all that the process printed. It throws Error.
    std::function<Turn(const Exit&)> read;
  };

  virtual ~RunProtocol() = default;
  // The process may write its results in `folder`, which is empty. There is none for a state that the
  // program lacks.
  virtual std::optional<Process> process_for(const State& state, size_t samples, const Card& card,
                                             const fs::path& folder) const = 0;

  std::vector<Subbench> subbenches;
  std::vector<Card> cards;  // It is empty unless the program lists them.
};

// Asks base, if the benchmark's protocol has it list its states. Throws Error.
std::unique_ptr<RunProtocol> open_protocol(const CommandBenchmark& benchmark, CommandCompiler& compiler,
                                           const MeasuringOptions& options);

// What all samplers of one benchmark share.
struct CommandContext {
  const CommandBenchmark& benchmark;
  const RunProtocol& protocol;
  CommandCompiler& compiler;
  BaseOutputs outputs_of_base;
  // It is held during a run that is checked, and guards the next member.
  std::mutex checking;
  // The files outside {out} that a run was seen to write and its check to read.
  std::set<fs::path> checked_files;
  // The files that base's run writes without emptying or reading them.
  std::set<fs::path> overwritten_files;
};

// Takes each turn by running a manifest's `prepare` and `run` commands. The output of the first run in each
// state is checked, and in a verification that of every run.
class CommandSampler : public Sampler {
public:
  // It gives the program for a state, and keeps a variant's files for as long as they are run.
  using ProgramInState = std::function<const CommandProgram&(const State&)>;

  CommandSampler(CommandContext& context, ProgramInState program_in, bool is_base, SamplerRequest request)
      : context_(context),
        program_in_(std::move(program_in)),
        is_base_(is_base),
        request_(std::move(request)) {}

  bool starts_a_process_for_each_turn() const override { return true; }
  void set_up(const State& state) override;
  Turn take_turn(size_t samples, int core) override;
  std::string command() const override { return last_line_; }

private:
  Exit execute(const std::string& line, bool keeps_output, const Trace* trace = nullptr);
  // `name_in_messages` is empty for `run`.
  Exit execute_or_fail(const std::string& line, std::string_view name_in_messages);
  void trace_if_due(size_t samples);
  Turn run(const RunProtocol::Process& process, const fs::path& folder, bool is_checked);
  std::string line_of(const RunProtocol::Process& process) const;
  std::vector<OutputFile> output_files(const fs::path& folder) const;
  void check(const Exit& exit, const fs::path& folder, Turn& turn);
  void add_metrics(const std::string& output, Turn& turn) const;

  CommandContext& context_;
  const CommandBenchmark& benchmark_ = context_.benchmark;
  ProgramInState program_in_;
  bool is_base_;
  SamplerRequest request_;
  State state_;
  NamedValues parameters_;                      // These are empty for base.
  NamedValues values_;                          // The value of every placeholder.
  std::optional<std::string> output_of_check_;  // It is there once a run in this state has been checked.
  std::string last_line_;
  std::optional<ProcessPool> pool_;
};

}  // namespace tunedb
