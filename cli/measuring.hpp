#pragma once

#include "cli/commands.hpp"
#include "driver/commits/revision_folder.hpp"
#include "driver/engine/session.hpp"
#include "driver/engine/target.hpp"
#include "driver/paired/paired_state.hpp"
#include "driver/places/target_place.hpp"
#include "driver/policies/sweep_run.hpp"
#include "query/commits.hpp"
#include "query/goal_flags.hpp"
#include "report/ranking.hpp"
#include "util/process.hpp"

// What the commands that build and measure have in common.
namespace tunedb::cli {

Flag p0_flag();
Flag file_flag();
Flags measuring_flags();  // which states, on which cards, with how many compilers
Flags sweeping_flags();   // and for `run` and `search`: which variants, for how long

int list_benchmarks(Context& context);
// By -R and -P0. Throws Error if there are none.
std::vector<std::string> chosen_benchmarks(const Context& context, const BenchmarkList& registry);
MeasuringOptions measuring_options(const Context& context);
StrategyMaker chosen_strategy(const Arguments& arguments);
SweepPlan plan_of_run(const Arguments& arguments);
SweepPlan plan_of_search(const Arguments& arguments);

// How many of a search's leaders are to be verified.
size_t leaders_wanted(const Arguments& arguments);
// Ends a search: verifies those leaders, and then any variant that may still win in their place.
void verify_leaders(const PreparedBenchmark& prepared, size_t count, const SweepPlan& plan);

// The variants that are declared now and that the plan's conditions allow, with the goal that ranks them.
Case allowed_part_of(const WorkloadResults& results, const SweepPlan& plan);
// Ranks those variants.
void write_ranking(const WorkloadResults& results, const SweepPlan& plan, const RankingOptions& options,
                   Output& out);

// The frame of `run` and `search`: checks the arguments, then shares the time out among the benchmarks.
class SweepCommand {
public:
  SweepCommand(const Context& context, SweepPlan plan);

  const TargetPlace& place() const { return place_; }
  const BenchmarkList& listed() const { return *listed_; }
  const MeasuringOptions& options() const { return options_; }
  const std::vector<std::string>& benchmarks() const { return benchmarks_; }
  // Calls `work` with each prepared benchmark and its plan, and `on_done` with whether it met no error.
  void measure(const std::function<void(const PreparedBenchmark&, const SweepPlan&)>& work,
               const std::function<void(const std::string&, bool)>& on_done = {});

private:
  const Context& context_;
  SweepPlan plan_;
  MeasuringOptions options_;
  double end_;  // The time limit runs from before the benchmarks are listed.
  TargetPlace place_;
  std::unique_ptr<BenchmarkList> listed_;
  std::vector<std::string> benchmarks_;
};

// The variants that --variant names in a benchmark's space.
std::vector<Variant> named_variants(const Arguments& arguments, const Space& space);
// Drops the benchmarks that have none of them. Throws UsageError for a label that fits no benchmark.
void keep_those_with_named_variants(const Arguments& arguments, const BenchmarkList& registry,
                                    std::vector<std::string>& benchmarks);

// One --where serves many benchmarks, and holds for those that have its parameters.
std::vector<std::string> conditions_for(const Arguments& arguments, const Space& space);
// Throws UsageError for one that cannot be read, or fits no benchmark.
void check_conditions(const Arguments& arguments, const BenchmarkList& registry,
                      const std::vector<std::string>& benchmarks);

inline Flag time_limit_of_turns_flag() {
  return {"--time-limit", "TIME", "For the whole command (default: 30 s of turns for each state)"};
}

inline Flag setup_flag() {
  return {"--setup", "COMMAND",
          "Prepares a new worktree, from its top folder (default: CMake, with the settings of -C)"};
}

// The flags of the measuring commands, without those that only matter where results are stored.
inline Flags flags_of_unstored_turns() {
  Flags flags = measuring_flags();
  std::erase_if(flags, [](const Flag& flag) { return flag.key() == "--db"; });
  return flags;
}

inline RevisionSettings revision_settings(const Context& context) {
  return {context.directory(), context.arguments.text("--file"), context.arguments.text("--setup")};
}

// The time limit starts to run now.
inline PairedRules paired_rules(const Arguments& arguments) {
  PairedRules rules{.verdict = verdict_rules(arguments), .run_timeout = arguments.seconds("--run-timeout")};
  if (const auto limit = arguments.seconds("--time-limit")) {
    rules.deadline = monotonic_seconds() + *limit;
    rules.seconds_for_a_state = INFINITY;
  }
  return rules;
}

// Tunes the kernel at which the Triton program that started this process waits, and tells it the winner.
void tune_waiting_kernel(const Context& context, SweepPlan plan, size_t leaders, double start_of_command);

}  // namespace tunedb::cli
