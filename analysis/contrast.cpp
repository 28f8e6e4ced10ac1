#include "analysis/contrast.hpp"

#include "analysis/student_t.hpp"

namespace tunedb {
namespace {

// Keeps an interval finite; three of these are a factor of 160,000.
constexpr double largest_error = 4;
constexpr double widest_usual_spread = 0.035;

double measured_variance(const LevelsOfRuns& ref, const LevelsOfRuns& cmp) {
  const double freedom = ref.runs() + cmp.runs() - 2;
  if (freedom == 0) return 0;
  const double pooled = (ref.spread() * (ref.runs() - 1) + cmp.spread() * (cmp.runs() - 1)) / freedom;
  // Pooling would understate the error where the side with fewer runs is the noisier.
  const double apart = ref.spread() / ref.runs() + cmp.spread() / cmp.runs();
  const double per_spread = 1 / ref.runs() + 1 / cmp.runs();
  const double variance = std::max(pooled * per_spread, apart);
  // One degree of freedom would multiply the error by 79, and hide even a doubling.
  const double ceiling =
      std::max(square(widest_usual_spread) * per_spread, variance * small_sample_factor(2));
  return std::min(variance * small_sample_factor(freedom), ceiling);
}

}  // namespace

Contrast contrast_of(const LevelsOfRuns& ref, const LevelsOfRuns& cmp, double noise_floor) {
  const double least = ref.least_variance(noise_floor) + cmp.least_variance(noise_floor);
  const double error = std::sqrt(std::max(least, measured_variance(ref, cmp)));
  return {ref.mean(), cmp.mean(), error < largest_error ? error : largest_error};
}

}  // namespace tunedb
