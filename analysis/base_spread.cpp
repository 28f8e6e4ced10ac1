#include "analysis/base_spread.hpp"

#include <algorithm>

#include "model/level.hpp"

namespace tunedb {
namespace {

// The logarithms of base's times in each state. The variants of a group end at the same moment and ran beside
// the same base, so a group counts once.
std::vector<Moments> base_times_of(const Sweep& sweep) {
  std::vector<Moments> log_times(sweep.states.size());
  std::vector<double> last_group(sweep.states.size(), -1);
  for (const Trial& trial : sweep.trials) {
    for (const Measurement& measurement : trial.measurements) {
      const double time = trial.is_base() ? measurement.center : measurement.base_time;
      if (!known(time) || std::exchange(last_group[measurement.state], trial.finished) == trial.finished)
        continue;
      Moments& own = log_times[measurement.state];
      if (own.count == 0) own.pivot = std::log(time);
      own.add(std::log(time));
    }
  }
  return log_times;
}

bool has_base_beside(const Trial& trial) {
  return !trial.measurements.empty() && known(trial.measurements.front().base_time);
}

}  // namespace

void BaseSpreads::add(const Sweep& sweep) {
  const auto [entry, is_new] = by_state_.try_emplace(&sweep);
  if (!is_new || std::ranges::none_of(sweep.trials, has_base_beside)) return;

  Moments within_groups;
  for (const Trial& trial : sweep.trials) {
    if (known(trial.base_spread)) within_groups.add(square(trial.base_spread));
  }
  // A few groups say little about one state, so no state is taken to be steadier than all are on average.
  const std::vector<Moments> log_times = base_times_of(sweep);
  Moments between_groups;
  for (const Moments& state : log_times) {
    if (state.count > 1) between_groups.add(state.variance(), state.count - 1);
  }
  // The mean of nothing is NaN, which fmax passes over.
  const double least_variance = std::fmax(within_groups.mean(), between_groups.mean());
  for (const Moments& state : log_times)
    entry->second.push_back(std::sqrt(std::fmax(state.variance(), least_variance)));
}

double BaseSpreads::at(const Sweep& sweep, uint32_t state) const {
  const std::vector<double>& spreads = by_state_.at(&sweep);
  return state < spreads.size() ? spreads[state] : 0;
}

}  // namespace tunedb
