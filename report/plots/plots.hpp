#pragma once

#include "analysis/baseline.hpp"
#include "analysis/comparison.hpp"
#include "analysis/history.hpp"
#include "analysis/pareto.hpp"
#include "report/chart/chart.hpp"
#include "report/measured.hpp"
#include "report/reports.hpp"
#include "util/regex.hpp"

// The charts of results. Each function gives none if there is nothing to show.
namespace tunedb {

// `analyze --plot`: the best variants and base, each with its least and greatest speedup.
chart::Charts leaderboard_charts(const Case& one, const Baseline& baseline, size_t top);
// `analyze --progress-plot`: the best score against the number of variants tried.
chart::Charts progress_charts(const Case& one, const Baseline& baseline);
// `analyze --build-time-plot`.
chart::Charts build_time_charts(const Case& one, const Baseline& baseline);

// Named and titled after the case.
chart::Chart blank_chart_of(const Case& one, std::string subtitle);

// `analyze --coverage-plot`: a line for each variant through its parameters, coloured by its score.
chart::Charts coverage_charts(const Case& one, const Baseline& baseline);
// `analyze --pair-plot`: the best score for each pair of values of each pair of parameters.
chart::Charts pair_charts(const Case& one, const Baseline& baseline);

// `analyze --variants-pdf`: densities, with their modes marked.
chart::Charts density_charts(const Case& one, const Baseline& baseline, const Regex& labels);
// `analyze --variants-ratio`: base's time over the variant's, quantile by quantile.
chart::Charts ratio_charts(const Case& one, const Baseline& baseline, const Regex& labels);

// Every variant by two objectives, with steps through those that no other beats in both.
chart::Charts pareto_charts(const Case& one, const StateFilter& filter, const ObjectivePair& objectives);

// None if there are no samples.
chart::Charts sample_charts(const std::string& title, const Samples& samples);
// `distribution --plot`: a row for each measurement of one sub-benchmark.
chart::Charts sample_charts(const std::string& title, const std::vector<Measured>& measurements);

// `compare --plot`: for each sub-benchmark, each state's change in time with its interval and verdict.
// States that differ by less than `threshold` are left out.
chart::Charts difference_charts(const Comparisons& comparisons, double threshold = 0);

// `compare --plot-along`: both sides' times against an axis, for each sub-benchmark that has it.
chart::Charts charts_along(const Comparisons& comparisons, const std::string& axis);

// For each sub-benchmark, a panel for each state with its times, its levels and the commits between those.
// The states that changed come first.
chart::Charts history_charts(const History& history);

// `sol --plot`: bars or boxes for each sub-benchmark, or bars for each state.
chart::Charts bandwidth_charts(const SpeedOfLight& sol, const SolOptions& options);

}  // namespace tunedb
