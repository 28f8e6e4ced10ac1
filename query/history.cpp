#include "report/history.hpp"

#include "query/commands.hpp"
#include "query/commits.hpp"
#include "query/goal_flags.hpp"
#include "query/plot_flags.hpp"
#include "report/plots/plots.hpp"
#include "util/text.hpp"

namespace tunedb::query {
namespace {

// The hashes of "LAST" or "FIRST..LAST", oldest first. FIRST is among them, since a step needs a commit
// before it.
std::vector<std::string> hashes_in_range(const Context& context, const std::string& range) {
  const auto repository = repository_of(context);
  if (!repository) throw Error("--commits needs the git repository; go there, or name it with -C");
  const size_t dots = range.find("..");
  const std::string last = dots == std::string::npos ? range : range.substr(dots + 2);
  std::vector<std::string> arguments = {"rev-list", "--first-parent", "--reverse",
                                        repository->resolve(last.empty() ? "HEAD" : last).hash};
  std::vector<std::string> hashes;
  if (dots != std::string::npos) {
    hashes.push_back(repository->resolve(range.substr(0, dots)).hash);
    arguments.push_back('^' + hashes.front());
  }
  arguments.emplace_back("--");
  const std::string lines = repository->output(arguments);
  for (const std::string_view hash : split(lines, '\n')) {
    if (!hash.empty()) hashes.emplace_back(hash);
  }
  return hashes;
}

int show_history(Context& context) {
  const Arguments& arguments = context.arguments;
  arguments.refuse_together({"--commits", "--by-revision"});
  HistoryOptions options{arguments.text("--variant", std::string(base_label)), verdict_rules(arguments),
                         arguments.has("--by-revision")};
  if (arguments.has("--commits")) options.commits = hashes_in_range(context, arguments.text("--commits"));
  Plots plots(context);
  const Query query = context.query();
  HistoryReport report(arguments.has("--changes"), context.output());
  bool has_history = false;
  query.for_each_benchmark([&](const std::vector<Sweep>& sweeps) {
    for (const History& history : histories_of(sweeps, states_in(query.selection), options)) {
      has_history = true;
      report.add(history);
      if (plots.are_wanted()) plots.add(history_charts(history));
    }
  });
  if (!has_history) {
    throw Error("{} has no time in those states{}; measure it with `tunedb run`, or widen the selection",
                options.variant, options.commits ? " at those commits" : "");
  }
  report.summarize();
  plots.write();
  return 0;
}

}  // namespace

CommandSpec history_command() {
  return {
      .name = "history",
      .operands = "[FILE...]",
      .summary = "List each state's time in commit order, and find the commits where its level changed",
      .flags =
          Flags{{"--changes", "", "Only the rows at which a level changed"},
                {"--commits", "[FIRST..]LAST", "Only the commits of this branch or range, by first parents"},
                {"--by-revision", "", "Every revision in the order of measuring, uncommitted ones too"},
                {"--variant", "LABEL", "This variant instead of base"},
                verdict_flags().front(),
                {"--noise-floor", "FRACTION",
                 "How much two measurements differ, for a short history (default: 0.5%; on a CPU, 2%)"}} +
          plot_flags() + reading_flags(),
      .examples = {"tunedb history --changes", "tunedb history -R blur -a size=4096 --plot history.svg",
                   "tunedb history --commits v3.1..main"},
      .run = show_history};
}

}  // namespace tunedb::query
