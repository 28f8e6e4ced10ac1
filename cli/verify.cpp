#include <algorithm>

#include "cli/cli.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "driver/policies/verify_run.hpp"
#include "query/gate.hpp"
#include "report/compare_report.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/ranges.hpp"

namespace tunedb::cli {
namespace {

int verify(Context& context) {
  const Arguments& arguments = context.arguments;
  arguments.refuse_together({"--variant", "--top"});
  const size_t top = arguments.count("--top").value_or(3);
  PairedRules rules = paired_rules(arguments);
  rules.repeats = arguments.count("--repeat", 1, 10'000).value_or(default_repeats);
  const double end = rules.deadline;
  const Gate gate(context);
  MeasuringOptions options = measuring_options(context);
  options.goal_flags = goal_flags_of(arguments);
  const TargetPlace place = target_place(context);
  const std::unique_ptr<BenchmarkList> listed = place.list();
  std::vector<std::string> benchmarks = chosen_benchmarks(context, *listed);
  keep_those_with_named_variants(arguments, *listed, benchmarks);
  check_conditions(arguments, *listed, benchmarks);
  Output& out = context.output();
  CompareReport report({.objective = rules.objective()}, out);
  std::vector<std::string> findings;

  const InterruptScope interrupts;
  const std::unique_ptr<Target> target = place.open(options);
  Session session(*target, context.database(), options);
  session.store().describe_run(measuring_invocation_of(context));
  const std::vector<std::string> measured = session.store().benchmarks();
  std::erase_if(benchmarks, [&](const std::string& benchmark) {
    return !arguments.has("--variant") && !contains(measured, benchmark);
  });
  try {
    const TimeLimitScope limit(end);
    for (size_t i = 0; i < benchmarks.size(); ++i) {
      session.measure(benchmarks[i], [&](const PreparedBenchmark& prepared, size_t models_to_come) {
        const double now = monotonic_seconds();
        rules.deadline =
            now + (end - now) / static_cast<double>((benchmarks.size() - i) * (models_to_come + 1));
        rules.parts_of_command = benchmarks.size();
        rules.verdict.objective = prepared.options.goal.objective;
        report.set_objective(rules.verdict.objective.metric);
        const auto choose = [&](const WorkloadResults& results) {
          return arguments.has("--variant")
                     ? named_variants(arguments, prepared.space())
                     : leaders_in(results, top, conditions_for(arguments, prepared.space()));
        };
        for (const VerifiedWorkload& verified : run_verification(prepared, rules, choose)) {
          const WorkloadResults& fresh = verified.fresh;
          for (const VariantResult& standing : rank(fresh.as_case(), fresh.baseline())) {
            if (standing.variant == base_label) continue;
            findings.push_back(verified.describe(standing));
            report.add(verified.verdicts.find(standing.variant)->second.comparisons.front(), standing.score);
          }
        }
      });
    }
  } catch (const TimeIsUp&) {
    if (!findings.empty())
      log::warn("the time was up before every benchmark was verified; raise --time-limit");
  }
  if (findings.empty() && monotonic_seconds() >= end)
    throw Error("the time was up before any variant was verified; raise --time-limit");
  if (findings.empty() && log::error_count() > 0) return failed;
  if (findings.empty())
    throw Error(
        "there is no variant to verify; measure some with `tunedb search`, or name one with --variant");
  report.summarize();
  out.heading("Confirmed scores");
  for (const std::string& finding : findings) {
    if (out.is_for_people()) {
      out.item(finding);
    } else {
      log::note("{}", finding);
    }
  }
  return gate.exit_code(report);
}

}  // namespace

CommandSpec verify_command() {
  return {
      .name = "verify",
      .summary = "Measure base and the best variants again, in turns, until each state is decided",
      .flags = Flags{{"--top", "N", "How many of each workload's best (default: 3)"},
                     {"--variant", "LABEL", "This variant instead", true},
                     {"--repeat", "N", "Repeats to store; each has at least one process a side (default: 3)"},
                     time_limit_of_turns_flag(),
                     {"--largest-only", "", "Only the largest Elements"},
                     p0_flag(),
                     where_flag()} +
               goal_flags() + gate_flags() + verdict_flags() + measuring_flags(),
      .examples = {"tunedb verify --top 2",
                   "tunedb verify -R '.*histogram.even' -a SampleT=I8 --variant ipt_10.tpb_384"},
      .run = verify,
      .passes_arguments_on = true};
}

}  // namespace tunedb::cli
