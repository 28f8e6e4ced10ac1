#pragma once

#include "query/commands.hpp"

namespace tunedb::cli {

using namespace query;
using query::Arguments;

// Each is in the file of its name.
CommandSpec init_command();
CommandSpec list_command();
CommandSpec run_command();
CommandSpec search_command();
CommandSpec triton_command();
CommandSpec verify_command();
CommandSpec ab_command();
CommandSpec bisect_command();
CommandSpec submit_command();
CommandSpec replay_command();

CommandSpec note_command();
CommandSpec forget_command();

CommandSpec import_command();
CommandSpec export_command();
CommandSpec check_command();

CommandSpec manual_command();
CommandSpec completion_command();

CommandSpec profile_command();
CommandSpec roofline_command();
CommandSpec report_command();
CommandSpec serve_command();
CommandSpec push_command();
// `best` with the kinds of --emit that need the benchmark's own files.
CommandSpec emitting_best_command();
// `dispatch` with --refine, which measures.
CommandSpec refining_dispatch_command();

// The commands under one heading of the help.
struct CommandGroup {
  std::string title;
  std::vector<CommandSpec> commands;
};
const std::vector<CommandGroup>& command_groups();
// Throws UsageError.
const CommandSpec& command_named(const std::string& name);

}  // namespace tunedb::cli
