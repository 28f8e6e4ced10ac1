#include <algorithm>
#include "db/formats/google_benchmark_json.hpp"
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/command/command_sampler.hpp"
#include "driver/targets/command/manifest.hpp"
#include "driver/targets/command/shell_line.hpp"
#include "driver/targets/nvbench/executable.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

using Arguments = std::vector<std::string>;

// A program that knows nothing of tunedb. It prints its times, or else it is timed as a whole.
class PlainProtocol : public RunProtocol {
public:
  PlainProtocol(const CommandBenchmark& benchmark, Arguments user_arguments)
      : user_arguments_(std::move(user_arguments)) {
    subbenches = benchmark.description().subbenches;
    const auto time = std::ranges::find(benchmark.metrics, time_metric, &MetricPattern::name);
    if (time != benchmark.metrics.end()) time_ = &*time;
  }

  std::optional<Process> process_for(const State& /*state*/, size_t /*samples*/, const Card& /*card*/,
                                     const fs::path& /*folder*/) const override {
    return Process{user_arguments_, [this](const Exit& exit) { return read(exit); }};
  }

private:
  Turn read(const Exit& exit) const {
    if (time_ == nullptr) return {{static_cast<float>(exit.seconds)}};
    Turn turn;
    for (const double seconds : printed_numbers(*time_, exit.output)) {
      if (!is_duration(seconds))
        throw Error("it printed a time of {:g}; print more digits", seconds / time_->scale);
      if (time_->scale == 1 && seconds > 2 * exit.seconds) {
        log::warn(
            "the program prints times that are longer than it runs, if they are seconds; give metrics.time a "
            "unit, such as unit = \"ms\"");
      }
      turn.times.push_back(static_cast<float>(seconds));
    }
    if (turn.times.empty()) throw Error("{}", no_match_cause(*time_, exit.output));
    return turn;
  }

  Arguments user_arguments_;
  const MetricPattern* time_ = nullptr;
};

// Base's `run` command in the first of the manifest's states.
std::string line_of_base(const CommandBenchmark& benchmark, CommandCompiler& compiler) {
  return fill_placeholders(
      benchmark.run, with_coordinates(compiler.first_base().values, benchmark, benchmark.first_state()));
}

// A program that lists its own states. The manifest's axes are added to each of its sub-benchmarks.
class ListingProtocol : public RunProtocol {
protected:
  ListingProtocol(const CommandBenchmark& benchmark, Arguments user_arguments)
      : benchmark_(benchmark), user_arguments_(std::move(user_arguments)) {}

  void declare(std::vector<Subbench> listed) {
    subbenches = listed_ = std::move(listed);
    for (Subbench& subbench : subbenches) {
      for (const Axis& axis : benchmark_.axes) {
        if (subbench.axis(axis.name) != nullptr)
          throw Error("the program of {} has an axis {} of its own; rename the manifest's", benchmark_.name,
                      axis.name);
        subbench.axes.push_back(axis);
      }
      if (!benchmark_.listed_states.empty())
        throw Error("the program of {} lists its own states; give the manifest `axes` in place of `states`",
                    benchmark_.name);
    }
  }

  // The state as the program knows it.
  State without_manifest_axes(State state) const {
    std::erase_if(state.point,
                  [&](const Coordinate& c) { return listed_[state.subbench].axis(c.axis) == nullptr; });
    return state;
  }

  const CommandBenchmark& benchmark_;
  Arguments user_arguments_;
  std::vector<Subbench> listed_;
};

// An executable of Google Benchmark's. Each turn runs one of its benchmarks, and a repetition is a sample.
class GoogleBenchmarkProtocol : public ListingProtocol {
public:
  GoogleBenchmarkProtocol(const CommandBenchmark& benchmark, CommandCompiler& compiler,
                          Arguments user_arguments)
      : ListingProtocol(benchmark, std::move(user_arguments)) {
    const std::string line = line_of_base(benchmark, compiler) + ' ' + shell_command(user_arguments_);
    chooses_min_time_ = contains(line, "--benchmark_min_time");
    const auto list_with = [&](std::string_view flag) {
      // After 1.9.5, the list comes in the format that the user may have chosen for results.
      Command command = shell_line(
          benchmark, fmt::format("{} --benchmark_list_tests=true --benchmark_format=console {}", line, flag),
          300);
      command.keep_stdout = true;
      return run_process(command);
    };
    Exit exit = list_with(warm_up_flag);
    // Releases before 1.7 refuse that flag.
    adds_warm_up_ = exit.succeeded() && !contains(line, "--benchmark_min_warmup_time");
    if (!exit.succeeded()) exit = list_with("");
    std::vector<std::string> names;
    for (const std::string_view name : split(exit.output, '\n')) {
      if (!trim(name).empty()) names.emplace_back(trim(name));
    }
    if (!exit.succeeded() || names.empty()) {
      throw Error(
          "the run command of {} lists no benchmarks with --benchmark_list_tests ({}); it must start a "
          "Google Benchmark executable",
          benchmark.name, run_failure_cause(exit));
    }
    google_benchmark::Declarations declared = google_benchmark::declare(names);
    declare(std::move(declared.subbenches));
    std::map<std::string, size_t> namesakes;
    for (size_t i = 0; i < names.size(); ++i)
      name_of_state_[declared.states[i].key()] = {names[i], namesakes[names[i]]++};
  }

  std::optional<Process> process_for(const State& state, size_t samples, const Card& /*card*/,
                                     const fs::path& folder) const override {
    const auto found = name_of_state_.find(without_manifest_axes(state).key());
    if (found == name_of_state_.end()) return std::nullopt;
    std::string filter;
    for (const char c : found->second.first) (filter += contains(".[\\()*+?{|^$", {&c, 1}) ? "\\" : "") += c;
    const fs::path file = folder / "result.json";
    Arguments arguments = user_arguments_;
    arguments.insert(arguments.end(), {"--benchmark_filter=^" + filter + '$',
                                       fmt::format("--benchmark_repetitions={}", samples),
                                       "--benchmark_report_aggregates_only=false",
                                       "--benchmark_out_format=json", "--benchmark_out=" + file.string()});
    // The default of half a second would make a turn far longer than the machine's speed holds.
    if (!chooses_min_time_) arguments.emplace_back("--benchmark_min_time=0.003");
    if (adds_warm_up_) arguments.emplace_back(warm_up_flag);
    return Process{arguments,
                   [file, name = found->second](const Exit&) { return read(file, name.first, name.second); }};
  }

private:
  // One iteration that does not count. Otherwise a slow start, such as CUDA's, is the first sample, and also
  // fixes the number of iterations at 1.
  static constexpr const char* warm_up_flag = "--benchmark_min_warmup_time=0.000001";

  static Turn read(const fs::path& file, const std::string& name, size_t place) {
    // A line that the program prints before its list of benchmarks is taken for one, and then matches none.
    const std::string text = fs::exists(file) ? read_file(file) : "";
    if (text.empty()) return {.skip_reason = "the program has no benchmark of this name"};
    const google_benchmark::Result result = google_benchmark::parse_result(text);
    if (result.runs.size() <= place || result.is_cut_off)
      throw Error("it wrote {} for {}",
                  result.is_cut_off ? "half a result" : count_of(result.runs.size(), "result"), name);
    const google_benchmark::Run& run = result.runs[place];
    if (run.skip_reason) return {.skip_reason = run.skip_reason};
    Turn turn{run.times.empty() ? std::vector{static_cast<float>(run.summary.center)} : run.times};
    turn.add_metrics(run.metrics);
    turn.maximized = run.maximized;
    return turn;
  }

  // Each state's name, and its place among the benchmarks of that name.
  std::map<std::string, std::pair<std::string, size_t>> name_of_state_;
  bool chooses_min_time_ = false;
  bool adds_warm_up_ = false;
};

// An executable of NVBench's, or of tunedb's harness. Each turn is a short process in one state.
class NvbenchProtocol : public ListingProtocol {
public:
  NvbenchProtocol(const CommandBenchmark& benchmark, CommandCompiler& compiler,
                  const MeasuringOptions& options)
      : ListingProtocol(benchmark, options.benchmark_arguments) {
    const fs::path script = compiler.scratch() / benchmark.name;
    write_file(script,
               fmt::format("#!/bin/sh\ncd {} || exit\n{} \"$@\"\n", shell_quote(benchmark.folder.string()),
                           line_of_base(benchmark, compiler)));
    fs::permissions(script, fs::perms::owner_all);
    BenchmarkListing listing = list_benchmark(script, options.devices);
    declare(std::move(listing.subbenches));
    cards = std::move(listing.cards);
    if (knows_flag(script, "--no-batch")) user_arguments_.emplace_back("--no-batch");
  }

  std::optional<Process> process_for(const State& state, size_t samples, const Card& card,
                                     const fs::path& folder) const override {
    const State of_program = without_manifest_axes(state);
    // A process costs far more than a launch, so it takes more samples than another kind of turn would.
    constexpr size_t fewest_samples = 10;
    const Arguments chosen = sets_criterion(user_arguments_)
                                 ? user_arguments_
                                 : with_few_samples(user_arguments_, std::max(samples, fewest_samples));
    Arguments arguments = Invocation{{}, folder, card, chosen, &listed_, {of_program}}.command().arguments;
    arguments.erase(arguments.begin());
    std::string& file = *(std::ranges::find(arguments, "--jsonbin") + 1);
    file = folder / file;
    return Process{arguments, [this, of_program, folder](const Exit&) {
                     const ResultFile results(folder, listed_);
                     const size_t place =
                         results.places_of(listed_[of_program.subbench].name, of_program.point).front();
                     const nvbench::StateResult& result = results.states[place];
                     if (result.skip_reason) return Turn{.skip_reason = result.skip_reason};
                     Turn turn{results.samples_at(place).times};
                     if (turn.times.empty()) turn.times.push_back(static_cast<float>(result.summary.center));
                     turn.add_metrics(result.summary.metrics ? *result.summary.metrics : Metrics{});
                     if (!result.check.empty())
                       turn.append({.checked = "own", .check_note = "the benchmark's check passed"});
                     return turn;
                   }};
  }
};

}  // namespace

std::unique_ptr<RunProtocol> open_protocol(const CommandBenchmark& benchmark, CommandCompiler& compiler,
                                           const MeasuringOptions& options) {
  if (benchmark.protocol == Protocol::plain)
    return std::make_unique<PlainProtocol>(benchmark, options.benchmark_arguments);
  if (benchmark.protocol == Protocol::nvbench)
    return std::make_unique<NvbenchProtocol>(benchmark, compiler, options);
  return std::make_unique<GoogleBenchmarkProtocol>(benchmark, compiler, options.benchmark_arguments);
}

}  // namespace tunedb
