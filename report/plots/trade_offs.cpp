
#include <fmt/core.h>

#include <algorithm>

#include "report/plots/plots.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// The front's variants are told apart by numbers, with their labels in the legend, up to so many.
constexpr size_t most_named_on_front = 12;

// One direction of the chart. It shows a metric's own values only where they are in the order of its scores.
struct TradeOffAxis {
  size_t index = 0;
  bool shows_values = false;
  chart::Scale scale;

  double place_of(const TradeOff& trade_off) const {
    return shows_values ? trade_off.values.at(index) : trade_off.scores.at(index);
  }
};

TradeOffAxis axis_for(const std::vector<TradeOff>& all, size_t index, const Objective& objective,
                      const Baseline& baseline) {
  std::vector<TradeOff> by_score = all;
  std::ranges::sort(by_score, {}, [&](const TradeOff& trade_off) { return trade_off.scores.at(index); });
  const bool is_maximized = baseline.scale().is_maximized();
  const auto merit = [&](const TradeOff& trade_off) {
    return (is_maximized ? 1 : -1) * trade_off.values.at(index);
  };
  TradeOffAxis axis{index};
  axis.shows_values = baseline.states().size() == 1 && std::ranges::is_sorted(by_score, {}, merit) &&
                      std::ranges::all_of(all, known, merit);
  const double worst = axis.place_of(by_score.front());
  const double best = axis.place_of(by_score.back());
  axis.scale.is_logarithmic = std::min(worst, best) > 0 && std::max(worst / best, best / worst) > 100;
  axis.scale.title = axis.shows_values ? fmt::format("{} ({} is better)", objective.metric,
                                                     is_maximized ? "higher" : "lower")
                                       : fmt::format("Score by {} (higher is better)", objective.metric);
  if (axis.shows_values && objective.is_time()) axis.scale.unit = chart::Unit::time;
  return axis;
}

}  // namespace

chart::Charts pareto_charts(const Case& one, const StateFilter& filter, const ObjectivePair& objectives) {
  const std::vector<TradeOff> all = trade_offs(one, filter, objectives);
  if (all.empty()) return {};
  const TradeOffAxis x =
      axis_for(all, 0, objectives[0], Baseline(with_objective(one, objectives[0]), filter));
  const TradeOffAxis y =
      axis_for(all, 1, objectives[1], Baseline(with_objective(one, objectives[1]), filter));
  const auto on_front = static_cast<size_t>(std::ranges::count(all, true, &TradeOff::is_on_front));
  chart::Chart page = blank_chart_of(
      one, fmt::format("{} of {} ranked, base included, are beaten by none in both.", on_front, all.size()));
  const chart::Colour beaten_colour = chart::series_colour(0).faded(0.5);
  const chart::Colour front_colour = chart::series_colour(1);
  page.legend = {{"beaten", beaten_colour, chart::Key::dot}, {"the front", front_colour, chart::Key::line}};

  chart::Panel panel{.x = x.scale, .y = y.scale};
  std::vector<chart::XY> beaten;
  std::vector<chart::XY> front;
  std::vector<chart::XY> steps;
  std::vector<chart::XY> base;
  for (const TradeOff& trade_off : all) {
    const chart::XY point{x.place_of(trade_off), y.place_of(trade_off)};
    if (trade_off.variant == base_label) base.push_back(point);
    if (!trade_off.is_on_front) {
      beaten.push_back(point);
      continue;
    }
    const bool is_new_place = front.empty() || front.back().x != point.x || front.back().y != point.y;
    if (!front.empty()) steps.push_back({point.x, front.back().y});
    steps.push_back(point);
    front.push_back(point);
    if (on_front > most_named_on_front || !is_new_place) continue;
    const std::string number = std::to_string(panel.labels.size() + 1);
    panel.labels.push_back({point, number, chart::Align::left, {8, 9}});
    page.legend.push_back({fmt::format("{}: {}", number, trade_off.variant), front_colour, chart::Key::dot});
  }
  panel.lines = {{std::move(steps), front_colour, 2}};
  panel.dots = {{chart::without_hidden(std::move(beaten)), beaten_colour, 0, all.size() > 300 ? 4.0 : 7.0},
                {std::move(front), front_colour, 0, 9}};
  if (!base.empty()) {
    panel.dots.push_back({std::move(base), {}, 3, 12});
    page.legend.push_back({"base", {}, chart::Key::dot, 3});
  }
  page.panels.push_back(std::move(panel));
  return {std::move(page)};
}

}  // namespace tunedb
