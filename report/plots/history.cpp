#include "report/plots/plots.hpp"

#include <utility>

#include <algorithm>
#include "report/history.hpp"
#include "report/plots/states.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

using chart::Colour;

constexpr size_t history_panels_in_chart = 8;

chart::Panel history_panel(const History& history, const StateHistory& state, std::string title) {
  constexpr size_t most_named_steps = 6;
  const auto count = static_cast<double>(history.entries.size());
  chart::Panel panel{
      .title = std::move(title),
      .x = {.low = -0.5, .high = count - 0.5, .ticks = std::vector<chart::Tick>(), .has_grid = false},
      .y = {.unit = chart::Unit::time}};
  const auto name_on_scale = [&](const HistoryPoint& point) {
    panel.x.ticks->push_back(
        {static_cast<double>(point.entry), history.name_of(history.entries[point.entry])});
  };
  std::vector<chart::XY> times;
  std::vector<chart::XY> levels;
  std::vector<chart::XY> faster;
  std::vector<chart::XY> slower;
  for (const HistoryPoint& point : state.points) {
    const auto x = static_cast<double>(point.entry);
    if (levels.empty() || known(point.change)) levels.insert(levels.end(), 2, {x - 0.5, point.level});
    levels.back().x = x + 0.5;
    (!known(point.change) ? times : point.change > 0 ? slower : faster).push_back({x, point.time});
    if (known(point.change) && panel.x.ticks->size() < most_named_steps) name_on_scale(point);
  }
  if (panel.x.ticks->empty()) {
    name_on_scale(state.points.front());
    if (state.points.size() > 1) name_on_scale(state.points.back());
  }
  panel.lines.push_back({std::move(levels), {Colour::ink}});
  panel.dots.push_back(
      {chart::without_hidden(std::move(times)), {Colour::muted}, 0, count > 100 ? 3.0 : 6.0});
  panel.dots.push_back({std::move(faster), {Colour::good}, 1, 11});
  panel.dots.push_back({std::move(slower), {Colour::bad}, 2, 11});
  std::erase_if(panel.dots, [](const chart::Dots& dots) { return dots.points.empty(); });
  return panel;
}

chart::Charts subbench_history_charts(const History& history, std::vector<const StateHistory*> states) {
  std::ranges::stable_partition(states, [](const StateHistory* state) {
    return std::ranges::any_of(state->points, known, &HistoryPoint::change);
  });
  std::vector<Point> axes = mapped(states, &StateHistory::axes);
  const StateNames names = names_of_states(axes);
  const std::string name = history.sweep().benchmark + '.' + states.front()->subbench();
  const std::string span = count_of(history.entries.size(), history.is_of_commits ? "commit" : "revision");
  return chart::pages_of(states.size(), history_panels_in_chart, [&](size_t first, size_t end) {
    const bool is_single = end - first == 1;
    chart::Chart one{.name = name,
                     .title = name + device_and_toolkit_of(history),
                     .subtitle = sentences({names.common, "The time over " + span + ", the oldest first"}),
                     .legend = {{"level", {Colour::ink}, chart::Key::line},
                                {"FAST", {Colour::good}, chart::Key::dot, 1},
                                {"SLOW", {Colour::bad}, chart::Key::dot, 2}},
                     .columns = is_single ? 1U : 2U,
                     .panel_size = is_single ? chart::XY{800, 260} : chart::XY{420, 150}};
    for (size_t i = first; i < end; ++i)
      one.panels.push_back(history_panel(history, *states[i], names.distinct[i]));
    return one;
  });
}

}  // namespace

chart::Charts history_charts(const History& history) {
  chart::Charts charts;
  std::vector<const StateHistory*> of_subbench;
  for (size_t i = 0; i < history.states.size(); ++i) {
    of_subbench.push_back(&history.states[i]);
    if (i + 1 == history.states.size() || history.states[i + 1].subbench() != history.states[i].subbench())
      chart::append(charts, subbench_history_charts(history, std::exchange(of_subbench, {})));
  }
  return charts;
}

}  // namespace tunedb
