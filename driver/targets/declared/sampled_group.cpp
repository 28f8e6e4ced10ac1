#include "driver/targets/declared/sampled_group.hpp"

#include <sched.h>

#include <algorithm>
#include <future>
#include <random>

#include "analysis/paired_turns.hpp"
#include "db/sample_codec.hpp"
#include "driver/engine/base_turns.hpp"
#include "driver/engine/outcome.hpp"

namespace tunedb {
namespace {

constexpr size_t samples_in_a_turn = 3;
// A full measurement has up to 16 turns. It is content with 5 once they have taken a second, or 20 ms for a
// variant that is over a tenth behind the best. A program that has taken 10 seconds gets no further turn.
constexpr size_t most_turns = 16;
constexpr size_t fewest_turns = 5;
constexpr double seconds_near_the_best = 1;
constexpr double seconds_far_behind = 0.02;
constexpr double share_of_best_that_is_near = 0.9;
constexpr double most_seconds_in_a_state = 10;
// A brief one has 3 turns, or fewer once they have taken a second.
constexpr size_t brief_turns = 3;
constexpr double brief_seconds = 1;

// What base or one variant has measured in the state under way.
struct TurnsInState {
  std::unique_ptr<Sampler> sampler;
  std::vector<float> times;
  std::vector<double> turn_medians;
  std::map<std::string, std::vector<double>> metrics;
  PairedTurns paired;
  double seconds = 0;
};

// Base or one variant of a request, with its results so far.
class GroupMember {
public:
  explicit GroupMember(Runnable own) : runnable(std::move(own)) { record_.trial.run_time = 0; }

  bool has_failed() const { return is_failure(record_.trial.outcome); }
  const Trial& trial() const { return record_.trial; }

  void enter_state(uint32_t index, const State& state,
                   const std::function<std::unique_ptr<Sampler>()>& start) {
    state_index_ = index;
    state_ = &state;
    attempt([&] { now.sampler = start(); });
  }

  // Returns the turn's median, which is unknown if it failed or skipped the state.
  double take_turn(int core) {
    double time = unknown;
    now.seconds += attempt([&] {
      Turn turn = now.sampler->take_turn(samples_in_a_turn, core);
      if (turn.skip_reason) {
        record_.trial.skips.push_back({state_index_, *turn.skip_reason});
        now = {};
        return;
      }
      now.times.insert(now.times.end(), turn.times.begin(), turn.times.end());
      time = now.turn_medians.emplace_back(median(std::move(turn.times)));
      for (const auto& [name, value] : turn.metrics) now.metrics[name].push_back(value);
    });
    return time;
  }

  void leave_state() {
    TurnsInState turns = std::exchange(now, {});
    if (turns.times.empty()) return;
    if (record_.notes.command.empty()) record_.notes.command = turns.sampler->command();
    turns.times.resize(std::min(turns.times.size(), most_samples));
    Measurement& measurement = record_.trial.measurements.emplace_back(Measurement{state_index_});
    measurement.summarize(turns.times);
    Metrics metrics;
    for (const auto& [name, values] : turns.metrics) metrics[name] = median(values);
    if (!metrics.empty()) measurement.metrics = std::make_shared<Metrics>(std::move(metrics));
    record_.samples.push_back(pack({std::move(turns.times)}));
    paired_.push_back(std::move(turns.paired));
  }

  RunResult result() && {
    if (runnable.artifact && !has_failed()) {
      std::vector<const PairedTurns*> turns(paired_.size());
      std::ranges::transform(paired_, turns.begin(), [](const PairedTurns& own) { return &own; });
      pair_with_base(record_.trial, turns);
    }
    return {std::move(record_)};
  }

  Runnable runnable;
  TurnsInState now;

private:
  // Returns the seconds that the work took. A failure leaves no results, so that a variant which is wrong in
  // one state cannot win by the others.
  double attempt(const std::function<void()>& work) {
    const double start = monotonic_seconds();
    try {
      work();
    } catch (const TurnFailure& failure) {
      record_ = {.trial = {.outcome = failure.timed_out ? Outcome::run_timeout : Outcome::run_failed,
                           .run_time = record_.trial.run_time,
                           .message = state_failure_cause(failure.what(), state_->point)},
                 .notes = {.run_log = *failure.log, .command = now.sampler ? now.sampler->command() : ""}};
      now = {};
    }
    const double seconds = monotonic_seconds() - start;
    record_.trial.run_time += seconds;
    return seconds;
  }

  TrialRecord record_;
  std::vector<PairedTurns> paired_;  // One for each of the record's measurements.
  uint32_t state_index_ = 0;
  const State* state_ = nullptr;
};

// One request under way.
class SampledGroup {
public:
  SampledGroup(SampledRunner& runner, const RunRequest& request, std::map<std::string, double>& best_speedups,
               const std::stop_token& stop)
      : runner_(runner), request_(request), best_speedups_(best_speedups), stop_(stop) {
    for (const Runnable& member : request.members) {
      if (member.artifact) variants_.emplace_back(member);
    }
  }

  RunReport run() && {
    for (uint32_t state = 0; state < request_.states.size() && !base_.has_failed(); ++state) measure(state);
    if (variants_.empty()) return {.results = {std::move(base_).result()}};
    if (base_.has_failed()) return {.base_failure = base_.trial().message};
    RunReport report{.base_times = times_by_state(base_.trial(), request_.states.size())};
    for (GroupMember& variant : variants_) report.results.push_back(std::move(variant).result());
    return report;
  }

private:
  using Members = std::vector<GroupMember*>;

  void measure(uint32_t index) {
    const State& state = request_.states[index];
    double& best =
        best_speedups_.try_emplace(state_key(std::to_string(state.subbench), state.point), 1).first->second;
    auto next = variants_.begin();
    do {
      Members present;
      for (; next != variants_.end() && present.size() < runner_.most_at_once(); ++next) {
        if (!next->has_failed()) present.push_back(&*next);
      }
      set_up(index, present);
      while (take_round(present, best)) {
      }
      for (GroupMember* variant : present) {
        if (variant->now.paired.rounds() > 0) best = std::max(best, variant->now.paired.speedup());
        variant->leave_state();
      }
    } while (next != variants_.end() && !base_.has_failed());
    base_.leave_state();
  }

  // Setting up may compile, so all do it side by side, and none takes a turn until the last is ready.
  void set_up(uint32_t index, const Members& present) {
    const State& state = request_.states[index];
    const auto start = [&](GroupMember* member, size_t slot) {
      member->enter_state(index, state,
                          [&] { return runner_.start_in_slot(request_, member->runnable, state, slot); });
    };
    std::vector<std::future<void>> started;
    started.reserve(present.size());
    for (size_t i = 0; i < present.size(); ++i)
      started.push_back(std::async(std::launch::async, start, present[i], i + 1));
    if (!base_.now.sampler) start(&base_, 0);
    for (std::future<void>& one : started) one.get();
  }

  bool wants_turn(const GroupMember& member, double best) const {
    const TurnsInState& now = member.now;
    const size_t turns = now.turn_medians.size();
    if (!now.sampler) return false;
    if (request_.effort == Effort::brief) return turns < brief_turns && now.seconds < brief_seconds;
    // Further turns tell nothing of a program that reports exactly the same time in each.
    if (turns >= brief_turns && std::ranges::min(now.turn_medians) == std::ranges::max(now.turn_medians))
      return false;
    if (turns >= most_turns || now.seconds >= most_seconds_in_a_state) return false;
    const bool is_near = now.paired.rounds() == 0 || now.paired.speedup() > share_of_best_that_is_near * best;
    return turns < fewest_turns || now.seconds < (is_near ? seconds_near_the_best : seconds_far_behind);
  }

  // Returns false once none of them wants another turn. Base goes on for as long as any variant does.
  bool take_round(const Members& present, double best) {
    if (stop_.stop_requested()) throw Interrupted();
    Members round;
    std::ranges::copy_if(present, std::back_inserter(round),
                         [&](const GroupMember* variant) { return wants_turn(*variant, best); });
    // Base takes one turn even if every variant has failed, to show that the card still works.
    const bool is_for_base =
        variants_.empty() ? wants_turn(base_, best) : base_.now.sampler && base_.now.times.empty();
    if (base_.has_failed() || (round.empty() && !is_for_base)) return false;
    if (base_.now.sampler) round.push_back(&base_);
    std::ranges::shuffle(round, random_);
    std::map<GroupMember*, double> times = {{&base_, unknown}};
    for (GroupMember* member : round) times[member] = member->take_turn(core_);
    for (GroupMember* member : round) {
      if (member != &base_) member->now.paired.add(times[member], times[&base_]);
    }
    return true;
  }

  SampledRunner& runner_;
  const RunRequest& request_;
  std::map<std::string, double>& best_speedups_;
  const std::stop_token& stop_;
  GroupMember base_{Runnable{}};
  std::vector<GroupMember> variants_;
  int core_ = request_.card.device.is_cpu ? sched_getcpu() : -1;
  std::mt19937 random_{std::random_device()()};
};

}  // namespace

RunReport measure_in_rounds(SampledRunner& runner, const RunRequest& request,
                            std::map<std::string, double>& best_speedups, const std::stop_token& stop) {
  return SampledGroup(runner, request, best_speedups, stop).run();
}

}  // namespace tunedb
