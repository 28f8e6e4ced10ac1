#include <algorithm>
#include <tuple>

#include "query/commands.hpp"
#include "query/commits.hpp"
#include "query/gate.hpp"
#include "query/goal_flags.hpp"
#include "query/plot_flags.hpp"
#include "report/compare_report.hpp"
#include "report/plots/plots.hpp"
#include "report/sides.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::query {
namespace {

Side side_in(Reader& results, const Context& context, const std::string& prefix) {
  const Arguments& arguments = context.arguments;
  const auto given = [&](const std::string& what) {
    return arguments.text(prefix + what, arguments.text("--" + what));
  };
  return {results,
          {given("revision"), given("device"), given("toolkit"), hash_named(context, given("revision"))},
          given("variant")};
}

// Narrows a side to the revision, toolkit, variant, commit or device that a word names.
void narrow_to(Side& side, const std::string& word, const Context& context) {
  const Origin named{.revision = word, .commit = hash_named(context, word)};
  bool is_revision = false;
  bool is_device = false;
  for (const std::string& benchmark : context.selection().benchmarks_among(side.results.benchmarks())) {
    const SharedSweeps sweeps = side.results.view(benchmark);
    const bool is_label = !named.names_commit(*sweeps);
    for (const Sweep& sweep : *sweeps) {
      is_revision = is_revision || (!word.empty() && named.takes(sweep, *sweeps));
      if (is_revision && is_label) break;
      if (sweep.toolkit == word) return void(side.origin.toolkit = word);
      if (contains(sweep.trials, word, &Trial::variant)) return void(side.variant = word);
      is_device = is_device || Origin{.device = word}.takes(sweep, *sweeps);
    }
    if (is_revision) {
      side.origin.revision = word;
      side.origin.commit = named.commit;
      return;
    }
  }
  if (!is_device && !named.commit.empty()) throw Error("{}", named.describe_missing_commit());
  if (!is_device) {
    throw Error(
        "'{}' is no file, and no revision, variant or device in the database, nor a commit; `tunedb status "
        "--format csv` shows those",
        word);
  }
  // The tag v1 is also a part of "V100".
  if (!named.commit.empty())
    log::warn("the commit {} has no results, so that word is taken for a device", word);
  side.origin.device = word;
}

// The two sides as the command line names them.
struct NamedSides {
  Side ref;
  Side cmp;
  bool are_files = false;

  // Whether the user, and not a default or `latest`, made both sides the same.
  bool are_named_alike() const {
    const auto spelling = [](const Side& s) {
      return std::tie(s.origin.revision, s.origin.device, s.origin.toolkit, s.variant);
    };
    return spelling(ref) == spelling(cmp) && (are_files || ref.origin.revision != "latest");
  }
};

NamedSides sides_of(Context& context) {
  const Arguments& arguments = context.arguments;
  const std::vector<std::string>& operands = arguments.operands;
  const auto is_file = [&](const std::string& word) {
    return context.fixed_results == nullptr && fs::exists(context.path(word));
  };
  const bool has_database = context.fixed_results != nullptr || fs::exists(context.database());
  if (operands.size() == 2 && (is_file(operands[0]) || is_file(operands[1]) || !has_database)) {
    const std::vector<std::string> files = context.files();
    Reader& ref = context.open({files[0]});
    const bool is_same_file = is_file(operands[1]) && fs::equivalent(files[0], files[1]);
    return {side_in(ref, context, "--ref-"),
            side_in(is_same_file ? ref : context.open({files[1]}), context, "--cmp-"), true};
  }
  const bool names_a_side = std::ranges::any_of(arguments.values, [](const auto& entry) {
    return entry.first.starts_with("--ref-") || entry.first.starts_with("--cmp-");
  });
  if (operands.size() > 2 || (operands.size() < 2 && !names_a_side)) {
    throw UsageError(
        "compare needs two sides; name two files, or two revisions, variants or devices of the database that "
        "--db names");
  }
  Reader& results =
      context.open(operands.size() == 2 ? std::vector<std::string>{context.database()} : context.files());
  NamedSides sides{side_in(results, context, "--ref-"), side_in(results, context, "--cmp-")};
  if (operands.size() == 2) {
    narrow_to(sides.ref, operands[0], context);
    narrow_to(sides.cmp, operands[1], context);
  }
  return sides;
}

int compare_results(Context& context) {
  const Arguments& arguments = context.arguments;
  const Selection selection = context.selection();
  const VerdictRules rules = verdict_rules(arguments);
  const Gate gate(context);
  const double threshold = arguments.fraction("--threshold-diff").value_or(0);
  for (const char* drawing : {"--plot", "--plot-along"}) {
    if (!rules.objective.is_time()) arguments.refuse_together({drawing, "--objective"});
  }
  const bool is_along = arguments.has("--plot-along");
  const std::string along = arguments.text("--plot-along");
  Plots plots(context, is_along ? "compare.svg" : "");
  CompareReport report(
      {threshold, arguments.text("--pivot"), arguments.has("--unmatched"), rules.objective.metric},
      context.output());
  NamedSides sides = sides_of(context);
  require_known_metrics(Goal{rules.objective}.metrics(), {&sides.ref.results, &sides.cmp.results}, selection);
  // A table for people, a pivot and a chart each need all of a sub-benchmark at once.
  const SideOptions options{.is_named_twice = sides.are_named_alike(),
                            .allows_portions = !context.output().is_for_people() &&
                                               !arguments.has("--pivot") && !plots.are_wanted()};
  auto& [ref, cmp, are_files] = sides;
  if (ref.variant.empty() != cmp.variant.empty()) (ref.variant.empty() ? ref : cmp).variant = base_label;
  const auto add = [&](const Comparisons& comparisons) {
    report.add(comparisons);
    if (!plots.are_wanted()) return;
    plots.add(is_along ? charts_along(comparisons, along) : difference_charts(comparisons, threshold));
  };
  compare_sides(ref, cmp, selection, rules, add, options);
  report.summarize();
  // A check that finds nothing over its threshold has passed, chart or no chart.
  if (plots.are_wanted() && plots.is_empty() && !is_along) {
    log::warn("every state is hidden, so there is no chart; lower --threshold-diff");
  } else {
    plots.write(
        fmt::format("there is no axis '{}' to plot along; name one of the table's columns", one_line(along)));
  }
  return gate.exit_code(report);
}

Flags side_flags() {
  Flags flags;
  for (const auto& [what, value] :
       {std::pair("revision", "LABEL"), {"variant", "LABEL"}, {"device", "TEXT"}, {"toolkit", "VERSION"}}) {
    flags.push_back({fmt::format("--ref-{}", what), value, fmt::format("The {} of the reference", what)});
    flags.push_back(
        {fmt::format("--cmp-{}", what), value, fmt::format("The {} that is compared with it", what)});
  }
  return flags;
}

}  // namespace

CommandSpec compare_command() {
  return {
      .name = "compare",
      .operands = "REF CMP",
      .summary = "Judge each state of two files, or of two commits, revisions, variants or devices in one",
      .flags = Flags{{"--threshold-diff", "FRACTION", "Hide rows that differ by less, such as 0.05 or 5%"},
                     {"--pivot", "AXIS",
                      "The differences at the largest size, with a column for each value of this axis"},
                     {"--plot-along", "AXIS",
                      "Draw both sides' times against this axis (default file: compare.svg)"},
                     {"--unmatched", "", "List the states that only one side has"},
                     {"--variant", "LABEL", "Only this variant, on both sides"},
                     {"-o", "", "Ignored; CCCL's manual shows it"},
                     objective_flag()} +
               gate_flags() + plot_flags() + verdict_flags() + side_flags() + reading_flags(),
      .examples = {"tunedb compare before.db after.db --threshold-diff 2%",
                   "tunedb compare before.db after.db --fail-on slow,broken,missing",
                   "tunedb compare HEAD~1 HEAD --summary summary.md",
                   "tunedb compare base ipt_10.tpb_384 --pivot 'SampleT{ct}'",
                   "tunedb compare before.db after.db --plot-along Elements --plot sizes.png",
                   "tunedb compare all.db --ref-device A100 --cmp-device H100"},
      .run = compare_results};
}

}  // namespace tunedb::query
