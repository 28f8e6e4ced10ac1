#include <algorithm>

#include "cli/measuring.hpp"
#include "driver/policies/verify_run.hpp"
#include "query/goal_flags.hpp"
#include "query/plot_flags.hpp"
#include "util/interrupt.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

// The flags of the measuring commands that reading commands lack.
Flags refining_flags() {
  const Flags reading = reading_flags();
  Flags flags = measuring_flags();
  std::erase_if(flags, [&](const Flag& flag) { return contains(reading, flag.names, &Flag::names); });
  return flags;
}

void check_refining_flags(const Arguments& arguments) {
  arguments.refuse_together({"--refine", "--revision"});
  if (arguments.has("--refine")) {
    if (!objective_of(arguments).is_time())
      throw UsageError("--refine locates only the crossovers of times; leave it or --objective out");
    if (!arguments.operands.empty())
      throw UsageError("--refine stores what it measures; name the database with --db instead");
    return;
  }
  if (!arguments.passed_on.empty())
    throw UsageError("the arguments after -- are for measuring; add --refine");
  for (const Flag& flag : refining_flags()) {
    if (arguments.has(flag.key()) && flag.key() != "--file")
      throw UsageError("{} is for measuring; add --refine", flag.key());
  }
}

void refine(const Context& context, const dispatch::TableOptions& wanted) {
  MeasuringOptions options = measuring_options(context);
  options.goal_flags = goal_flags_of(context.arguments);
  const TargetPlace place = target_place(context);
  std::vector<std::string> benchmarks = chosen_benchmarks(context, *place.list());

  const InterruptScope interrupts;
  const std::unique_ptr<Target> target = place.open(options);
  Session session(*target, context.files().front(), options);
  const std::vector<std::string> measured = session.store().benchmarks();
  std::erase_if(benchmarks, [&](const std::string& name) { return !contains(measured, name); });
  if (benchmarks.empty())
    throw Error(
        "none of those benchmarks has results to refine; measure with `tunedb search --per-state` first");
  // Opening the file again would drop the store's locks on it.
  Context on_store(context.arguments, context.out);
  on_store.fixed_results = &session.store();
  const Query query = on_store.query_of_allowed();
  session.store().describe_run(measuring_invocation_of(context));
  for (const std::string& benchmark : benchmarks) {
    session.measure(benchmark, [&](const PreparedBenchmark& prepared, size_t /*models_to_come*/) {
      if (const Objective& objective = prepared.options.goal.objective; !objective.is_time()) {
        throw UsageError(
            "--refine locates only the crossovers of times, and {} is ranked by {}; add --objective time",
            benchmark, one_line(objective.metric));
      }
      refine_table(prepared,
                   [&](const std::vector<Sweep>& sweeps) { return table_of(query, sweeps, wanted); });
    });
  }
}

}  // namespace

CommandSpec refining_dispatch_command() {
  CommandSpec command = dispatch_command();
  command.flags =
      command.flags +
      Flags{{"--refine", "", "First verify the variants, and measure until each crossover is located"}} +
      refining_flags();
  command.passes_arguments_on = true;
  command.run = [write_table = command.run](Context& context) {
    check_dispatch_flags(context.arguments);
    check_refining_flags(context.arguments);
    if (context.arguments.has("--refine")) {
      const Plots checked_before_measuring(context);
      refine(context, table_options(context.arguments));
    }
    return write_table(context);
  };
  return command;
}

}  // namespace tunedb::cli
