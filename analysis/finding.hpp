#pragma once

#include <cmath>
#include <span>
#include <string_view>

#include "analysis/repeat_profile.hpp"
#include "analysis/standard_error.hpp"
#include "analysis/verdict.hpp"

// Comparing the profiles of two sides: their typical times, their modes and their tails.
namespace tunedb {

// One figure on both sides of a comparison, and the error of their ratio.
struct Contrast {
  double ref = 0;
  double cmp = 0;
  double error = 0;  // of the ratio's logarithm

  double diff() const { return cmp / ref - 1; }
  // Three errors either way.
  double low() const { return cmp / ref * std::exp(-3 * error) - 1; }
  double high() const { return cmp / ref * std::exp(3 * error) - 1; }

  bool is_change(double margin) const { return std::abs(diff()) > margin && (low() > 0 || high() < 0); }
  // Less proof is asked for here: a wrong SAME is a change that barely exceeds the margin.
  bool is_within(double margin) const { return std::abs(diff()) + 0.7 * error <= margin; }
};

Contrast contrast_of(const LevelsOfRepeats& ref, const LevelsOfRepeats& cmp, double noise_floor);

// The repeats of one side; never none.
using RepeatProfiles = std::span<const RepeatProfile>;

// The number of modes, if every measurement has the same several; otherwise 0.
size_t common_modes(RepeatProfiles ref, RepeatProfiles cmp);
double mean_share(RepeatProfiles side, size_t mode);

// The most that any mode's share differs between the sides; 0 if no measurement has several.
double weight_shift(RepeatProfiles ref, RepeatProfiles cmp);
// The largest observed shift that rules out a true one of 0.25.
double tolerable_weight_shift(RepeatProfiles ref, RepeatProfiles cmp);

// Whether outliers add clearly more to the mean on one side than on the other.
bool tail_changed(RepeatProfiles ref, RepeatProfiles cmp, double margin);

// The verdict in one unit: seconds, or clock cycles.
struct Finding {
  Status status = Status::ambiguous;
  Contrast contrast;        // the one that it rests on
  std::string_view reason;  // if it is ambiguous
};

Finding assess(RepeatProfiles ref, RepeatProfiles cmp, const VerdictRules& rules);

}  // namespace tunedb
