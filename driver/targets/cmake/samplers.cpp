#include "driver/targets/cmake/samplers.hpp"

#include <algorithm>

#include "db/sample_codec.hpp"
#include "driver/engine/process_per_turn.hpp"
#include "driver/processes/diagnosis.hpp"
#include "driver/processes/line_process.hpp"
#include "driver/targets/cmake/batch/batch_source.hpp"
#include "driver/targets/nvbench/state_arguments.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// One process of base or of a variant, with the folder for its results.
class TurnInvocation {
public:
  TurnInvocation(const RunContext& context, const Runnable& program, const SamplerRequest& request,
                 std::vector<std::string> arguments, std::vector<State> states)
      : folder_(context.directory.new_folder()),
        invocation_{context.executable_of(program), folder_->path(),   request.card,
                    std::move(arguments),           &context.declared, std::move(states),
                    request.may_lack_memory},
        place_(program.place),
        is_base_(!program.artifact),
        checks_again_(request.effort == Effort::paired),
        repeatable_(*context.repeatable_checks) {
    context.trace_if_due({program},
                         {.card = request.card, .states = invocation_.states, .timeout = request.timeout});
  }

  Command command() const {
    Command command = invocation_.command();
    command.environment.push_back("TUNEDB_BATCH_MEMBER=" + member_tag(place_));
    if (checks_again_) command.environment.emplace_back("TUNEDB_CHECK_AGAIN=1");
    return command;
  }

  // Returns a turn for each state, and what was run. Throws TurnFailure.
  std::vector<Turn> turns_after(const Exit& exit, std::string& command_line,
                                const std::function<void(const ResultFile&)>& on_results = {}) const {
    const std::optional<ResultFile> file = invocation_.results_after(exit, *invocation_.declared);
    if (file && on_results) on_results(*file);
    const TrialRecord record = file ? invocation_.record_after(exit, *file) : invocation_.record_after(exit);
    const Trial& trial = record.trial;
    command_line = record.notes.command;
    if (is_failure(trial.outcome)) {
      throw_if_disk_is_full(exit, invocation_.folder);
      throw TurnFailure(trial.message, exit.log, exit.timed_out);
    }
    std::vector<Turn> turns(invocation_.states.size());
    for (const Skip& skip : trial.skips) turns[skip.state].skip_reason = skip.reason;
    for (size_t i = 0; i < trial.measurements.size(); ++i) {
      const Measurement& measurement = trial.measurements[i];
      Turn& turn = turns[measurement.state];
      const double summary_time = known(measurement.center) ? measurement.center : measurement.mean;
      turn.times = record.samples[i].times.empty() ? std::vector{static_cast<float>(summary_time)}
                                                   : unpack(record.samples[i]).times;
      if (measurement.metrics) turn.add_metrics(*measurement.metrics);
      turn.summary = measurement;
      turn.maximized = record.maximized;
      turn.checked = trial.checked;
      turn.check_note = trial.check_note;
      if (file) review_second_check(*file, invocation_.states[measurement.state]);
    }
    return turns;
  }

private:
  void review_second_check(const ResultFile& file, const State& state) const {
    const std::string& subbench = (*invocation_.declared)[state.subbench].name;
    const std::string& check = file.states[file.places_of(subbench, state.point).front()].check;
    const std::scoped_lock lock(repeatable_.mutex);
    if (is_base_ && check == "before and after") repeatable_.states.insert(state_key(subbench, state.point));
    if (!is_base_ && check == "failed after" && repeatable_.states.contains(state_key(subbench, state.point)))
      throw TurnFailure("its output passes the benchmark's check at first, but not after its samples");
  }

  std::unique_ptr<TemporaryDirectory> folder_;
  Invocation invocation_;
  size_t place_;
  bool is_base_;
  bool checks_again_;
  RunContext::RepeatableChecks& repeatable_;
};

// Tells a process of the harness when to take each turn. bench_variants/harness/turns.hpp describes the
// lines.
class HarnessSampler : public Sampler {
public:
  HarnessSampler(const RunContext& context, Runnable program, SamplerRequest request,
                 std::vector<std::string> arguments)
      : context_(context),
        program_(std::move(program)),
        request_(std::move(request)),
        arguments_(std::move(arguments)) {
    arguments_.emplace_back("--take-turns");
  }

  bool starts_a_process_for_each_turn() const override { return false; }
  double resident_bytes() const override { return process_ ? process_->resident_bytes() : 0; }
  std::string command() const override { return command_; }

  void set_up(const State& state) override {
    process_.reset();
    invocation_.emplace(context_, program_, request_, arguments_, std::vector{state});
    process_.emplace(invocation_->command());
    line_ = process_->receive(request_.timeout).value_or("");
    if (line_.starts_with("state ")) ask("go");
    // A failure must show now, while it is known who else was set up.
    if (!is_in_state()) last_turn_ = results();
  }

  Turn take_turn(size_t samples, int core) override {
    if (!process_) return last_turn_;
    ask(fmt::format("turn {} {}", samples, core));
    // It leaves its state only to skip it or to fail, and its results then say why.
    if (!is_in_state()) return last_turn_ = results();
    const std::vector<std::string_view> words = split(line_, ' ');
    Turn turn;
    for (size_t i = 3; i < words.size(); ++i)
      turn.times.push_back(static_cast<float>(parse_real(words[i]).value_or(0)));
    // The harness of an older commit, which `ab` may build, tells only the median.
    if (turn.times.empty()) turn.times = {static_cast<float>(parse_real(words.at(1)).value_or(0))};
    if (request_.effort != Effort::paired) turn.has_enough = words.at(2) == "1";
    return turn;
  }

  Turn leave_state() override {
    if (!process_) return {};
    ask("stop");
    Turn closing = results();
    closing.times.clear();
    return closing;
  }

private:
  bool is_in_state() const { return line_.starts_with("ready ") || line_.starts_with("took "); }
  void ask(const std::string& answer) { line_ = process_->ask(answer, request_.timeout).value_or(""); }

  Turn results() {
    if (line_ == "end") ask("go");
    const Exit exit = process_->end();
    process_.reset();
    return invocation_->turns_after(exit, command_).front();
  }

  const RunContext& context_;
  Runnable program_;
  SamplerRequest request_;
  std::vector<std::string> arguments_;
  std::optional<TurnInvocation> invocation_;
  std::optional<LineProcess> process_;
  std::string line_;  // The last that it wrote; empty once it has ended.
  Turn last_turn_;    // What a process that has ended by itself said of its state.
  std::string command_;
};

// Starts a process for each turn, as NVBench and GPUs need.
class ProcessSampler : public ProcessPerTurn {
public:
  ProcessSampler(const RunContext& context, Runnable program, SamplerRequest request,
                 std::vector<std::string> arguments, bool shares_processes,
                 std::function<void(const ResultFile&)> on_results)
      : ProcessPerTurn(request.states, shares_processes),
        context_(context),
        program_(std::move(program)),
        request_(std::move(request)),
        arguments_(std::move(arguments)),
        on_results_(std::move(on_results)) {}

  std::string command() const override { return command_; }

private:
  std::vector<Turn> run_process_in(std::span<const State> states, size_t samples, int /*core*/) override {
    const bool has_criterion = sets_criterion(arguments_) || contains(arguments_, "--min-samples");
    const TurnInvocation invocation(context_, program_, request_,
                                    has_criterion ? arguments_ : with_few_samples(arguments_, samples),
                                    {states.begin(), states.end()});
    Command command = invocation.command();
    command.timeout = request_.timeout;
    return invocation.turns_after(run_process(command), command_, on_results_);
  }

  const RunContext& context_;
  Runnable program_;
  SamplerRequest request_;
  std::vector<std::string> arguments_;
  std::function<void(const ResultFile&)> on_results_;
  std::string command_;
};

}  // namespace

std::unique_ptr<Sampler> start_harness_sampler(const RunContext& context, const Runnable& program,
                                               SamplerRequest request, std::vector<std::string> arguments) {
  return std::make_unique<HarnessSampler>(context, program, std::move(request), std::move(arguments));
}

std::unique_ptr<Sampler> start_process_sampler(const RunContext& context, const Runnable& program,
                                               SamplerRequest request, std::vector<std::string> arguments,
                                               bool shares_processes,
                                               std::function<void(const ResultFile&)> on_results) {
  return std::make_unique<ProcessSampler>(context, program, std::move(request), std::move(arguments),
                                          shares_processes, std::move(on_results));
}

std::unique_ptr<Sampler> HarnessRunner::start_sampler(const Runnable& program,
                                                      const SamplerRequest& request) {
  // Unless the user chooses a criterion, these end a variant's measurement.
  constexpr size_t full_samples = 64;
  constexpr size_t brief_samples = 8;
  std::vector<std::string> arguments = context_.arguments;
  const auto can_be_chosen = [&](const State& state) { return can_run_alone(context_.declared, state); };
  if (!std::ranges::all_of(request.states, can_be_chosen))
    return start_process_sampler(context_, program, request, std::move(arguments), false);
  if (request.effort == Effort::brief) {
    arguments = with_few_samples(arguments, brief_samples);
  } else if (!request.is_base_alone && !sets_criterion(arguments)) {
    arguments.insert(arguments.end(), {"--target-samples", std::to_string(full_samples)});
  }
  return start_harness_sampler(context_, program, request, std::move(arguments));
}

}  // namespace tunedb
