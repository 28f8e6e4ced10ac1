#include "db/formats/readers.hpp"

#include <algorithm>
#include <map>

#include "db/formats/nvbench_json.hpp"
#include "db/json.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// root, benchmarks, a benchmark, its states
constexpr size_t depth_of_states = 4;

nvbench::Result parse_file(const fs::path& path, std::string_view text, const OnDamage& on_damage) {
  std::optional<std::string> intact;
  nvbench::Result result;
  try {
    intact = intact_part(text, depth_of_states);
    result = nvbench::parse_result(intact ? *intact : text);
  } catch (const Error& cause) {
    throw Error("{} cannot be read as NVBench's JSON: {}; write it again with --jsonbin", path.string(),
                cause.what());
  }
  if (intact) {
    on_damage(Error("{} is cut off at byte {}, after {}; run the benchmark again for the rest", path.string(),
                    text.size(), count_of(result.states.size(), "whole state")));
  }
  return result;
}

std::string batch_name(const std::string& subbench) { return subbench + " (batch)"; }

// Yields the result of one file as sweeps, and fetches the samples that lie beside it.
class NvbenchReader : public Reader, public Source, public std::enable_shared_from_this<NvbenchReader> {
public:
  NvbenchReader(fs::path path, nvbench::Result result) : path_(std::move(path)), result_(std::move(result)) {
    const fs::path name = fs::path(result_.executable).filename();
    const bool is_target = name.extension() == ".base" || name.extension() == ".variant";
    if (!name.empty()) benchmark_ = is_target ? name.stem() : name;
    if (name.extension() == ".variant") variant_ = unnamed_variant;
    report_missing_times();
  }

  std::vector<std::string> benchmarks() override { return {benchmark_}; }

  std::vector<Sweep> read(const std::string& benchmark) override {
    if (benchmark != benchmark_) return {};
    std::map<int, Sweep> by_device;
    std::map<std::pair<int, uint32_t>, size_t> times_seen;
    sidecar_problems_.clear();
    for (size_t i = 0; i < result_.states.size(); ++i) {
      const nvbench::StateResult& result = result_.states[i];
      const int device = device_of(result);
      Sweep& sweep = by_device[device];
      if (sweep.benchmark.empty()) sweep = new_sweep(device);
      if (result.is_batch_only) continue;
      sweep.maximized.insert(result.maximized.begin(), result.maximized.end());
      const uint32_t state = sweep.add_state(sweep.add_subbench({result.subbench}), result.point);
      const uint32_t workload = sweep.add_workload(workload_of(result.point));
      add_result(trial_for(sweep.trials, workload, times_seen[{device, state}]++), state, i, sweep);
    }
    report_missing_samples();
    std::vector<Sweep> sweeps;
    sweeps.reserve(by_device.size());
    for (auto& [device, sweep] : by_device) {
      add_batches(sweep, device);
      sweeps.push_back(std::move(sweep));
    }
    return sweeps;
  }

  Samples samples(const Sweep& sweep, const Measurement& measurement) const override {
    try {
      return nvbench::read_sidecars(path_, result_.states[static_cast<size_t>(measurement.locator)]);
    } catch (const Error& cause) {
      throw Error("{}, {}: {}; try again", path_.string(), sweep.describe_state(measurement.state),
                  cause.what());
    }
  }

private:
  int device_of(const nvbench::StateResult& result) const {
    return result.device.value_or(result_.devices.empty() ? 0 : result_.devices.front().index);
  }

  Sweep new_sweep(int index) {
    Sweep sweep{.file = path_, .benchmark = benchmark_, .source = shared_from_this()};
    sweep.toolkit = sweep.revision = sweep.label = sweep.device.name = "unknown";
    const auto listed = std::ranges::find(result_.devices, index, &nvbench::ListedDevice::index);
    if (listed != result_.devices.end()) sweep.device = listed->device;
    const auto is_twin = [&](const nvbench::ListedDevice& other) {
      return other.index != index && other.device.name == sweep.device.name &&
             contains(result_.states, other.index, &nvbench::StateResult::device);
    };
    if (sweep.device.card.empty() && std::ranges::any_of(result_.devices, is_twin))
      sweep.device.card = std::to_string(index);
    for (Subbench subbench : result_.subbenches) {
      // These are the values of this run, which -a may have replaced, and no declaration.
      std::ranges::for_each(subbench.axes, &Axis::sort_numbers);
      sweep.add_subbench(subbench);
    }
    return sweep;
  }

  // A state that was run twice is a repeat, and goes to a second trial.
  Trial& trial_for(std::list<Trial>& trials, uint32_t workload, size_t repeat) const {
    for (Trial& trial : trials) {
      if (trial.workload == workload && repeat-- == 0) return trial;
    }
    return trials.emplace_back(Trial{.variant = variant_, .workload = workload});
  }

  // Batch times form sub-benchmarks of their own, so that they are never compared with cold ones. They also
  // have their own trials, so that `import` recognizes the cold ones of a file that it took without them.
  void add_batches(Sweep& sweep, int device) const {
    std::list<Trial> trials;
    std::map<uint32_t, size_t> times_seen;
    for (const nvbench::StateResult& result : result_.states) {
      if (!result.batch || device_of(result) != device) continue;
      Subbench subbench = sweep.subbenches[sweep.add_subbench({result.subbench})];
      subbench.name = batch_name(subbench.name);
      Measurement measurement = *result.batch;
      measurement.state = sweep.add_state(sweep.add_subbench(subbench), result.point);
      trial_for(trials, sweep.add_workload(workload_of(result.point)), times_seen[measurement.state]++)
          .measurements.push_back(measurement);
    }
    // Batches that went well must not hide that another state of their process failed.
    for (const Trial& cold : sweep.trials) {
      for (Trial& trial : trials) {
        if (trial.workload != cold.workload || !is_failure(cold.outcome)) continue;
        trial.outcome = cold.outcome;
        trial.message = cold.message;
      }
    }
    sweep.trials.splice(sweep.trials.end(), trials);
  }

  void add_result(Trial& trial, uint32_t state, size_t index, const Sweep& sweep) {
    const nvbench::StateResult& result = result_.states[index];
    Measurement measurement = result.summary;
    measurement.state = state;
    if (!result.skip_reason && result.times) {
      try {
        summarize_sidecar(measurement, result);
        measurement.locator = static_cast<int64_t>(index);
      } catch (const Error& cause) {
        sidecar_problems_.push_back(fmt::format("{}: {}", sweep.describe_state(state), cause.what()));
      }
    }
    if (!result.skip_reason && is_duration(measurement.center)) {
      trial.measurements.push_back(measurement);
      return;
    }
    const Skip& skip =
        trial.skips.emplace_back(Skip{state, result.skip_reason.value_or(std::string(Skip::no_samples))});
    if (skip.is_failure()) {
      trial.outcome = Outcome::run_failed;
      trial.message = one_line(skip.reason);
    }
  }

  void summarize_sidecar(Measurement& measurement, const nvbench::StateResult& result) const {
    const Samples samples = nvbench::read_sidecars(path_, result);
    // A later run overwrites sample files by number, and leaves the earlier JSON looking whole.
    if (is_duration(measurement.mean) && std::abs(mean(samples.times) / measurement.mean - 1) > 0.002) {
      throw Error("the sample file {} is from another run", result.times->filename);
    }
    measurement.summarize(samples.times);
  }

  void report_missing_times() const {
    const auto& states = result_.states;
    const auto title = [&](const nvbench::StateResult& state) {
      return one_line(title_of(benchmark_ + '.' + state.subbench, state.point));
    };
    const auto has_time = [](const nvbench::StateResult& state) { return !state.skip_reason || state.batch; };
    const auto unusable = std::ranges::find_if(states, &nvbench::StateResult::has_unusable_time);
    if (unusable != states.end()) {
      const auto count = std::ranges::count_if(states, &nvbench::StateResult::has_unusable_time);
      log::warn(
          "{} gives {} a time of zero or less, which is left out, as for {}; measure again with --jsonbin",
          path_.string(), count_of(static_cast<size_t>(count), "state"), title(*unusable));
    } else if (states.empty()) {
      log::warn(
          "{} holds no states, as when it is only a listing or another program's; name the result of a run",
          path_.string());
    } else if (std::ranges::none_of(states, has_time)) {
      log::warn("{} has {} but no time; the first is {}: {}", path_.string(),
                count_of(states.size(), "state"), title(states.front()),
                one_line(states.front().skip_reason.value_or("")));
    }
  }

  void report_missing_samples() const {
    const auto is_bare = [](const nvbench::StateResult& state) { return !state.skip_reason && !state.times; };
    if (std::ranges::any_of(result_.states, is_bare)) {
      log::warn("{} has no samples, so its summaries are used; --jsonbin writes them", path_.string());
    }
    if (sidecar_problems_.empty()) return;
    log::warn("{}, {}; the summaries are used for {} without samples; keep the -bin folders beside the file",
              path_.string(), sidecar_problems_.front(), count_of(sidecar_problems_.size(), "state"));
  }

  fs::path path_;
  nvbench::Result result_;
  std::string benchmark_ = "nvbench";
  std::string variant_{base_label};
  std::vector<std::string> sidecar_problems_;
};

}  // namespace

std::shared_ptr<Reader> read_nvbench_json(const fs::path& path, std::string_view text,
                                          const OnDamage& on_damage) {
  return std::make_shared<NvbenchReader>(path, parse_file(path, text, on_damage));
}

std::shared_ptr<Reader> read_nvbench_csv(const fs::path& path, std::string_view text) {
  return std::make_shared<NvbenchReader>(path, nvbench::parse_csv(path, text));
}

}  // namespace tunedb
