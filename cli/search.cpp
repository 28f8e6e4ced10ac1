
#include "analysis/dispatch/table.hpp"
#include "analysis/standard_error.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "driver/policies/verify_run.hpp"
#include "query/goal_flags.hpp"
#include "report/ranking.hpp"
#include "report/units.hpp"
#include "report/winner_text.hpp"
#include "util/log.hpp"

namespace tunedb::cli {
namespace {

constexpr size_t default_variants = 100;
constexpr size_t default_leaders = 3;
constexpr size_t most_challengers = 8;
// Verifying those takes about as long as this many measurements of base.
constexpr size_t measurements_for_verifying = 24;

// The variants that `dispatch` would choose for this workload alone.
std::vector<Variant> variants_of_table(const WorkloadResults& results, const Space& space,
                                       const SweepPlan& plan) {
  constexpr size_t most_to_verify = 8;
  const auto table = dispatch::make_table({allowed_part_of(results, plan)}, results.wanted_states(),
                                          {dispatch::default_max_slowdown, most_to_verify});
  std::vector<Variant> variants;
  for (const size_t number : table ? table->before_noise : std::vector<size_t>()) {
    if (const auto variant = space.variant(table->times.variants()[number])) variants.push_back(*variant);
  }
  return variants;
}

// Those that would win over base, or that a table needs, and were not verified by an earlier search.
std::vector<Variant> leaders_to_verify(const WorkloadResults& results, const Space& space, size_t count,
                                       const SweepPlan& plan) {
  const Case verified = results.as_case().verification();
  std::vector<Variant> leaders = plan.rules.per_state && count > 0
                                     ? variants_of_table(results, space, plan)
                                     : leaders_in(results, count, plan.conditions);
  const double to_beat = results.score_to_beat();
  std::erase_if(leaders, [&](const Variant& leader) {
    const std::string label = space.label(leader);
    if (plan.allows && !plan.allows(leader)) return true;
    if (!plan.rules.per_state && !(results.standing(label).score > to_beat)) return true;
    const Attempts& attempts = verified.attempts(label);
    const bool was_lenient = !attempts.empty() && had_tolerance_flag(*latest_of(attempts).trial);
    return results.baseline().speedups(attempts).size() == results.baseline().states().size() &&
           (plan.rules.has_given_tolerance || !was_lenient);
  });
  return leaders;
}

// Once the leaders have their confirmed scores, a variant that was not among them may win or score higher.
std::vector<Variant> unverified_challenger(const WorkloadResults& results, const Space& space,
                                           const SweepPlan& plan) {
  const Case allowed = allowed_part_of(results, plan);
  const std::optional<Winner> winner = winner_of(allowed, results.wanted_states(), {});
  if (!winner) return {};
  const auto variant =
      space.variant(winner->is_verified ? winner->unverified_rival : winner->standing.variant);
  return variant ? std::vector<Variant>{*variant} : std::vector<Variant>();
}

// Names the winner that `best` will name.
void write_conclusion(const WorkloadResults& results, const SweepPlan& plan, Output& out) {
  const Case allowed = allowed_part_of(results, plan);
  const std::string sentence =
      winner_sentence(allowed, results.baseline(), winner_of(allowed, results.wanted_states(), {}));
  if (out.is_for_people()) {
    out.paragraph(sentence);
  } else {
    log::note("{}", sentence);
  }
}

bool has_budget(const Arguments& arguments) {
  return arguments.has("--max-variants") || arguments.has("--time-limit") || arguments.has("--patience");
}

int search(Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.has("--list-benches")) return list_benchmarks(context);
  const RankingOptions ranking{arguments.count("--top").value_or(RankingOptions{}.top)};
  SweepCommand command(context, plan_of_search(arguments));
  Output& out = context.output();
  if (!has_budget(arguments)) {
    log::note(
        "trying up to {} variants in each workload; --max-variants, --time-limit or --patience sets another "
        "budget",
        default_variants);
  }
  command.measure([&](const PreparedBenchmark& prepared, const SweepPlan& plan) {
    const auto summary =
        run_sweep(prepared, plan, [&](const WorkloadResults& results, const VariantResult& standing) {
          if (log::has_status_line()) return;
          log::note("{} {}: {}", title_of(prepared.name(), results.workload().point), standing.variant,
                    standing.is_ranked()
                        ? shown(standing.score, Style::score,
                                typical_error_of_speedup(results.as_case().attempts(standing.variant)))
                    : standing.fit == Fit::breaks_requirement ? "breaks a requirement"
                    : standing.fit == Fit::lacks_metric       ? "lacks a metric"
                                                              : std::string(name_of(standing.outcome)));
        });
    for (const std::string& line : summary) log::note("{}", line);
    verify_leaders(prepared, leaders_wanted(arguments), plan);
    for (const WorkloadResults& results : prepared.recorder.workloads()) {
      write_ranking(results, plan, ranking, out);
      write_conclusion(results, plan, out);
    }
  });
  return 0;
}

}  // namespace

void verify_leaders(const PreparedBenchmark& prepared, size_t count, const SweepPlan& plan) {
  if (count == 0) return;
  const auto verify = [&](const std::function<std::vector<Variant>(const WorkloadResults&)>& choose) {
    PairedRules rules = rules_for_scores(prepared.options);
    rules.deadline = plan.deadline;
    const std::list<VerifiedWorkload> all = run_verification(prepared, rules, choose);
    for (const VerifiedWorkload& verified : all) {
      for (const VariantResult& standing : rank(verified.fresh.as_case(), verified.fresh.baseline())) {
        if (standing.variant != base_label && !plan.is_quiet) log::note("{}", verified.describe(standing));
      }
    }
    return !all.empty();
  };
  verify([&](const WorkloadResults& results) {
    return leaders_to_verify(results, prepared.space(), count, plan);
  });
  // Leaders that prove wrong or lucky leave their place to others, which must not win unverified.
  std::set<std::pair<const WorkloadResults*, Variant>> tried;
  const auto challenger = [&](const WorkloadResults& results) {
    std::vector<Variant> variants = unverified_challenger(results, prepared.space(), plan);
    std::erase_if(variants, [&](const Variant& one) {
      return (plan.allows && !plan.allows(one)) || !tried.emplace(&results, one).second;
    });
    return variants;
  };
  for (size_t round = 0; round < most_challengers && !plan.rules.per_state; ++round) {
    if (prepared.target.events().now() >= plan.deadline || !verify(challenger)) return;
  }
}

// A shard does not know who leads.
size_t leaders_wanted(const Arguments& arguments) {
  return arguments.has("--no-verify") || arguments.has("--run-shard") ? 0 : default_leaders;
}

SweepPlan plan_of_search(const Arguments& arguments) {
  return {.rules = {.races = !arguments.has("--no-screening"),
                    .completes_dropped = false,
                    .per_state = arguments.has("--per-state"),
                    .most_variants = has_budget(arguments) ? SIZE_MAX : default_variants,
                    .patience = arguments.count("--patience").value_or(SIZE_MAX)},
          .strategy = chosen_strategy(arguments),
          .is_search = true,
          .measurements_kept_back = leaders_wanted(arguments) > 0 ? measurements_for_verifying : 0};
}

CommandSpec search_command() {
  return {
      .name = "search",
      .summary =
          "Find the best variants within a budget, and verify them; arguments after -- go to the benchmark",
      .flags = Flags{{"--strategy", "guided|random", "How to choose variants (default: guided)"},
                     {"--patience", "N", "Stop a workload after this many variants without a gain"},
                     {"--per-state", "", "Look for the best of each state, as `dispatch` needs"},
                     {"--no-screening", "", "Measure every variant in full, also one that is clearly behind"},
                     {"--no-verify", "", "Do not end by measuring the leaders again"},
                     {"--top", "N", "How many to show for each workload (default: 7)"}} +
               goal_flags() + sweeping_flags(),
      .examples = {"tunedb search -R '.*histogram.even' -a SampleT=I8",
                   "tunedb search --time-limit 1h --where 'ipt * tpb <= 8192'",
                   "tunedb search --require 'spills == 0 and error <= 2 * base.error'"},
      .run = search,
      .passes_arguments_on = true};
}

}  // namespace tunedb::cli
