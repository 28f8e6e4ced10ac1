#include <unistd.h>

#include <algorithm>

#include "cli/cli.hpp"
#include "cli/measuring.hpp"
#include "driver/targets/python/fork_server.hpp"
#include "report/json_text.hpp"
#include "util/files.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

SweepPlan plan_of_triton(const Arguments& arguments) {
  SweepPlan plan = plan_of_search(arguments);
  plan.seed = arguments.count("--seed", 0, INT64_MAX).value_or(0);
  plan.is_quiet = true;
  plan.rules.retries_failed = arguments.has("--retry-failed");
  plan.rules.has_given_tolerance = arguments.has("--tolerance");
  plan.rules.most_variants = arguments.count("--max-variants").value_or(plan.rules.most_variants);
  return plan;
}

// The hook's files must outlast this process, which becomes the user's command.
fs::path folder_of_hook(const fs::path& database) {
  const fs::path parent = fs::absolute(database).parent_path() / ".tunedb";
  const fs::path folder = parent / fmt::format("triton-{}", change_time(own_program()));
  if (fs::exists(folder)) return folder;
  fs::create_directories(parent);
  const TemporaryDirectory staged(parent);
  write_python_files(staged / "files");
  write_file(staged / "files/.gitignore", "*\n");
  std::error_code written_by_another;
  fs::rename(staged / "files", folder, written_by_another);
  return folder;
}

// The command with which the program starts tunedb again for each new key, and the folder for that, as JSON.
std::string settings_of_hook(const Context& context) {
  std::vector<std::string> words = {fs::canonical(own_program()), "triton"};
  for (const auto& [flag, values] : context.arguments.values) {
    const bool is_switch = flag == "--widen" || flag.starts_with("--no-") || flag == "--retry-failed";
    words.push_back(flag);
    if (!is_switch) words.push_back(values.back());
  }
  std::ranges::transform(words, words.begin(), [](const std::string& word) { return json_of_cell(word); });
  return fmt::format(R"({{"command": [{}], "folder": {}}})", join(words, ", "),
                     json_of_cell(fs::current_path().string()));
}

int triton(Context& context) {
  const Arguments& arguments = context.arguments;
  const SweepPlan plan = plan_of_triton(arguments);
  if (!environment("TUNEDB_TRITON_CHANNEL").empty()) {
    tune_waiting_kernel(context, plan, leaders_wanted(arguments),
                        parse_real(environment("TUNEDB_TRITON_START")).value_or(INFINITY));
    return done;
  }
  if (arguments.passed_on.empty())
    throw UsageError("triton needs a command; give it after --, as in `tunedb triton -- python train.py`");
  // A bad flag is better found now than at the program's first kernel.
  Arguments flags = arguments;
  flags.passed_on.clear();
  measuring_options(Context(flags, context.out));
  flags.seconds("--time-limit");

  const std::string earlier_path = environment("PYTHONPATH");
  std::vector<std::string> words = {"env",
                                    "PYTHONPATH=" + folder_of_hook(context.database()).string() +
                                        (earlier_path.empty() ? "" : ':' + earlier_path),
                                    "TUNEDB_TRITON=" + settings_of_hook(context),
                                    fmt::format("TUNEDB_TRITON_START={}", wall_clock())};
  append(words, arguments.passed_on);
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  fs::current_path(context.directory());
  execvp(pointers.front(), pointers.data());
  throw Error("cannot start {}: {}", one_line(arguments.passed_on.front()), system_reason());
}

}  // namespace

CommandSpec triton_command() {
  Flags flags = {
      {"--widen", "", "Also try other combinations of the configs' values, where outputs can be checked"},
      {"--max-variants", "N", "For each kernel and key, stored ones included (default: 100)"},
      {"--time-limit", "TIME", "For each kernel and key"}};
  constexpr std::string_view shared =
      " -R --strategy --patience --no-screening --no-verify --seed --retry-failed --jobs --tolerance "
      "--run-timeout -C --db ";
  for (const Flag& flag : search_command().flags) {
    if (contains(shared, ' ' + flag.key() + ' ')) flags.push_back(flag);
  }
  return {.name = "triton",
          .summary = "Run the command after --, and tune each @triton.autotune kernel that it calls",
          .flags = flags,
          .examples = {"tunedb triton -- python train.py",
                       "tunedb triton --widen --time-limit 2m -- python bench.py"},
          .run = triton,
          .passes_arguments_on = true};
}

}  // namespace tunedb::cli
