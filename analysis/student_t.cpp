#include "analysis/standard_error.hpp"

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>

namespace tunedb {

double student_t_limit(double chance, double freedom) {
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return quantile(complement(boost::math::students_t_distribution<double, InDoubles>(freedom), chance / 2));
}

double small_sample_factor(double freedom) {
  constexpr double chance_beyond_three_errors = 0.0027;
  // A quantile takes as long as the rest of a verdict, so each is kept. The last is within 0.3% of its limit.
  thread_local std::array<double, 1001> limits{};
  const auto whole = static_cast<size_t>(std::clamp(freedom, 1.0, limits.size() - 1.0));
  double& limit = limits[whole];
  if (limit == 0) limit = student_t_limit(chance_beyond_three_errors, static_cast<double>(whole));
  return limit * limit / 9;
}

}  // namespace tunedb
