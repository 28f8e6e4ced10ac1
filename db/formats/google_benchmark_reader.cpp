#include "db/formats/readers.hpp"

#include "db/formats/google_benchmark_json.hpp"
#include "db/formats/memory_reader.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

google_benchmark::Result whole_runs_in(const fs::path& path, std::string_view text,
                                       const OnDamage& on_damage) {
  google_benchmark::Result result;
  try {
    result = google_benchmark::parse_result(text);
  } catch (const Error& cause) {
    throw Error("{} cannot be read as Google Benchmark's JSON: {}; write it again with --benchmark_out",
                path.string(), cause.what());
  }
  if (result.is_cut_off) {
    on_damage(Error("{} is cut off at byte {}, after {}; run the benchmark again for the rest", path.string(),
                    text.size(), count_of(result.runs.size(), "state")));
  }
  if (result.runs.empty())
    log::warn("{} holds no results, as when --benchmark_filter matches nothing", path.string());
  return result;
}

// The executable's name without its folder, which Windows separates with backslashes.
std::string benchmark_of_executable(const std::string& executable) {
  const std::string name = executable.substr(executable.find_last_of("/\\") + 1);
  return name.empty() ? "google-benchmark" : name;
}

}  // namespace

std::shared_ptr<Reader> read_google_benchmark(const fs::path& path, std::string_view text,
                                              const OnDamage& on_damage) {
  const google_benchmark::Result result = whole_runs_in(path, text, on_damage);
  std::vector<std::string> names = mapped(result.runs, &google_benchmark::Run::name);
  const google_benchmark::Declarations declared = google_benchmark::declare(names);

  const auto reader = std::make_shared<MemoryReader>();
  Sweep& sweep = reader->add_sweep(path, benchmark_of_executable(result.executable));
  sweep.device = {.name = result.processor, .card = result.host, .is_cpu = true};
  for (Subbench subbench : declared.subbenches) {
    // A filter may have left values out, so these are no declaration.
    subbench.declared = false;
    sweep.add_subbench(subbench);
  }
  if (result.runs.empty()) return reader;
  Trial& trial = sweep.trials.emplace_back(
      Trial{.variant = std::string(base_label), .workload = sweep.add_workload({})});
  for (size_t i = 0; i < result.runs.size(); ++i) {
    const google_benchmark::Run& run = result.runs[i];
    const uint32_t state = sweep.add_state(declared.states[i].subbench, declared.states[i].point);
    if (run.skip_reason) {
      if (!trial.skips.emplace_back(Skip{state, *run.skip_reason}).is_failure()) continue;
      trial.outcome = Outcome::run_failed;
      trial.message = one_line(*run.skip_reason);
      continue;
    }
    Measurement& measurement = trial.measurements.emplace_back(run.summary);
    measurement.state = state;
    sweep.maximized.insert(run.maximized.begin(), run.maximized.end());
    if (!run.metrics.empty()) measurement.metrics = std::make_shared<const Metrics>(run.metrics);
    if (!run.times.empty()) reader->attach_samples(measurement, run.times);
  }
  return reader;
}

}  // namespace tunedb
