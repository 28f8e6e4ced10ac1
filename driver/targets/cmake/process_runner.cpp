#include "driver/targets/cmake/process_runner.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "driver/engine/base_turns.hpp"
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/batch_turns.hpp"
#include "driver/targets/cmake/samplers.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t samples_of_brief_process = 5;
// NVBench and the harness print this before each piece of work, with the benchmark's name.
constexpr std::string_view progress_mark = "Run: ";

}  // namespace

// One request under way. A failure in a shared process is never stored as it is, because another member may
// have caused it. The member that seems at fault runs again alone, and the others again together.
class ProcessRunner::Group : public std::enable_shared_from_this<Group> {
public:
  Group(ProcessRunner& runner, RunRequest request, std::function<void(RunReport)> on_done)
      : runner_(runner),
        context_(runner.context_),
        request_(std::move(request)),
        on_done_(std::move(on_done)) {
    Members all(request_.members.size());
    std::iota(all.begin(), all.end(), 0);
    report_.results.resize(all.size());
    context_.trace_if_due(request_.members,
                          {.card = request_.card, .states = request_.states, .timeout = request_.timeout});
    to_run_.push_back({all, program_ != nullptr ? program_->place_of_base : std::nullopt});
  }

  void go_on() {
    if (to_run_.empty()) return check_copy_of_base();
    const Process process = std::move(to_run_.front());
    to_run_.pop_front();
    if (program_ != nullptr && program_->is_batch) return run_from_batch(process);
    run_whole(request_.members.front(), [this](RunResult result) {
      report_.results.front() = std::move(result);
      finish();
    });
  }

private:
  // Indices into the request's members.
  using Members = std::vector<size_t>;

  // Some members that are to share a process, and the place of base's copy if it runs with them.
  struct Process {
    Members members;
    std::optional<size_t> base;
  };

  Invocation invocation_of(const Runnable& member, const TemporaryDirectory& folder) const {
    const bool is_brief = request_.effort == Effort::brief;
    return {context_.executable_of(member),
            folder.path(),
            request_.card,
            is_brief ? with_few_samples(runner_.arguments(), samples_of_brief_process) : runner_.arguments(),
            &context_.declared,
            request_.states,
            request_.may_lack_memory};
  }

  void start(Command command, const std::shared_ptr<TemporaryDirectory>& folder,
             std::function<void(const Exit&)> on_exit) {
    command.timeout = request_.timeout;
    context_.events.pool.start(
        command, [self = shared_from_this(), folder, on_exit = std::move(on_exit)](const Exit& exit) {
          if (!exit.succeeded()) throw_if_disk_is_full(exit, folder->path());
          self->context_.builder.require_same_sources();
          on_exit(exit);
        });
  }

  static RunResult result_of(TrialRecord record, const Exit& exit, const fs::path& folder) {
    if (is_failure(record.trial.outcome)) throw_if_disk_is_full(exit, folder);
    const bool is_machines = is_failure(record.trial.outcome) && was_killed(exit);
    return {std::move(record), is_machines ? RunResult::Trouble::killed : RunResult::Trouble::none};
  }

  // Runs base, or a variant that was built alone.
  void run_whole(const Runnable& member, std::function<void(RunResult)> on_result) {
    const std::shared_ptr<TemporaryDirectory> folder = context_.directory.new_folder();
    const Invocation invocation = invocation_of(member, *folder);
    start(invocation.command(), folder, [=, this, on_result = std::move(on_result)](const Exit& exit) {
      RunResult result = result_of(invocation.record_after(exit), exit, invocation.folder);
      if (!member.artifact && !is_failure(result.record.trial.outcome))
        runner_.note_what_is_timed(ResultFile(invocation.folder, context_.declared), request_.card);
      on_result(std::move(result));
    });
  }

  void run_from_batch(const Process& process) {
    std::vector<size_t> places;
    for (const size_t member : process.members) places.push_back(request_.members[member].place);
    const BatchTurns turns(context_.declared, places, process.base, request_.base_wanders);
    const std::shared_ptr<TemporaryDirectory> folder = context_.directory.new_folder();
    const Invocation invocation = invocation_of(request_.members.front(), *folder);
    const bool is_alone = process.members.size() == 1 && !process.base;
    Command command = invocation.command_selecting(turns.selection(request_.states));
    command.keep_stdout = !is_alone;
    if (!is_alone) command.sign_of_progress = progress_mark;
    start(command, folder, [=, this](const Exit& exit) {
      if (is_alone) {
        Invocation completed = invocation;
        completed.declared = &turns.declared_by(places.front());
        RunResult& result = report_.results[process.members.front()] =
            result_of(completed.record_after(exit), exit, completed.folder);
        result.has_failed_twice = true;
      } else {
        take_results(process, turns, invocation, exit);
      }
      go_on();
    });
  }

  void take_results(const Process& process, const BatchTurns& turns, Invocation invocation,
                    const Exit& exit) {
    const std::optional<ResultFile> file = invocation.results_after(exit, turns.declared_by_all());
    if (!file) {
      const size_t last = exit.output.rfind(progress_mark);
      const std::string_view line =
          last == std::string::npos ? "" : split(std::string_view(exit.output).substr(last), '\n').front();
      return run_again(process, members_named_in(line));
    }
    runner_.note_what_is_timed(*file, request_.card);
    const auto first_failure = std::ranges::find_if(file->states, [](const nvbench::StateResult& state) {
      return state.skip_reason && Skip{0, *state.skip_reason}.is_failure();
    });
    const std::set<size_t> culprit =
        first_failure == file->states.end() ? std::set<size_t>{} : members_named_in(first_failure->subbench);
    try {
      if (process.base) report_.base_times = turns.base_times(*file, request_.states);
    } catch (const Error&) {
      return run_again(process, culprit);
    }

    Process failed{{}, process.base};
    const Exit share{.seconds =
                         exit.seconds / static_cast<double>(process.members.size() + (process.base ? 1 : 0))};
    for (const size_t member : process.members) {
      const size_t place = request_.members[member].place;
      invocation.declared = &turns.declared_by(place);
      TrialRecord record = invocation.record_after(share, *file);
      if (is_failure(record.trial.outcome)) {
        failed.members.push_back(member);
        continue;
      }
      if (process.base) turns.pair_with_base(*file, request_.states, place, record.trial);
      report_.results[member] = {std::move(record)};
    }
    if (!failed.members.empty()) run_again(failed, culprit);
  }

  // `culprit` holds the place in the batch whose turn it was when things went wrong, if that is known.
  void run_again(const Process& failed, const std::set<size_t>& culprit) {
    const auto is_culprit = [&](size_t member) { return culprit.contains(request_.members[member].place); };
    const bool is_known = std::ranges::any_of(failed.members, is_culprit);
    has_copy_failed_ = has_copy_failed_ || (failed.base && culprit.contains(*failed.base));
    Process rest{{}, failed.base};
    for (const size_t member : failed.members) {
      if (is_known && !is_culprit(member)) {
        rest.members.push_back(member);
      } else {
        to_run_.push_back({{member}});
      }
    }
    if (!rest.members.empty()) to_run_.push_back(std::move(rest));
  }

  bool agree(const std::vector<double>& a, const std::vector<double>& b) const {
    const double tolerance = request_.effort == Effort::brief ? 0.1 : 0.05;
    const bool are_known = std::ranges::all_of(a, known) && std::ranges::all_of(b, known);
    return are_known && std::abs(mean_log_ratio(a, b)) < tolerance;
  }

  // Scores rest on the batch's copy of base, so it must take as long as base that was built alone. If it
  // differs from base's last time, either the card's speed has changed or the batch is unfaithful, and base
  // itself tells.
  void check_copy_of_base() {
    if (!has_copy_failed_ && (report_.base_times.empty() || agree(report_.base_times, request_.base_times)))
      return finish();
    run_whole({}, [this](const RunResult& base) {
      if (is_failure(base.record.trial.outcome)) {
        report_ = {.base_failure = base.record.trial.message};
        return finish();
      }
      const std::vector<double> now = times_by_state(base.record.trial, request_.states.size());
      const bool has_speed_changed =
          std::ranges::all_of(request_.base_times, known) && !agree(now, request_.base_times);
      if (report_.base_times.empty()) {
        report_.base_times = now;
      } else if (!agree(now, report_.base_times) && !has_speed_changed) {
        runner_.trust_.withdraw(
            fmt::format("a copy of base in a batch takes {:+.0f}% of the time of base itself",
                        100 * std::expm1(mean_log_ratio(report_.base_times, now))));
        report_.base_times = now;
      }
      finish();
    });
  }

  void add_resource_metrics() {
    // Base's turns and health checks, in which no state may lack memory, are not stored and need no report.
    const bool may_compile_base = context_.builds_variants && request_.may_lack_memory;
    for (size_t i = 0; i < report_.results.size(); ++i) {
      const PtxasReport& kernels = program_ != nullptr ? program_->kernels.at(request_.members[i].place)
                                                       : context_.builder.base_kernels(may_compile_base);
      const Metrics resources = resource_metrics(kernels, request_.card.device.architecture);
      if (resources.empty()) continue;
      for (Measurement& measurement : report_.results[i].record.trial.measurements) {
        auto all = std::make_shared<Metrics>(measurement.metrics ? *measurement.metrics : Metrics{});
        all->insert(resources.begin(), resources.end());
        measurement.metrics = std::move(all);
      }
    }
  }

  void finish() {
    add_resource_metrics();
    if (!report_.base_times.empty() && !has_copy_failed_) runner_.trust_.add_success();
    runner_.trust_.review(request_, report_);
    on_done_(std::move(report_));
  }

  ProcessRunner& runner_;
  const RunContext& context_;
  const RunRequest request_;
  const BuiltProgram* const program_ = BuiltProgram::of(request_.members.front());
  std::function<void(RunReport)> on_done_;
  RunReport report_;
  std::deque<Process> to_run_;
  bool has_copy_failed_ = false;
};

const std::vector<std::string>& ProcessRunner::arguments() {
  if (!arguments_) {
    // NVBench has this flag from 2026-02 on.
    const bool adds_flag = skips_batch_runs_ && knows_flag(context_.builder.base_executable(), "--no-batch");
    arguments_ = context_.arguments;
    if (adds_flag) arguments_->emplace_back("--no-batch");
  }
  return *arguments_;
}

void ProcessRunner::note_what_is_timed(const ResultFile& file, const Card& card) {
  for (const nvbench::StateResult& state : file.states) {
    if (state.skip_reason || state.is_batch_only) continue;
    (state.device && !card.device.is_cpu ? has_seen_gpu_times_ : has_seen_cpu_times_) = true;
  }
}

void ProcessRunner::start(RunRequest request, std::function<void(RunReport)> on_done) {
  std::make_shared<Group>(*this, std::move(request), std::move(on_done))->go_on();
}

// On a GPU, most of a short process goes to starting CUDA, so the states share it.
std::unique_ptr<Sampler> ProcessRunner::start_sampler(const Runnable& program,
                                                      const SamplerRequest& request) {
  return start_process_sampler(
      context_, program, request, *arguments_, !request.card.device.is_cpu && !has_seen_cpu_times_,
      [this, card = request.card](const ResultFile& file) { note_what_is_timed(file, card); });
}

}  // namespace tunedb
