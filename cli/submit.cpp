#include <algorithm>
#include <ostream>

#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "db/export.hpp"
#include "db/import.hpp"
#include "driver/places/bundled.hpp"
#include "query/commands.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/process.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

Flags submit_flags() {
  return Flags{{"--shards", "N", "How many tasks share the work"},
               {"--sbatch", "'ARGUMENT...'", "For sbatch, such as '--gpus=1 --time=4:00:00'", true},
               {"--max-running", "N", "At most this many of them at once"},
               {"--dry-run", "", "Print the scripts, and submit nothing"},
               {"--wait", "", "Follow the jobs until they end"}} +
         format_flags() + place_flags();
}

bool lists(const Flags& flags, const std::string& key) { return contains(flags, key, &Flag::key); }

// A command's name, with those of the given flags that it has.
std::vector<std::string> respell(const CommandSpec& command, const Arguments& arguments) {
  std::vector<std::string> words = {command.name};
  for (const Flag& flag : command.flags) {
    if (lists(submit_flags(), flag.key())) continue;
    for (const std::string& value : arguments.list(flag.key())) {
      words.push_back(flag.key());
      if (!flag.value.empty()) words.push_back(value);
    }
  }
  return words;
}

ShardedJob job_of(const Context& context) {
  const Arguments& arguments = context.arguments;
  const bool is_search = arguments.operands == std::vector<std::string>{"search"};
  if ((!is_search && arguments.operands != std::vector<std::string>{"run"}) || !arguments.has("--shards")) {
    throw UsageError(
        "submit needs --shards, and run or search; as in `tunedb submit --shards 8 run -R '.*histogram'`");
  }
  const CommandSpec& command = command_named(arguments.operands.front());
  for (const auto& [key, values] : arguments.values) {
    const bool is_ours_to_give = key == "--num-shards" || key == "--run-shard" || key == "--list-benches";
    if (is_ours_to_give || !lists(command.flags + submit_flags(), key)) {
      throw UsageError("`tunedb submit {}` does not take {}; leave it out", command.name, key);
    }
  }
  ShardedJob job{.program = own_executable(),
                 .build_directory = fs::canonical(context.directory()),
                 .database = fs::absolute(context.database()).lexically_normal(),
                 .shards = *arguments.count("--shards", 1, 100'000),
                 .most_running = arguments.count("--max-running", 1, 100'000).value_or(0),
                 .command = respell(command, arguments),
                 .benchmark_arguments = arguments.passed_on};
  for (const std::string& text : arguments.list("--sbatch")) {
    for (const ShellWord& word : shell_words(text)) job.sbatch_arguments.push_back(word.value);
  }
  for (const std::string& word : job.sbatch_arguments) {
    if (word.starts_with("-a") || word.starts_with("--array"))
      throw UsageError("tunedb gives sbatch its --array itself; use --shards and --max-running");
    if (word == "-Q" || word == "--quiet")
      throw UsageError("with {}, sbatch does not tell its job's id; leave it out", word);
  }
  // No shard knows the leaders, so they are verified after the merge.
  Arguments for_verify = arguments;
  for_verify.values.erase("--top");
  if (is_search && !arguments.has("--no-verify"))
    job.closing_command = respell(command_named("verify"), for_verify);
  return job;
}

// What a cancelled merge left out must not be measured again.
void merge_leftovers(Store& store, const fs::path& database) {
  for (const Submission& earlier : Submission::all_of(database)) {
    const std::vector<fs::path> leftovers = earlier.unmerged();
    if (leftovers.empty()) continue;
    if (std::ranges::any_of(earlier.states(), &PartState::is_queued)) {
      log::warn("the shards in {} are still at work, and these will not know their results",
                earlier.folder().string());
      continue;
    }
    for (const fs::path& shard : leftovers) import_file(store, shard, {});
    earlier.mark_merged();
  }
}

void prepare(const ShardedJob& job, const SweepCommand& sweep_command, const Submission& submission) {
  if (!has_program("sbatch"))
    throw Error(
        "there is no sbatch on PATH; submit on a Slurm login node, or see the scripts with --dry-run");
  const std::unique_ptr<Target> target = sweep_command.place().open(sweep_command.options());
  const std::unique_ptr<Store> store = open_store(job.database);
  merge_leftovers(*store, job.database);
  fs::create_directories(submission.folder());
  target->prepare_for_tasks(sweep_command.benchmarks(), submission.folder() / "prepared");
  write_snapshot(*store, sweep_command.benchmarks(), submission.folder() / "start.db");
}

int follow(const Submission& submission, Output& out) {
  std::vector<PartState> states;
  ProcessPool idle;
  for (double pause = 0.5;; pause = std::min(15.0, pause * 1.1)) {
    const std::vector<PartState> before = std::exchange(states, submission.states());
    for (size_t i = 0; i < states.size(); ++i) {
      if (before.empty() || before[i].state != states[i].state)
        log::note("{}: {}", states[i].name, states[i].state);
    }
    if (std::ranges::none_of(states, &PartState::is_queued)) break;
    idle.wait(pause);
  }
  write_shards(submission, states, out);
  if (std::ranges::all_of(states, [](const PartState& part) { return part.state == "done"; })) return 0;
  log::error("not every job finished; their logs are in {}, and submitting again does only what is missing",
             submission.folder().string());
  return 1;
}

int submit(Context& context) {
  const Arguments& arguments = context.arguments;
  arguments.refuse_together({"--dry-run", "--wait"});
  const ShardedJob job = job_of(context);
  // These refuse here what each task would refuse after its wait in the queue.
  const SweepCommand sweep_command(
      context, job.command.front() == "run" ? plan_of_run(arguments) : plan_of_search(arguments));
  const Submission submission = Submission::next_of(job.database);
  if (arguments.has("--dry-run")) {
    context.out << "# " << one_line(shell_command(task_submission(job, submission.folder())), SIZE_MAX)
                << '\n'
                << task_script(job, submission.folder()) << "\n# "
                << one_line(shell_command(merge_submission(job, submission.folder(), "ARRAY")), SIZE_MAX)
                << '\n'
                << merge_script(job, submission.folder());
    return 0;
  }
  {
    const InterruptScope interrupts;
    prepare(job, sweep_command, submission);
    submission.submit(job);
  }
  log::note("submitted {} and their merge; `tunedb status` shows them", count_of(job.shards, "shard"));
  if (arguments.has("--wait")) return follow(submission, context.output());
  write_shards(submission, submission.states(), context.output());
  return 0;
}

}  // namespace

CommandSpec submit_command() {
  const Flags of_both = run_command().flags + search_command().flags;
  Flags inner;
  for (const Flag& flag : of_both) {
    if (!lists(inner + submit_flags(), flag.key())) inner.push_back(flag);
  }
  return {
      .name = "submit",
      .operands = "run|search [FLAG...]",
      .summary = "Split a run or a search among the tasks of a Slurm job array, and merge their results",
      .flags = submit_flags(),
      .examples = {"tunedb submit --shards 8 --sbatch '--gpus=1 -c 16 -t 4:00:00' run -R '.*histogram.even'",
                   "tunedb submit --shards 4 --wait search --max-variants 200"},
      .run = submit,
      .passes_arguments_on = true,
      .flags_of_operand = inner};
}

}  // namespace tunedb::cli
