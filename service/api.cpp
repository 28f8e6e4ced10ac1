#include "service/server.hpp"

#include <algorithm>
#include <ostream>

#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

// Listed, so that a new flag that names or writes a file is never offered by oversight.
bool is_offered(const query::Flag& flag) {
  constexpr std::string_view offered =
      " -R --alpha --all --axis --benchmark --box --by --by-revision --changes --cmp-device --cmp-revision "
      "--cmp-toolkit --cmp-variant --coverage --device --emit --format --importance --list-benches --margin "
      "--max-regression --max-slowdown --max-variants --namespace --noise-floor --objective --pareto --pivot "
      "--ref-device --ref-revision --ref-toolkit --ref-variant --require --revision --states --suffix "
      "--threshold-diff --toolkit --top --unmatched --variant --verbose --where ";
  return contains(offered, ' ' + flag.key() + ' ');
}

const query::Flag& flag_for_parameter(const query::Flags& flags, const std::string& name) {
  std::vector<std::string> all;
  for (const query::Flag& flag : flags) {
    for (const std::string& spelling : parameter_names(flag)) {
      if (spelling == name) return flag;
      all.push_back(spelling);
    }
  }
  throw UsageError("there is no parameter '{}' here; choose among {}", one_line(name), join(all, ", "));
}

query::Arguments arguments_from(const query::Flags& flags, const Parameters& parameters) {
  query::Arguments arguments;
  for (const auto& [name, value] : parameters.entries) {
    const query::Flag& flag = flag_for_parameter(flags, name);
    if (flag.value.empty()) {
      if (value == "false" || value == "0") continue;
      if (!value.empty() && value != "true" && value != "1")
        throw UsageError("{} cannot be '{}'; give true or false", name, one_line(value));
    }
    arguments.values[flag.key()].push_back(value);
  }
  if (!arguments.has("--format") && !arguments.has("--emit")) arguments.values["--format"] = {"json"};
  return arguments;
}

}  // namespace

const std::vector<query::CommandSpec>& api_commands() {
  static const std::vector<query::CommandSpec> commands = {
      query::status_command(),  query::show_command(),         query::analyze_command(),
      query::speedup_command(), query::best_command(),         query::dispatch_command(),
      query::compare_command(), query::distribution_command(), query::sol_command(),
      query::runs_command(),    query::history_command()};
  return commands;
}

query::Flags api_flags(const query::CommandSpec& command) {
  query::Flags flags;
  std::ranges::copy_if(command.flags, std::back_inserter(flags), is_offered);
  return flags;
}

std::vector<std::string> parameter_names(const query::Flag& flag) {
  std::vector<std::string> names;
  for (const std::string_view name : split(flag.names, ','))
    names.emplace_back(name.substr(name.find_first_not_of('-')));
  return names;
}

Answer api_answer(const std::string& command, const Parameters& parameters, Reader& results) {
  const auto found = std::ranges::find(api_commands(), command, &query::CommandSpec::name);
  if (found == api_commands().end()) {
    std::vector<std::string> names = mapped(api_commands(), &query::CommandSpec::name);
    throw Error("the API has no command '{}'; choose among {}", one_line(command), join(names, ", "));
  }
  const query::CommandSpec& spec = *found;
  Spool spool;
  std::ostream out(&spool);
  out.exceptions(std::ios::badbit);
  log::Transcript transcript;
  query::Context context(arguments_from(api_flags(spec), parameters), out);
  context.fixed_results = &results;
  spec.run(context);
  context.finish_output();
  const std::string format = context.arguments.text("--format", context.arguments.text("--emit"));
  return {format == "json"  ? json_type
          : format == "csv" ? "text/csv; charset=utf-8"
                            : text_type,
          spool.take(), 200, transcript.messages};
}

}  // namespace tunedb::service
