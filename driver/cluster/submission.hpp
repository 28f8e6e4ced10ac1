#pragma once

#include <string>
#include <vector>

#include "util/files.hpp"

namespace tunedb {

// A sweep or a search, to be split among the tasks of a Slurm job array. Its paths are absolute.
struct ShardedJob {
  fs::path program;
  fs::path build_directory;
  fs::path database;
  size_t shards = 1;
  size_t most_running = 0;  // 0: all
  std::vector<std::string> sbatch_arguments;
  std::vector<std::string> command;          // run or search, with its flags
  std::vector<std::string> closing_command;  // after the merge; may be empty
  std::vector<std::string> benchmark_arguments;
};

// Both run in `folder`.
std::string task_script(const ShardedJob& job, const fs::path& folder);
std::string merge_script(const ShardedJob& job, const fs::path& folder);

// The sbatch commands for them. The merge waits for the tasks of `array`.
std::vector<std::string> task_submission(const ShardedJob& job, const fs::path& folder);
std::vector<std::string> merge_submission(const ShardedJob& job, const fs::path& folder,
                                          const std::string& array);

// A shard or the merge.
struct PartState {
  std::string name;
  std::string job;
  // Slurm's word in lower case while it knows the job; then done, stopped or failed. While Slurm does not
  // answer, an unfinished job is unknown, and counts as queued.
  std::string state;
  bool is_queued = false;
  std::string last_line;

  bool operator==(const PartState&) const = default;
};

// The folder of one `submit`, "<database>.shards/<number>", with its scripts, logs and databases.
class Submission {
public:
  // Those of a database, the oldest first.
  static std::vector<Submission> all_of(const fs::path& database);
  // The next, whose folder is not made yet.
  static Submission next_of(const fs::path& database);

  const fs::path& folder() const { return folder_; }
  // Its folder must hold start.db. Throws Error, and then nothing is left in the queue.
  void submit(const ShardedJob& job) const;
  // The shards, then the merge.
  std::vector<PartState> states() const;
  // The shards' databases, unless they were merged.
  std::vector<fs::path> unmerged() const;
  void mark_merged() const;

private:
  explicit Submission(fs::path folder) : folder_(std::move(folder)) {}
  std::string note(const std::string& name) const;
  std::string sbatch(const std::vector<std::string>& command) const;

  fs::path folder_;
};

}  // namespace tunedb
