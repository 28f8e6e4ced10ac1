#include "driver/targets/command/command_sampler.hpp"

#include <algorithm>
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/command/command_template.hpp"
#include "driver/targets/command/printed_numbers.hpp"
#include "driver/targets/command/shell_line.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"

namespace tunedb {

void CommandSampler::set_up(const State& state) {
  state_ = state;
  values_ = with_coordinates(program_in_(state).values, benchmark_, state.point);
  output_of_check_.reset();
}

// Output that nobody needs goes to /dev/zero, where it costs no time. With /dev/null, grep and tar skip their
// work.
Exit CommandSampler::execute(const std::string& line, bool keeps_output) {
  constexpr size_t log_bytes = 4096;
  Command command =
      shell_line(benchmark_, (keeps_output ? "exec 2>&1; " : "exec >/dev/zero; ") + line, request_.timeout);
  command.keep_stdout = keeps_output;
  if (!request_.card.alone.empty())
    command.environment.push_back("CUDA_VISIBLE_DEVICES=" + request_.card.alone);
  if (!pool_) pool_.emplace();
  Exit exit;
  pool_->start(command, [&](Exit ended) { exit = std::move(ended); });
  while (!pool_->empty()) pool_->wait(1);
  exit.log += exit.output.substr(exit.output.size() - std::min(exit.output.size(), log_bytes));
  return exit;
}

Exit CommandSampler::execute_or_fail(const std::string& line, std::string_view name_in_messages) {
  const bool keeps_output =
      !benchmark_.metrics.empty() || benchmark_.protocol != Protocol::plain || !name_in_messages.empty();
  Exit exit = execute(line, keeps_output);
  if (exit.succeeded()) return exit;
  // The cause may be among what was thrown away.
  if (!keeps_output && !exit.timed_out && exit.log.empty()) {
    if (Exit again = execute(line, true); !again.succeeded()) exit = std::move(again);
  }
  throw_if_disk_is_full(exit, scratch_);
  throw TurnFailure(std::string(name_in_messages) + run_failure_cause(exit), exit.log, exit.timed_out);
}

// A metric may also be printed by the check, as an error is, or by the build, as a count of registers is.
void CommandSampler::add_metrics(const std::string& output, Turn& turn) const {
  for (const MetricPattern& metric : benchmark_.metrics) {
    if (metric.name == time_metric) continue;
    std::vector<double> values;
    for (const std::string* text : {&output, &*output_of_check_, &program_in_(state_).build_log()}) {
      if (values.empty()) values = printed_numbers(metric, *text);
    }
    if (values.empty()) {
      std::call_once(*metric.warning_of_no_match,
                     [&] { log::warn("{}: {}", benchmark_.name, no_match_cause(metric, output)); });
    } else {
      turn.metrics[metric.name] = std::move(values);
    }
  }
}

Turn CommandSampler::take_turn(size_t samples, int /*core*/) {
  const TemporaryDirectory folder(scratch_);
  const auto process = protocol_.process_for(state_, samples, request_.card, folder.path());
  if (!process) return {.skip_reason = "the program does not have this combination of arguments"};
  last_line_ = fill_placeholders(benchmark_.run, values_);
  if (!process->arguments.empty()) last_line_ += ' ' + shell_command(process->arguments);
  const Exit exit = execute_or_fail(last_line_, "");
  try {
    Turn turn = process->read(exit);
    if (turn.skip_reason && Skip{0, *turn.skip_reason}.is_failure()) throw Error("{}", *turn.skip_reason);
    if (turn.skip_reason) return turn;
    if (!output_of_check_ && !benchmark_.check.empty())
      output_of_check_ =
          execute_or_fail(fill_placeholders(benchmark_.check, values_), "its check failed with ").output;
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
