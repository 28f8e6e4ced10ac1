#include "cli/cli.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

// CLI11 has no short flag of two letters, and CCCL's scripts have -P0.
std::string respelled(const std::string& word) { return word == "-P0" ? "--P0" : word; }

void refuse_unknown(const CommandSpec& command, const std::string& word) {
  std::vector<std::string> names;
  for (const Flag& flag : command.flags + command.flags_of_operand) {
    for (const std::string_view name : split(flag.names, ',')) names.emplace_back(name);
  }
  throw UsageError("`tunedb {0}` has no flag {1}; {2}`tunedb {0} --help` lists all{3}", command.name,
                   one_line(word), likely_meant(word.substr(0, word.find('=')), names),
                   command.passes_arguments_on ? "; the benchmark's own go after --" : "");
}

}  // namespace

Arguments parse(const CommandSpec& command, std::vector<std::string> words) {
  Arguments arguments;
  const auto separator = std::ranges::find(words, "--");
  if (separator != words.end()) arguments.passed_on.assign(separator + 1, words.end());
  words.erase(separator, words.end());
  std::ranges::transform(words, words.begin(), respelled);
  std::ranges::reverse(words);

  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<const CLI::Option*> options;
  const Flags flags = command.flags + command.flags_of_operand;
  for (const Flag& flag : flags) {
    CLI::Option* const option = flag.value.empty()
                                    ? app.add_flag(respelled(flag.names))->disable_flag_override()
                                    : app.add_option(flag.names)->expected(1)->allow_extra_args(false);
    options.push_back(option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
  }
  try {
    app.parse(words);
  } catch (const CLI::Error& error) {
    throw UsageError("{}; see `tunedb {} --help`",
                     one_line(replace_all(error.what(), "1 required  missing", "it needs a value")),
                     command.name);
  }
  for (size_t i = 0; i < options.size(); ++i) {
    if (options[i]->count() > 0) arguments.values[flags[i].key()] = options[i]->results();
  }
  for (const std::string& word : app.remaining()) {
    if (word.size() > 1 && word.starts_with('-')) refuse_unknown(command, word);
    arguments.operands.push_back(word);
  }
  if (!command.passes_arguments_on) append(arguments.operands, std::exchange(arguments.passed_on, {}));
  if (command.operands.empty() && !arguments.operands.empty()) {
    throw UsageError(
        "`tunedb {}` does not take '{}'; choose benchmarks with -R, and quote values that hold spaces",
        command.name, one_line(arguments.operands.front()));
  }
  return arguments;
}

}  // namespace tunedb::cli
