#include "report/plots/plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "report/plots/states.hpp"
#include "report/query.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr chart::Colour base_colour{chart::Colour::muted};

std::vector<VariantResult> ranked_in(const Case& one, const Baseline& baseline) {
  if (baseline.states().empty()) return {};
  std::vector<VariantResult> standings = rank(one, baseline);
  std::erase_if(standings, [](const VariantResult& standing) { return !standing.is_ranked(); });
  return standings;
}

size_t variants_among(const std::vector<VariantResult>& ranked) {
  return ranked.size() - static_cast<size_t>(std::ranges::count(ranked, base_label, &VariantResult::variant));
}

std::string best_in_words(const VariantResult& best) {
  return fmt::format("The best is {}, with {:.3f}", best.variant, best.score);
}

// Without base. Where a file has no times of day, its own order is all that there is.
std::vector<std::string_view> variants_as_tried(const Case& one) {
  std::vector<const Sweep*> sweeps;
  for (const auto& [variant, attempts] : one.variants) {
    for (const Attempt& attempt : attempts) {
      if (!contains(sweeps, attempt.sweep)) sweeps.push_back(attempt.sweep);
    }
  }
  std::ranges::sort(sweeps);
  std::unordered_map<const Trial*, size_t> places;
  for (const Sweep* sweep : sweeps) {
    for (const Trial& trial : sweep->trials) places.emplace(&trial, places.size());
  }
  const auto when = [&](const Attempt& a) { return std::pair(a.trial->finished, places.at(a.trial)); };
  std::map<std::pair<double, size_t>, std::string_view> by_time;
  for (const auto& [variant, attempts] : one.variants) {
    if (variant != base_label) by_time[when(std::ranges::min(attempts, {}, when))] = variant;
  }
  std::vector<std::string_view> tried;
  tried.reserve(by_time.size());
  for (const auto& [time, variant] : by_time) tried.push_back(variant);
  return tried;
}

// The best score so far, as steps over points that are ordered from left to right.
std::vector<chart::XY> rising_steps(const std::vector<chart::XY>& points) {
  std::vector<chart::XY> steps{points.front()};
  for (const chart::XY& point : points) {
    if (!known(steps.back().y)) steps.back() = point;
    if (point.y > steps.back().y) steps.insert(steps.end(), {{point.x, steps.back().y}, point});
  }
  steps.push_back({points.back().x, steps.back().y});
  return steps;
}

// `points` are ordered from left to right, and may have no score.
chart::Charts score_scatter(chart::Chart page, chart::Scale across, const std::vector<chart::XY>& points,
                            const std::string& steps_name) {
  chart::Panel panel{.x = std::move(across), .y = {"Score"}};
  panel.lines = {{{{points.front().x, 1}, {points.back().x, 1}}, base_colour, 1, true},
                 {rising_steps(points), chart::series_colour(1), 2.5}};
  panel.dots = {{chart::without_hidden(points), chart::series_colour(0).faded(0.6), 0,
                 points.size() > 300 ? 4.0 : 7.0}};
  page.legend = {{"a variant", chart::series_colour(0), chart::Key::dot},
                 {steps_name, chart::series_colour(1), chart::Key::line},
                 {"base's score", base_colour, chart::Key::dashed_line}};
  page.panels.push_back(std::move(panel));
  return {std::move(page)};
}

double build_time_of(const Attempts& attempts) {
  double seconds = unknown;
  for (const auto& [sweep, trial] : attempts) {
    const double recorded = trial->is_base() ? sweep->base_build_time : trial->build_time;
    if (recorded > 0) seconds = recorded;
  }
  return seconds;
}

}  // namespace

chart::Chart blank_chart_of(const Case& one, std::string subtitle) {
  std::string name = one.sweep->benchmark;
  for (const Coordinate& coordinate : one.workload) name += '-' + coordinate.value;
  return {name, heading_of(one), std::move(subtitle)};
}

chart::Charts leaderboard_charts(const Case& one, const Baseline& baseline, size_t top) {
  const std::vector<VariantResult> all = ranked_in(one, baseline);
  std::vector<size_t> places;
  for (size_t i = 0; i < all.size(); ++i) {
    if (i < top || all[i].variant == base_label) places.push_back(i);
  }
  double least = 1;
  double most = 1;
  for (const size_t place : places) {
    least = std::min(least, all[place].min);
    most = std::max(most, all[place].max);
  }
  const double margin = std::max(0.04 * (most - least), 0.005);
  return chart::pages_of(places.size(), 40, [&](size_t first, size_t end) {
    const auto rows = static_cast<double>(end - first);
    chart::Panel panel{
        .x = {one.goal.objective.is_time() ? "Speedup over base" : "Score by " + one.goal.objective.metric,
              chart::Unit::factor, false, least - margin, most + margin}};
    panel.lines.push_back({{{1, -0.5}, {1, rows - 0.5}}, base_colour, 1, true});
    std::vector<std::string> names;
    for (const size_t place : std::span(places).subspan(first, end - first)) {
      const VariantResult& result = all[place];
      const auto y = static_cast<double>(names.size());
      const chart::Colour colour = result.variant == base_label ? base_colour : chart::series_colour(0);
      names.push_back(fmt::format("{}. {}", place + 1, result.variant));
      if (result.min < 1)
        panel.lines.push_back({{{result.min, y}, {std::min(result.max, 1.0), y}}, {chart::Colour::bad}, 3});
      if (result.max > 1)
        panel.lines.push_back({{{std::max(result.min, 1.0), y}, {result.max, y}}, colour.faded(0.5), 3});
      panel.dots.push_back({{{result.score, y}}, colour, 0, 11});
      panel.labels.push_back(
          {{panel.x.high, y}, fmt::format("{:.3f}", result.score), chart::Align::left, {8, 0}});
    }
    panel.y = chart::rows_named(names);
    chart::Chart page = blank_chart_of(
        one,
        sentences({fmt::format("The best of {}, scored over {}", count_of(variants_among(all), "variant"),
                               count_of(baseline.states().size(), "state"))}));
    page.legend = {{"score", chart::series_colour(0), chart::Key::dot},
                   {"from the worst state to the best", chart::series_colour(0).faded(0.5), chart::Key::line},
                   {"slower than base", {chart::Colour::bad}, chart::Key::line}};
    page.panels.push_back(std::move(panel));
    page.panel_size = {520, rows * (rows <= 12 ? 28 : 20)};
    return page;
  });
}

chart::Charts progress_charts(const Case& one, const Baseline& baseline) {
  const std::vector<VariantResult> ranked = ranked_in(one, baseline);
  if (ranked.size() < 2) return {};
  std::unordered_map<std::string_view, double> scores;
  for (const VariantResult& standing : ranked) scores[standing.variant] = standing.score;
  std::vector<chart::XY> points{{0, scores.contains(base_label) ? 1 : unknown}};
  size_t found_after = 0;
  for (const std::string_view variant : variants_as_tried(one)) {
    if (variant == ranked.front().variant) found_after = points.size();
    points.push_back(
        {static_cast<double>(points.size()), scores.contains(variant) ? scores[variant] : unknown});
  }
  const size_t unscored = points.size() - 1 - variants_among(ranked);
  const std::string subtitle = sentences(
      {fmt::format("{}, after {} of {} tried", best_in_words(ranked.front()), found_after, points.size() - 1),
       unscored > 0 ? fmt::format("{} failed, were dropped{} or are incomplete", unscored,
                                  one.goal.is_plain() ? "" : ", are ruled out")
                    : ""});
  return score_scatter(blank_chart_of(one, subtitle), {"Variants tried", chart::Unit::count}, points,
                       "best so far");
}

chart::Charts build_time_charts(const Case& one, const Baseline& baseline) {
  const std::vector<VariantResult> ranked = ranked_in(one, baseline);
  std::vector<chart::XY> points;
  for (const VariantResult& standing : ranked) {
    const double seconds = build_time_of(one.attempts(standing.variant));
    if (known(seconds)) points.push_back({seconds, standing.score});
  }
  if (points.empty()) return {};
  std::ranges::stable_sort(points, {}, &chart::XY::x);
  chart::Charts charts = score_scatter(blank_chart_of(one, sentences({best_in_words(ranked.front())})),
                                       {"Build time", chart::Unit::time}, points, "best within that time");
  charts[0].panels[0].dots.push_back({{{build_time_of(one.attempts(base_label)), 1}}, {}, 3, 12});
  charts[0].legend.push_back({"base", {}, chart::Key::dot, 3});
  return charts;
}

}  // namespace tunedb
