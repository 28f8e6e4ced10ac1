
#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/density.hpp"
#include "report/measured.hpp"
#include "report/plots/plots.hpp"
#include "report/plots/states.hpp"
#include "util/log.hpp"
#include "util/parallel.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

using Founds = std::vector<Baseline::Found>;

// A variant's sorted samples in one state. They are of one card, since two would look like two modes.
struct PooledTimes {
  std::vector<float> times;
  uint32_t card = 0;
};

// On the given card, or else on the first that has the state.
PooledTimes pooled_times(const Founds& all, uint32_t state, std::optional<uint32_t> card = std::nullopt) {
  PooledTimes pooled;
  for (const Baseline::Found& found : std::ranges::equal_range(all, state, {}, &Baseline::Found::state)) {
    if (card.value_or(found.card) != found.card) continue;
    const std::vector<float> times = Measured{found.sweep, found.trial, found.measurement}.samples().times;
    if (times.empty() || !are_plausible(times)) continue;
    card = pooled.card = found.card;
    append(pooled.times, times);
  }
  std::ranges::sort(pooled.times);
  return pooled;
}

// The measurements of base and of the variants that are drawn beside it.
struct Rivals {
  Founds base;
  std::vector<Founds> variants;
};

void draw_density(chart::Panel& panel, const std::vector<float>& times, const chart::Colour& colour) {
  if (times.empty()) return;
  const Density density = density_of(times);
  const double tallest = std::ranges::max(density.curve, {}, &DensityPoint::density).density;
  const auto scaled = [&](const std::vector<DensityPoint>& points) {
    return mapped(points, [&](auto& p) { return chart::XY{p.time, p.density / tallest}; });
  };
  std::vector<chart::XY> curve = scaled(density.curve);
  panel.lines.push_back({curve, colour});
  curve.insert(curve.end(), {{curve.back().x, 0}, {curve.front().x, 0}});
  panel.areas.push_back({std::move(curve), colour.faded(0.15)});
  panel.dots.push_back({scaled(density.peaks), colour});
}

chart::Panel density_panel(const Rivals& rivals, uint32_t state) {
  chart::Panel panel{.x = {.unit = chart::Unit::time},
                     .y = {.low = 0, .high = 1.08, .ticks = std::vector<chart::Tick>{}}};
  std::set<std::optional<uint32_t>> cards;
  for (size_t i = 0; i < rivals.variants.size(); ++i) {
    const PooledTimes pooled = pooled_times(rivals.variants[i], state);
    draw_density(panel, pooled.times, chart::series_colour(i));
    if (!pooled.times.empty()) cards.insert(pooled.card);
  }
  if (cards.empty()) cards.insert(std::nullopt);
  for (const auto& card : cards) draw_density(panel, pooled_times(rivals.base, state, card).times, {});
  return panel;
}

chart::Panel ratio_panel(const Rivals& rivals, uint32_t state) {
  chart::Panel panel{.x = {"Quantile", chart::Unit::percent, false, 0, 1},
                     .y = {.unit = chart::Unit::factor}};
  for (size_t i = 0; i < rivals.variants.size(); ++i) {
    const PooledTimes pooled = pooled_times(rivals.variants[i], state);
    const PooledTimes base = pooled_times(rivals.base, state, pooled.card);
    if (pooled.times.empty() || base.times.empty()) continue;
    chart::Line& line = panel.lines.emplace_back(chart::Line{{}, chart::series_colour(i), 1.8});
    for (int percent = 2; percent < 100; percent += 2) {
      const double share = percent / 100.0;
      line.points.push_back({share, harrell_davis(base.times, share) / harrell_davis(pooled.times, share)});
    }
  }
  if (!panel.is_empty()) panel.lines.push_back({{{0, 1}, {1, 1}}, {}, 1, true});
  return panel;
}

// One kind of chart that has a panel for each state.
struct GridKind {
  std::string description;
  chart::Key::Symbol base_symbol;
  chart::Panel (*draw)(const Rivals&, uint32_t state);
};

// Best first, and without base.
std::vector<std::string_view> matching_variants(const Case& one, const Baseline& baseline,
                                                const Regex& labels) {
  constexpr size_t most = 30;
  std::vector<std::string_view> matches;
  for (const VariantResult& standing : rank(one, baseline)) {
    if (standing.variant == base_label || !labels.matches(standing.variant)) continue;
    if (!baseline.measurements(one.attempts(standing.variant)).empty()) matches.push_back(standing.variant);
  }
  if (matches.size() > most) {
    log::warn("more than {0} variants match, so only the best {0} are drawn; narrow the pattern", most);
    matches.resize(most);
  }
  return matches;
}

// `states` are those of one sub-benchmark.
chart::Charts grid_pages(chart::Chart blank, const Baseline& baseline, std::span<const uint32_t> states,
                         const Rivals& rivals, const GridKind& kind) {
  std::vector<Point> points =
      mapped(states, [&](const uint32_t state) { return run_time_part(baseline.states()[state].point()); });
  const StateNames names = names_of_states(points);
  blank.subtitle = sentences({blank.subtitle, kind.description, names.common});
  blank.columns = grid_columns(points);
  blank.panel_size = states.size() == 1 ? chart::XY{560, 280} : chart::XY{270, 140};
  const size_t rows = (states.size() + blank.columns - 1) / blank.columns;
  return chart::pages_of(rows, 6, [&](size_t first_row, size_t end_row) {
    chart::Chart page = blank;
    const size_t first = first_row * page.columns;
    page.panels.resize(std::min(states.size(), end_row * page.columns) - first);
    parallel_for(page.panels.size(), [&](size_t i) {
      page.panels[i] = kind.draw(rivals, states[first + i]);
      page.panels[i].title = names.distinct[first + i];
    });
    return page;
  });
}

chart::Charts grid_charts(const Case& one, const Baseline& baseline, const Regex& labels,
                          const GridKind& kind) {
  constexpr size_t at_once = 6;
  if (baseline.states().empty()) return {};
  const std::vector<std::string_view> variants = matching_variants(one, baseline, labels);
  if (variants.empty() && !labels.matches(base_label)) return {};
  std::vector<uint32_t> states(baseline.states().size());
  std::iota(states.begin(), states.end(), 0);
  const auto subbench_of = [&](uint32_t state) { return baseline.states()[state].subbench; };

  chart::Charts charts;
  for (size_t first = 0; first < std::max<size_t>(1, variants.size()); first += at_once) {
    const size_t end = std::min(variants.size(), first + at_once);
    Rivals rivals{baseline.measurements(one.attempts(base_label))};
    std::vector<chart::Key> legend{{"base", {}, kind.base_symbol}};
    for (size_t i = first; i < end; ++i) {
      rivals.variants.push_back(baseline.measurements(one.attempts(variants[i])));
      legend.push_back({std::string(variants[i]), chart::series_colour(i - first), chart::Key::line});
    }
    for_each_group<uint32_t>(states, subbench_of, [&](std::span<const uint32_t> group) {
      const std::string& subbench = baseline.states()[group.front()].subbench_name();
      chart::Chart blank = blank_chart_of(one, "Sub-benchmark " + subbench);
      blank.name += '-' + subbench;
      if (variants.size() > at_once) blank.name += fmt::format("-best-{:02}-{:02}", first + 1, end);
      blank.legend = legend;
      chart::append(charts, grid_pages(std::move(blank), baseline, group, rivals, kind));
    });
  }
  std::erase_if(charts, [](const chart::Chart& page) {
    return std::ranges::all_of(page.panels, &chart::Panel::is_empty);
  });
  return charts;
}

}  // namespace

chart::Charts density_charts(const Case& one, const Baseline& baseline, const Regex& labels) {
  return grid_charts(one, baseline, labels,
                     {"Densities of the times, each scaled to its peak; dots mark the modes",
                      chart::Key::line, density_panel});
}

chart::Charts ratio_charts(const Case& one, const Baseline& baseline, const Regex& labels) {
  return grid_charts(one, baseline, labels,
                     {"Base's time over the variant's at each quantile; above 1 is faster",
                      chart::Key::dashed_line, ratio_panel});
}

}  // namespace tunedb
