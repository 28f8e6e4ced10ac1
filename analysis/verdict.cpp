#include "analysis/verdict.hpp"

#include <algorithm>
#include <vector>

#include "analysis/finding.hpp"
#include "analysis/standard_error.hpp"
#include "analysis/verdict_reasons.hpp"
#include "model/level.hpp"

namespace tunedb {
namespace {

// The most that every measurement on both sides can offer, so that like is compared with like.
enum class Basis { samples, means, medians };

using Repeats = std::span<const Repeat>;

template <class Predicate>
bool any_repeat(Repeats ref, Repeats cmp, const Predicate& holds) {
  return std::ranges::any_of(ref, holds) || std::ranges::any_of(cmp, holds);
}

Basis basis_of(Repeats ref, Repeats cmp) {
  const auto has_only_median = [](const Repeat& repeat) {
    return repeat.samples.times.empty() && !(repeat.summary.mean > 0) && repeat.summary.center > 0;
  };
  const auto has_only_mean = [](const Repeat& repeat) {
    return repeat.samples.times.empty() && repeat.summary.mean > 0;
  };
  if (any_repeat(ref, cmp, has_only_median)) return Basis::medians;
  return any_repeat(ref, cmp, has_only_mean) ? Basis::means : Basis::samples;
}

std::optional<RepeatProfile> profile_of(const Repeat& repeat, Basis basis) {
  const std::vector<float>& times = repeat.samples.times;
  if (basis == Basis::samples) return profile_of_samples(times, !repeat.samples.clocks.empty());
  if (!are_plausible(times)) return std::nullopt;
  Measurement summary = repeat.summary;
  if (!times.empty()) {
    summary.summarize(times);
    summary.center = median(times);
  }
  return profile_of_summary(summary, basis == Basis::medians);
}

std::optional<RepeatProfile> profile_of_cycles(const Repeat& repeat,
                                               std::vector<std::vector<float>>& storage) {
  std::vector<float>& cycles = storage.emplace_back(repeat.samples.times.size());
  std::ranges::transform(repeat.samples.times, repeat.samples.clocks, cycles.begin(), std::multiplies<>());
  return profile_of_samples(cycles, true);
}

// A measurement without a usable timing is left out.
template <class ProfileOf>
std::vector<RepeatProfile> profiles_of(Repeats repeats, const ProfileOf& profile_of_repeat) {
  std::vector<RepeatProfile> profiles;
  for (const Repeat& repeat : repeats) {
    if (std::optional<RepeatProfile> profile = profile_of_repeat(repeat))
      profiles.push_back(std::move(*profile));
  }
  return profiles;
}

// Whether every sample has a clock, and the repeats' mean clocks differ enough to bear on a verdict.
bool clocks_matter(Repeats ref, Repeats cmp, double margin) {
  const auto lacks_clocks = [](const Repeat& repeat) {
    const std::vector<float>& clocks = repeat.samples.clocks;
    return clocks.empty() || clocks.size() != repeat.samples.times.size() ||
           !std::ranges::all_of(clocks, [](float clock) { return clock > 0 && known(clock); });
  };
  if (any_repeat(ref, cmp, lacks_clocks)) return false;
  const double first = mean(ref[0].samples.clocks);
  return any_repeat(ref, cmp, [&](const Repeat& repeat) {
    return std::abs(mean(repeat.samples.clocks) / first - 1) > margin / 20;
  });
}

std::optional<Finding> assess_cycles(Repeats ref, Repeats cmp, const VerdictRules& rules) {
  if (!clocks_matter(ref, cmp, rules.margin)) return std::nullopt;
  std::vector<std::vector<float>> storage;
  const auto in_cycles = [&](const Repeat& repeat) { return profile_of_cycles(repeat, storage); };
  const std::vector<RepeatProfile> before = profiles_of(ref, in_cycles);
  const std::vector<RepeatProfile> after = profiles_of(cmp, in_cycles);
  if (before.empty() || after.empty()) return std::nullopt;
  return assess(before, after, rules);
}

double mean_of(RepeatProfiles side, double (*figure)(const RepeatProfile&)) {
  if (side.empty()) return unknown;
  double sum = 0;
  for (const RepeatProfile& repeat : side) sum += figure(repeat);
  return sum / static_cast<double>(side.size());
}

double noise_of(const RepeatProfile& repeat) { return repeat.noise; }
double time_of(const RepeatProfile& repeat) { return repeat.typical.value; }
double plain_time_of(const RepeatProfile& repeat) { return repeat.plain.value; }

void cover(Verdict& verdict, double diff) {
  verdict.low = std::min(verdict.low, diff);
  verdict.high = std::max(verdict.high, diff);
}

void set_ambiguous(Verdict& verdict, std::string_view reason) {
  verdict.status = Status::ambiguous;
  verdict.reason = reason;
}

// Time follows the clock in a compute-bound kernel and cycles follow it in a memory-bound one.
// Which this is, nobody has said, so both must agree.
void weigh_cycles(Verdict& verdict, const Finding& cycles, double margin) {
  cover(verdict, cycles.contrast.low());
  cover(verdict, cycles.contrast.high());
  const bool are_apart = std::abs(cycles.contrast.diff() - verdict.diff) > margin / 2;
  if (verdict.status == Status::ambiguous) {
    if (are_apart && verdict.reason != reason::repeats_differ) verdict.reason = reason::clocks_differ;
  } else if (cycles.status != verdict.status) {
    set_ambiguous(verdict, are_apart || cycles.reason.empty() ? reason::clocks_differ : cycles.reason);
  }
}

// An interval must not say more, or less, than the status does.
void fit_interval_to_status(Verdict& verdict, double margin) {
  if (verdict.status == Status::same) {
    verdict.low = std::max(verdict.low, -margin);
    verdict.high = std::min(verdict.high, margin);
  } else if (verdict.status == Status::ambiguous) {
    if (std::abs(verdict.diff) > margin) cover(verdict, 0);
    if (verdict.low > -margin && verdict.high < margin) cover(verdict, std::copysign(margin, verdict.diff));
  }
}

// Without repeats, a metric is taken to be as sure as the time of its measurement, but no less sure than
// this.
constexpr double largest_assumed_error = 0.035;

// One side's values of a metric.
struct MetricRepeats {
  Moments finite;
  double infinite = 0;       // The sum of the values that are not finite.
  double time_variance = 0;  // The largest relative variance of a measurement's time.

  MetricRepeats(std::span<const Measurement> repeats, std::string_view metric) {
    for (const Measurement& repeat : repeats) {
      const std::optional<double> value = value_of(repeat, metric);
      if (value && !known(*value)) infinite += *value;
      if (!value || !known(*value)) continue;
      if (finite.count == 0) finite.pivot = *value;
      finite.add(*value);
      if (repeat.count > 0) time_variance = std::fmax(time_variance, square(repeat.noise) / repeat.count);
    }
  }

  double mean() const { return infinite != 0 ? infinite : finite.count > 0 ? finite.mean() : unknown; }
  double noise() const {
    return finite.count > 1 ? std::sqrt(finite.variance()) / std::abs(mean()) : unknown;
  }
};

// The standard error of the difference between two finite means.
double error_of_difference(const MetricRepeats& ref, const MetricRepeats& cmp, const VerdictRules& rules) {
  if (is_from_compiler(rules.objective.metric)) return 0;
  const double freedom = ref.finite.count + cmp.finite.count - 2;
  double assumed = 0;
  double apart = 0;
  double pooled = 0;
  for (const MetricRepeats* side : {&ref, &cmp}) {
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

Verdict judge(Repeats ref, Repeats cmp, const VerdictRules& rules) {
  const auto in_seconds = [basis = basis_of(ref, cmp)](const Repeat& repeat) {
    return profile_of(repeat, basis);
  };
  const std::vector<RepeatProfile> before = profiles_of(ref, in_seconds);
  const std::vector<RepeatProfile> after = profiles_of(cmp, in_seconds);
  Verdict verdict{.ref_noise = mean_of(before, noise_of), .cmp_noise = mean_of(after, noise_of)};
  if (before.empty() || after.empty()) {
    verdict.ref_time = mean_of(before, time_of);
    verdict.cmp_time = mean_of(after, time_of);
    verdict.reason = reason::no_timing;
    return verdict;
  }

  const Finding time = assess(before, after, rules);
  verdict.status = time.status;
  verdict.reason = time.reason;
  verdict.ref_time = time.contrast.ref;
  verdict.cmp_time = time.contrast.cmp;
  verdict.diff = time.contrast.diff();
  verdict.low = time.contrast.low();
  verdict.high = time.contrast.high();
  if (time.reason == reason::tail)
    cover(verdict, mean_of(after, plain_time_of) / mean_of(before, plain_time_of) - 1);
  if (const std::optional<Finding> cycles = assess_cycles(ref, cmp, rules))
    weigh_cycles(verdict, *cycles, rules.margin);

  const auto is_short = [](const RepeatProfile& repeat) { return repeat.count < few_samples; };
  if (verdict.status == Status::ambiguous &&
      (std::ranges::any_of(before, is_short) || std::ranges::any_of(after, is_short)))
    verdict.reason = reason::few_samples;
  fit_interval_to_status(verdict, rules.margin);
  return verdict;
}

Verdict judge_metric(std::span<const Measurement> ref, std::span<const Measurement> cmp, bool is_maximized,
                     const VerdictRules& rules) {
  const MetricRepeats before(ref, rules.objective.metric);
  const MetricRepeats after(cmp, rules.objective.metric);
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
  const double repeats = before.finite.count + after.finite.count;
  if (std::abs(change) > std::max(rules.margin * unit, 3 * error)) {
    verdict.status = (change > 0) == is_maximized ? Status::fast : Status::slow;
  } else if ((is_equal && repeats <= 2) || std::abs(change) + 0.7 * error <= rules.margin * unit) {
    verdict.status = Status::same;
  } else {
    verdict.status = Status::ambiguous;
    verdict.reason = repeats < 4 ? reason::few_repeats : reason::repeats_differ;
  }
  return verdict;
}

}  // namespace tunedb
