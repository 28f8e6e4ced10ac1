// Times searches of recorded spaces through the real engine, on a simulated clock with modelled costs.
// Usage: search_time CORES BATCH SEEDS SPACE.csv...    A BATCH of 0 lets tunedb choose.
// It prints each space's median seconds until a variant within 1% of the best is measured in full, and then
// the geometric mean of those.
#include <fmt/core.h>

#include <algorithm>

#include "driver/engine/session.hpp"
#include "driver/policies/sweep_run.hpp"
#include "driver/search/recorded_space.hpp"
#include "engine/simulated_target.hpp"

namespace tunedb::test {
namespace {

// A search that has not found such a variant by then counts as taking this long.
constexpr double most_seconds = 1800;
constexpr size_t most_variants = 600;

// The engine's constants were chosen with the seeds below this one.
constexpr uint64_t first_seed = 1000;

// Ends a search that has found what it looked for.
class Found : public std::exception {};

const RecordedSpace* searched = nullptr;

std::unique_ptr<Strategy> strategy_on_recorded_space(StrategySetup setup) {
  setup.domain = searched->domain;
  return guided_strategy(std::move(setup));
}

double seconds_to_find_best(const RecordedSpace& recorded, const MeasuringOptions& options, uint64_t seed) {
  SimulatedMachine machine{.time_of = [&](const Variant& variant) { return recorded.at(variant).time; }};
  for (const ParameterCodes& codes : recorded.domain.parameters) {
    const std::string name = fmt::format("p{}", machine.space.parameters.size());
    machine.space.parameters.push_back({name, name, codes.at(0), codes.at(codes.size() - 1)});
  }
  std::vector<double> times;
  for (const auto& [variant, result] : *recorded.variants) {
    if (result.time) times.push_back(*result.time);
  }
  const double good_enough = 1.01 * std::ranges::min(times);
  machine.base_time = median(times);

  const TemporaryDirectory folder;
  SimulatedTarget target(machine);
  searched = &recorded;
  const SweepPlan plan{.rules = {.races = true, .completes_dropped = false, .most_variants = most_variants},
                       .strategy = strategy_on_recorded_space,
                       .is_search = true,
                       .seed = seed,
                       .deadline = most_seconds};
  try {
    Session(target, folder / "search.db", options)
        .measure("simulated", [&](const PreparedBenchmark& prepared, size_t) {
          run_sweep(prepared, plan, [&](const WorkloadResults&, const VariantResult& result) {
            if (result.is_ranked() && *machine.time_of(*machine.space.variant(result.variant)) <= good_enough)
              throw Found();
          });
        });
  } catch (const Found&) {
    return machine.now;
  }
  return most_seconds;
}

void print_search_times(const std::vector<std::string>& arguments) {
  MeasuringOptions options{.jobs = static_cast<unsigned>(std::stoul(arguments.at(0)))};
  if (arguments.at(1) != "0") options.batch = std::stoul(arguments[1]);
  double log_sum = 0;
  for (size_t i = 3; i < arguments.size(); ++i) {
    const RecordedSpace recorded = RecordedSpace::read(arguments[i]);
    std::vector<double> seconds(std::stoul(arguments[2]));
    for (size_t seed = 0; seed < seconds.size(); ++seed)
      seconds[seed] = seconds_to_find_best(recorded, options, first_seed + seed);
    fmt::print("{} {:.0f}\n", fs::path(arguments[i]).stem().string(), median(seconds));
    log_sum += std::log(median(seconds));
  }
  fmt::print("mean {:.1f}\n", std::exp(log_sum / static_cast<double>(arguments.size() - 3)));
}

}  // namespace
}  // namespace tunedb::test

int main(int argc, char** argv) try {
  tunedb::test::print_search_times({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
