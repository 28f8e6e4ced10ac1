#include "report/plots/plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/repeat_profile.hpp"
#include "analysis/shape.hpp"
#include "report/plots/states.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr chart::Colour outlier_colour{chart::Colour::bad};

// The histogram, the order and the clock; those that cannot be drawn are empty.
using SampleRow = std::array<chart::Panel, 3>;

// Equal times have a bin of no width.
double shown_bin_width(const Histogram& histogram) {
  return histogram.width > 0 ? histogram.width : 1e-3 * histogram.start;
}

chart::Panel histogram_panel(const Shape& shape) {
  const Histogram& histogram = shape.histogram;
  chart::Panel panel{.x = {.title = "Time", .unit = chart::Unit::time, .has_grid = false},
                     .y = {"Samples", chart::Unit::count, false, 0}};
  const double half = 0.46 * shown_bin_width(histogram);
  double tallest = 0;
  for (size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    const auto count = static_cast<double>(histogram.counts[bin]);
    const double centre = histogram.center(bin);
    if (count > 0)
      panel.boxes.push_back({{centre - half, 0}, {centre + half, count}, chart::series_colour(0)});
    tallest = std::max(tallest, count);
  }
  for (const Mode& mode : shape.modes)
    panel.lines.push_back({{{mode.center, 0}, {mode.center, 1.05 * tallest}}, {}, 1, true});
  return panel;
}

// Outliers are drawn at the edge of the histogram's range, or one of them would flatten all else.
chart::Panel times_against(chart::Scale across, const Samples& samples, const Histogram& histogram,
                           const std::function<double(size_t)>& place) {
  const double width = shown_bin_width(histogram);
  const double low = histogram.start - width;
  const double high = histogram.start + width * static_cast<double>(histogram.counts.size() + 1);
  std::vector<chart::XY> inside;
  std::vector<chart::XY> below;
  std::vector<chart::XY> above;
  for (size_t i = 0; i < samples.times.size(); ++i) {
    const double time = samples.times[i];
    (time < low ? below : time > high ? above : inside).push_back({place(i), std::clamp(time, low, high)});
  }
  chart::Panel panel{.x = std::move(across), .y = {.unit = chart::Unit::time}};
  const double size = inside.size() > 200 ? 3.5 : 5;
  panel.dots = {{chart::without_hidden(std::move(inside)), chart::series_colour(0).faded(0.55), 0, size},
                {chart::without_hidden(std::move(below)), outlier_colour, 4},
                {chart::without_hidden(std::move(above)), outlier_colour, 2}};
  return panel;
}

SampleRow sample_row(const std::string& name, const Samples& samples) {
  const Shape shape = shape_of(samples);
  if (shape.count == 0) return {};
  SampleRow row{histogram_panel(shape)};
  const size_t outliers = shape.histogram.below + shape.histogram.above;
  row[0].title = name;
  if (outliers > 0) row[0].x.title += fmt::format(", without {}", count_of(outliers, "outlier"));
  const bool has_clocks = samples.clocks.size() == samples.times.size() && are_plausible(samples.clocks);
  if (has_clocks || !is_ascending(samples.times)) {
    row[1] = times_against({"Sample, in measured order", chart::Unit::count}, samples, shape.histogram,
                           [](size_t i) { return static_cast<double>(i + 1); });
  }
  if (has_clocks) {
    row[2] = times_against({"SM clock", chart::Unit::hertz}, samples, shape.histogram,
                           [&](size_t i) { return samples.clocks[i]; });
    if (known(shape.clock_correlation))
      row[2].title = fmt::format("Correlation {:+.2f}", shape.clock_correlation);
  }
  return row;
}

chart::Chart sample_page(chart::Chart page, std::vector<SampleRow> rows) {
  std::erase_if(rows, [](const SampleRow& row) { return row[0].is_empty(); });
  page.columns = 1;
  for (const SampleRow& row : rows)
    page.columns = std::max<size_t>(page.columns, !row[2].is_empty() ? 3 : !row[1].is_empty() ? 2 : 1);
  page.legend = {{"a mode", {}, chart::Key::dashed_line}};
  const auto is_outlier = [](const chart::Dots& dots) {
    return dots.colour == outlier_colour && !dots.points.empty();
  };
  if (std::ranges::any_of(rows,
                          [&](const SampleRow& row) { return std::ranges::any_of(row[1].dots, is_outlier); }))
    page.legend.push_back({"an outlier, beyond the scale", outlier_colour, chart::Key::dot, 2});
  page.subtitle =
      sentences({page.subtitle, page.columns == 1 ? "The samples are sorted, so their order is lost" : "",
                 page.columns < 3 ? "No clock is recorded" : ""});
  for (SampleRow& row : rows)
    std::move(row.begin(), row.begin() + page.columns, std::back_inserter(page.panels));
  page.panel_size = {page.columns == 1   ? 560.0
                     : page.columns == 2 ? 400.0
                                         : 300.0,
                     rows.size() == 1 ? 240.0 : 150.0};
  return page;
}

}  // namespace

chart::Charts sample_charts(const std::string& title, const Samples& samples) {
  chart::Chart page = sample_page({"", title}, {sample_row("", samples)});
  return page.panels.empty() ? chart::Charts{} : chart::Charts{std::move(page)};
}

chart::Charts sample_charts(const std::string& title, const std::vector<Measured>& measurements) {
  std::vector<Point> points =
      mapped(measurements, [](const Measured& one) { return with_variant(one.point(), one.trial->variant); });
  const StateNames names = names_of_states(points);
  chart::Charts charts = chart::pages_of(measurements.size(), 6, [&](size_t first, size_t end) {
    std::vector<SampleRow> rows(end - first);
    parallel_for(rows.size(), [&](size_t i) {
      rows[i] = sample_row(names.distinct[first + i], measurements[first + i].samples());
    });
    const Measured& one = measurements[first];
    const std::string name = one.sweep->benchmark + '.' + one.sweep->subbench_name(one.measurement->state);
    return sample_page({name, title, names.common}, std::move(rows));
  });
  std::erase_if(charts, [](const chart::Chart& page) { return page.panels.empty(); });
  return charts;
}

}  // namespace tunedb
