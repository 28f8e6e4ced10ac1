#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "driver/commits/bisection.hpp"
#include "util/interrupt.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

constexpr size_t most_commits_to_bisect = 20'000;

// It has all that the answers depend on, so the time limit and the format may change when a command goes on.
std::string question_of(const Context& context, const GitCommit& good, const GitCommit& bad) {
  std::vector<std::string> words = {good.hash, bad.hash};
  for (const Flag& flag : command_named("bisect").flags) {
    const std::string key = flag.key();
    if (key == "--time-limit" || key == "--format" || key == "--jobs" || !context.arguments.has(key))
      continue;
    words.push_back(key + '=' + join(context.arguments.list(key), "\n"));
  }
  return join(words, "\n") + "\n--\n" + join(context.arguments.passed_on, "\n");
}

void write_culprit(const Culprit& culprit, Output& out) {
  const StateChange& worst = culprit.states.front();
  const size_t candidates = culprit.commits.size();
  out.heading(candidates == 1
                  ? fmt::format("This commit made {} slower", count_of(culprit.states.size(), "state"))
                  : fmt::format("One or more of these {} commits made {} slower", candidates,
                                count_of(culprit.states.size(), "state")));
  out.columns({{"commit"},
               {"", "Commit"},
               {"subject", "Subject"},
               {"diff", "Diff", Style::change},
               {"low", "Low", Style::change},
               {"high", "High", Style::change},
               {"candidates"},
               {"measured_from"},
               {"measured_to"},
               {"states"},
               {"benchmark"},
               {"subbench"},
               {"axes", "", Style::axes}});
  for (auto commit = culprit.commits.rbegin(); commit != culprit.commits.rend(); ++commit) {
    out.row({commit->hash, commit->hash.substr(0, 10), commit->subject, worst.diff, worst.low, worst.high,
             count_cell(candidates), culprit.good.hash, culprit.commits.front().hash,
             count_cell(culprit.states.size()), worst.benchmark, worst.subbench, worst.point});
  }
  out.paragraph(fmt::format("From {} to {}:", culprit.good.hash.substr(0, 10),
                            culprit.commits.front().hash.substr(0, 10)));
  for (const StateChange& state : culprit.states)
    out.item(fmt::format("{}: {}", state.title(), state.shown_diff()));
}

int run_bisect(Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.operands.size() != 2)
    throw UsageError(
        "bisect needs two commits; name a good one and a later, slower one, as in `tunedb bisect v1.2 HEAD`");
  const RevisionSettings settings = revision_settings(context);
  const std::optional<GitRepository> repository = settings.repository();
  if (!repository)
    throw Error("no git checkout holds the benchmarks' sources; go to a build directory of one with -C");
  const GitCommit good = repository->resolve(arguments.operands[0]);
  const GitCommit bad = repository->resolve(arguments.operands[1]);
  if (good.hash == bad.hash) throw UsageError("GOOD and BAD are the same commit; name an earlier one first");
  const std::vector<GitCommit> commits = repository->descendants_between(good.hash, bad.hash);
  if (commits.empty()) {
    throw UsageError(
        "{} is no ancestor of {}; name the earlier commit first, or start from their `git merge-base`",
        one_line(arguments.operands[0]), one_line(arguments.operands[1]));
  }
  if (commits.size() > most_commits_to_bisect)
    throw Error("bisect takes at most {} commits, and these are {}; name a later GOOD",
                most_commits_to_bisect, commits.size());
  const std::string variant = arguments.text("--variant", std::string(base_label));
  const AbPlan plan{measuring_options(context), paired_rules(arguments), variant, variant};
  Output& out = context.output();

  const InterruptScope interrupts;
  CommitComparer comparer(settings, plan, question_of(context, good, bad));
  try {
    for (const Culprit& culprit : bisect(comparer, good, commits, plan.rules.verdict.margin))
      write_culprit(culprit, out);
  } catch (const TimeIsUp&) {
    throw Error(
        "the time was up before the two commits were compared; the builds are kept, so run again, or raise "
        "--time-limit");
  }
  return 0;
}

}  // namespace

CommandSpec bisect_command() {
  return {.name = "bisect",
          .operands = "GOOD BAD",
          .summary = "Find the commit that made the selected states slower",
          .flags = Flags{{"--time-limit", "TIME",
                          "For the whole command, which then names a range and can go on later"},
                         setup_flag(),
                         {"--variant", "LABEL", "This variant in place of base"},
                         {"--largest-only", "", "Only the largest Elements"},
                         p0_flag()} +
                   verdict_flags() + flags_of_unstored_turns(),
          .examples = {"tunedb bisect v1.2 HEAD -C build",
                       "tunedb bisect HEAD~50 HEAD -R cub.bench.reduce.sum -a 'T{ct}=I32' --largest-only"},
          .run = run_bisect,
          .passes_arguments_on = true};
}

}  // namespace tunedb::cli
