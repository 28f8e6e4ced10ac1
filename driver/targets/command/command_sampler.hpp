#pragma once

#include "driver/engine/options.hpp"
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

// Takes each turn by running a manifest's `run` command. The first in each state is followed by its `check`.
class CommandSampler : public Sampler {
public:
  // It gives the program for a state, and keeps a variant's files for as long as they are run.
  using ProgramInState = std::function<const CommandProgram&(const State&)>;

  CommandSampler(const CommandBenchmark& benchmark, const RunProtocol& protocol, ProgramInState program_in,
                 SamplerRequest request, fs::path scratch)
      : benchmark_(benchmark),
        protocol_(protocol),
        program_in_(std::move(program_in)),
        request_(std::move(request)),
        scratch_(std::move(scratch)) {}

  bool starts_a_process_for_each_turn() const override { return true; }
  void set_up(const State& state) override;
  Turn take_turn(size_t samples, int core) override;
  std::string command() const override { return last_line_; }

private:
  Exit execute(const std::string& line, bool keeps_output);
  Exit execute_or_fail(const std::string& line, std::string_view name_in_messages);
  void add_metrics(const std::string& output, Turn& turn) const;

  const CommandBenchmark& benchmark_;
  const RunProtocol& protocol_;
  ProgramInState program_in_;
  SamplerRequest request_;
  fs::path scratch_;
  State state_;
  NamedValues values_;
  std::optional<std::string> output_of_check_;
  std::string last_line_;
  std::optional<ProcessPool> pool_;
};

}  // namespace tunedb
