#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/baseline.hpp"
#include "analysis/verdict.hpp"
#include "model/level.hpp"
#include "model/sweep.hpp"

// How sure a time or a speedup is. Verdicts, races, dispatch tables, histories and the digits that are shown
// all take their errors from here. Each is a standard error, relative to the value.
namespace tunedb {

// What sampling leaves unsure of a measurement's time. Without the samples it comes from the summary, in
// which outliers count too. It is 0 if neither tells.
double error_of_time(const Measurement& measurement, std::span<const float> times = {});
// The error of the speedup that one measurement of a trial gives, where repeats deviate by at least
// `noise_floor`.
double error_of_speedup(const Trial& trial, const Measurement& measurement, double noise_floor,
                        std::span<const float> times = {});
// The median of that error over a variant's measurements.
double typical_error_of_speedup(const Attempts& attempts);
// The median of that over the leading variants, so that a table gives all scores the same digits.
double typical_error_of_scores(const Case& one, std::span<const VariantResult> ranking);

// How far a CPU's speed is assumed to deviate between measurements that did not take turns, given the
// relative noise of their samples, which may be unknown. Repeats within one command do not lessen this.
double wander_of_cpu(double noise);

// The levels of one figure in repeated repeats.
class LevelsOfRepeats {
public:
  void add(const Level& level);
  void add(double value, double error) { add({value, square(value * error)}); }

  double repeats() const { return values_.count; }
  double mean() const { return values_.mean(); }
  // The relative variance between the repeats.
  double spread() const { return values_.variance() / square(mean()); }
  // The least relative variance that the mean can have, given the deviation between repeats that is assumed.
  double least_variance(double noise_floor) const;
  // The error of the mean. The repeats may disagree by more than their own errors allow.
  double error() const;

private:
  Moments values_;
  double sampling_ = 0;
  double wander_ = 0;
};

// How far base's time wandered while sweeps were measured. Base is the same code in every turn, so this is
// the machine's doing, and no smaller difference between two repeats can be believed.
class BaseSpreads {
public:
  // A sweep may be added more than once.
  void add(const Sweep& sweep);
  // A relative standard deviation. It is 0 if base took no turns in that sweep.
  double at(const Sweep& sweep, uint32_t state) const;

private:
  std::map<const Sweep*, std::vector<double>> by_state_;
};

// The value that Student's t exceeds, on either side, with this chance.
double student_t_limit(double chance, double freedom);

// What to multiply a variance by when it was itself estimated, with this many degrees of freedom, so that
// chance exceeds three errors as seldom as if it were known.
double small_sample_factor(double freedom);

}  // namespace tunedb
