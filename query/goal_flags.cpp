#include "query/goal_flags.hpp"

#include "analysis/metric_names.hpp"

namespace tunedb::query {

Flag objective_flag() {
  return {"--objective", "METRIC", "What is judged (default: time); max:METRIC if higher is better"};
}

Flags goal_flags() {
  return {{"--objective", "METRIC",
           "What is ranked (default: the stored goal's, or time); max:METRIC if higher is better"},
          {"--require", "EXPR",
           "Only variants that always satisfy it, such as 'size <= 1.02 * base.size'; `none` lifts the "
           "stored ones",
           true}};
}

Objective objective_of(const Arguments& arguments) {
  return Objective::parse(arguments.text("--objective", std::string(time_metric)));
}

GoalText goal_flags_of(const Arguments& arguments) {
  GoalText flags{arguments.text("--objective"), arguments.list("--require")};
  // A mistake in the flags is refused before anything is read or built.
  objective_of(arguments);
  goal_from({.asked = flags});
  return flags;
}

Goal goal_of(const Arguments& arguments) { return goal_from({.asked = goal_flags_of(arguments)}); }

void require_known_metrics(const std::set<std::string>& metrics, const std::vector<Reader*>& readers,
                           const Selection& selection) {
  MetricNameCheck check(metrics);
  for (Reader* reader : readers) {
    for (const std::string& benchmark : reader->benchmarks()) {
      if (check.has_seen_all()) return;
      if (!selection.benchmarks.matches(benchmark)) continue;
      const SharedSweeps sweeps = reader->view(benchmark);
      for (const Sweep& sweep : *sweeps) {
        for (const Trial& trial : sweep.trials) check.see(trial);
      }
    }
  }
  check.conclude("no result");
}

}  // namespace tunedb::query
