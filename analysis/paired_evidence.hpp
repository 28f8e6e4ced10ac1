#pragma once

#include <cstddef>
#include <vector>

#include "analysis/verdict.hpp"

namespace tunedb {

// A test of where some values are centred, which may be asked after every new value.
//
// To show that the centre is above a level, it bets a share of its capital on each value being above it. If
// the values scatter symmetrically about that level or a lower one, the bets are at best fair, and the chance
// that the capital ever grows by a factor of `odds` is at most 1 / odds (Ville's inequality). The scatter may
// have any shape, and may change from value to value.
class BettingTest {
public:
  void add(double value);

  size_t size() const { return values_.size(); }
  // The median; unknown without values.
  double centre() const;
  bool is_above(double level, double odds) const { return wins(level, 1, odds); }
  bool is_below(double level, double odds) const { return wins(level, -1, odds); }
  // The highest level that the centre is shown to be above, and the lowest that it is shown to be below. They
  // are unknown while the values are too few for these odds.
  double lower_bound(double odds) const { return bound(1, odds); }
  double upper_bound(double odds) const { return bound(-1, odds); }

private:
  bool wins(double level, double direction, double odds) const;
  double bound(double direction, double odds) const;

  std::vector<double> values_;
  // For each value, the distance from the level at which a bet is won or lost in full. It is the scatter of
  // the values before it.
  std::vector<double> scales_;
};

// What the pairs of processes so far say of one state, where REF and CMP took turns in random order within
// each pair. It may be asked after every pair. docs/ab.md gives the method.
class PairedEvidence {
public:
  // `states` is how many are judged together. They share one chance of a false alarm.
  PairedEvidence(const VerdictRules& rules, size_t states);

  // `change` is the logarithm of CMP's typical value over REF's. The times are all the samples of the two
  // processes, which show the tail; there are none if another metric is judged.
  void add(double change, std::span<const float> ref_times, std::span<const float> cmp_times);

  size_t pairs() const { return typical_.size(); }
  // Whether further pairs would add nothing, unless there are too few samples to show a tail.
  bool is_settled() const;
  bool lacks_samples() const;
  // Whether the means differ although the typical times do not, which only many samples can prove.
  bool suspects_tail() const;
  // Sets the status, the difference with its interval, and the reason. SLOW means that CMP's value is higher.
  Verdict verdict() const;
  // Whether the verdict is on the means, because only the tail changed.
  bool judges_means() const;

private:
  // Samples of both sides, added up.
  struct Sums {
    double ref = 0;
    double cmp = 0;
    size_t ref_count = 0;
    size_t cmp_count = 0;

    void add(std::span<const float> ref_times, std::span<const float> cmp_times);
    size_t fewer() const { return std::min(ref_count, cmp_count); }
    double log_ratio_of_means() const;
  };

  Status change_in(const BettingTest& test, double odds) const;
  bool is_within(double lowest, double highest) const;
  bool is_hidden_by_noise_floor() const;
  Status change_by_separation() const;

  double upper_margin_;  // These three are logarithms of ratios.
  double lower_margin_;
  double least_change_;  // A change must be proved larger than this.
  double odds_of_typical_;
  double odds_of_others_;  // Those of the means, and those of separation.
  BettingTest typical_;
  BettingTest means_;  // It gets one value for each stretch of pairs that has enough samples.
  // The least and the greatest level of each side's processes.
  double least_ref_ = INFINITY;
  double greatest_ref_ = 0;
  double least_cmp_ = INFINITY;
  double greatest_cmp_ = 0;
  double orders_of_processes_ =
      1;  // In how many ways the two sides' processes could be interleaved by speed.
  Sums stretch_;
  Sums all_;
  // The sum and the sum of squares, over the pairs, of the difference in the mean logarithm of the times.
  double mean_shifts_ = 0;
  double squared_mean_shifts_ = 0;
};

// The logarithm of `cmp` over `ref`, extended to values of any sign: it is positive if `cmp` is the greater.
double log_change(double ref, double cmp);

}  // namespace tunedb
