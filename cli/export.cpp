#include "cli/cli.hpp"
#include "cli/commands.hpp"
#include "cli/origin_filter.hpp"
#include "db/formats/cccl_export.hpp"
#include "db/formats/tunedb_export.hpp"
#include "report/t4.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/scratch_directory.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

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

}  // namespace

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

}  // namespace tunedb::cli
