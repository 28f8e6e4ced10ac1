#pragma once

#include <map>
#include <random>

#include "driver/engine/target.hpp"

// A target without processes, on a simulated clock, for testing the engine and for timing searches.
namespace tunedb::test {

// The simulated seconds that each piece of work takes.
struct SimulatedCosts {
  double compile = 28;
  double each_variant = 1.3;  // It is added to the compile for each variant, and for base's copy in a batch.
  double process = 0.5;
  double full_measurement = 1;  // A brief one takes a twentieth of it.
};

// What the simulated machine is like, and what it was asked to do.
struct SimulatedMachine {
  Space space;
  // A variant's time in its one state; none if it does not build.
  std::function<std::optional<double>(const Variant&)> time_of;
  double base_time = 1e-3;
  // A variant's metrics, if this is set. Base is the variant without values.
  std::function<Metrics(const Variant&)> metrics_of;
  // The factor by which the card is slow at a moment.
  std::function<double(double)> slowdown_at = [](double) { return 1; };
  SimulatedCosts costs;
  size_t cards = 1;
  bool can_batch = true;
  size_t largest_batch_in_memory = SIZE_MAX;  // The machine kills the compiler of a larger one.

  double now = 0;
  std::vector<size_t> batches;  // The size of each compile.
  size_t processes = 0;
  size_t full_measurements = 0;  // Those of variants.
  double seconds_of_base = 0;    // Those of its own processes.
  double seconds_of_variants = 0;
};

// The one benchmark of a simulated machine.
class SimulatedBenchmark : public TargetBenchmark, Compiler, Runner, GroupRunner, EventLoop {
public:
  explicit SimulatedBenchmark(SimulatedMachine& machine);

  Compiler& compiler() override { return *this; }
  Runner& runner() override { return *this; }
  EventLoop& events() override { return *this; }

private:
  double base_build_time() override { return machine_.costs.compile + machine_.costs.each_variant; }
  bool builds_side_by_side() override { return true; }
  bool can_batch() override { return machine_.can_batch; }
  bool try_start(const BuildRequest& request, OnBuilt on_built) override;
  void cancel_all() override;

  bool can_group(const Runnable& one, const Runnable& other) const override {
    return one.artifact == other.artifact;
  }
  bool includes_base(const Runnable& variant) const override;
  bool is_disturbed_by_builds() const override { return false; }
  void start(RunRequest request, std::function<void(RunReport)> on_done) override;
  GroupRunner* group_runner() override { return this; }
  void require_same_sources() override {}
  std::unique_ptr<Sampler> start_sampler(const Runnable& member, const SamplerRequest& request) override;

  double now() const override { return machine_.now; }
  bool is_idle() const override { return pending_.empty(); }
  void wait(double seconds) override;
  void start_work(bool may_overlap, std::function<void(const std::stop_token&)> work,
                  std::function<void()> on_done) override;
  void stop_all() override { pending_.clear(); }

  TrialRecord measure(double time, Effort effort);

  // Work that ends at a simulated moment.
  struct Pending {
    bool is_build;
    std::function<void()> on_end;
  };

  SimulatedMachine& machine_;
  std::multimap<double, Pending> pending_;
  std::mt19937 random_;
};

// Opens that benchmark, whatever its name.
class SimulatedTarget : public Target {
public:
  explicit SimulatedTarget(SimulatedMachine& machine) : machine_(machine) {}

  void build_ahead(std::span<const std::string> /*benchmarks*/) override {}
  std::unique_ptr<TargetBenchmark> open(const std::string& /*benchmark*/) override {
    return std::make_unique<SimulatedBenchmark>(machine_);
  }

private:
  SimulatedMachine& machine_;
};

}  // namespace tunedb::test
