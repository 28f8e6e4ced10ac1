
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/value.hpp"
#include "report/chart/lettering.hpp"
#include "report/plots/plots.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t longest_tick = 24;
constexpr chart::Colour unscored_colour{chart::Colour::muted, 0, 0.25};
constexpr chart::Colour winner_colour{chart::Colour::bad};

// The values of one parameter that were tried, and which variant has each.
struct TriedParameter {
  std::string name;
  std::vector<Value> values;   // in ValueOrder
  std::vector<double> places;  // for each variant, the index of its value; unknown if it has none

  std::vector<std::string> texts() const {
    return mapped(values, [](const Value& value) {
      const std::string text = text_of(value);
      return text.empty() ? "\"\"" : text.size() > longest_tick ? spelling_in_label(value) : text;
    });
  }
};

// The variants of a case, with their parameters.
struct TriedSpace {
  std::vector<VariantResult> variants;  // best first, without base
  size_t scored = 0;                    // the others failed, were dropped or are incomplete
  std::vector<TriedParameter> parameters;
};

// The values of its range are listed too, so that those not yet tried show as gaps.
TriedSpace tried_space(const Case& one, const Baseline& baseline) {
  if (baseline.states().empty()) return {};
  TriedSpace tried{rank(one, baseline)};
  std::erase_if(tried.variants, [&](const VariantResult& s) {
    return s.variant == base_label || one.values_in(s.variant).empty();
  });
  tried.scored = count_where(tried.variants, &VariantResult::is_ranked);
  std::vector<std::map<size_t, Value>> given;  // for each parameter, by variant
  for (size_t i = 0; i < tried.variants.size(); ++i) {
    for (const auto& [name, value] : one.values_in(tried.variants[i].variant)) {
      const auto index = index_of(tried.parameters, name, &TriedParameter::name);
      if (index == given.size()) {
        tried.parameters.push_back({name});
        given.emplace_back();
      }
      given[index][i] = value;
    }
  }
  const Space space = one.space().value_or(Space{});
  for (size_t index = 0; index < given.size(); ++index) {
    TriedParameter& parameter = tried.parameters[index];
    std::set<Value, ValueOrder> values;
    for (const auto& [variant, value] : given[index]) values.insert(value);
    for (const Parameter& range : space.parameters) {
      if (range.label != parameter.name) continue;
      const uint64_t count = std::min<uint64_t>(range.size(), 64);
      for (uint64_t i = 0; i < count; ++i)
        values.insert(range.value(range.at(i * ((range.size() - 1) / std::max<uint64_t>(count - 1, 1)))));
    }
    parameter.values.assign(values.begin(), values.end());
    parameter.places.assign(tried.variants.size(), unknown);
    for (const auto& [variant, value] : given[index]) {
      parameter.places[variant] = static_cast<double>(
          std::ranges::lower_bound(parameter.values, value, ValueOrder()) - parameter.values.begin());
    }
  }
  return tried;
}

// Places a score on the ramp of colours.
struct ScoreRamp {
  double low;
  double high;

  double place(double score) const { return high > low ? (score - low) / (high - low) : 1; }
  // In steps, so that marks of like colour can be drawn together.
  chart::Colour colour(double score, double opacity = 1) const {
    if (!known(score)) return unscored_colour;
    return chart::ramp_colour(std::round(std::max(0.0, place(score)) * 48) / 48).faded(opacity);
  }
  chart::RampKey key(const std::string& title) const {
    return {title, fmt::format("{:.3f}", low), fmt::format("{:.3f}", high)};
  }
};

double height_on(const TriedParameter& parameter, double place) {
  return parameter.values.size() == 1 ? place + 0.5
                                      : place / static_cast<double>(parameter.values.size() - 1);
}

void draw_upright_scale(chart::Panel& panel, double x, const std::vector<chart::Tick>& ticks) {
  panel.lines.push_back({{{x, 0}, {x, 1}}, {}, 1});
  const size_t stride = (ticks.size() + 15) / 16;
  for (size_t i = 0; i < ticks.size(); i += stride)
    panel.labels.push_back({{x, ticks[i].at}, ticks[i].text, chart::Align::right, {-5, 0}, {}, true});
}

// Each cell with the best score among the variants that have its two values.
using BestScores = std::map<std::pair<double, double>, double>;

BestScores best_scores(const TriedSpace& tried, const TriedParameter& across, const TriedParameter& up) {
  BestScores cells;
  for (size_t i = 0; i < tried.variants.size(); ++i) {
    if (known(across.places[i] + up.places[i]))
      cells.try_emplace({across.places[i], up.places[i]}, tried.variants[i].score);
  }
  return cells;
}

chart::Panel pair_panel(const TriedParameter& across, const TriedParameter& up, const BestScores& cells,
                        const ScoreRamp& ramp) {
  chart::Panel panel{.x = chart::columns_named(across.texts()), .y = chart::columns_named(up.texts())};
  panel.x.title = across.name;
  panel.y.title = up.name;
  if (up.name.empty()) panel.y.ticks->clear();
  for (const auto& [cell, score] : cells) {
    const auto [x, y] = cell;
    panel.boxes.push_back({{x - 0.5, y - 0.5}, {x + 0.5, y + 0.5}, ramp.colour(score)});
  }
  std::ranges::sort(panel.boxes, {}, [](const chart::Box& box) { return box.colour.which; });
  const std::vector<chart::XY> best{{across.places.front(), up.places.front()}};
  panel.dots = {{best, {chart::Colour::paper}, 0, 11}, {best, winner_colour, 0, 8}};
  return panel;
}

}  // namespace

chart::Charts coverage_charts(const Case& one, const Baseline& baseline) {
  constexpr size_t most_lines = 1000;
  const TriedSpace tried = tried_space(one, baseline);
  if (tried.scored == 0) return {};
  const ScoreRamp ramp{tried.variants[tried.scored - 1].score, tried.variants.front().score};
  const auto last = static_cast<double>(tried.parameters.size());
  const size_t stride = (tried.variants.size() + most_lines - 1) / most_lines;
  const size_t all_of_best = 100;

  chart::Panel panel;
  for (size_t i = tried.variants.size(); i-- > 0;) {
    if (i >= all_of_best && i % stride != 0) continue;
    const double score = tried.variants[i].score;
    chart::Line line{{}, ramp.colour(score, tried.scored > 40 ? 0.55 : 0.9), 1.2};
    for (const TriedParameter& parameter : tried.parameters)
      line.points.push_back(
          {static_cast<double>(line.points.size()), height_on(parameter, parameter.places[i])});
    if (known(score)) line.points.push_back({last, ramp.place(score)});
    if (i == 0) line = {line.points, winner_colour, 3};
    panel.lines.push_back(std::move(line));
  }
  const size_t lines = panel.lines.size();
  std::vector<std::string> names;
  double room = 110;
  for (const TriedParameter& parameter : tried.parameters) {
    std::vector<chart::Tick> ticks;
    for (std::string& text : parameter.texts())
      ticks.push_back({height_on(parameter, static_cast<double>(ticks.size())), std::move(text)});
    draw_upright_scale(panel, static_cast<double>(names.size()), ticks);
    names.push_back(parameter.name);
    room = std::clamp(chart::width_of(parameter.name, chart::small_font) + 12, room, 200.0);
  }
  for (const double place : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    if (ramp.high == ramp.low && place < 1) continue;
    const std::string text = fmt::format("{:.3f}", std::lerp(ramp.low, ramp.high, place));
    panel.labels.push_back({{last, place}, text, chart::Align::left, {6, 0}});
  }
  panel.lines.push_back({{{last, 0}, {last, 1}}, {}, 1});
  names.emplace_back("score");
  panel.x = chart::columns_named(names);
  const double width = std::max(620.0, room * (last + 1));
  panel.x.low = -60 * last / (width - 60);
  panel.x.high = last;
  panel.y = {.low = -0.04, .high = 1.03, .ticks = std::vector<chart::Tick>{}};
  panel.has_frame = false;

  const std::string count = count_of(tried.variants.size(), "variant");
  chart::Chart page = blank_chart_of(
      one, lines == tried.variants.size() ? "A line for each of " + count + " tried."
                                          : fmt::format("Of {} tried, the best {} and one in {} of the rest.",
                                                        count, all_of_best, stride));
  page.legend = {{std::string(tried.variants.front().variant), winner_colour, chart::Key::line}};
  if (tried.scored < tried.variants.size())
    page.legend.push_back({"no score", unscored_colour, chart::Key::line});
  page.ramp = ramp.key("Score");
  page.panels.push_back(std::move(panel));
  page.panel_size = {width, 380};
  return {std::move(page)};
}

chart::Charts pair_charts(const Case& one, const Baseline& baseline) {
  constexpr size_t most_in_triangle = 7;
  TriedSpace tried = tried_space(one, baseline);
  if (tried.scored == 0) return {};
  std::vector<TriedParameter>& parameters = tried.parameters;
  const auto is_fixed = [](const TriedParameter& parameter) { return parameter.values.size() == 1; };
  if (!std::ranges::all_of(parameters, is_fixed)) std::erase_if(parameters, is_fixed);
  const bool is_alone = parameters.size() == 1;
  if (is_alone) parameters.push_back({"", {0}, std::vector<double>(tried.variants.size())});
  const size_t count = parameters.size();
  const bool is_triangle = count <= most_in_triangle;

  std::vector<std::tuple<size_t, size_t, BestScores>> pairs;
  ScoreRamp ramp{tried.variants.front().score, tried.variants.front().score};
  for (size_t up = 1; up < count; ++up) {
    for (size_t across = 0; across < up; ++across) {
      pairs.emplace_back(across, up, best_scores(tried, parameters[across], parameters[up]));
      for (const auto& [cell, score] : std::get<BestScores>(pairs.back()))
        ramp.low = std::fmin(ramp.low, score);
    }
  }
  return chart::pages_of(pairs.size(), 25, [&](size_t first, size_t end) {
    chart::Chart page = blank_chart_of(
        one, fmt::format("The best score with each {} among {}. Blank cells were not tried.",
                         is_alone ? "value" : "pair of values", count_of(tried.variants.size(), "variant")));
    page.legend = {{std::string(tried.variants.front().variant), winner_colour, chart::Key::dot}};
    if (tried.scored < tried.variants.size()) page.legend.push_back({"no score", unscored_colour});
    page.ramp = ramp.key("Best score");
    page.columns = is_triangle ? count - 1 : 5;
    for (const auto& [across, up, cells] : std::span(pairs).subspan(first, end - first)) {
      if (is_triangle) page.panels.resize((up - 1) * page.columns + across);
      page.panels.push_back(pair_panel(parameters[across], parameters[up], cells, ramp));
    }
    page.panel_size = count > 2 ? chart::XY{210, 180} : chart::XY{520, is_alone ? 60.0 : 380.0};
    return page;
  });
}

}  // namespace tunedb
