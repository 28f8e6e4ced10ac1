#include "cli/cli.hpp"
#include "cli/commands.hpp"
#include "db/check.hpp"
#include "db/export.hpp"
#include "db/formats/readers.hpp"
#include "db/import.hpp"
#include "query/commits.hpp"
#include "report/reports.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/scratch_directory.hpp"
#include "util/text.hpp"

// The commands for files of results: import, export and check.
namespace tunedb::cli {
namespace {

int import_named_files(Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.operands.empty())
    throw UsageError("there is nothing to import; name the files, and the database with --db");
  const ImportOptions options = import_options(context);
  Output& out = context.output();
  out.columns(import_columns({"file", "File"}));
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
        if (!is_folder(group.front())) read_head(group.front(), 0);
        store = open_store(context.database());
        store->describe_run(invocation_of(context));
      }
      const ImportCounts counts = import_group(*store, group, options);
      out.row(import_row(file, counts));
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

// Returns how much was written, in words.
std::string write_layout(Context& context, const std::string& layout, const fs::path& file) {
  if (layout == "t4") return count_of(write_t4(context.query(), file), "result");
  const ImportOptions options{.selection = context.selection(),
                              .takes = filter_of(origin_of(context, "--revision"))};
  if (layout == "cccl") return count_of(export_cccl_database(context.files(), options, file), "row");
  return count_of(export_tunedb_database(context.files(), options, file), "measurement");
}

// The layout that is asked for, or that the file's name suggests. A name that promises another format is
// refused.
std::string layout_for(const Arguments& arguments, const fs::path& output) {
  const std::string ending = lowercase(output.extension().string());
  std::string layout = ending == ".json" && !arguments.has("--layout")
                           ? "t4"
                           : arguments.choice("--layout", {"cccl", "t4", "tunedb"});
  const bool is_of_other_format =
      !ending.empty() && contains(".csv .tsv .txt .md .html .xls .xlsx .parquet .gz .zip ", ending + ' ');
  if (is_of_other_format || (ending == ".json" && layout != "t4")) {
    throw UsageError(
        "the layout {} is {}, not {}; name the file {}, or for rows of CSV or JSON use `tunedb show --format "
        "csv`",
        layout, layout == "t4" ? "JSON" : "a SQLite database", ending, layout == "t4" ? "*.json" : "*.db");
  }
  return layout;
}

int export_results(Context& context) {
  const Arguments& arguments = context.arguments;
  if (!arguments.has("--output")) throw UsageError("export needs a file to write; name it with --output");
  const std::string layout = layout_for(arguments, arguments.text("--output"));
  const fs::path output = context.new_file(arguments.text("--output"));
  // SQLite would apply the old file's log to the new one.
  for (const char* ending : {"-wal", "-journal"}) {
    if (!fs::exists(output.string() + ending)) continue;
    throw Error("{0}{1} shows that {0} is in use, or was cut off; name another file, or remove both",
                output.string(), ending);
  }
  const InterruptScope interrupts;
  try {
    const ScratchDirectory scratch(fs::absolute(output).parent_path());
    const std::string written = write_layout(context, layout, scratch / "export");
    throw_if_interrupted();
    fs::rename(scratch / "export", output);
    log::note("wrote {} to {}", written, output.string());
  } catch (const Interrupted&) {
    log::note("interrupted; nothing was written to {}", output.string());
    return interrupted;
  }
  return 0;
}

int check(Context& context) {
  constexpr size_t most_to_name = 20;
  Output& out = context.output();
  out.columns({{"file", "File"},
               {"measurements", "Measurements", Style::count},
               {"samples", "Samples", Style::count},
               {"problems", "Problems", Style::count},
               {"status", "Status"}});
  for (const std::string& file : context.files()) {
    const CheckReport report = check_file(file);
    for (size_t i = 0; i < std::min(report.problems.size(), most_to_name); ++i)
      log::error("{}", report.problems[i]);
    out.row({file, count_cell(report.measurements), count_cell(report.samples),
             count_cell(report.problems.size()), report.problems.empty() ? "ok" : "damaged"});
  }
  return 0;
}

}  // namespace

ImportOptions import_options(const Context& context) {
  return {context.selection(), told_revision(context), context.arguments.has("--skip-damaged"),
          filter_of(origin_of(context, "--from-revision")), told_commit(context)};
}

std::vector<Column> import_columns(Column place) {
  return {std::move(place),
          {"runs", "Trials added", Style::count},
          {"measurements", "Measurements added", Style::count},
          {"known_runs", "Trials already there", Style::count},
          {"forgotten_runs", "Trials forgotten", Style::count}};
}

Row import_row(const std::string& place, const ImportCounts& counts) {
  return {place, count_cell(counts.trials), count_cell(counts.measurements), count_cell(counts.known_trials),
          count_cell(counts.forgotten_trials)};
}

SweepFilter filter_of(const Origin& origin) {
  if (origin.revision.empty() && origin.device.empty() && origin.toolkit.empty()) return {};
  return [origin](const Sweep& sweep, std::span<const Sweep> all) { return origin.takes(sweep, all); };
}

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

CommandSpec export_command() {
  return {
      .name = "export",
      .operands = "[FILE...]",
      .summary =
          "Write results as CCCL's own tables, as a tunedb database, or as the autotuning community's T4 "
          "JSON",
      .flags = Flags{{"--layout", "cccl|t4|tunedb", "The format (default: t4 for *.json, otherwise cccl)"},
                     {"--output", "FILE", "The file to write"},
                     {"--force", "", "Replace it even if it is a database"}} +
               selection_flags() + origin_flags("--from-revision,--revision") + place_flags(),
      .examples = {"tunedb export --layout cccl --output plain.db",
                   "tunedb export --layout t4 -a SampleT=I8 --output i8.json",
                   "tunedb export --layout tunedb --revision v3.2 --device H100 --output h100.db"},
      .run = export_results};
}

CommandSpec check_command() {
  return {.name = "check",
          .operands = "[FILE...]",
          .summary = "Verify a database's structure, and that all its samples decode",
          .flags = format_flags() + place_flags(),
          .examples = {"tunedb check", "tunedb check old/*.db"},
          .run = check};
}

}  // namespace tunedb::cli
