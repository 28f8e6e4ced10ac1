#include "runner.hpp"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cstdlib>
#include <stdexcept>

#include "criterion.hpp"
#include "turns.hpp"

namespace tunedb::bench {
namespace {

// Not a std::exception, so that a benchmark's own handlers let it pass.
struct Skipped {
  std::string reason;
};

// The State that a benchmark's function is given while it is measured.
class RunningState final : public State {
public:
  RunningState(const Job& job, Timer& timer, StateResult& result)
      : job_(job), timer_(timer), result_(result) {}

  [[nodiscard]] std::int64_t get_int(std::string_view axis) const override {
    return value_of(axis, AxisKind::int64, "integer").integer;
  }
  [[nodiscard]] double get_float(std::string_view axis) const override {
    return value_of(axis, AxisKind::float64, "float").real;
  }
  [[nodiscard]] std::string get_string(std::string_view axis) const override {
    return value_of(axis, AxisKind::string, "string").input;
  }

  void set_work(std::size_t elements, std::size_t bytes) override {
    result_.elements = elements;
    result_.bytes = bytes;
  }

  void measure(const Launch& launch, const std::function<bool()>& is_correct) override {
    if (!result_.samples.empty()) throw std::runtime_error("measure() was called twice for one state");
    run_untimed(launch);  // This is also the warm-up.
    if (!is_correct()) throw std::runtime_error("the output differs from the reference");
    criterion_ = make_criterion(job_.stopping);
    if (job_.takes_turns) take_turns(launch);
    while (!job_.takes_turns && !has_enough_) take_sample(launch);
    result_.check = std::getenv("TUNEDB_CHECK_AGAIN") != nullptr ? check_again(is_correct) : "before";
  }

private:
  void set_reset(const Launch& reset) override { reset_ = reset; }

  void run_untimed(const Launch& launch) {
    if (reset_) timer_.run(reset_);
    timer_.run(launch);
  }

  // Without a reset, a launch may rightly build on its earlier results, so tunedb sees how base fares.
  const char* check_again(const std::function<bool()>& is_correct) {
    const auto metrics = result_.metrics;
    const bool passes = is_correct();
    result_.metrics = metrics;
    if (!passes && reset_)
      throw std::runtime_error("the output differs from the reference after the samples");
    return passes ? "before and after" : "failed after";
  }

  void record_metric(std::string_view name, double value, Better better) override {
    const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (name.empty() || name == "time" || !std::ranges::all_of(name, is_in_name)) {
      throw std::runtime_error("a metric cannot be named '" + std::string(name) +
                               "'; use letters, digits and underscores, and another name than time");
    }
    result_.metrics[std::string(name)] = {value, better};
  }

  double take_sample(const Launch& launch) {
    const Stopping& stopping = job_.stopping;
    const auto start = std::chrono::steady_clock::now();
    if (reset_) timer_.run(reset_);
    const double seconds = result_.samples.emplace_back(timer_.time(launch)).seconds;
    const bool is_satisfied =
        criterion_->satisfied_after(seconds) && result_.samples.size() >= stopping.min_samples;
    result_.walltime += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    has_enough_ = has_enough_ || is_satisfied || job_.profiling || result_.walltime >= stopping.timeout;
    return seconds;
  }

  void take_turns(const Launch& launch) {
    // A turn is short, so that the machine's speed has little time to change between two programs' turns.
    constexpr double longest_turn = 0.005;
    for (std::size_t most = Turns::after_set_up(); most > 0;) {
      // The other programs have had the caches since the last turn. A long launch hardly notices that.
      if (!job_.profiling && (result_.samples.empty() || result_.samples.back().seconds < 4 * longest_turn))
        run_untimed(launch);
      std::vector<double> times;
      for (double sum = 0; times.size() < most && sum < longest_turn && (times.empty() || !job_.profiling);)
        sum += times.emplace_back(take_sample(launch));
      most = Turns::after_turn(std::move(times), has_enough_);
    }
  }

  [[nodiscard]] const AxisValue& value_of(std::string_view name, AxisKind kind, const char* kind_name) const {
    const std::vector<Axis>& axes = job_.benchmark.axes;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (axes[i].name == name && axes[i].kind == kind) return result_.values[i];
    }
    throw std::runtime_error(std::string("there is no ") + kind_name + " axis '" + std::string(name) + "'");
  }

  const Job& job_;
  Timer& timer_;
  StateResult& result_;
  Launch reset_;
  std::unique_ptr<Criterion> criterion_;
  bool has_enough_ = false;
};

// NVBench's order: by device, then by types with the last axis fastest, then with the first run-time axis
// fastest.
std::vector<StateResult> enumerate_states(const Job& job) {
  std::vector<StateResult> states;
  for (const Device& device : job.devices) {
    std::vector<StateResult> partial{{device}};
    for (const Axis& axis : job.benchmark.axes) {
      std::vector<StateResult> extended;
      for (std::size_t i = 0; i < axis.values.size(); ++i) {
        if (!axis.values[i].active) continue;
        for (StateResult state : partial) {
          state.values.push_back(axis.values[i]);
          if (axis.kind == AxisKind::type)
            state.type_config_index = state.type_config_index * axis.values.size() + i;
          extended.push_back(std::move(state));
        }
      }
      partial = std::move(extended);
    }
    std::ranges::stable_sort(partial, {}, &StateResult::type_config_index);
    states.insert(states.end(), partial.begin(), partial.end());
  }
  return states;
}

std::string name_of_state(const Job& job, const StateResult& state) {
  std::string name = job.benchmark.name;
  for (const AxisValue& value : state.values) name += ' ' + value.input;
  return name;
}

void run_state(const Job& job, const Backend& backend, StateResult& result) {
  if (job.takes_turns) Turns::before_state(name_of_state(job, result));
  try {
    const auto timer = backend.open(result.device, job.profiling);
    RunningState state(job, *timer, result);
    job.benchmark.bodies[result.type_config_index](state);
    if (result.samples.empty()) throw std::runtime_error("the benchmark called neither measure() nor skip()");
  } catch (const Skipped& skipped) {
    result.skip_reason = skipped.reason;
  } catch (const std::exception& error) {
    result.skip_reason = std::string("Unexpected error: ") + error.what();
  } catch (...) {
    result.skip_reason = "Unexpected error: something other than a std::exception was thrown";
  }
  if (result.skip_reason) result.samples.clear();
}

}  // namespace

void State::skip(std::string reason) { throw Skipped{std::move(reason)}; }

JobResult run_job(const Job& job, const Backend& backend) {
  JobResult result{job, enumerate_states(job)};
  for (StateResult& state : result.states) run_state(job, backend, state);
  return result;
}

Summary summarize(const StateResult& state) {
  std::vector<double> sorted;
  Moments times;
  Moments clocks;
  for (const Sample& sample : state.samples) {
    sorted.push_back(sample.seconds);
    times.add(sample.seconds);
    clocks.add(sample.clock_hz);
  }
  std::ranges::sort(sorted);

  const auto rate = [](double amount, double per) { return per > 0 ? amount / per : 0; };
  const double byte_rate = rate(static_cast<double>(state.bytes), times.mean());
  return {
      .min = sorted.front(),
      .max = sorted.back(),
      .mean = times.mean(),
      .median = sorted[sorted.size() / 2],  // one of the samples, as in NVBench
      .stdev = times.stdev(),
      .mean_clock_hz = clocks.mean(),
      .item_rate = rate(static_cast<double>(state.elements), times.mean()),
      .byte_rate = byte_rate,
      .utilization = rate(byte_rate, static_cast<double>(state.device.global_memory_bus_bandwidth)),
  };
}

}  // namespace tunedb::bench
