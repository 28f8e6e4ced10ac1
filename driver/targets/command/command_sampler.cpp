#include "driver/targets/command/command_sampler.hpp"

#include <algorithm>
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/command/command_template.hpp"
#include "driver/targets/command/printed_numbers.hpp"
#include "driver/targets/command/shell_line.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"

namespace tunedb {

CommandSampler::CommandSampler(const CommandBenchmark& benchmark, const RunProtocol& protocol,
                               const CommandProgram& program, State state, Card card, double timeout,
                               const fs::path& scratch)
    : benchmark_(benchmark),
      protocol_(protocol),
      program_(program),
      state_(std::move(state)),
      card_(std::move(card)),
      timeout_(timeout),
      scratch_(scratch),
      values_(with_coordinates(program.values, benchmark, state_.point)) {}

Exit CommandSampler::execute(const std::string& line, std::string_view name_in_messages) {
  constexpr size_t log_bytes = 4096;
  Command command = shell_line(benchmark_, "exec 2>&1; " + line, timeout_);
  command.keep_stdout = true;
  if (!card_.alone.empty()) command.environment.push_back("CUDA_VISIBLE_DEVICES=" + card_.alone);
  if (!pool_) pool_.emplace();
  Exit exit;
  pool_->start(command, [&](Exit ended) { exit = std::move(ended); });
  while (!pool_->empty()) pool_->wait(1);
  exit.log += exit.output.substr(exit.output.size() - std::min(exit.output.size(), log_bytes));
  if (exit.succeeded()) return exit;
  throw_if_disk_is_full(exit, scratch_);
  throw TurnFailure(std::string(name_in_messages) + run_failure_cause(exit), exit.log, exit.timed_out);
}

// A metric may also be printed by the check, as an error is, or by the build, as a count of registers is.
void CommandSampler::add_metrics(const std::string& output, Turn& turn) const {
  for (const MetricPattern& metric : benchmark_.metrics) {
    if (metric.name == time_metric) continue;
    std::vector<double> values;
    for (const std::string* text : {&output, &*output_of_check_, &program_.build_log()}) {
      if (values.empty()) values = printed_numbers(metric, *text);
    }
    if (values.empty()) {
      std::call_once(*metric.warning_of_no_match,
                     [&] { log::warn("{}: {}", benchmark_.name, no_match_cause(metric, output)); });
    } else if (std::ranges::all_of(values, known)) {
      // A value such as "nan" is left out, and so cannot meet any requirement.
      turn.metrics[metric.name] = median(std::move(values));
    }
  }
}

Turn CommandSampler::take_turn(size_t samples, int /*core*/) {
  const TemporaryDirectory folder(scratch_);
  const auto process = protocol_.process_for(state_, samples, card_, folder.path());
  if (!process) return {.skip_reason = "the program does not have this combination of arguments"};
  last_line_ = fill_placeholders(benchmark_.run, values_);
  if (!process->arguments.empty()) last_line_ += ' ' + shell_command(process->arguments);
  const Exit exit = execute(last_line_, "");
  try {
    Turn turn = process->read(exit);
    if (turn.skip_reason && Skip{0, *turn.skip_reason}.is_failure()) throw Error("{}", *turn.skip_reason);
    if (turn.skip_reason) return turn;
    if (!output_of_check_ && !benchmark_.check.empty())
      output_of_check_ =
          execute(fill_placeholders(benchmark_.check, values_), "its check failed with ").output;
    if (!output_of_check_) output_of_check_ = "";
    add_metrics(exit.output, turn);
    return turn;
  } catch (const TurnFailure&) {
    throw;
  } catch (const MachineError&) {
    throw;
  } catch (const Error& cause) {
    throw TurnFailure(cause.what(), exit.log);
  }
}

}  // namespace tunedb
