#include "cli/help.hpp"

#include <array>
#include <ostream>
#include <set>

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

// Where it offers nothing, the shell completes file names.
std::string bash_completion() {
  std::vector<std::string> names;
  std::string flag_cases;
  std::string value_cases;
  std::set<std::string> paths;
  std::set<std::string> with_values;
  for (const CommandGroup& group : command_groups()) {
    for (const CommandSpec& command : group.commands) {
      names.push_back(command.name);
      std::string flags = "--help";
      for (const Flag& flag : command.flags + command.flags_of_operand) {
        flags += ' ' + replace_all(flag.names, ",", " ");
        if (flag.value == "FILE" || flag.value == "DIR") paths.insert(flag.key());
        if (!flag.value.empty()) with_values.insert(replace_all(flag.names, ",", " | "));
        if (!contains(flag.value, "|")) continue;
        value_cases += fmt::format("    '{} {}') words='{}' ;;\n", command.name, flag.key(),
                                   replace_all(flag.value, "|", " "));
      }
      flag_cases += fmt::format("      {}{}{}) words='{}' ;;\n", command.name,
                                command.alias.empty() ? "" : " | ", command.alias, flags);
    }
  }
  return fmt::format(R"sh(# The plain names in a column of the results, as `tunedb status` gives them.
_tunedb_column() {{
  "${{COMP_WORDS[0]}}" status "${{place[@]}}" --format json 2>/dev/null | grep -oE "\"$1\": ?\"[A-Za-z0-9_.+-]+\"" | cut -d'"' -f4 | sort -u
}}

_tunedb() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} command='' words='' word i
  local directory=. place=()
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=${{COMP_WORDS[i]}}
    [[ $word != -C ]] || directory=${{COMP_WORDS[i + 1]}}
    case $word in
      -C | --db) place+=("$word" "${{COMP_WORDS[++i]}}") ;;
      --format) i=$((i + 1)) ;;
      -*) ;;
      *) command=${{command:-$word}} ;;
    esac
  done
  [[ ${{command:-help}} != help || $previous == -C || $previous == --db ]] || words='{}'
  case $previous in
    {}) ;;
    {}) compopt +o default 2>/dev/null || true ;;
  esac
  case "$command $previous" in
{}    *' -R') words=$(sed '1,2d; s/,.*//; s/[^A-Za-z0-9_.+-]//g' "$directory/cccl_meta_bench.csv" 2>/dev/null) ;;
    *' --'*variant) words=$(_tunedb_column variant) ;;
    *' --'*revision) words="latest $(_tunedb_column revision)" ;;
    'completion completion') words='bash zsh' ;;
    'submit '[!-]*) words='run search' ;;
  esac
  if [[ $current == -* ]]; then
    case $command in
{}    esac
  fi
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _tunedb tunedb
)sh",
                     join(names, " "), join({paths.begin(), paths.end()}, " | "),
                     join({with_values.begin(), with_values.end()}, " | "), value_cases, flag_cases);
}

}  // namespace

std::string general_help() {
  std::string text =
      "tunedb tunes GPU kernels, and tells how far to trust the result.\n\nUsage: tunedb COMMAND [FLAG...]\n";
  for (const CommandGroup& group : command_groups()) {
    text += '\n' + group.title + ":\n";
    for (const CommandSpec& command : group.commands)
      text += fmt::format("  {:14}{}\n", command.name, command.summary);
  }
  return text +
         "\n`tunedb COMMAND --help` has its flags and examples. To begin: tunedb init sweep && tunedb list "
         "-C sweep\n";
}

std::string usage_of(const CommandSpec& command) {
  return fmt::format("tunedb {} [FLAG...]{}{}{}", command.name, command.operands.empty() ? "" : " ",
                     command.operands, command.passes_arguments_on ? " [-- ARGUMENT...]" : "");
}

std::string spelling_of(const Flag& flag) {
  return replace_all(flag.names, ",", ", ") + (flag.value.empty() ? "" : ' ' + flag.value);
}
std::string meaning_of(const Flag& flag) { return flag.help + (flag.repeats ? "; may be repeated" : ""); }

std::string help_of(const CommandSpec& command) {
  std::string text = fmt::format("{}.\n\nUsage: {}\n\nFlags:\n", command.summary, usage_of(command));
  for (const Flag& flag : command.flags)
    text += fmt::format("  {:27} {}\n", spelling_of(flag), meaning_of(flag));
  text += "\nExamples:\n";
  for (const std::string& example : command.examples) text += "  " + example + '\n';
  return text;
}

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

CommandSpec completion_command() {
  return {.name = "completion",
          .operands = "[bash|zsh]",
          .summary = "Print the script that completes commands, flags, benchmarks and variants in a shell",
          .examples = {"source <(tunedb completion bash)"},
          .run = [](Context& context) {
            const std::string shell = join(context.arguments.operands, " ");
            if (!shell.empty() && shell != "bash" && shell != "zsh")
              throw UsageError("there is no completion for '{}'; choose bash or zsh", one_line(shell));
            context.out << (shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "")
                        << bash_completion();
            return 0;
          }};
}

}  // namespace tunedb::cli
