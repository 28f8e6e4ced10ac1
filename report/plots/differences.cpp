#include "report/plots/plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "report/chart/lettering.hpp"
#include "report/compare_report.hpp"
#include "report/plots/states.hpp"
#include "report/units.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

using Pairs = std::vector<const Comparison*>;

// By what tells them apart.
std::pair<std::string, std::string> side_names(const Comparison& pair) {
  std::vector<std::string> ours;
  std::vector<std::string> theirs;
  const auto add = [&](std::string_view ref, std::string_view cmp) {
    if (ref == cmp) return;
    ours.emplace_back(ref);
    theirs.emplace_back(cmp);
  };
  const Sweep& ref = *pair.ref.sweep;
  const Sweep& cmp = *pair.cmp.sweep;
  add(std::filesystem::path(ref.file).filename().string(),
      std::filesystem::path(cmp.file).filename().string());
  add(pair.ref.variant, pair.cmp.variant);
  add(ref.label, cmp.label);
  add(pair.ref.device, pair.cmp.device);
  add("CTK " + ref.toolkit, "CTK " + cmp.toolkit);
  if (ours.empty()) add(ref.file, cmp.file);
  if (ours.empty()) return {"REF", "CMP"};
  return {join(ours, ", "), join(theirs, ", ")};
}

// Several variants are compared each with itself; two that differ name the sides instead.
Point point_with_variant(const Comparison& pair) {
  return pair.ref.variant == pair.cmp.variant ? with_variant(pair.ref.point(), pair.ref.variant)
                                              : pair.ref.point();
}

chart::Chart blank_comparison(const Comparison& pair, std::string subtitle) {
  return {pair.ref.sweep->benchmark + '.' + pair.ref.subbench(), heading_of(pair), std::move(subtitle)};
}

chart::Charts for_each_compared_subbench(const Comparisons& comparisons,
                                         const std::function<bool(const Comparison&)>& is_shown,
                                         const std::function<chart::Charts(const Pairs&)>& draw) {
  chart::Charts charts;
  for_each_group<Comparison>(
      comparisons.matched, [](const Comparison& pair) { return std::string_view(pair.ref.subbench()); },
      [&](std::span<const Comparison> all) {
        Pairs pairs;
        for (const Comparison& pair : all) {
          if (is_shown(pair)) pairs.push_back(&pair);
        }
        if (!pairs.empty()) chart::append(charts, draw(pairs));
      });
  return charts;
}

// The marker repeats what the colour says.
chart::Key key_of(Status status) {
  const auto key = [&](chart::Colour::Role role, size_t marker) {
    return chart::Key{std::string(name_of(status)), {role}, chart::Key::dot, marker};
  };
  if (status == Status::fast) return key(chart::Colour::good, 4);
  if (status == Status::slow) return key(chart::Colour::bad, 2);
  return status == Status::ambiguous ? key(chart::Colour::unsure, 3) : key(chart::Colour::muted, 0);
}

// One vast interval would squeeze all others, so it may run off the scale.
chart::Scale change_scale(const Pairs& pairs) {
  double least = -0.01;
  double most = 0.01;
  double low = least;
  double high = most;
  for (const Comparison* pair : pairs) {
    const Verdict& v = pair->verdict;
    least = std::fmin(least, v.diff);
    most = std::fmax(most, v.diff);
    low = std::fmin(low, v.low);
    high = std::fmax(high, v.high);
  }
  const double reach = std::max(most - least, 0.1);
  low = std::clamp(low, least - reach, least);
  high = std::clamp(high, most, most + reach);
  const double margin = 0.03 * (high - low);
  return {"Change in time, with its interval (left is faster)", chart::Unit::change, false, low - margin,
          high + margin};
}

chart::Charts difference_pages(const Pairs& pairs) {
  std::vector<Point> points = mapped(pairs, [](auto* pair) { return point_with_variant(*pair); });
  const StateNames names = names_of_states(points);
  const auto [ref, cmp] = side_names(*pairs.front());
  const chart::Scale scale = change_scale(pairs);
  return chart::pages_of(pairs.size(), 48, [&](size_t first, size_t end) {
    const auto row_names = std::span(names.distinct).subspan(first, end - first);
    const auto rows = static_cast<double>(row_names.size());
    chart::Panel panel{.x = scale, .y = chart::rows_named({row_names.begin(), row_names.end()})};
    panel.y.has_grid = true;
    panel.lines.push_back({{{0, -0.5}, {0, rows - 0.5}}, {}, 1});
    std::map<Status, size_t> counts;
    for (size_t i = first; i < end; ++i) {
      const Verdict& v = pairs[i]->verdict;
      const auto y = static_cast<double>(i - first);
      const chart::Key key = key_of(v.status);
      const auto inside = [&](double x) { return known(x) ? std::clamp(x, scale.low, scale.high) : x; };
      panel.lines.push_back({{{inside(v.low), y}, {inside(v.high), y}}, key.colour, 2});
      panel.dots.push_back({{{v.diff, y}}, key.colour, key.marker, 9});
      panel.labels.push_back({{scale.high, y}, shown(v.diff, Style::change), chart::Align::right, {66, 0}});
      panel.labels.push_back(
          {{scale.high, y}, key.text, chart::Align::left, {74, 0}, {chart::Colour::muted}});
      ++counts[v.status];
    }
    chart::Chart page =
        blank_comparison(*pairs.front(), sentences({"From " + ref + " to " + cmp, names.common}));
    for (const auto& [status, count] : counts) {
      if (status == Status::unusable) continue;
      page.legend.push_back(key_of(status));
      page.legend.back().text = fmt::format("{} {}", count, name_of(status));
    }
    page.panels.push_back(std::move(panel));
    page.panel_size = {460, rows * (rows <= 12 ? 26 : 18)};
    return page;
  });
}

// The states that differ only on the axis.
struct Series {
  Point rest;
  std::vector<std::pair<size_t, const Verdict*>> steps;  // with the index of their value
};

chart::Scale scale_along(const std::vector<Coordinate>& values) {
  std::vector<std::string> texts = mapped(values, &Coordinate::shown_value);
  chart::Scale scale = chart::columns_named(texts);
  if (std::ranges::all_of(values, [](const Coordinate& c) { return c.number().has_value(); })) {
    const double least = *values.front().number();
    scale = {.is_logarithmic = least > 0 && *values.back().number() >= 8 * least, .ticks = scale.ticks};
    for (size_t i = 0; i < values.size(); ++i) (*scale.ticks)[i].at = *values[i].number();
  }
  scale.title = values.front().axis;
  return scale;
}

chart::Panel series_panel(Series series, const chart::Scale& along, std::string title) {
  std::ranges::sort(series.steps);
  chart::Panel panel{std::move(title), along, {.unit = chart::Unit::time}};
  double least = HUGE_VAL;
  double most = 0;
  for (const auto side : {&Verdict::ref_time, &Verdict::cmp_time}) {
    const size_t index = panel.lines.size();
    std::vector<chart::XY> points;
    for (const auto& [value, verdict] : series.steps) {
      points.push_back({(*along.ticks)[value].at, verdict->*side});
      least = std::fmin(least, verdict->*side);
      most = std::fmax(most, verdict->*side);
    }
    // Names are in no order, so nothing lies between them.
    panel.lines.push_back({along.has_grid ? points : std::vector<chart::XY>{}, chart::series_colour(index)});
    panel.dots.push_back({points, chart::series_colour(index), index == 0 ? 0U : 3U, index == 0 ? 9.0 : 8.0});
  }
  panel.y.is_logarithmic = most > 10 * least;
  return panel;
}

chart::Charts pages_along(const Pairs& pairs, const std::string& axis) {
  const auto is_along = [&](const Coordinate& c) { return has_axis({c}, axis); };
  std::vector<Coordinate> values;
  for (const Comparison* pair : pairs) values.push_back(*std::ranges::find_if(pair->ref.point(), is_along));
  const std::vector<Coordinate> value_of_pair = values;
  std::ranges::sort(values, value_precedes);
  values.erase(std::unique(values.begin(), values.end()), values.end());

  std::vector<Series> all_series;
  std::map<std::string, size_t> series_by_key;
  for (size_t i = 0; i < pairs.size(); ++i) {
    Point rest = point_with_variant(*pairs[i]);
    std::erase(rest, value_of_pair[i]);
    const auto [entry, is_new] = series_by_key.emplace(identity(rest), all_series.size());
    if (is_new) all_series.push_back({rest});
    const auto value = std::ranges::lower_bound(values, value_of_pair[i], value_precedes) - values.begin();
    all_series[entry->second].steps.emplace_back(value, &pairs[i]->verdict);
  }
  std::vector<Point> points = mapped(all_series, &Series::rest);
  const StateNames names = names_of_states(points);
  const auto [ref, cmp] = side_names(*pairs.front());
  const chart::Scale along = scale_along(values);

  // A name that is left out cannot be told from its neighbours, as a number can.
  double width = all_series.size() == 1 ? 560 : 270;
  for (const chart::Tick& tick : along.has_grid ? std::vector<chart::Tick>{} : *along.ticks) {
    const double room = std::min(chart::width_of(tick.text, chart::small_font), 180.0) + 10;
    width = std::clamp(room * static_cast<double>(values.size()), width, 2000.0);
  }
  const size_t columns = width > 400 ? 1 : grid_columns(points);
  return chart::pages_of(all_series.size(), 4 * columns, [&](size_t first, size_t end) {
    chart::Chart page =
        blank_comparison(*pairs.front(), sentences({"Time against " + along.title, names.common}));
    page.legend = {{ref, chart::series_colour(0), chart::Key::dot, 0},
                   {cmp, chart::series_colour(1), chart::Key::dot, 3}};
    for (size_t i = first; i < end; ++i)
      page.panels.push_back(series_panel(all_series[i], along, names.distinct[i]));
    page.columns = columns;
    page.panel_size = {width, all_series.size() == 1 ? 340.0 : 180.0};
    return page;
  });
}

}  // namespace

chart::Charts difference_charts(const Comparisons& comparisons, double threshold) {
  return for_each_compared_subbench(
      comparisons, [&](const Comparison& pair) { return !(std::abs(pair.verdict.diff) < threshold); },
      difference_pages);
}

chart::Charts charts_along(const Comparisons& comparisons, const std::string& axis) {
  return for_each_compared_subbench(
      comparisons, [&](const Comparison& pair) { return has_axis(pair.ref.point(), axis); },
      [&](const Pairs& pairs) { return pages_along(pairs, axis); });
}

}  // namespace tunedb
