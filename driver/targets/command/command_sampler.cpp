#include "driver/targets/command/command_sampler.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "driver/processes/diagnosis.hpp"
#include "driver/targets/command/manifest.hpp"
#include "driver/targets/command/shell_line.hpp"
#include "util/files.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Tells which of some files a command has not written, and so still hold what an earlier one left. It dates
// them back for as long as it lives, since two runs can fall into one tick of the file system's clock.
class FreshFiles {
public:
  explicit FreshFiles(const std::set<fs::path>& files) {
    for (const fs::path& file : files) {
      std::error_code unusable;
      const fs::file_time_type time = fs::last_write_time(file, unusable);
      if (unusable || fs::is_directory(file)) continue;
      fs::last_write_time(file, long_ago(), unusable);
      if (!unusable) earlier_times_[file] = time;
    }
  }
  ~FreshFiles() {
    std::error_code gone;
    for (const fs::path& file : stale()) fs::last_write_time(file, earlier_times_.at(file), gone);
  }
  FreshFiles(const FreshFiles&) = delete;
  FreshFiles& operator=(const FreshFiles&) = delete;

  std::set<fs::path> stale() const {
    std::set<fs::path> files;
    for (const auto& [file, time] : earlier_times_) {
      std::error_code gone;
      if (fs::last_write_time(file, gone) == long_ago()) files.insert(file);
    }
    return files;
  }

private:
  static fs::file_time_type long_ago() {
    return std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::days(4000)));
  }

  std::map<fs::path, fs::file_time_type> earlier_times_;
};

// Moves a file aside for as long as it lives, so that a run which writes only a part of it gets no help from
// an earlier one.
class HiddenFile {
public:
  explicit HiddenFile(fs::path file) : file_(std::move(file)) { fs::rename(file_, hidden(), failure_); }
  ~HiddenFile() {
    if (!failure_) fs::rename(hidden(), file_, failure_);
  }
  HiddenFile(const HiddenFile&) = delete;
  HiddenFile& operator=(const HiddenFile&) = delete;

private:
  fs::path hidden() const { return file_.string() + ".tunedb-earlier"; }

  fs::path file_;
  std::error_code failure_;
};

}  // namespace

void CommandSampler::set_up(const State& state) {
  state_ = state;
  const NamedValues& of_program = program_in_(state).values;
  if (!is_base_)
    parameters_.assign(of_program.begin(), of_program.begin() + std::ssize(benchmark_.space.parameters));
  values_ = with_coordinates(of_program, benchmark_, state.point);
  output_of_check_.reset();
}

// Output that nobody needs goes to /dev/zero, where it costs no time. With /dev/null, grep and tar skip their
// work.
Exit CommandSampler::execute(const std::string& line, bool keeps_output, const Trace* trace) {
  constexpr size_t log_bytes = 4096;
  Command command =
      shell_line(benchmark_, (keeps_output ? "exec 2>&1; " : "exec >/dev/zero; ") + line, request_.timeout);
  command.keep_stdout = keeps_output;
  if (!request_.card.alone.empty())
    command.environment.push_back("CUDA_VISIBLE_DEVICES=" + request_.card.alone);
  if (!pool_) pool_.emplace();
  Exit exit;
  pool_->start(trace != nullptr ? trace->of(command) : command, [&](Exit ended) { exit = std::move(ended); });
  while (!pool_->empty()) pool_->wait(1);
  exit.log += exit.output.substr(exit.output.size() - std::min(exit.output.size(), log_bytes));
  return exit;
}

Exit CommandSampler::execute_or_fail(const std::string& line, std::string_view name_in_messages) {
  const bool keeps_output = !benchmark_.metrics.empty() || benchmark_.protocol != Protocol::plain ||
                            !name_in_messages.empty() || contains(benchmark_.outputs, "-");
  Exit exit = execute(line, keeps_output);
  if (exit.succeeded()) return exit;
  // The cause may be among what was thrown away.
  if (!keeps_output && !exit.timed_out && exit.log.empty()) {
    if (Exit again = execute(line, true); !again.succeeded()) exit = std::move(again);
  }
  throw_if_disk_is_full(exit, context_.compiler.scratch());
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

std::string CommandSampler::line_of(const RunProtocol::Process& process) const {
  return fill_placeholders(benchmark_.run, values_) +
         (process.arguments.empty() ? "" : ' ' + shell_command(process.arguments));
}

// A failure here is left for the untraced run to show.
void CommandSampler::trace_if_due(size_t samples) {
  DependencyTracker& dependencies = context_.compiler.dependencies();
  const TracedRun traced{parameters_, state_};
  const TemporaryDirectory folder(context_.compiler.scratch());
  const auto process =
      context_.protocol.process_for(state_, std::max<size_t>(1, samples), request_.card, folder.path());
  if (!process || !dependencies.is_trace_due(traced)) return;
  const std::scoped_lock lock(context_.checking);
  const Trace of_run(folder.path());
  const Trace of_check(folder.path());
  if (!benchmark_.prepare.empty()) execute(fill_placeholders(benchmark_.prepare, values_), false, &of_run);
  const Exit exit = execute(line_of(*process), false, &of_run);
  if (exit.succeeded() && !benchmark_.check.empty())
    execute(fill_placeholders(benchmark_.check, values_), false, &of_check);

  std::optional<FileAccesses> accesses = of_run.accesses();
  if (!accesses) return dependencies.stop_tracing();
  context_.compiler.checks().review_run(*accesses);
  const FileAccesses by_check = of_check.accesses().value_or(FileAccesses());
  for (const FileAccess& read : by_check) {
    const auto writes_it = [&](const FileAccess& access) {
      return (access.use == FileUse::written || access.keeps_old_bytes) && access.path == read.path;
    };
    if (is_base_ && read.use == FileUse::read && std::ranges::any_of(*accesses, writes_it) &&
        dependencies.is_users_file(read.path))
      context_.checked_files.insert(read.path);
  }
  for (const FileAccess& write : *accesses) {
    const auto reads_it = [&](const FileAccess& access) {
      return access.use == FileUse::read && !access.keeps_old_bytes && access.path == write.path;
    };
    if (is_base_ && write.keeps_old_bytes && std::ranges::none_of(*accesses, reads_it))
      context_.overwritten_files.insert(write.path);
  }
  accesses->insert(accesses->end(), by_check.begin(), by_check.end());
  dependencies.add_runs(accesses, {traced}, exit);
  if (samples == 0 && !exit.succeeded()) throw TurnFailure(run_failure_cause(exit));
}

// What the run printed is kept in `folder`.
std::vector<OutputFile> CommandSampler::output_files(const fs::path& folder) const {
  std::vector<OutputFile> files;
  for (const std::string& name : benchmark_.outputs) {
    std::string path = name;
    for (const auto& [placeholder, value] : values_)
      path = replace_all(path, fmt::format("{{{}}}", placeholder), text_of(value));
    files.push_back(name == "-" ? OutputFile{"standard output", folder / "printed"}
                                : OutputFile{name, benchmark_.folder / path});
  }
  return files;
}

void CommandSampler::check(const Exit& exit, const fs::path& folder, Turn& turn) {
  output_of_check_ =
      benchmark_.check.empty()
          ? ""
          : execute_or_fail(fill_placeholders(benchmark_.check, values_), "its check failed with ").output;
  Turn verdict{.check_note = "the manifest has neither `outputs` nor `check`"};
  if (contains(benchmark_.outputs, "-"))
    write_file(folder / "printed", without_metrics(benchmark_.metrics, exit.output));
  if (!benchmark_.outputs.empty()) {
    std::string variant;
    for (const auto& [name, value] : parameters_) variant += text_of(value) + '\n';
    verdict = context_.outputs_of_base.compare(state_, variant, output_files(folder));
  }
  if (verdict.checked.empty() && !benchmark_.check.empty())
    verdict = {.checked = "own", .check_note = "the manifest's check passed"};
  if (turn.checked.empty() || verdict.checked == "base") turn.append(verdict);
}

Turn CommandSampler::run(const RunProtocol::Process& process, const fs::path& folder, bool is_checked) {
  std::unique_lock lock(context_.checking, std::defer_lock);
  std::set<fs::path> results;
  std::list<HiddenFile> hidden;
  if (is_checked) {
    lock.lock();
    results = context_.checked_files;
    for (const OutputFile& output : output_files(folder)) results.insert(output.path);
    for (const fs::path& file : results) {
      if (context_.overwritten_files.contains(file) && !fs::is_symlink(file)) hidden.emplace_back(file);
    }
    // Only files that the cards share make them wait for each other.
    if (std::ranges::all_of(
            results, [&](const fs::path& file) { return is_within(file, context_.compiler.scratch()); }))
      lock.unlock();
  }
  const FreshFiles fresh(results);
  if (!benchmark_.prepare.empty())
    execute_or_fail(fill_placeholders(benchmark_.prepare, values_), "its prepare command failed with ");
  last_line_ = line_of(process);
  const Exit exit = execute_or_fail(last_line_, "");
  Turn turn;
  if (const auto cause = failure_of([&] { turn = process.read(exit); })) throw TurnFailure(*cause, exit.log);
  if (turn.skip_reason && Skip{0, *turn.skip_reason}.is_failure())
    throw TurnFailure(*turn.skip_reason, exit.log);
  if (turn.skip_reason) return turn;
  for (const fs::path& file : fresh.stale()) {
    if (!is_within(file, context_.compiler.scratch()))
      throw TurnFailure(fmt::format("it did not write {}, so that still holds another run's output",
                                    file.filename().string()),
                        exit.log);
  }
  if (is_checked) check(exit, folder, turn);
  add_metrics(exit.output, turn);
  return turn;
}

Turn CommandSampler::take_turn(size_t samples, int /*core*/) {
  if (auto reason = is_base_ ? std::nullopt : benchmark_.reason_to_skip(parameters_, state_.point))
    return {.skip_reason = reason};
  if (!output_of_check_) trace_if_due(samples);
  if (samples == 0) return {};
  const TemporaryDirectory folder(context_.compiler.scratch());
  const auto process = context_.protocol.process_for(state_, samples, request_.card, folder.path());
  if (!process) return {.skip_reason = "the program does not have this combination of arguments"};
  return run(*process, folder.path(), !output_of_check_ || request_.effort == Effort::paired);
}

}  // namespace tunedb
