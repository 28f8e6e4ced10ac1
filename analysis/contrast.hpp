#pragma once

#include <cmath>

#include "analysis/standard_error.hpp"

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

Contrast contrast_of(const LevelsOfRuns& ref, const LevelsOfRuns& cmp, double noise_floor);

}  // namespace tunedb
