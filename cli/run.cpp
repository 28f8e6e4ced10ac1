#include <ostream>

#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "report/ranking.hpp"
#include "util/log.hpp"

namespace tunedb::cli {
namespace {

// The lines that CCCL's scripts print, which its continuous benchmarking reads.
class CcclLines {
public:
  CcclLines(std::ostream& out, bool is_wanted) : out_(out), is_wanted_(is_wanted) {}

  void write(const std::string& line) const {
    if (!is_wanted_) return;
    log::status_line("");
    out_ << line << '\n' << std::flush;
  }

  // These give medians, and not levels, so that they continue the series that the scripts began.
  void write_base(const WorkloadResults& results) const {
    if (!is_wanted_) return;
    const Attempts& attempts = results.as_case().attempts(base_label);
    std::map<std::string, std::vector<double>> medians;
    for (const auto& [sweep, trial] : attempts) {
      for (const Measurement& one : trial->measurements) {
        const State& state = sweep->states[one.state];
        medians[cccl_state_name(sweep->benchmark, sweep->subbenches[state.subbench].name, state.point)]
            .push_back(one.has_samples() ? median(sweep->samples(one).times) : one.center);
      }
    }
    for (const Speedup& speedup : results.baseline().speedups(attempts)) {
      const Baseline::WeightedState& state = results.baseline().states()[speedup.state];
      const std::string name = cccl_state_name(state.sweep->benchmark, state.subbench_name(), state.point());
      write(fmt::format("&&&& PERF {} {} -sec", name, median(medians.at(name))));
    }
  }

  void write_variant(const WorkloadResults& results, const VariantResult& standing) const {
    const std::string result =
        standing.is_ranked() ? fmt::format("{:.6f}", standing.score) : std::string(name_of(standing.outcome));
    const Point& workload = results.workload().point;
    write(fmt::format("{}.{} {}{}", results.as_case().sweep->benchmark, standing.variant, result,
                      workload.empty() ? "" : " [" + describe(workload) + ']'));
  }

private:
  std::ostream& out_;
  bool is_wanted_;
};

int run_sweeps(Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.has("--list-benches")) return list_benchmarks(context);
  SweepCommand command(context, plan_of_run(arguments));
  Output& out = context.output();
  // In a build directory, a script may read those lines from a pipe, and CCCL's users know them.
  const bool writes_lines = out.is_for_people() && command.place().file().empty() &&
                            (context.terminal.columns == 0 || command.listed().is_cccl);
  const CcclLines lines(context.out, writes_lines);
  lines.write(fmt::format("&&&& RUNNING bench\n ctk:  {}\ncccl:  {}", command.listed().toolkit,
                          command.listed().revision));
  const auto measure = [&](const PreparedBenchmark& prepared, const SweepPlan& plan) {
    const auto summary =
        run_sweep(prepared, plan, [&](const WorkloadResults& results, const VariantResult& standing) {
          lines.write_variant(results, standing);
        });
    for (const WorkloadResults& results : prepared.recorder.workloads()) {
      lines.write_base(results);
      if (!writes_lines) write_ranking(results, plan, {}, out);
    }
    if (out.is_for_people()) out.finish();
    for (const std::string& line : summary) log::note("{}", line);
    if (prepared.recorder.new_trials() == 0 && prepared.target.events().now() < plan.deadline)
      log::note("{} has all that was asked for; to measure it again, give --repeat or another --db",
                prepared.name());
  };
  try {
    command.measure(measure, [&](const std::string& benchmark, bool went_well) {
      if (!went_well) lines.write("&&&& FAILED " + benchmark);
    });
  } catch (const Error&) {
    lines.write("&&&& FAILED bench");
    throw;
  }
  if (log::error_count() == 0) lines.write("&&&& PASSED bench");
  return 0;
}

}  // namespace

SweepPlan plan_of_run(const Arguments& arguments) {
  arguments.refuse_together({"--base-only", "--variant"});
  const bool sweeps = !arguments.has("--base-only") && !arguments.has("--variant");
  return {.rules = {.repeats = static_cast<unsigned>(arguments.count("--repeat", 1, 10'000).value_or(1))},
          .strategy = sweeps ? random_strategy : nullptr};
}

CommandSpec run_command() {
  return {
      .name = "run",
      .summary =
          "Measure base, then every variant that is not yet stored; arguments after -- go to the benchmark",
      .flags =
          Flags{{"--base-only", "", "Measure no variants"},
                {"--variant", "LABEL", "Measure only base and this variant", true},
                {"--repeat", "N", "Measure until each state has this many repeats, in separate processes"}} +
          sweeping_flags(),
      .examples = {"tunedb run -R '.*histogram.even' -a 'SampleT{ct}=I8'",
                   "tunedb run --base-only --repeat 5 --db before.db",
                   "tunedb run --time-limit 2h --devices all -- --timeout 5"},
      .run = run_sweeps,
      .passes_arguments_on = true};
}

}  // namespace tunedb::cli
