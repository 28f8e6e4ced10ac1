#include "driver/policies/race.hpp"

#include <algorithm>

#include "analysis/standard_error.hpp"
#include "db/sample_codec.hpp"
#include "driver/policies/state_leaders.hpp"

namespace tunedb {
namespace {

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

void Race::add(const EarlyStopPredictor& predictor, const Baseline& baseline, const Sweep& sweep,
               std::vector<TrialRecord>& group) {
  // One variant's few samples can be close together by luck, so none is taken to be surer than the group's
  // middle.
  std::vector<double> errors(group.size());
  std::ranges::transform(group, errors.begin(), error_of_score);
  const double usual_error = group.empty() ? 0 : median(errors);

  for (size_t i = 0; i < group.size(); ++i) {
    Trial& trial = group[i].trial;
    if (!trial.is_brief || trial.outcome != Outcome::ok || !predictor.is_trained()) continue;
    const auto [log_score, error] = predictor.predict(predictor.partial_score(baseline, {{&sweep, &trial}}));
    if (!known(log_score)) continue;
    entrants_[trial.variant] = {log_score,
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
  const Entrant& own = entrants_.at(variant);
  size_t ahead = 0;
  for (const auto& [label, other] : entrants_) {
    if (other.is_ruled_out) continue;
    to_beat = std::max(to_beat, other.log_score - other.doubt);
    ahead += other.log_score > own.log_score ? 1 : 0;
  }
  return !own.is_ruled_out && (own.log_score + own.doubt >= to_beat || ahead < guaranteed);
}

bool Race::is_contender_in_some_state(const std::string& variant, const std::vector<double>& log_best) const {
  // The doubt is that of a mean over all states, and one state alone is that much less sure.
  const double widening = std::sqrt(static_cast<double>(log_best.size()));
  const Entrant& own = entrants_.at(variant);
  if (own.is_ruled_out) return false;
  for (size_t state = 0; state < std::min(log_best.size(), own.log_speedups.size()); ++state) {
    double to_beat = log_best[state];
    for (const auto& [label, other] : entrants_) {
      if (!other.is_ruled_out && state < other.log_speedups.size())
        to_beat = std::fmax(to_beat, other.log_speedups[state] - widening * other.doubt);
    }
    if (own.log_speedups[state] + widening * own.doubt >= to_beat) return true;
  }
  return false;
}

}  // namespace tunedb
