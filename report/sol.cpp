#include "report/reports.hpp"

#include <algorithm>

#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

void write_states(const SpeedOfLight& sol, const std::vector<std::string>& labels, Output& out) {
  out.columns({{"benchmark"},
               {"subbench"},
               {"series", "Series"},
               {"axes", "Axes", Style::axes},
               {"bandwidth", "Of peak", Style::percent}});
  const auto name_of = [](const Bandwidths& series) { return series.benchmark + '.' + series.subbench; };
  for_each_group<Bandwidths>(sol.bandwidths, name_of, [&](std::span<const Bandwidths> group) {
    out.heading(name_of(group.front()));
    for (const Bandwidths& series : group) {
      for (const StateBandwidth& state : series.states)
        out.row({series.benchmark, series.subbench, labels[series.series], state.point, state.bandwidth});
    }
  });
}

void write_speedups(const SpeedOfLight& sol, const std::vector<std::string>& labels, Output& out) {
  std::vector<const Bandwidths*> later;
  for (size_t i = 1; i < sol.bandwidths.size(); ++i) {
    const Bandwidths& series = sol.bandwidths[i];
    const Bandwidths& before = sol.bandwidths[i - 1];
    if (series.benchmark == before.benchmark && series.subbench == before.subbench && known(series.speedup))
      later.push_back(&series);
  }
  if (later.empty()) return;
  std::ranges::stable_sort(later, std::greater(), &Bandwidths::speedup);
  out.heading("Speedup over " + labels.front());
  out.columns({{"", "Benchmark"}, {"", "Sub-benchmark"}, {"", "Series"}, {"", "Speedup", Style::score}});
  for (const Bandwidths* series : later)
    out.row({series->benchmark, series->subbench, labels[series->series], series->speedup});
}

}  // namespace

SpeedOfLight speed_of_light(const Query& query, const SolOptions& options) {
  SpeedOfLight sol;
  query.for_each_benchmark([&](const std::vector<Sweep>& sweeps) {
    const auto chooses_size = [&](const Subbench& subbench) {
      return std::ranges::any_of(subbench.axes, [&](const Axis& axis) {
        return is_size(axis.name) && filter_for(query.selection.axes, axis.name);
      });
    };
    sol.add(sweeps, query.selection,
            options.states || std::ranges::any_of(sweeps.front().subbenches, chooses_size), query.narrow);
  });
  if (sol.bandwidths.empty()) {
    throw Error(
        "no share of peak bandwidth is recorded for {}; that needs a GPU benchmark that declares its bytes",
        one_line(join(sol.without_bandwidth, ", ")));
  }
  for (const std::string& name : sol.without_bandwidth)
    log::warn("{} reports no bandwidth, and is left out", name);
  return sol;
}

void write_sol(const SpeedOfLight& sol, const SolOptions& options, Output& out) {
  const std::vector<std::string> labels = sol.labels(options.verbose);
  if (options.states) return write_states(sol, labels, out);
  const auto in_box = [&](const char* heading) { return options.box ? heading : ""; };
  out.heading("Bandwidth as a share of peak");
  out.columns({{"benchmark", "Benchmark"},
               {"subbench", "Sub-benchmark"},
               {"series", "Series"},
               {"states", "States", Style::count},
               {"bandwidth", "Mean", Style::percent},
               {"min", "Min", Style::percent},
               {"q1", in_box("Q1"), Style::percent},
               {"median", in_box("Median"), Style::percent},
               {"q3", in_box("Q3"), Style::percent},
               {"max", "Max", Style::percent},
               {"speedup"}});
  for (const Bandwidths& series : sol.bandwidths) {
    out.row({series.benchmark, series.subbench, labels[series.series], count_cell(series.states.size()),
             series.mean, series.quantile(0), series.quantile(0.25), series.quantile(0.5),
             series.quantile(0.75), series.quantile(1), series.speedup});
  }
  if (out.is_for_people()) write_speedups(sol, labels, out);
}

}  // namespace tunedb
