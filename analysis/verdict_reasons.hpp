#pragma once

#include <string_view>

// Each is "cause; what would settle it". docs/statistics.md explains them.
namespace tunedb::reason {

inline constexpr std::string_view no_timing = "no usable timing on one side; run that state again";
inline constexpr std::string_view no_metric =
    "one side has no number for the metric; `tunedb show` lists the metrics";
inline constexpr std::string_view few_samples = "fewer than 5 samples; rerun with `--repeat 5`";
inline constexpr std::string_view noisy = "noisy samples; take more of them, as with `--repeat 5`";
inline constexpr std::string_view drift =
    "times drift within a measurement; lock the clocks, or rerun with `--repeat 5`";
inline constexpr std::string_view order_lost = "sorted samples may hide drift; rerun with `--repeat 5`";
inline constexpr std::string_view summary_only =
    "a summary is too little to tell; compare files that hold the samples";
inline constexpr std::string_view near_margin =
    "too close to the margin; rerun with `--repeat 5`, or set `--margin`";
inline constexpr std::string_view noise_floor =
    "the noise floor hides it; rerun with `--repeat 5` or more, or set `--margin`";
inline constexpr std::string_view base_wandered =
    "base's own time wandered as much; `tunedb ab` measures both sides in turns";
inline constexpr std::string_view cpu_wanders =
    "a CPU's speed can wander as much; `tunedb ab` measures both sides in turns";
inline constexpr std::string_view few_repeats =
    "too few repeats to know their spread; rerun with `--repeat 5`";
inline constexpr std::string_view repeats_differ =
    "repeats disagree; lock the clocks, raise `--repeat`, or set `--margin`";
inline constexpr std::string_view clocks_differ = "the sides had different clocks; lock the clocks";
inline constexpr std::string_view tail = "the outliers changed; look with `tunedb distribution`";
inline constexpr std::string_view mode_weights =
    "the modes' weights changed; look with `tunedb distribution`, or rerun with `--repeat 5`";
inline constexpr std::string_view modes_differ =
    "the modes do not match; look with `tunedb distribution`, or rerun with `--repeat 5`";

// These are of states that were measured in turns. docs/ab.md explains them.
inline constexpr std::string_view out_of_time = "the time was up; raise `--time-limit`, or set `--margin`";
inline constexpr std::string_view tail_changed = "the tail changed; the figures are those of the means";
inline constexpr std::string_view tail_suspected = "the tail may have changed; raise `--time-limit`";
inline constexpr std::string_view below_noise_floor = "the noise floor hides it; lower `--noise-floor`";
inline constexpr std::string_view no_objective = "a side does not report that metric; check `--objective`";

}  // namespace tunedb::reason
