#pragma once

#include "analysis/baseline.hpp"
#include "analysis/dispatch/rule.hpp"
#include "analysis/standard_error.hpp"

namespace tunedb::dispatch {

// One state on one model of device.
struct TimedState {
  size_t in_case = 0;
  size_t device = 0;
  const Sweep* sweep = nullptr;
  uint32_t index = 0;  // It is the state's index in that sweep.
  Position position;
  size_t fastest = 0;  // It is the variant with the least time.

  const Point& point() const { return sweep->states[index].point; }
  const std::string& subbench() const { return sweep->subbench_name(index); }
};

// The time of each variant in each state of one benchmark, on all its devices and in all its workloads.
// Variants are numbered, and base is 0. A variant has no times in a case where it failed or was dropped.
//
// The states that base has come first. The others are probes: `dispatch --refine` measured a few variants
// there, between two of base's states. Base is stored only beside those measurements, so no score counts
// them.
class StateTimes {
public:
  // The cases must be of one revision for each model of device. Throws Error if they are too large.
  StateTimes(std::vector<Case> cases, const StateFilter& filter, std::optional<double> noise_floor);

  const std::vector<Case>& cases() const { return cases_; }
  const Baseline& baseline(size_t in_case) const { return baselines_[in_case]; }
  // The sweep that names each device and its revision.
  const std::vector<const Sweep*>& devices() const { return devices_; }
  const std::vector<RuleAxis>& axes() const { return axes_; }
  const std::vector<std::string>& variants() const { return variants_; }
  const std::vector<TimedState>& states() const { return states_; }
  size_t first_probe() const { return first_probe_; }

  // The variant's time over base's; infinite if it has none.
  double relative_time(size_t variant, size_t state) const {
    return times_[variant * states_.size() + state];
  }
  // How much longer than the state's fastest variant it takes, as a fraction.
  double slowdown(size_t variant, size_t state) const {
    return relative_time(variant, state) / relative_time(states_[state].fastest, state) - 1;
  }
  bool works_in(size_t variant, size_t in_case) const { return works_[variant * cases_.size() + in_case]; }
  // Whether it was measured at a probe, or skipped it.
  bool was_tried(size_t variant, size_t probe) const {
    return variant == 0 || tried_.contains({variant, probe});
  }
  // Whether it is slower than the other by more than the noise of the two explains.
  bool is_clearly_slower(size_t variant, size_t other, size_t state) const;

private:
  using Repeats = std::vector<Baseline::Found>;
  using Key = std::pair<size_t, size_t>;

  void list_variants();
  void list_states();
  void list_probes(size_t in_case);
  bool lies_between_states(const TimedState& probe) const;
  void fill_times();
  size_t number_of(std::string_view variant) const;
  std::span<const Baseline::Found> repeats_of(size_t variant, size_t state) const;
  double error_of_repeat(const Baseline::Found& repeat) const;
  double error_of(size_t variant, size_t state) const;

  std::vector<Case> cases_;
  std::optional<double> noise_floor_;
  std::vector<Baseline> baselines_;
  std::vector<size_t> first_state_;  // It is the number of each case's first state.
  std::vector<const Sweep*> devices_;
  std::vector<RuleAxis> axes_;
  std::vector<std::string> variants_;
  std::vector<TimedState> states_;
  size_t first_probe_ = 0;
  std::vector<float> times_;
  std::vector<bool> works_;
  std::map<Key, Repeats> tried_;  // It holds the repeats of each variant and probe.
  // Errors take samples from the file, so they are worked out only for the few variants that are asked about.
  mutable std::map<Key, Repeats> repeats_;  // The key is a variant and a case.
  mutable std::map<Key, double> errors_;    // The key is a variant and a state.
  mutable BaseSpreads spreads_;
};

}  // namespace tunedb::dispatch
