#include "cli/cli.hpp"

#include <algorithm>
#include <ostream>

#include "cli/help.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

// Flags that all commands share may stand before the command.
std::vector<std::string>::iterator find_command(std::vector<std::string>& words) {
  auto word = words.begin();
  while (word != words.end() && word->starts_with('-')) {
    const bool takes_next = *word == "-C" || *word == "--db" || *word == "--format";
    word += takes_next && word + 1 != words.end() ? 2 : 1;
  }
  return word;
}

int dispatch(std::vector<std::string> words, std::ostream& out, std::ostream& err, Terminals terminals) {
  if (words == std::vector<std::string>{"--version"}) return out << "tunedb " TUNEDB_VERSION "\n", done;
  if (!words.empty() && words.front() == "help") words.front() = "--help";
  const bool wants_help = std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help);
  const auto name = find_command(words);
  if (name == words.end()) return (wants_help ? out : err) << general_help(), wants_help ? done : bad_usage;
  const CommandSpec& command = command_named(*name);
  if (wants_help) return out << help_of(command), done;
  std::string command_line = "tunedb " + shell_command(words);
  words.erase(name);

  Context context(parse(command, words), out);
  context.command_line = std::move(command_line);
  context.terminal = terminals.out;
  const int code = command.run(context);
  context.finish_output();
  if (!out.flush()) throw Error("cannot write the results: {}; check where they go", system_reason());
  return log::error_count() > 0 ? failed : code;
}

}  // namespace

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups = {
      {"Measuring",
       {init_command(), list_command(), run_command(), search_command(), triton_command(), verify_command(),
        ab_command(), bisect_command(), submit_command(), replay_command()}},
      {"Reading",
       {status_command(), show_command(), analyze_command(), speedup_command(), emitting_best_command(),
        refining_dispatch_command(), compare_command(), history_command(), distribution_command(),
        sol_command()}},
      {"Profiling", {profile_command(), roofline_command()}},
      {"Runs", {runs_command(), note_command(), forget_command()}},
      {"Moving", {import_command(), export_command(), check_command()}},
      {"Sharing", {report_command(), serve_command(), push_command()}},
      {"Help", {manual_command(), completion_command()}}};
  return groups;
}

const CommandSpec& command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const CommandGroup& group : command_groups()) {
    for (const CommandSpec& command : group.commands) {
      if (name == command.name || (name == command.alias && !name.empty())) return command;
      names.push_back(command.name);
    }
  }
  throw UsageError("there is no command '{}'; {}`tunedb --help` lists all", one_line(name),
                   likely_meant(name, names));
}

int run(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err,
        Terminals terminals) {
  const log::Destination destination(err, terminals.err.has_colour);
  try {
    return dispatch(arguments, out, err, terminals);
  } catch (const Interrupted&) {
    log::note("interrupted; what was finished is kept, and the same command goes on from there");
    return interrupted;
  } catch (const UsageError& error) {
    log::error("{}", error.what());
    return bad_usage;
  } catch (const Error& error) {
    log::error("{}", error.what());
  } catch (const fs::filesystem_error& error) {
    log::error("{}: {}; check the path and its permissions", error.path1().string(), error.code().message());
  } catch (const std::bad_alloc&) {
    log::error("out of memory; select less with -R, -b and -a");
  } catch (const std::exception& error) {
    log::error("a fault in tunedb: {}; please report it with this command", error.what());
  }
  return failed;
}

}  // namespace tunedb::cli
