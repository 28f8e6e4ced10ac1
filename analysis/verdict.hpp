#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/goal.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// One process's timing of a state. Without samples there is only the summary.
struct Repeat {
  Measurement summary;
  Samples samples;
};

inline constexpr double assumed_noise_floor = 0.0015;

// What counts as a change.
struct VerdictRules {
  double margin = 0.01;               // a smaller change is no change
  std::optional<double> noise_floor;  // the least deviation between repeats; 0.15% by default
  Objective objective;                // `compare` judges any other than time by `judge_metric`.
};

// The result of comparing one state on two sides.
struct Verdict {
  Status status = Status::unusable;
  double ref_time = unknown;
  double cmp_time = unknown;
  double ref_noise = unknown;
  double cmp_noise = unknown;
  double diff = unknown;  // cmp_time / ref_time - 1
  double low = unknown;   // its interval
  double high = unknown;
  std::string_view reason;  // why it is ambiguous or unusable, and what would settle it
};

// Each side holds one measurement, or the repeats of `run --repeat`. docs/statistics.md gives the method.
Verdict judge(std::span<const Repeat> ref, std::span<const Repeat> cmp, const VerdictRules& rules);

// Judges two sides by `rules.objective`, a metric of which each measurement gives one value. FAST means
// better, and the verdict's times are the sides' mean values. docs/metrics.md gives the method.
Verdict judge_metric(std::span<const Measurement> ref, std::span<const Measurement> cmp, bool is_maximized,
                     const VerdictRules& rules);

}  // namespace tunedb
