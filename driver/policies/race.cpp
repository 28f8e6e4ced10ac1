#include "driver/policies/race.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/standard_error.hpp"
#include "db/sample_codec.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

constexpr size_t fewest_to_learn_from = 6;
constexpr size_t most_to_learn_from = 20;
constexpr double least_error = 0.002;
// Holds the slope near 1 until the partial scores spread by more than this.
constexpr double slope_prior = 0.02 * 0.02;

constexpr double errors_behind = 3;

// The error of a trial's score. Base's spread is common to the states, so their number does not lessen it.
double error_of_score(const TrialRecord& record) {
  const Trial& trial = record.trial;
  if (trial.measurements.empty()) return 0;
  double variance = 0;
  for (size_t i = 0; i < trial.measurements.size(); ++i) {
    const Samples samples = record.samples[i].times.empty() ? Samples() : unpack(record.samples[i]);
    variance += square(error_of_speedup(trial, trial.measurements[i], 0, samples.times));
  }
  const double error = std::sqrt(variance) / static_cast<double>(trial.measurements.size());
  return known(trial.pairing_error) ? error : std::fmax(error, trial.base_spread);
}

}  // namespace

// A quarter of each sub-benchmark: the heaviest states, and among equals those declared last.
EarlyStopPredictor::EarlyStopPredictor(const Baseline& baseline, bool base_competes, bool needs_all_states) {
  const auto& all = baseline.states();
  std::vector<uint32_t> order(all.size());
  for (uint32_t i = 0; i < order.size(); ++i) order[i] = static_cast<uint32_t>(order.size()) - 1 - i;
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return std::pair(all[i].subbench, -all[i].weight); });
  for_each_group<uint32_t>(
      order, [&](uint32_t i) { return all[i].subbench; },
      [&](std::span<const uint32_t> group) { append(states_, group.first((group.size() + 3) / 4)); });
  std::ranges::sort(states_);
  if (needs_all_states || 2 * states_.size() > all.size()) {
    sees_all_states_ = true;
    states_.resize(all.size());
    std::iota(states_.begin(), states_.end(), 0);
  }
  if (base_competes) learn(1, 1);
}

double EarlyStopPredictor::partial_score(const Baseline& baseline, const Attempts& attempts) const {
  std::vector<Speedup> speedups = baseline.speedups(attempts);
  std::erase_if(speedups,
                [&](const Speedup& one) { return !std::ranges::binary_search(states_, one.state); });
  return speedups.size() == states_.size() ? baseline.score(speedups).score : unknown;
}

void EarlyStopPredictor::learn(double partial, double full) {
  if (!known(partial)) return;
  leaders_.emplace_back(std::log(full), std::log(partial));
  std::ranges::sort(leaders_, std::greater());
  if (leaders_.size() > most_to_learn_from) leaders_.pop_back();
}

bool EarlyStopPredictor::is_trained() const {
  return sees_all_states_ || leaders_.size() >= fewest_to_learn_from;
}

EarlyStopPredictor::Prediction EarlyStopPredictor::predict(double partial) const {
  if (sees_all_states_) return {std::log(partial), least_error};
  const auto count = static_cast<double>(leaders_.size());
  double mean_full = 0;
  double mean_partial = 0;
  for (const auto& [full, part] : leaders_) {
    mean_full += full / count;
    mean_partial += part / count;
  }
  double spread = slope_prior;
  double together = slope_prior;
  for (const auto& [full, part] : leaders_) {
    spread += (part - mean_partial) * (part - mean_partial);
    together += (part - mean_partial) * (full - mean_full);
  }
  const auto line = [&](double part) { return mean_full + together / spread * (part - mean_partial); };
  double squares = 0;
  for (const auto& [full, part] : leaders_) squares += (full - line(part)) * (full - line(part));
  const double error = std::max(least_error, std::sqrt(squares / std::max(1.0, count - 2)));
  const double distance = std::log(partial) - mean_partial;
  return {line(std::log(partial)), error * std::sqrt(1 + 1 / count + distance * distance / spread)};
}

std::vector<double> log_speedups_by_state(const Baseline& baseline, const Attempts& attempts) {
  std::vector<double> by_state(baseline.states().size(), unknown);
  for (const Speedup& one : baseline.speedups(attempts)) by_state[one.state] = std::log(one.speedup);
  return by_state;
}

bool StateLeaders::learn(const Baseline& baseline, const Attempts& attempts) {
  // Among many states, noise alone would always give a smaller gain in one.
  constexpr double real_gain = 0.01;
  const std::vector<double> log_speedups = log_speedups_by_state(baseline, attempts);
  log_best_.resize(log_speedups.size());
  bool gains = false;
  for (size_t state = 0; state < log_speedups.size(); ++state) {
    gains = gains || log_speedups[state] > log_best_[state] + real_gain;
    log_best_[state] = std::fmax(log_best_[state], log_speedups[state]);
  }
  return gains;
}

bool StateLeaders::may_lead(const Baseline& baseline, const Attempts& attempts) const {
  return !std::ranges::equal(log_speedups_by_state(baseline, attempts), log_best_, std::less_equal());
}

void Race::add(const EarlyStopPredictor& predictor, const Baseline& baseline, const Sweep& sweep,
               std::vector<TrialRecord>& group) {
  // One variant's few samples can be close together by luck, so none is taken to be surer than the group's
  // middle.
  std::vector<double> errors = mapped(group, error_of_score);
  const double usual_error = group.empty() ? 0 : median(errors);

  for (size_t i = 0; i < group.size(); ++i) {
    Trial& trial = group[i].trial;
    if (!trial.is_brief || trial.outcome != Outcome::ok || !predictor.is_trained()) continue;
    const auto [log_score, error] = predictor.predict(predictor.partial_score(baseline, {{&sweep, &trial}}));
    if (!known(log_score)) continue;
    estimates_[trial.variant] = {log_score,
                                 errors_behind * std::hypot(error, std::max(errors[i], usual_error)),
                                 baseline.compliance({{&sweep, &trial}}).fit != Fit::meets,
                                 log_speedups_by_state(baseline, {{&sweep, &trial}})};
    trial.outcome = Outcome::dropped;
    trial.message = "it was not measured beyond a few samples";
  }
  std::erase_if(group,
                [](const TrialRecord& r) { return r.trial.is_brief && r.trial.outcome != Outcome::dropped; });
}

bool Race::is_contender(const std::string& variant, const EarlyStopPredictor& predictor,
                        size_t guaranteed) const {
  double to_beat = predictor.log_best();
  const Estimate& estimate = estimates_.at(variant);
  size_t ahead = 0;
  for (const auto& [label, other] : estimates_) {
    if (other.is_ruled_out) continue;
    to_beat = std::max(to_beat, other.log_score - other.doubt);
    ahead += other.log_score > estimate.log_score ? 1 : 0;
  }
  return !estimate.is_ruled_out && (estimate.log_score + estimate.doubt >= to_beat || ahead < guaranteed);
}

bool Race::is_contender_in_some_state(const std::string& variant, const std::vector<double>& log_best) const {
  // The doubt is that of a mean over all states, and one state alone is that much less sure.
  const double widening = std::sqrt(static_cast<double>(log_best.size()));
  const Estimate& estimate = estimates_.at(variant);
  if (estimate.is_ruled_out) return false;
  for (size_t state = 0; state < std::min(log_best.size(), estimate.log_speedups.size()); ++state) {
    double to_beat = log_best[state];
    for (const auto& [label, other] : estimates_) {
      if (!other.is_ruled_out && state < other.log_speedups.size())
        to_beat = std::fmax(to_beat, other.log_speedups[state] - widening * other.doubt);
    }
    if (estimate.log_speedups[state] + widening * estimate.doubt >= to_beat) return true;
  }
  return false;
}

}  // namespace tunedb
