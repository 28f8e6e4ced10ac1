#include "driver/engine/session.hpp"

#include "db/import.hpp"
#include "driver/engine/revision.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {

Session::Session(Target& target, const fs::path& database, MeasuringOptions options)
    : target_(target),
      options_(std::move(options)),
      store_(open_store(database)),
      database_(fs::weakly_canonical(database)) {}

void Session::measure(const std::string& benchmark,
                      const std::function<void(const PreparedBenchmark&, size_t)>& work) {
  try {
    const std::unique_ptr<TargetBenchmark> opened = target_.open(benchmark);
    if (!options_.revision.empty()) opened->description.revision = options_.revision;
    const auto models = choose_cards(opened->cards, options_.devices);
    const std::vector<Workload> workloads =
        plan_workloads(benchmark, opened->description.subbenches, options_.narrowing);
    has_found_states_ = has_found_states_ || !workloads.empty();
    // Closing a descriptor of the database would drop SQLite's locks on it.
    opened->dependencies.ignore([this](const fs::path& file) { return file == database_; });
    const bool knows_inputs = !opened->description.fingerprint.empty();
    for (size_t i = 0; !workloads.empty() && i < models.size(); ++i) {
      measure_on_model(*opened, models[i], workloads, knows_inputs,
                       [&](const PreparedBenchmark& prepared) { work(prepared, models.size() - 1 - i); });
    }
  } catch (const BaseBuildError& error) {
    record_failed_base_build(*store_, error, options_.revision);
    log::error("{}; `{}` shows the log", error.what(), options_.log_of_base);
  } catch (const UsageError&) {
    throw;
  } catch (const MachineError&) {
    throw;
  } catch (const Error& error) {
    log::error("{}", error.what());
  }
}

void Session::measure_on_model(TargetBenchmark& benchmark, const std::vector<Card>& cards,
                               const std::vector<Workload>& workloads, bool knows_inputs,
                               const std::function<void(const PreparedBenchmark&)>& work) {
  const std::string& name = benchmark.description.benchmark;
  std::vector<Sweep> sweeps = store_->read(name);
  const StoredGoal goal =
      goal_among(sweeps, benchmark.description).with_flags(options_.goal_flags.value_or(GoalText{}));
  benchmark.output_rules = {options_.tolerance ? options_.tolerance : benchmark.output_rules.tolerance,
                            goal_from(goal)};
  const RevisionChoice revision =
      knows_inputs ? RevisionChoice{benchmark.description.fingerprint}
                   : choose_revision(*store_, sweeps, benchmark, options_, cards.front(), workloads);
  if (!revision.fingerprint) return;
  benchmark.description.fingerprint = *revision.fingerprint;
  std::optional<SweepRecorder> recorder;
  recorder.emplace(*store_, benchmark, std::move(sweeps), cards, workloads, options_.goal_flags);
  if (!revision.cause.empty()) {
    log::warn("{}, so the results of {} start the new revision {}; the earlier ones are kept", revision.cause,
              name, recorder->sweep(0).label);
  }
  MeasuringOptions options = options_;
  options.goal = recorder->goal();
  try {
    work({options, benchmark, cards, *recorder});
  } catch (const UnfaithfulBatches&) {
    if (const size_t count = recorder->withdraw_batches(); count > 0)
      log::warn("withdrew {} that earlier batches of {} gave", count_of(count, "result"), name);
    recorder.emplace(*store_, benchmark, store_->read(name), cards, workloads, options_.goal_flags);
    work({options, benchmark, cards, *recorder});
  }
  recorder->store_dependencies();
}

}  // namespace tunedb
