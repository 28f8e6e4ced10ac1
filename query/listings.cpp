#include "query/commands.hpp"
#include "query/plot_flags.hpp"
#include "report/measured.hpp"
#include "report/plots/plots.hpp"
#include "report/reports.hpp"
#include "report/runs.hpp"
#include "report/status.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

// The reading commands that do little but pass their flags on to a report.
namespace tunedb::query {
namespace {

int status(Context& context) {
  const Arguments& arguments = context.arguments;
  Output& out = context.output();
  const bool is_of_database = context.fixed_results == nullptr && arguments.operands.empty();
  const auto submissions =
      is_of_database ? Submission::all_of(context.database()) : std::vector<Submission>{};
  if (arguments.has("--shards") && submissions.empty())
    throw Error("the database has no shards; `tunedb submit` makes them");
  if (!submissions.empty() &&
      (arguments.has("--shards") || (out.is_for_people() && !arguments.has("--variant")))) {
    write_shards(submissions.back(), submissions.back().states(), out);
    if (arguments.has("--shards")) return 0;
  }
  const Query query = context.query();
  // Until the merge, the database may well be empty.
  if (submissions.empty() || !query.results.benchmarks().empty()) write_status(query, out);
  return 0;
}

int list_runs(Context& context) {
  const auto [listed, without_run] = runs_in(context.query());
  write_runs(listed, context.output());
  if (without_run > 0) {
    log::note("no run is recorded for {}; `tunedb forget` chooses those by -R, --revision and --variant",
              count_of(without_run, "measurement"));
  } else if (listed.empty()) {
    log::note("there are no runs; measure with `tunedb run`, or widen the selection");
  }
  return 0;
}

}  // namespace

CommandSpec show_command() {
  return {.name = "show",
          .operands = "[FILE...]",
          .summary = "Print every state as it was measured",
          .flags = Flags{{"--variant", "LABEL", "Only this variant", true}} + reading_flags(),
          .examples = {"tunedb show --variant base -a 'Elements[pow2]=28'", "tunedb show result.json"},
          .run = [](Context& context) {
            write_measurements(context.query(), context.output());
            return 0;
          }};
}

CommandSpec speedup_command() {
  return {.name = "speedup",
          .operands = "[FILE...]",
          .summary = "Show the variants' speedups in each sub-benchmark or state",
          .flags = Flags{{"--states", "", "A row for each state"},
                         {"--top", "N", "How many variants to show (default: all; 20 as Markdown)"},
                         {"--variant", "LABEL", "Only this variant", true}} +
                   reading_flags(),
          .examples = {"tunedb speedup --top 3", "tunedb speedup --states --variant ipt_10.tpb_384"},
          .run = [](Context& context) {
            const size_t top =
                context.arguments.count("--top").value_or(context.output().is_for_people() ? 20 : SIZE_MAX);
            (context.arguments.has("--states") ? write_state_speedups : write_subbench_speedups)(
                context.query(), top, context.output());
            return 0;
          }};
}

CommandSpec distribution_command() {
  return {.name = "distribution",
          .operands = "[FILE...]",
          .summary = "Show how the samples of chosen states lie: modes, timer tick, drift and clock",
          .flags = Flags{{"--variant", "LABEL", "Only this variant", true},
                         {"--all", "", "Draw a histogram of each state, also if there are more than 16"}} +
                   plot_flags() + reading_flags(),
          .examples = {"tunedb distribution --variant base -a SampleT=I8 -a 'Elements[pow2]=28'",
                       "tunedb distribution result.json -b triad --plot samples.png"},
          .run = [](Context& context) {
            Plots plots(context);
            const Query query = context.query();
            write_distributions(query, context.arguments.has("--all") ? SIZE_MAX : 16, context.output());
            if (!plots.are_wanted()) return 0;
            for_each_subbench(query, [&](const std::string& heading, const std::vector<Measured>& all) {
              plots.add(sample_charts(heading, all));
            });
            plots.write("there are no samples to draw; `tunedb show` lists what was measured");
            return 0;
          }};
}

CommandSpec sol_command() {
  return {.name = "sol",
          .operands = "[FILE...]",
          .summary = "Show each sub-benchmark's bandwidth as a share of the peak, at its largest size",
          .flags = Flags{{"--box", "", "Add the quartiles over the states; with --plot, draw boxes"},
                         {"--states", "", "A row for each state, of every size"},
                         {"-v,--verbose", "", "Label each series in full, not only by what differs"}} +
                   plot_flags() + reading_flags(),
          .examples = {"tunedb sol before.db after.db", "tunedb sol --states -b triad result.json",
                       "tunedb sol before.db after.db --box --plot sol.png"},
          .run = [](Context& context) {
            const Arguments& arguments = context.arguments;
            const SolOptions options{arguments.has("--verbose"), arguments.has("--box"),
                                     arguments.has("--states")};
            Plots plots(context);
            const SpeedOfLight sol = speed_of_light(context.query_of_allowed(), options);
            write_sol(sol, options, context.output());
            if (plots.are_wanted()) plots.add(bandwidth_charts(sol, options));
            plots.write();
            return 0;
          }};
}

CommandSpec status_command() {
  return {.name = "status",
          .operands = "[FILE...]",
          .summary = "Count the variants by outcome, group the failures by cause, and show any shards",
          .flags = Flags{{"--variant", "LABEL", "Show this variant's logs", true},
                         {"--shards", "", "Only the shards of the latest `submit`"}} +
                   reading_flags(),
          .examples = {"tunedb status", "tunedb status --variant ipt_13.tpb_384"},
          .run = status};
}

CommandSpec runs_command() {
  return {
      .name = "runs",
      .operands = "[FILE...]",
      .summary = "List each invocation that stored something, with its time, command, commit and note",
      .flags = Flags{selection_flags().front()} + origin_flags("--revision") + format_flags() + place_flags(),
      .examples = {"tunedb runs", "tunedb runs -R '.*histogram' --format json"},
      .run = list_runs};
}

}  // namespace tunedb::query
