#pragma once

#include "cli/commands.hpp"
#include "cli/invocation.hpp"
#include "cli/variant_flags.hpp"
#include "driver/engine/session.hpp"
#include "driver/places/target_place.hpp"
#include "driver/policies/sweep_run.hpp"
#include "query/commits.hpp"
#include "report/ranking.hpp"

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
class Sweeping {
public:
  Sweeping(const Context& context, SweepPlan plan);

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

}  // namespace tunedb::cli
