#include "report/plots/plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/plots/states.hpp"

namespace tunedb {
namespace {

// A bar for each series that has this sub-benchmark or state.
struct BarGroup {
  std::string name;
  std::vector<Bandwidths> bars;
};

void draw_spread(chart::Panel& panel, const Bandwidths& bar, double y, double half, bool as_box) {
  const auto across = [&](double from, double to) { panel.lines.push_back({{{from, y}, {to, y}}, {}, 1}); };
  const auto upright = [&](double x, double reach, double width) {
    panel.lines.push_back({{{x, y - reach}, {x, y + reach}}, {}, width});
  };
  const chart::Colour colour = chart::series_colour(bar.series);
  if (as_box) {
    // One state makes a box of no width, which must still show its series.
    constexpr double least_reach = 0.004;
    const double median = bar.quantile(0.5);
    panel.boxes.push_back({{std::min(bar.quantile(0.25), median - least_reach), y - half},
                           {std::max(bar.quantile(0.75), median + least_reach), y + half},
                           colour});
    upright(median, half, 1.5);
  } else {
    panel.boxes.push_back({{0, y - half}, {bar.mean, y + half}, colour});
  }
  if (bar.states.size() < 2) return;
  across(bar.quantile(0), as_box ? bar.quantile(0.25) : bar.mean);
  across(as_box ? bar.quantile(0.75) : bar.mean, bar.quantile(1));
  upright(bar.quantile(0), half / 2, 1);
  upright(bar.quantile(1), half / 2, 1);
}

chart::Chart bar_page(chart::Chart page, std::span<const BarGroup> groups,
                      const std::vector<std::string>& labels, bool as_box) {
  std::vector<std::string> names;
  std::set<size_t> present;
  size_t slots = 1;
  double widest = 1;  // a cache can serve more than the memory's peak
  for (const BarGroup& group : groups) {
    names.push_back(group.name);
    slots = std::max(slots, group.bars.size());
    for (const Bandwidths& bar : group.bars) {
      present.insert(bar.series);
      widest = std::max(widest, bar.quantile(1));
    }
  }
  const double row_pixels = static_cast<double>(slots) * (groups.size() * slots <= 12 ? 22 : 15) + 10;
  const double slot = (1 - 10 / row_pixels) / static_cast<double>(slots);
  chart::Panel panel{.x = {"Share of peak bandwidth", chart::Unit::percent, false, 0, widest},
                     .y = chart::rows_named(names)};
  for (size_t row = 0; row < groups.size(); ++row) {
    const std::vector<Bandwidths>& bars = groups[row].bars;
    for (size_t i = 0; i < bars.size(); ++i) {
      const Bandwidths& bar = bars[i];
      const double y = static_cast<double>(row) +
                       slot * (static_cast<double>(i) - static_cast<double>(bars.size() - 1) / 2);
      draw_spread(panel, bar, y, 0.45 * slot, as_box);
      std::string text = fmt::format("{:.1f}%", 100 * bar.mean);
      if (i > 0 && known(bar.speedup)) text += fmt::format(" ({:.1f}% of first)", 100 * bar.speedup);
      panel.labels.push_back({{bar.quantile(1), y}, text, chart::Align::left, {7, 0}, {}, true});
    }
  }
  for (const size_t series : present) page.legend.push_back({labels[series], chart::series_colour(series)});
  page.panels.push_back(std::move(panel));
  page.panel_size = {560, row_pixels * static_cast<double>(groups.size())};
  return page;
}

chart::Charts bar_pages(const chart::Chart& blank, std::span<const BarGroup> groups,
                        const std::vector<std::string>& labels, bool as_box) {
  size_t slots = 2;
  for (const BarGroup& group : groups) slots = std::max(slots, group.bars.size());
  return chart::pages_of(groups.size(), std::max<size_t>(1, 72 / slots), [&](size_t first, size_t end) {
    return bar_page(blank, groups.subspan(first, end - first), labels, as_box);
  });
}

std::string full_name_of(const Bandwidths& series) { return series.benchmark + '.' + series.subbench; }

chart::Charts state_bar_pages(std::span<const Bandwidths> subbench, const std::vector<std::string>& labels) {
  std::map<std::string, std::vector<Bandwidths>> by_state;
  std::vector<Point> points;
  for (const Bandwidths& series : subbench) {
    for (const StateBandwidth& state : series.states) {
      std::vector<Bandwidths>& bars = by_state[identity(state.point)];
      if (bars.empty()) points.push_back(state.point);
      const double share = bars.empty() ? unknown : state.bandwidth / bars.front().mean;
      bars.push_back({"", "", series.series, {{{}, state.bandwidth}}, state.bandwidth, share});
    }
  }
  std::ranges::sort(points, [](const Point& a, const Point& b) {
    return std::ranges::lexicographical_compare(a, b, value_precedes);
  });
  const StateNames names = names_of_states(points);
  std::vector<BarGroup> groups;
  groups.reserve(points.size());
  for (size_t i = 0; i < points.size(); ++i)
    groups.push_back({names.distinct[i], by_state[identity(points[i])]});
  const std::string name = full_name_of(subbench.front());
  return bar_pages({name, name, sentences({"Bandwidth of each state", names.common})}, groups, labels, false);
}

}  // namespace

chart::Charts bandwidth_charts(const SpeedOfLight& sol, const SolOptions& options) {
  const std::vector<std::string> labels = sol.labels(options.verbose);
  chart::Charts charts;
  std::vector<BarGroup> groups;
  for_each_group<Bandwidths>(sol.bandwidths, full_name_of, [&](std::span<const Bandwidths> subbench) {
    if (options.states) return chart::append(charts, state_bar_pages(subbench, labels));
    groups.push_back({full_name_of(subbench.front()), {subbench.begin(), subbench.end()}});
  });
  if (options.states) return charts;
  return bar_pages({"", "Speed of light",
                    options.box ? "Least, quartiles and greatest over the states; the figures are means."
                                : "Mean over the states; whiskers from the least to the greatest."},
                   groups, labels, options.box);
}

}  // namespace tunedb
