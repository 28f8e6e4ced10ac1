#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "model/level.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// The samples within some fences in each tenth of a measurement. A tenth may hold none.
using Batches = std::array<Moments, 10>;
Batches batches_of(std::span<const float> in_order, const Fences& fences);

// The variance of the batches' means that sampling does not explain.
double drift_variance(const Batches& batches);

// Fewer than this say little of their own scatter.
inline constexpr double few_samples = 5;
// A shorter measurement is assumed to hide some drift.
inline constexpr double count_that_shows_drift = 100;

// What a comparison needs to know of one mode of a measurement.
struct ModeProfile {
  Level level;
  double share = 0;
  double slowest = 0;  // its last sample
};

// All that a verdict uses of one measurement.
struct RepeatProfile {
  double count = unknown;
  double noise = unknown;
  bool is_in_order = false;
  Level typical;                   // the mean without outliers
  Level plain;                     // and with them
  std::vector<ModeProfile> modes;  // none unless there are several
  std::vector<float> sorted_copy;  // kept only if the samples were not sorted
  Sorted given_times;

  // Empty for a summary.
  Sorted times() const { return sorted_copy.empty() ? given_times : Sorted(sorted_copy); }
};

// Whether the values ascend. One that is NaN makes them not.
bool is_ascending(std::span<const float> values);

// Nothing if the samples cannot be durations, or are all but zero. Ascending samples are taken to have lost
// their order unless `is_in_order`; they are not copied, so they must outlive the profile.
std::optional<RepeatProfile> profile_of_samples(std::span<const float> samples, bool is_in_order);

// From the mean, or from the median if that is asked for or all that there is.
std::optional<RepeatProfile> profile_of_summary(const Measurement& summary, bool use_median);

}  // namespace tunedb
