#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/objective.hpp"
#include "model/status.hpp"

namespace tunedb {

// One process's timing of a state. Without samples there is only the summary.
struct Run {
  Measurement summary;
  Samples samples;
};

inline constexpr double assumed_noise_floor = 0.0015;

// What counts as a change.
struct VerdictRules {
  double margin = 0.01;               // a smaller change is no change
  std::optional<double> noise_floor;  // the least deviation between runs; 0.15% by default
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

// Each side holds one run, or the repeats of `run --repeat`. docs/statistics.md gives the method.
Verdict judge(std::span<const Run> ref, std::span<const Run> cmp, const VerdictRules& rules);

}  // namespace tunedb
