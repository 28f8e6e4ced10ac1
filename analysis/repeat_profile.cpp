#include "analysis/repeat_profile.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/modes.hpp"
#include "analysis/standard_error.hpp"

namespace tunedb {
namespace {

// The variance that drift adds to a measurement's mean, over that of its batch means. It would be a tenth if
// batches were independent, but a ramp takes the whole measurement away from where it began.
constexpr double drift_weight = 0.8;
// Without their order, this much of the samples' deviation is assumed to be drift, up to a share of the time.
constexpr double unseen_drift = 0.6;
constexpr double most_unseen_drift = 0.0035;
// Modes gain and lose weight between repeats, which moves the mean by about this much of their deviation.
constexpr double weight_wander = 0.25;
// The same for a summary, whose deviation may or may not come from modes.
constexpr double unseen_weight_wander = 0.16;
constexpr double assumed_count = 10;  // NVBench's least
constexpr double wander_without_noise = 0.02;
// Samples that are too few to show their scatter are assumed to deviate this much.
constexpr double scatter_at_worst = 0.2;

double unseen_drift_variance(double value, double variance) {
  return std::min(square(unseen_drift) * variance, square(most_unseen_drift * value));
}

// Widens the error of a level for what a few samples cannot tell of their own scatter.
Level for_count(Level level, double count) {
  const double at_worst = square(scatter_at_worst * level.value);
  if (count < 3) {
    level.wander += at_worst / count;
  } else {
    const double widest = count < few_samples ? std::max(level.sampling, at_worst / count) : INFINITY;
    level.sampling = std::min(level.sampling * small_sample_factor(count - 1), widest);
  }
  return level;
}

// The level of one mode of a measurement. `in_order` holds all the measurement's samples, or none if their
// order is lost.
Level level_of_mode(Sorted mode, std::span<const float> in_order) {
  const auto count = static_cast<double>(mode.size());
  // A short measurement cannot tell a few outliers from a second mode, which may hold most of the next
  // measurement.
  const double doubted = std::min(0.4, 2 / std::sqrt(count));
  const double low = quantile(mode, 0.5 - doubted);
  const double high = quantile(mode, 0.5 + doubted);
  const double tick = possible_tick(mode);
  Fences fences = fences_of(mode, tick);
  fences = {std::min(fences.low, low - (high - low)), std::max(fences.high, high + (high - low))};
  Level level = level_within(mode, fences);
  // A few readings of a coarse timer are often equal by chance.
  if (count < few_samples) level.sampling = std::max(level.sampling, square(tick / 2) / count);
  level.wander = unseen_drift_variance(level.value, level.sampling * count);
  if (in_order.empty()) return for_count(level, count);
  const Fences in_mode{std::max<double>(fences.low, mode.front()),
                       std::min<double>(fences.high, mode.back())};
  // A short measurement sees only a part of a slow drift, and cannot tell that part from noise.
  const double shortness = 1 - static_cast<double>(in_order.size()) / count_that_shows_drift;
  level.wander = drift_weight * drift_variance(batches_of(in_order, in_mode)) +
                 std::max(0.0, 3 * shortness) * level.wander;
  return for_count(level, count);
}

Level blend(const std::vector<ModeProfile>& modes, double count) {
  Level whole;
  for (const ModeProfile& mode : modes) whole.value += mode.share * mode.level.value;
  double between = 0;
  for (const ModeProfile& mode : modes) {
    between += mode.share * square(mode.level.value - whole.value);
    whole.sampling += square(mode.share) * mode.level.sampling;
    whole.wander += mode.share * mode.level.wander;
  }
  whole.sampling += between / count;
  whole.wander += square(weight_wander) * between;
  return whole;
}

}  // namespace

Batches batches_of(std::span<const float> in_order, const Fences& fences) {
  Batches batches;
  for (size_t i = 0; i < batches.size(); ++i) {
    batches[i].pivot = std::midpoint(fences.low, fences.high);
    const size_t first = i * in_order.size() / batches.size();
    const size_t end = (i + 1) * in_order.size() / batches.size();
    for (const float time : in_order.subspan(first, end - first)) {
      if (time >= fences.low && time <= fences.high) batches[i].add(time);
    }
  }
  return batches;
}

double drift_variance(const Batches& batches) {
  // The means scatter more than expected half the time, and calling all of that drift would hide changes.
  constexpr double allowance = 2;
  Moments means{batches[0].pivot};
  double within = 0;
  double samples = 0;
  for (const Moments& batch : batches) {
    if (batch.count == 0) continue;
    means.add(batch.mean(), batch.count);
    within += batch.variance() * (batch.count - 1);
    samples += batch.count;
  }
  const auto filled =
      static_cast<double>(std::ranges::count_if(batches, [](auto& b) { return b.count > 0; }));
  if (filled < 2 || samples <= filled) return 0;
  const double between = means.variance() * (samples - 1) / (filled - 1);
  return std::max(0.0, between - allowance * within / (samples - filled)) * filled / samples;
}

bool is_ascending(std::span<const float> values) {
  // Blocks of a fixed size, with no exit from within, become vector instructions.
  constexpr size_t block = 32;
  size_t i = 1;
  for (; i + block <= values.size(); i += block) {
    int rising = 0;
    for (size_t k = 0; k < block; ++k) rising += values[i + k - 1] <= values[i + k] ? 1 : 0;
    if (rising != block) return false;
  }
  for (; i < values.size(); ++i) {
    if (!(values[i - 1] <= values[i])) return false;
  }
  return true;
}

std::optional<RepeatProfile> profile_of_samples(std::span<const float> samples, bool is_in_order) {
  if (samples.empty()) return std::nullopt;
  RepeatProfile profile;
  if (is_ascending(samples)) {
    if (!are_plausible(samples.first(1)) || !are_plausible(samples.last(1))) return std::nullopt;
    profile.given_times = samples;
  } else {
    if (!are_plausible(samples)) return std::nullopt;
    profile.sorted_copy.assign(samples.begin(), samples.end());
    std::ranges::sort(profile.sorted_copy);
    is_in_order = true;
  }
  const Sorted times = profile.times();
  std::vector<Sorted> modes = suspect_modes(times);
  // No ratio can be taken of a mode at zero.
  if (quantile(modes[0], 0.5) == 0) modes = {times};

  Moments plain{times[times.size() / 2]};
  plain.add(times);
  for (const Sorted mode : modes) {
    profile.typical = level_of_mode(mode, is_in_order ? samples : Sorted());
    if (modes.size() > 1) {
      profile.modes.push_back({profile.typical, share_of(mode.size(), times.size()), mode.back()});
    }
  }
  if (modes.size() > 1) profile.typical = blend(profile.modes, plain.count);
  if (!(profile.typical.value > 0)) return std::nullopt;

  profile.count = plain.count;
  profile.is_in_order = is_in_order;
  if (plain.count > 1) profile.noise = std::sqrt(plain.variance()) / plain.mean();
  profile.plain = for_count({plain.mean(), plain.variance() / plain.count}, plain.count);
  profile.plain.wander = profile.typical.wander;
  return profile;
}

std::optional<RepeatProfile> profile_of_summary(const Measurement& summary, bool use_median) {
  const auto is_time = [](double value) { return known(value) && value > 0; };
  const bool is_median = is_time(summary.center) && (use_median || !is_time(summary.mean));
  const double value = is_median ? summary.center : summary.mean;
  if (!is_time(value)) return std::nullopt;

  RepeatProfile profile;
  if (summary.count > 0) profile.count = summary.count;
  const double count = summary.count > 0 ? summary.count : assumed_count;
  profile.typical = {value, 0, square(wander_without_noise * value)};
  if (known(summary.noise) && summary.noise >= 0) {
    profile.noise = summary.noise;
    const double variance = square(summary.noise * value);
    profile.typical.sampling = variance / count;
    // A median jumps from mode to mode and from tick to tick, which is about a deviation.
    profile.typical.wander =
        is_median ? variance
                  : std::max(unseen_drift_variance(value, variance), square(unseen_weight_wander) * variance);
  }
  profile.plain = profile.typical = for_count(profile.typical, count);
  return profile;
}

}  // namespace tunedb
