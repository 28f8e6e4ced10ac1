#include "cli/commands.hpp"

#include "util/text.hpp"

namespace tunedb::cli {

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

}  // namespace tunedb::cli
