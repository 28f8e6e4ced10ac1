#include "analysis/metric_verdict.hpp"

#include <algorithm>

#include "analysis/student_t.hpp"
#include "analysis/verdict_reasons.hpp"
#include "model/level.hpp"

namespace tunedb {
namespace {

// Without repeats, a metric is taken to be as sure as the time of its run, but no less sure than this.
constexpr double largest_assumed_error = 0.035;

// One side's values of a metric.
struct MetricRuns {
  Moments finite;
  double infinite = 0;       // The sum of the values that are not finite.
  double time_variance = 0;  // The largest relative variance of a run's time.

  MetricRuns(std::span<const Measurement> runs, std::string_view metric) {
    for (const Measurement& run : runs) {
      const std::optional<double> value = value_of(run, metric);
      if (value && !known(*value)) infinite += *value;
      if (!value || !known(*value)) continue;
      if (finite.count == 0) finite.pivot = *value;
      finite.add(*value);
      if (run.count > 0) time_variance = std::fmax(time_variance, square(run.noise) / run.count);
    }
  }

  double mean() const { return infinite != 0 ? infinite : finite.count > 0 ? finite.mean() : unknown; }
  double noise() const {
    return finite.count > 1 ? std::sqrt(finite.variance()) / std::abs(mean()) : unknown;
  }
};

// The standard error of the difference between two finite means.
double error_of_difference(const MetricRuns& ref, const MetricRuns& cmp, const VerdictRules& rules) {
  if (is_from_compiler(rules.objective.metric)) return 0;
  const double freedom = ref.finite.count + cmp.finite.count - 2;
  double assumed = 0;
  double apart = 0;
  double pooled = 0;
  for (const MetricRuns* side : {&ref, &cmp}) {
    const Moments& values = side->finite;
    const double of_time = freedom < 2 ? std::min(side->time_variance, square(largest_assumed_error)) : 0;
    assumed += (of_time + square(rules.noise_floor.value_or(assumed_noise_floor))) * square(side->mean()) /
               values.count;
    apart += values.variance() / values.count;
    pooled += values.variance() * (values.count - 1) / std::max(1.0, freedom);
  }
  // Repeats that agree to the last bit show that the metric has no noise.
  if (freedom > 0 && apart == 0 && !rules.noise_floor) return 0;
  const double measured = std::max(apart, pooled * (1 / ref.finite.count + 1 / cmp.finite.count));
  return std::sqrt(std::max(assumed, measured * small_sample_factor(std::max(2.0, freedom))));
}

}  // namespace

Verdict judge_metric(std::span<const Measurement> ref, std::span<const Measurement> cmp, bool is_maximized,
                     const VerdictRules& rules) {
  const MetricRuns before(ref, rules.objective.metric);
  const MetricRuns after(cmp, rules.objective.metric);
  Verdict verdict{.ref_time = before.mean(),
                  .cmp_time = after.mean(),
                  .ref_noise = before.noise(),
                  .cmp_noise = after.noise()};
  if (std::isnan(before.mean()) || std::isnan(after.mean())) {
    verdict.reason = reason::no_metric;
    return verdict;
  }
  const bool is_equal = before.mean() == after.mean();
  const double change = is_equal ? 0 : after.mean() - before.mean();
  const double error =
      known(before.mean()) && known(after.mean()) ? error_of_difference(before, after, rules) : 0;
  const double unit = known(before.mean()) ? std::abs(before.mean()) : 0;
  if (unit > 0) {
    verdict.diff = change / unit;
    verdict.low = (change - 3 * error) / unit;
    verdict.high = (change + 3 * error) / unit;
  } else if (is_equal) {
    verdict.diff = 0;
  }
  const double runs = before.finite.count + after.finite.count;
  if (std::abs(change) > std::max(rules.margin * unit, 3 * error)) {
    verdict.status = (change > 0) == is_maximized ? Status::fast : Status::slow;
  } else if ((is_equal && runs <= 2) || std::abs(change) + 0.7 * error <= rules.margin * unit) {
    verdict.status = Status::same;
  } else {
    verdict.status = Status::ambiguous;
    verdict.reason = runs < 4 ? reason::few_runs : reason::runs_differ;
  }
  return verdict;
}

}  // namespace tunedb
