#include <array>
#include <ostream>

#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 5> exit_codes = {
    {{"0", "Done. A variant that fails is a result, not an error"},
     {"1", "Failed: a base did not build or run, nothing matched, or a file is unreadable or damaged"},
     {"2", "A mistake on the command line"},
     {"3", "A gate tripped: --fail-on found such a state"},
     {"130", "Interrupted"}}};

constexpr std::array<std::pair<const char*, const char*>, 6> variables = {
    {{"CUDA_VISIBLE_DEVICES", "The cards that --devices chooses among"},
     {"CCCL_BENCH_GPU", "The device name to store results under"},
     {"TUNEDB_LOCK_DIR", "Where the machine's card locks are (default: /tmp)"},
     {"TUNEDB_SHARED_DISK", "1 on a machine whose own disk other machines use too"},
     {"TUNEDB_TOKEN", "The token of serve and push"},
     {"NO_COLOR", "No colour and no progress line"}}};

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string man_page() {
  std::string page = ".TH TUNEDB 1 \"\" \"tunedb " TUNEDB_VERSION
                     "\"\n.SH NAME\ntunedb \\- tune GPU kernels, and tell how far to trust the result\n"
                     ".SH SYNOPSIS\n.B tunedb\nCOMMAND [FLAG...]\n";
  const auto entry = [&](std::string_view term, std::string_view meaning) {
    page += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
  };
  for (const CommandGroup& group : command_groups()) {
    page += ".SH " + group.title + '\n';
    for (const CommandSpec& command : group.commands) {
      page += fmt::format(".SS {}\n{}.\n", roff(usage_of(command)), roff(command.summary));
      for (const Flag& flag : command.flags) entry(spelling_of(flag), meaning_of(flag));
      page += ".PP\n.EX\n";
      for (const std::string& example : command.examples) page += roff(example) + '\n';
      page += ".EE\n";
    }
  }
  page += ".SH EXIT STATUS\n";
  for (const auto& [code, meaning] : exit_codes) entry(code, meaning);
  page += ".SH ENVIRONMENT\n";
  for (const auto& [name, meaning] : variables) entry(name, meaning);
  return page;
}

std::string markdown_page() {
  std::string page =
      "# Commands\n\n`tunedb manual --format md` writes this page, from the same source as `--help` and the "
      "man page.\n";
  const auto entry = [&](std::string_view term, std::string_view meaning) {
    page += fmt::format("| `{}` | {} |\n", replace_all(term, "|", "\\|"), meaning);
  };
  const auto table = [&](std::string_view what) {
    page += fmt::format("\n| {} | Meaning |\n|---|---|\n", what);
  };
  for (const CommandGroup& group : command_groups()) {
    page += "\n## " + group.title + '\n';
    for (const CommandSpec& command : group.commands) {
      page += fmt::format("\n### {}\n\n{}.\n\n    {}\n    {}\n", command.name, command.summary,
                          usage_of(command), join(command.examples, "\n    "));
      if (!command.flags.empty()) table("Flag");
      for (const Flag& flag : command.flags) entry(spelling_of(flag), meaning_of(flag));
    }
  }
  page += "\n## Exit codes and environment\n";
  table("Code");
  for (const auto& [code, meaning] : exit_codes) entry(code, meaning);
  table("Variable");
  for (const auto& [name, meaning] : variables) entry(name, meaning);
  return page;
}

}  // namespace

CommandSpec manual_command() {
  return {.name = "manual",
          .summary = "Print the reference of all commands",
          .flags = {{"--format", "md|man", "As Markdown or as a man page (default: md)"}},
          .examples = {"tunedb manual --format man | man -l -"},
          .run = [](Context& context) {
            context.out << (context.arguments.choice("--format", {"md", "man"}) == "md" ? markdown_page()
                                                                                        : man_page());
            return 0;
          }};
}

}  // namespace tunedb::cli
