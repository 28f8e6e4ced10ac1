#include "db/import.hpp"

#include "cli/commands.hpp"
#include "cli/invocation.hpp"
#include "cli/origin_filter.hpp"
#include "db/formats/nvbench_folder.hpp"
#include "query/commits.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

int import_named_files(Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.operands.empty())
    throw UsageError("there is nothing to import; name the files, and the database with --db");
  const ImportOptions options = import_options(context);
  Output& out = context.output();
  out.columns({{"file", "File"},
               {"runs", "Trials added", Style::count},
               {"measurements", "Measurements added", Style::count},
               {"known_runs", "Trials already there", Style::count},
               {"forgotten_runs", "Trials forgotten", Style::count}});
  const InterruptScope interrupts;
  std::unique_ptr<Store> store;
  for (const std::vector<std::string>& group : groups_to_read_together(context.files())) {
    const std::string file = join(group, ", ");
    try {
      std::error_code ignored;
      if (fs::equivalent(group.front(), context.database(), ignored)) {
        log::warn("{} is the database itself, and is passed over", file);
        continue;
      }
      // So that a mistyped name leaves no empty database behind.
      if (!store) {
        if (!fs::is_directory(group.front(), ignored)) read_head(group.front(), 0);
        store = open_store(context.database());
        store->describe_run(invocation_of(context));
      }
      const ImportCounts counts = import_group(*store, group, options);
      out.row({file, count_cell(counts.trials), count_cell(counts.measurements),
               count_cell(counts.known_trials), count_cell(counts.forgotten_trials)});
      if (options.takes && counts.trials + counts.known_trials + counts.forgotten_trials == 0)
        log::warn("nothing in {} is of that revision, device and toolkit; `tunedb status` shows what it has",
                  file);
    } catch (const MachineError&) {
      throw;
    } catch (const Error& error) {
      log::error("nothing of {} was imported: {}", file, error.what());
    }
  }
  return 0;
}

}  // namespace

CommandSpec import_command() {
  return {
      .name = "import",
      .alias = "merge",
      .operands = "FILE...",
      .summary = "Add the results of any files to a database; doing it twice adds nothing (also: merge)",
      .flags = storing_flags() +
               Flags{{"--skip-damaged", "", "Take what is intact of a damaged file, rather than nothing"}} +
               selection_flags() + origin_flags("--from-revision") + format_flags() + place_flags(),
      .examples = {"tunedb import h100.db a100.db --db all.db", "tunedb import result.json --revision v3.2",
                   "tunedb import result.json --commit HEAD~2",
                   "tunedb import team.db --from-revision v3.2 --device H100"},
      .run = import_named_files};
}

}  // namespace tunedb::cli
