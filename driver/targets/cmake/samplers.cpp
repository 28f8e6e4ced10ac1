#include "driver/targets/cmake/samplers.hpp"

#include <algorithm>

#include "db/sample_codec.hpp"
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/turn_taker.hpp"

namespace tunedb {
namespace {

// Throws TurnFailure if the record is of a failure.
std::vector<Turn> turns_in(const TrialRecord& record, const Invocation& invocation, const Exit& exit) {
  const Trial& trial = record.trial;
  if (is_failure(trial.outcome)) {
    throw_if_disk_is_full(exit, invocation.folder);
    throw TurnFailure(trial.message, exit.log, exit.timed_out);
  }
  std::vector<Turn> turns(invocation.states.size());
  for (const Skip& skip : trial.skips) turns[skip.state].skip_reason = skip.reason;
  for (size_t i = 0; i < trial.measurements.size(); ++i) {
    const Measurement& measurement = trial.measurements[i];
    Turn& turn = turns[measurement.state];
    const double summary_time = known(measurement.center) ? measurement.center : measurement.mean;
    turn.times = record.samples[i].times.empty() ? std::vector{static_cast<float>(summary_time)}
                                                 : unpack(record.samples[i]).times;
    if (measurement.metrics) turn.metrics = *measurement.metrics;
    turn.summary = measurement;
    turn.maximized = record.maximized;
  }
  return turns;
}

// Keeps one process of the harness alive, and tells it when to take each turn.
class WaitingSampler : public Sampler {
public:
  WaitingSampler(const RunContext& context, Invocation invocation, double timeout)
      : context_(context), folder_(context.directory.new_folder()), invocation_(std::move(invocation)) {
    invocation_.folder = folder_->path();
    invocation_.user_arguments.emplace_back("--take-turns");
    process_.emplace(pool_, invocation_.command(), timeout);
    if (process_->phase() == TurnTaker::Phase::before_state) process_->set_up();
  }

  ~WaitingSampler() override { process_->kill_now(); }
  WaitingSampler(const WaitingSampler&) = delete;
  WaitingSampler& operator=(const WaitingSampler&) = delete;

  bool starts_a_process_for_each_turn() const override { return false; }

  Turn take_turn(size_t samples, int core) override {
    if (is_in_state()) {
      process_->renew_timeout();
      process_->take_turn(samples, core);
    }
    // It leaves its state only to skip it or to fail, and its results then say why.
    return is_in_state() ? Turn{process_->last_samples()} : *finish();
  }

  std::optional<Turn> finish() override {
    process_->leave_state();
    process_->write_results();
    if (process_->phase() == TurnTaker::Phase::before_state) process_->kill_now();
    const Exit& exit = process_->wait_for_end();
    context_.builder.require_same_sources();
    return turns_in(invocation_.harvest(exit), invocation_, exit).front();
  }

private:
  bool is_in_state() const { return process_->phase() == TurnTaker::Phase::in_state; }

  const RunContext& context_;
  std::unique_ptr<TemporaryDirectory> folder_;
  Invocation invocation_;
  ProcessPool pool_;
  std::optional<TurnTaker> process_;
};

// Starts a process for each turn, as NVBench and GPUs need.
class ProcessSampler : public Sampler {
public:
  ProcessSampler(const RunContext& context, Invocation invocation, double timeout)
      : context_(context), invocation_(std::move(invocation)), timeout_(timeout) {}

  bool starts_a_process_for_each_turn() const override { return true; }
  Turn take_turn(size_t samples, int /*core*/) override {
    return run_turn_process(context_, invocation_, samples, timeout_).front();
  }

private:
  const RunContext& context_;
  Invocation invocation_;
  double timeout_;
};

}  // namespace

std::unique_ptr<Sampler> start_waiting_sampler(const RunContext& context, Invocation invocation,
                                               double timeout) {
  return std::make_unique<WaitingSampler>(context, std::move(invocation), timeout);
}

std::unique_ptr<Sampler> start_process_sampler(const RunContext& context, Invocation invocation,
                                               double timeout) {
  return std::make_unique<ProcessSampler>(context, std::move(invocation), timeout);
}

std::vector<Turn> run_turn_process(const RunContext& context, Invocation invocation, size_t samples,
                                   double timeout, const std::function<void(const ResultFile&)>& on_results) {
  std::vector<std::string>& arguments = invocation.user_arguments;
  if (!sets_criterion(arguments) && std::ranges::count(arguments, "--min-samples") == 0)
    arguments = with_few_samples(arguments, samples);
  for (bool is_second_try = false;; is_second_try = true) {
    const auto folder = context.directory.new_folder();
    invocation.folder = folder->path();
    Command command = invocation.command();
    command.timeout = timeout;
    const Exit exit = run_process(command);
    context.builder.require_same_sources();
    const std::optional<ResultFile> file = invocation.results_after(exit, context.declared);
    if (file && on_results) on_results(*file);
    const TrialRecord record = file ? invocation.harvest(exit, *file) : invocation.harvest(exit);
    const RunResult::Trouble trouble = trouble_in(record.trial, exit);
    const bool may_be_the_machine =
        trouble == RunResult::Trouble::killed || trouble == RunResult::Trouble::throttled;
    if (is_second_try || !may_be_the_machine) return turns_in(record, invocation, exit);
  }
}

}  // namespace tunedb
