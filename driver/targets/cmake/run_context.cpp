#include "driver/targets/cmake/run_context.hpp"

#include <algorithm>
#include <utility>

#include "driver/engine/target.hpp"
#include "driver/targets/cmake/batch_turns.hpp"
#include "util/ranges.hpp"

namespace tunedb {

bool RunContext::trace_if_due(const std::vector<Runnable>& members, const SamplerRequest& request) const {
  const BuiltProgram* const program = BuiltProgram::of(members.front());
  std::vector<TracedRun> runs;
  std::vector<std::string> selection;
  for (const Runnable& member : members) {
    std::vector<State> states;
    for (const State& state : request.states) {
      TracedRun run{program != nullptr ? program->values.at(member.place) : NamedValues(), state};
      if (!dependencies.is_trace_due(run)) continue;
      runs.push_back(std::move(run));
      states.push_back(state);
    }
    if (states.empty()) continue;
    const bool has_tagged_names = program != nullptr && program->is_batch;
    append(selection, has_tagged_names ? BatchTurns(declared, {member.place}, {}, false).selection(states)
                                       : selection_of(declared, states));
  }
  if (runs.empty()) return true;

  const std::unique_ptr<TemporaryDirectory> folder = directory.new_folder();
  Invocation invocation = invocation_of(members.front(), request.card, {});
  invocation.folder = folder->path();
  invocation.user_arguments.emplace_back(
      "--profile");  // NVBench and the harness then launch each kernel once.
  Command command = invocation.command_selecting(selection);
  command.timeout = request.timeout;
  const Trace trace(folder->path());
  const Exit exit = run_process(trace.of(command));
  dependencies.add_runs(trace.accesses(), runs, exit);
  return exit.succeeded();
}

void BatchTrust::review(const RunRequest& request, RunReport& report) {
  std::vector<RunResult*> of_batches;
  const RunResult* failure = nullptr;
  for (size_t i = 0; i < report.results.size(); ++i) {
    const BuiltProgram* const program = BuiltProgram::of(request.members[i]);
    if (program == nullptr || !program->is_batch) continue;
    const RunResult& result = *of_batches.emplace_back(&report.results[i]);
    if (!is_failure(result.record.trial.outcome)) has_worked_ = true;
    if (result.trouble == RunResult::Trouble::none) failure = &result;
  }
  if (!has_worked_ && failure != nullptr) {
    compiler_.stop_batching("every variant of a batch fails to run: " + failure->record.trial.message);
    is_withdrawn_ = true;
  }
  if (!is_withdrawn_) return;
  for (RunResult* result : of_batches) result->trouble = RunResult::Trouble::unfaithful;
}

void BatchTrust::withdraw(const std::string& reason) {
  compiler_.stop_batching(reason);
  if (!std::exchange(is_withdrawn_, true)) throw UnfaithfulBatches();
}

}  // namespace tunedb
