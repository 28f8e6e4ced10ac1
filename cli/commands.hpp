#pragma once

#include "db/import.hpp"
#include "query/commands.hpp"

namespace tunedb::cli {

using namespace query;
using query::Arguments;

// Each is in the file of its name, or of its heading in the help.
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

// Describes this invocation, for Store::describe_run. Its commit is the one that --commit or --revision
// names.
RunRecord invocation_of(const Context& context);
// The same for a command that measures, whose commit is the checked-out one unless --commit names another.
RunRecord measuring_invocation_of(const Context& context);

// What `import` and `push` take of their files, and what they store it as.
ImportOptions import_options(const Context& context);
// The table of what they stored. Its first column says from or to where.
std::vector<Column> import_columns(Column place);
Row import_row(const std::string& place, const ImportCounts& counts);

// Empty if the origin takes every sweep.
SweepFilter filter_of(const Origin& origin);

}  // namespace tunedb::cli
