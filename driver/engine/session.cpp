#include "driver/engine/session.hpp"

#include "db/import.hpp"
#include "util/log.hpp"

namespace tunedb {

Session::Session(Target& target, const fs::path& database, MeasuringOptions options)
    : target_(target), options_(std::move(options)), store_(open_store(database)) {}

void Session::measure(const std::string& benchmark,
                      const std::function<void(const PreparedBenchmark&, size_t)>& work) {
  try {
    const std::unique_ptr<TargetBenchmark> opened = target_.open(benchmark);
    if (!options_.revision.empty()) opened->description.revision = options_.revision;
    const auto models = choose_cards(opened->cards, options_.devices);
    const std::vector<Workload> workloads =
        plan_workloads(benchmark, opened->description.subbenches, options_.narrowing);
    has_found_states_ = has_found_states_ || !workloads.empty();
    for (size_t i = 0; !workloads.empty() && i < models.size(); ++i) {
      SweepRecorder recorder(*store_, *opened, models[i], workloads, options_.goal_flags);
      MeasuringOptions options = options_;
      options.goal = recorder.goal();
      work({options, *opened, models[i], recorder}, models.size() - 1 - i);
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

}  // namespace tunedb
