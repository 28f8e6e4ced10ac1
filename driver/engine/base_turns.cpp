#include "driver/engine/base_turns.hpp"

#include <algorithm>

#include "util/ranges.hpp"

namespace tunedb {
namespace {

constexpr double most_share_of_base = 0.1;
constexpr double change_that_is_wander = 0.01;
constexpr int steady_turns_needed = 16;

}  // namespace

bool BaseTurns::is_due(const std::vector<State>& states, double now) const {
  if (!std::ranges::all_of(times_in(states), known)) return true;
  if (!has_variants_since_turn_) return false;
  if (wanders() || now - last_turn_ > recheck_interval_) return true;
  const double with_another_turn = base_seconds_ + turn_seconds_;
  return with_another_turn <= most_share_of_base * (with_another_turn + variant_seconds_);
}

std::vector<double> BaseTurns::times_in(const std::vector<State>& states) const {
  return mapped(states, [&](const State& state) {
    const auto found = latest_by_state_.find(state.key());
    return found == latest_by_state_.end() ? unknown : found->second;
  });
}

void BaseTurns::add_turn(const std::vector<State>& states, const std::vector<double>& times, double seconds,
                         double now) {
  // A slow drift adds up until it counts, however close together the turns are.
  change_since_move_ += mean_log_ratio(times, times_in(states));
  const bool has_moved = std::abs(change_since_move_) > change_that_is_wander;
  if (has_moved) change_since_move_ = 0;
  turns_until_steady_ = has_moved ? steady_turns_needed : std::max(0, turns_until_steady_ - 1);
  for (size_t i = 0; i < states.size(); ++i) {
    if (known(times[i])) latest_by_state_[states[i].key()] = times[i];
  }
  if (seconds > 0) turn_seconds_ = seconds;
  // The turns of a wandering base are not made up for later.
  base_seconds_ = wanders() ? 0 : base_seconds_ + seconds;
  if (wanders()) variant_seconds_ = 0;
  last_turn_ = now;
  has_variants_since_turn_ = false;
}

void BaseTurns::add_variants(double seconds) {
  variant_seconds_ += seconds;
  has_variants_since_turn_ = true;
}

std::vector<double> times_by_state(const Trial& trial, size_t states) {
  std::vector<double> times(states, unknown);
  for (const Measurement& measurement : trial.measurements) times[measurement.state] = measurement.center;
  return times;
}

double mean_log_ratio(const std::vector<double>& later, const std::vector<double>& earlier) {
  double sum = 0;
  double count = 0;
  for (size_t i = 0; i < std::min(later.size(), earlier.size()); ++i) {
    const double log_ratio = std::log(later[i] / earlier[i]);
    if (!known(log_ratio)) continue;
    sum += log_ratio;
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

}  // namespace tunedb
