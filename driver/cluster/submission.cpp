#include "driver/cluster/submission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "driver/processes/diagnosis.hpp"
#include "util/error.hpp"
#include "util/hash.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// `more` is shell text.
std::string tunedb_line(const ShardedJob& job, std::vector<std::string> command, std::string_view more) {
  command.insert(command.begin(), job.program);
  command.insert(command.end(), {"-C", job.build_directory});
  const std::string passed_on =
      job.benchmark_arguments.empty() ? "" : " -- " + shell_command(job.benchmark_arguments);
  return fmt::format("{} {}{}", shell_command(command), more, passed_on);
}

std::vector<std::string> sbatch_with(const ShardedJob& job, const fs::path& folder, const char* log,
                                     const std::vector<std::string>& further) {
  // Slurm expands a % anywhere in the path, even in the working directory's part.
  std::vector<std::string> command = {"sbatch", "--parsable",
                                      "--output=" + replace_all(folder.string(), "%", "%%") + '/' + log};
  append(command, job.sbatch_arguments);
  append(command, further);
  return command;
}

// Slurm runs one job of this name at a time, so two merges never meet in the database.
std::string merge_name(const ShardedJob& job) {
  return "--job-name=tunedb-merge-" + digest(job.database.string()).substr(0, 8);
}

fs::path numbered_folder(const fs::path& database, int64_t number) {
  return fs::path(fs::absolute(database).lexically_normal().string() + ".shards") / std::to_string(number);
}

std::vector<int64_t> numbers_in_use(const fs::path& database) {
  std::vector<int64_t> numbers;
  std::error_code absent;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(numbered_folder(database, 0).parent_path(), absent)) {
    if (const auto number = parse_integer(entry.path().filename().string())) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

// sbatch names a job "123", or "123;cluster".
std::string id_of(const std::string& job) { return job.substr(0, job.find(';')); }

// The job that sbatch's output names; empty if it names none. A site's wrapper may print other lines around
// it, or drop --parsable.
std::string job_in(std::string_view output) {
  constexpr std::string_view sentence = "Submitted batch job ";
  std::string job;
  for (const std::string_view raw : split(output, '\n')) {
    std::string line(trim(raw));
    if (line.starts_with(sentence)) line = replace_all(line.substr(sentence.size()), " on cluster ", ";");
    if (parse_integer(id_of(line)) > 0 && !contains(line, " ")) job = line;
  }
  return job;
}

std::vector<std::string> on_cluster_of(const std::string& job, std::vector<std::string> command) {
  if (contains(job, ";")) command.push_back("--clusters=" + job.substr(job.find(';') + 1));
  return command;
}

// Each task that is pending, running or ending, by its id. Away from the cluster there are none.
// If Slurm does not answer, this warns and returns nothing, because the jobs go on all the same.
std::optional<std::map<std::string, std::string>> queue_of(const std::string& array,
                                                           const std::string& merge) {
  std::map<std::string, std::string> states;
  if (!has_program("squeue")) return states;
  // These are a user's filters for their own listings.
  std::vector<std::string> command = {"env"};
  for (const char* filter : {"STATES", "PARTITION", "USERS", "ACCOUNT", "NAMES", "QOS", "LICENSES"})
    command.push_back(fmt::format("--unset=SQUEUE_{}", filter));
  command.insert(command.end(), {"squeue", "--noheader", "--array", "--format=%i %T",
                                 "--jobs=" + id_of(array) + (merge.empty() ? "" : ',' + merge)});
  const Exit exit =
      run_process({.arguments = on_cluster_of(array, command), .timeout = 120, .keep_stdout = true});
  if (!exit.succeeded() && !contains(exit.log, "Invalid job id")) {
    log::warn("squeue failed: {}; the state of unfinished jobs is unknown until Slurm answers",
              run_failure_cause(exit));
    return std::nullopt;
  }
  for (const std::string_view line : split(exit.output, '\n')) {
    const auto words = split(trim(line), ' ');
    if (words.size() == 2) states[std::string(words[0])] = lowercase(words[1]);
  }
  return states;
}

}  // namespace

std::string task_script(const ShardedJob& job, const fs::path& folder) {
  return fmt::format(
      R"sh(#!/bin/sh
#SBATCH --job-name=tunedb
#SBATCH --open-mode=append
#SBATCH --requeue
cd {folder} || exit 1
shard=shard-$SLURM_ARRAY_TASK_ID
rm -f "$shard.exit"
# A task that is requeued goes on in its own database.
[ -e "$shard.db" ] || {{ cp start.db "$shard.new" && mv "$shard.new" "$shard.db"; }} || exit 1
export TUNEDB_PREPARED="$PWD/prepared"

# If it comes too late for the merge, it needs another.
merge_again() {{
  rm merge.started 2>/dev/null || return 0
  rm -f merge.exit
  if job=$({merge_again} "--dependency=afterany:$SLURM_ARRAY_JOB_ID,singleton" merge.sh); then
    printf '%s\n' "$job" >merge.job
  else
    # Some sites refuse sbatch on compute nodes.
    echo "sbatch refused a merge for the late $shard; submit again, which merges it first" | tee merge.refused >&2
  fi
}}

merge_again
{command} &
child=$!
trap 'kill -s TERM $child' TERM USR1
wait $child
code=$?
while kill -s 0 $child 2>/dev/null; do
  wait $child
  code=$?
done
merge_again
echo $code >"$shard.exit"
exit $code
)sh",
      fmt::arg("folder", shell_quote(folder.string())),
      fmt::arg("merge_again", shell_command(sbatch_with(job, folder, "merge.log", {merge_name(job)}))),
      fmt::arg("command",
               tunedb_line(
                   job, job.command,
                   fmt::format(R"(--db "$PWD/$shard.db" --num-shards {} --run-shard "$SLURM_ARRAY_TASK_ID")",
                               job.shards))));
}

std::string merge_script(const ShardedJob& job, const fs::path& folder) {
  const std::string database = "--db " + shell_quote(job.database.string());
  const std::string closing =
      job.closing_command.empty()
          ? ""
          : "[ $code != 0 ] || " + tunedb_line(job, job.closing_command, database) + '\n';
  return fmt::format(R"sh(#!/bin/sh
#SBATCH --open-mode=append
cd {} || exit 1
# A task passes its environment on.
unset TUNEDB_PREPARED
: >merge.started
rm -f merge.refused
{} import "$PWD"/shard-*.db {}
code=$?
{}[ ! -e merge.started ] || echo $code >merge.exit
exit $code
)sh",
                     shell_quote(folder.string()), shell_quote(job.program.string()), database, closing);
}

std::vector<std::string> task_submission(const ShardedJob& job, const fs::path& folder) {
  const std::string limit = job.most_running > 0 ? fmt::format("%{}", job.most_running) : "";
  return sbatch_with(job, folder, "shard-%a.log",
                     {fmt::format("--array=0-{}{}", job.shards - 1, limit), "task.sh"});
}

std::vector<std::string> merge_submission(const ShardedJob& job, const fs::path& folder,
                                          const std::string& array) {
  return sbatch_with(job, folder, "merge.log",
                     {merge_name(job), "--dependency=afterany:" + array + ",singleton", "merge.sh"});
}

std::vector<Submission> Submission::all_of(const fs::path& database) {
  std::vector<Submission> all;
  for (const int64_t number : numbers_in_use(database)) {
    Submission one(numbered_folder(database, number));
    if (!one.note("array.job").empty()) all.push_back(std::move(one));
  }
  return all;
}

Submission Submission::next_of(const fs::path& database) {
  const std::vector<int64_t> numbers = numbers_in_use(database);
  return Submission(numbered_folder(database, numbers.empty() ? 1 : numbers.back() + 1));
}

// The last line of a file in the folder; empty if there is none.
std::string Submission::note(const std::string& name) const {
  if (!fs::exists(folder_ / name)) return "";
  const std::string text = read_file(folder_ / name);
  const std::string_view lines = trim(text);
  return std::string(lines.substr(lines.rfind('\n') + 1));
}

std::string Submission::sbatch(const std::vector<std::string>& command) const {
  const Exit exit = run_process({.arguments = command, .directory = folder_, .keep_stdout = true});
  if (!exit.succeeded()) {
    throw Error(
        "sbatch refused the job: {}; {}", one_line(trim(exit.log.empty() ? exit.output : exit.log), 400),
        contains(exit.log, "job array specification") ? "keep --shards within the cluster's MaxArraySize"
        : environment("SLURM_JOB_ID").empty()
            ? "check --sbatch"
            : "check --sbatch, or submit from a login node, as some sites refuse it within a job");
  }
  std::string job = job_in(exit.output);
  if (job.empty()) {
    throw Error("sbatch named no job, but printed '{}'; cancel any job that it queued, and check --sbatch",
                one_line(trim(exit.output), 400));
  }
  return job;
}

void Submission::submit(const ShardedJob& job) const {
  write_file(folder_ / "task.sh", task_script(job, folder_));
  write_file(folder_ / "merge.sh", merge_script(job, folder_));
  write_file(folder_ / "shards", std::to_string(job.shards) + '\n');
  std::string array;
  try {
    array = sbatch(task_submission(job, folder_));
    write_file(folder_ / "array.job", array + '\n');
    write_file(folder_ / "merge.job", sbatch(merge_submission(job, folder_, id_of(array))) + '\n');
  } catch (const Error&) {
    if (!array.empty()) run_process({on_cluster_of(array, {"scancel", id_of(array)})});
    fs::remove_all(folder_);
    throw;
  }
}

std::vector<PartState> Submission::states() const {
  const std::string array = note("array.job");
  // A late task writes all that sbatch printed there.
  const fs::path merge_file = folder_ / "merge.job";
  const std::string merge = fs::exists(merge_file) ? id_of(job_in(read_file(merge_file))) : "";
  const auto queue = queue_of(array, merge);
  const auto state_of = [&](const std::string& name, const std::string& job) {
    const std::string code = note(name + ".exit");
    const bool was_stopped = code.empty() || code == "130" || code == "137" || code == "143";
    const std::string last_line = one_line(note(name + ".log"), 100);
    if (!queue && was_stopped) return PartState{name, job, "unknown", true, last_line};
    if (queue && queue->contains(job)) return PartState{name, job, queue->at(job), true, last_line};
    return PartState{name, job, code == "0" ? "done" : was_stopped ? "stopped" : "failed", false, last_line};
  };
  std::vector<PartState> all;
  for (int64_t shard = 0; shard < parse_integer(note("shards")).value_or(0); ++shard) {
    all.push_back(state_of(fmt::format("shard-{}", shard), fmt::format("{}_{}", id_of(array), shard)));
  }
  all.push_back(state_of("merge", merge));
  all.back().last_line = one_line(note("merge.refused"), 100);
  return all;
}

std::vector<fs::path> Submission::unmerged() const {
  std::vector<fs::path> databases;
  if (note("merge.exit") == "0") return databases;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == ".db" && entry.path().stem() != "start")
      databases.push_back(entry.path());
  }
  std::ranges::sort(databases);
  return databases;
}

void Submission::mark_merged() const {
  fs::remove(folder_ / "merge.refused");
  write_file(folder_ / "merge.started", "");
  write_file(folder_ / "merge.exit", "0\n");
}

}  // namespace tunedb
