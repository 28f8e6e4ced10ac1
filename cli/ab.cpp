#include <algorithm>

#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "driver/commits/ab_run.hpp"
#include "query/gate.hpp"
#include "report/compare_report.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

AbPlan plan_of_ab(const Context& context) {
  const Arguments& arguments = context.arguments;
  const std::string variant = arguments.text("--variant", std::string(base_label));
  return {.options = measuring_options(context),
          .rules = paired_rules(arguments),
          .ref_variant = arguments.text("--ref-variant", variant),
          .cmp_variant = arguments.text("--cmp-variant", variant)};
}

// The rows name a side that does not build, but there are none where the other side has no states either.
void report_unbuilt_benchmarks(AbSide& ref, AbSide& cmp) {
  for (auto [side, other] : {std::pair(&ref, &cmp), std::pair(&cmp, &ref)}) {
    if (!side->failure().empty()) log::warn("{} cannot be set up: {}", side->name(), side->failure());
    for (const auto& [benchmark, failure] : side->unbuilt_benchmarks()) {
      if (!other->open(benchmark).benchmark)
        log::error("{} of {} does not build: {}", benchmark, side->name(), failure);
    }
  }
}

void require_compared_states(const PairedResults& results, const AbPlan& plan) {
  if (std::ranges::any_of(results.comparisons, [](const Comparisons& c) { return !c.matched.empty(); }))
    return;
  for (const std::string& label : {plan.cmp_variant, plan.ref_variant}) {
    if (label == base_label || log::error_count() > 0) continue;
    throw UsageError(
        "the sides share no state of '{}'; a label gives each parameter of `tunedb list`, as in "
        "ipt_7.tpb_128",
        one_line(label));
  }
  throw Error("the two sides have no state in common that could be measured; {}",
              log::error_count() > 0 ? "mend their builds" : "check their setup, and -R, -b and -a");
}

// "4f2a9c01de as ipt_7.tpb_128", or ". (4f2a9c01de with edits)".
std::string describe_side(const AbSide& side, const std::string& variant, const RevisionSettings& settings) {
  std::string text = side.name();
  const std::optional<GitRepository> checkout = side.name() == "." ? settings.repository() : std::nullopt;
  if (const std::optional<GitCommit> head = checkout ? checkout->find("HEAD") : std::nullopt)
    text += fmt::format(" ({}{})", head->hash.substr(0, 10), checkout->has_edits() ? " with edits" : "");
  return variant == base_label ? text : text + " as " + variant;
}

int ab(Context& context) {
  const Arguments& arguments = context.arguments;
  const std::vector<std::string>& operands = arguments.operands;
  if (operands.size() != 2) {
    throw UsageError(
        "ab needs two sides; name two folders or git revisions, as in `tunedb ab main HEAD`, or `.` for this "
        "folder");
  }
  const AbPlan plan = plan_of_ab(context);
  const Gate gate(context);
  CompareReport report({.threshold = arguments.fraction("--threshold-diff").value_or(0),
                        .lists_unmatched = arguments.has("--unmatched"),
                        .objective = plan.rules.objective()},
                       context.output());
  const RevisionSettings settings = revision_settings(context);

  const InterruptScope interrupts;
  PairedResults results;
  try {
    const TimeLimitScope limit(plan.rules.deadline);
    const RevisionLocks locks = reserve_sides(operands, settings);
    const std::unique_ptr<AbSide> ref = open_side(operands[0], settings, plan.options);
    const std::unique_ptr<AbSide> cmp = open_side(operands[1], settings, plan.options);
    results = compare_in_turns(*ref, *cmp, plan);
    report_unbuilt_benchmarks(*ref, *cmp);
    results.remarks.insert(
        results.remarks.begin(),
        fmt::format("REF is {}, and CMP is {}", describe_side(*ref, plan.ref_variant, settings),
                    describe_side(*cmp, plan.cmp_variant, settings)));
  } catch (const TimeIsUp&) {
    throw Error(
        "the time was up before both sides were built and had run once; the builds are kept, so run again, "
        "or raise --time-limit");
  }
  require_compared_states(results, plan);
  for (const Comparisons& comparisons : results.comparisons) report.add(comparisons);
  report.summarize();
  for (const std::string& remark : results.remarks) {
    if (context.output().is_for_people()) {
      context.output().item(remark);
    } else {
      log::note("{}", remark);
    }
  }
  return gate.exit_code(report);
}

}  // namespace

CommandSpec ab_command() {
  return {
      .name = "ab",
      .operands = "REF CMP",
      .summary = "Build two folders or git revisions, and measure them in turns until each state is decided",
      .flags = Flags{time_limit_of_turns_flag(),
                     setup_flag(),
                     {"--variant", "LABEL", "This variant on both sides, in place of base"},
                     {"--ref-variant", "LABEL", "The variant of the reference"},
                     {"--cmp-variant", "LABEL", "The variant that is compared with it"},
                     {"--threshold-diff", "FRACTION", "Hide rows that differ by less, such as 0.05 or 5%"},
                     {"--unmatched", "", "List the states that only one side has"},
                     {"--largest-only", "", "Only the largest Elements"},
                     p0_flag(),
                     objective_flag()} +
               gate_flags() + verdict_flags() + flags_of_unstored_turns(),
      .examples = {"tunedb ab main HEAD -C build --fail-on slow,broken",
                   "tunedb ab HEAD . -R cub.bench.reduce.sum -a 'T{ct}=I32' --time-limit 10m",
                   "tunedb ab build-gcc build-clang",
                   "tunedb ab v1.2 v1.3 --setup 'cmake --preset cub-tune'"},
      .run = ab,
      .passes_arguments_on = true};
}

}  // namespace tunedb::cli
