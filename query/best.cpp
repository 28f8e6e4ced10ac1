#include "report/best.hpp"

#include <algorithm>

#include "query/commands.hpp"
#include "query/goal_flags.hpp"
#include "util/text.hpp"

namespace tunedb::query {
namespace {

std::vector<std::string> parts_of_suffix(const Arguments& arguments) {
  if (!arguments.has("--suffix")) return {};
  if (arguments.text("--emit") != "header") throw UsageError("--suffix is for a header; add --emit header");
  const std::string given = arguments.text("--suffix");
  std::vector<std::string> parts;
  if (given == "none") return parts;
  for (const std::string_view part : split(given, ',')) parts.emplace_back(trim(part));
  const auto exists = [](const std::string& part) {
    return part == "benchmark" || part == "workload" || part == "device";
  };
  if (parts.empty() || !std::ranges::all_of(parts, exists))
    throw UsageError(
        "--suffix cannot be '{}'; give none, or any of benchmark, workload and device with commas",
        one_line(given));
  return parts;
}

int best(Context& context) {
  const Arguments& arguments = context.arguments;
  arguments.refuse_together({"--emit", "--format"});
  const WinnerRules rules = winner_rules(arguments);
  const std::vector<std::string> parts = parts_of_suffix(arguments);
  if (!arguments.has("--emit")) {
    write_winners(context.query_of_latest(), rules, context.output());
  } else if (arguments.choice("--emit", {"comment", "header"}) == "comment") {
    write_winner_comments(context.query_of_latest(), rules, context.out);
  } else {
    write_winner_header(context.query_of_latest(), rules, parts, context.out);
  }
  return 0;
}

}  // namespace

WinnerRules winner_rules(const Arguments& arguments) {
  return {verdict_rules(arguments), arguments.fraction("--max-regression").value_or(INFINITY),
          arguments.has("--margin") || arguments.has("--noise-floor")};
}

CommandSpec best_command() {
  return {
      .name = "best",
      .operands = "[FILE...]",
      .summary = "Name the winner of each workload, or base if nothing really beats it",
      .flags =
          Flags{{"--emit", "comment|header", "Print the line for above a CUB policy, or the #defines"},
                {"--suffix", "none|benchmark,workload,device",
                 "What the header's names end in, so that it can hold several winners (default: none)"},
                {"--max-regression", "FRACTION", "Rule out variants that take this much longer in any state"},
                where_flag()} +
          goal_flags() + verdict_flags() + reading_flags(),
      .examples = {"tunedb best --max-regression 2%", "tunedb best --require 'error < 1e-3'",
                   "tunedb best -R '.*histogram.even' -a SampleT=I8 --emit header"},
      .run = best};
}

}  // namespace tunedb::query
