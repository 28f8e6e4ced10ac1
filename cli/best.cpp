#include "report/best.hpp"

#include <algorithm>
#include <ostream>

#include "cli/measuring.hpp"
#include "driver/targets/cmake/cccl/policy_probe.hpp"
#include "driver/targets/command/manifest.hpp"
#include "driver/targets/command/shell_line.hpp"
#include "model/sweep.hpp"
#include "query/goal_flags.hpp"
#include "report/winner_text.hpp"
#include "util/interrupt.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

// CUB prints a policy on one line. This gives each member a line of its own.
std::string with_line_breaks(std::string_view policy) {
  std::string text;
  size_t depth = 0;
  for (size_t at = 0; at < policy.size(); ++at) {
    const std::string_view rest = policy.substr(at);
    if (rest.starts_with('{')) ++depth;
    if (rest.starts_with('}') && depth > 0) --depth;
    text += rest.starts_with(" .") ? '\n' + std::string(2 * depth, ' ') : std::string(1, rest.front());
  }
  return text;
}

std::string policy_text(BuildDirectory& directory, const Case& one, const Winner& winner) {
  const std::string label(winner.standing.variant);
  std::string text = "// " + one_line(heading_of(one)) + '\n';
  if (label == base_label) return text + "// Base wins, so CUB's own policy stays.\n";
  Sweep sweep{.benchmark = one.sweep->benchmark, .space = one.space(), .subbenches = one.sweep->subbenches};
  const std::optional<Variant> variant = sweep.space ? sweep.space->variant(label) : std::nullopt;
  if (!variant)
    throw UsageError("{} has no variant '{}'; a label gives each parameter of `tunedb list`", sweep.benchmark,
                     one_line(label));
  const int architecture = architecture_of(one.sweep->device);
  if (architecture == 0)
    throw Error(
        "the architecture of {} is not recorded, and a policy depends on it; measure again with tunedb",
        one.sweep->device.name);

  std::vector<PolicyPair> pairs;
  std::string cause =
      "it gives CUB no selector through the names that tunedb knows, which CCCL may have changed";
  try {
    pairs = PolicyProbe(directory, sweep, one.workload, *variant).policies(architecture);
  } catch (const Error& error) {
    cause =
        fmt::format("it does not compile with tunedb's probe, as when CCCL's internal names have changed: {}",
                    error.what());
  }
  if (pairs.empty())
    throw Error("the policy of {} {} is unknown, because {}; `best --emit header` gives its macros",
                sweep.benchmark, label, cause);
  for (size_t i = 0; i < pairs.size(); ++i) {
    const std::string number = pairs.size() > 1 ? std::to_string(i + 1) : "";
    text += fmt::format("// CUB ships this policy for sm_{}.\nconstexpr auto shipped{} = {};\n", architecture,
                        number, with_line_breaks(pairs[i].shipped));
    text += fmt::format("// The variant used this one; {}.\n{}constexpr auto tuned{} = {};\n",
                        one_line(describe_check(winner)),
                        winner.standing.is_ranked() ? score_comment(winner.standing) : "// " + label + '\n',
                        number, with_line_breaks(pairs[i].tuned));
  }
  return text;
}

std::string command_text(const std::vector<CommandBenchmark>& manifest, const Case& one,
                         const Winner& winner) {
  const auto benchmark = std::ranges::find(manifest, one.sweep->benchmark, &CommandBenchmark::name);
  if (benchmark == manifest.end())
    throw Error("the manifest has no benchmark {}; name another with -f, or leave it out with -R",
                one.sweep->benchmark);
  NamedValues values = one.values_in(winner.standing.variant);
  if (values.size() != benchmark->space.parameters.size())
    throw UsageError("{} has no variant '{}'; a label gives each parameter of `tunedb list`", benchmark->name,
                     one_line(winner.standing.variant));
  values.emplace_back("out", std::string("."));
  for (const Coordinate& coordinate : one.workload)
    values.emplace_back(unmarked(coordinate.axis), coordinate.plain_value());
  std::string text = fmt::format("# {} {}: {}.\n", one_line(title_of(benchmark->name, one.workload)),
                                 winner.standing.variant, one_line(describe_check(winner)));
  for (const std::string* line : {&benchmark->build, &benchmark->prepare, &benchmark->run})
    text += line->empty() ? "" : fill_placeholders(*line, values) + '\n';
  return text;
}

// Visits each case's winner, or else the variant that --variant names.
void for_each_choice(Context& context, const std::function<void(const Case&, const Winner&)>& visit) {
  if (!context.arguments.has("--variant"))
    return for_each_winner_to_paste(context.query_of_latest(), winner_rules(context.arguments), visit);
  const std::string label = context.arguments.text("--variant");
  Query query = context.query_of_latest();
  query.variants.clear();
  query.for_each_case([&](const Case& one) {
    Winner named{.standing = {{}, label}};
    if (const Attempts& attempts = one.attempts(label); !attempts.empty()) {
      const Trial& latest = *latest_of(attempts).trial;
      named = {.standing = Baseline(one, states_in(query.selection)).standing(attempts),
               .checked = latest.checked,
               .check_note = latest.check_note};
    }
    visit(one, named);
  });
}

void emit_from_sources(Context& context, const std::string& kind) {
  context.arguments.refuse_together({"--emit", "--format"});
  const InterruptScope interrupts;
  const TargetPlace place = target_place(context);
  std::vector<std::string> parts;
  if (kind == "policy") {
    if (!fs::exists(place.directory() / "build.ninja"))
      throw UsageError(
          "--emit policy compiles the benchmark; name CCCL's build directory, made with Ninja, with -C");
    BuildDirectory directory(place.directory());
    for_each_choice(context, [&](const Case& one, const Winner& winner) {
      parts.push_back(policy_text(directory, one, winner));
    });
  } else {
    if (place.file().empty() || place.file().extension() == ".py")
      throw UsageError("--emit command is for a manifest; name one with -f or -C");
    const std::vector<CommandBenchmark> manifest = read_manifest(place.file());
    for_each_choice(context, [&](const Case& one, const Winner& winner) {
      parts.push_back(command_text(manifest, one, winner));
    });
  }
  context.out << join(parts, "\n");
}

}  // namespace

CommandSpec emitting_best_command() {
  CommandSpec command = best_command();
  *std::ranges::find(command.flags, "--emit", &Flag::names) = {
      "--emit", "comment|header|policy|command",
      "Print CCCL's comment, the #defines, CUB's policy, or a manifest's commands"};
  command.flags =
      command.flags +
      Flags{{"--variant", "LABEL", "Emit this variant's policy or commands instead"}, file_flag()};
  command.examples.emplace_back("tunedb best -R cub.bench.reduce.sum -a 'T{ct}=I64' --emit policy");
  command.run = [write_winners = command.run](Context& context) {
    const Arguments& arguments = context.arguments;
    const std::string kind =
        arguments.has("--emit") ? arguments.choice("--emit", {"comment", "header", "policy", "command"}) : "";
    if (kind != "policy" && kind != "command") {
      if (arguments.has("--variant"))
        throw UsageError("--variant is for --emit policy or --emit command; add one of those");
      return write_winners(context);
    }
    emit_from_sources(context, kind);
    return 0;
  };
  return command;
}

}  // namespace tunedb::cli
