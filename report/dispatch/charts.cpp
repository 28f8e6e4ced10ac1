#include "report/dispatch/rows.hpp"

#include <algorithm>

#include "model/sweep.hpp"
#include "report/plots/states.hpp"
#include "util/ranges.hpp"

namespace tunedb::dispatch {
namespace {

using StatesInOrder = std::vector<std::pair<double, size_t>>;

std::optional<size_t> axis_to_draw(const Table& table) {
  const StateTimes& times = table.times;
  std::vector<std::pair<size_t, size_t>> tests_and_values(times.axes().size());
  for (size_t axis = 0; axis < tests_and_values.size(); ++axis) {
    std::set<double> values;
    for (const size_t state : table.states) {
      if (const double value = times.states()[state].position[axis]; known(value)) values.insert(value);
    }
    if (!times.axes()[axis].is_numeric() || values.size() < 2) continue;
    tests_and_values[axis].second = values.size();
    for (const DeviceRule& device_rule : table.rules) {
      for (const RuleRow& row : rows_of(device_rule.rule))
        tests_and_values[axis].first +=
            static_cast<size_t>(std::ranges::count(row.conditions, axis, &AxisCondition::axis));
    }
  }
  const auto most = std::ranges::max_element(tests_and_values);
  return most->second == 0 ? std::nullopt
                           : std::optional(static_cast<size_t>(most - tests_and_values.begin()));
}

// The state's device, sub-benchmark and axes, but for the one that is drawn.
Point place_of_state(const Table& table, size_t index, std::optional<size_t> axis) {
  const TimedState& state = table.times.states()[index];
  Point point = state.point();
  if (axis)
    std::erase_if(point, [&](const Coordinate& c) { return c.axis == table.times.axes()[*axis].marked; });
  if (table.times.axes().back().texts.size() > 1)
    point.insert(point.begin(), {std::string(subbench_axis), state.subbench()});
  point.insert(point.begin(), {"device", std::string(model_name(state.sweep->device.name))});
  return point;
}

// The table's variants, and base in any case.
std::vector<std::pair<size_t, chart::Colour>> series_of(const Table& table) {
  std::vector<std::pair<size_t, chart::Colour>> series = {{0, {chart::Colour::muted}}};
  for (const size_t variant : table.variants) {
    if (variant != 0) series.emplace_back(variant, chart::series_colour(series.size() - 1));
  }
  return series;
}

chart::Panel panel_of_states(const Table& table, const StatesInOrder& states, bool is_joined) {
  chart::Panel panel{.y = {"Time over the best", chart::Unit::factor, true}};
  for (const auto& [variant, colour] : series_of(table)) {
    chart::Dots all{{}, colour, 0, 4};
    chart::Dots picked{{}, colour, 0, 10};
    for (const auto& [x, state] : states) {
      const chart::XY at{x, 1 + table.times.slowdown(variant, state)};
      if (known(at.y)) all.points.push_back(at);
      if (table.pick(state) == variant) picked.points.push_back(at);
    }
    if (is_joined && all.points.size() > 1) panel.lines.push_back({all.points, colour});
    for (const chart::Dots& dots : {all, picked}) {
      if (!dots.points.empty()) panel.dots.push_back(dots);
    }
  }
  return panel;
}

void draw_limits(chart::Panel& panel, const Rule& rule, const Position& line, size_t axis, double top) {
  if (rule.branches.empty()) return;
  if (rule.test.axis != axis)
    return draw_limits(panel, rule.branches[rule.test.passes(line) ? 0 : 1], line, axis, top);
  panel.lines.push_back({{{rule.test.limit, 1}, {rule.test.limit, top}}, {}, 1, true});
  for (const Rule& branch : rule.branches) draw_limits(panel, branch, line, axis, top);
}

chart::Panel panel_along(const Table& table, StatesInOrder states, size_t axis) {
  std::ranges::sort(states);
  chart::Panel panel = panel_of_states(table, states, true);
  const RuleAxis& drawn = table.times.axes()[axis];
  panel.x = {drawn.name, drawn.kind == RuleAxis::Kind::whole ? chart::Unit::count : chart::Unit::plain,
             states.front().first > 0};
  double top = 1;
  for (const chart::Dots& dots : panel.dots)
    top = std::max(top, std::ranges::max(dots.points, {}, &chart::XY::y).y);
  const TimedState& first = table.times.states()[states.front().second];
  draw_limits(panel, table.rules[first.device].rule, first.position, axis, top);
  return panel;
}

chart::Chart blank_chart_of_table(const Table& table, const std::string& common, bool has_limits) {
  chart::Chart blank{
      .name = table.benchmark(),
      .title = "Dispatch of " + table.benchmark(),
      .subtitle = sentences({has_limits ? "Large dots are the rule's picks, and dashed lines its limits"
                                        : "Large dots are the rule's picks",
                             common})};
  for (const auto& [variant, colour] : series_of(table))
    blank.legend.push_back({table.times.variants()[variant], colour, chart::Key::dot});
  return blank;
}

chart::Charts charts_by_state(const Table& table, const std::vector<size_t>& states) {
  constexpr size_t most_columns = 16;
  std::vector<Point> places =
      mapped(states, [&](size_t state) { return place_of_state(table, state, std::nullopt); });
  const StateNames names = names_of_states(places);
  return chart::pages_of(states.size(), most_columns, [&](size_t first, size_t end) {
    StatesInOrder columns;
    std::vector<std::string> column_names;
    for (size_t i = first; i < end; ++i) {
      columns.emplace_back(static_cast<double>(i - first), states[i]);
      column_names.push_back(names.distinct[i]);
    }
    chart::Chart page = blank_chart_of_table(table, names.common, false);
    page.panels.emplace_back(panel_of_states(table, columns, false)).x = chart::columns_named(column_names);
    return page;
  });
}

}  // namespace

chart::Charts charts_of(const Table& table) {
  constexpr size_t most_panels = 12;
  const std::optional<size_t> axis = axis_to_draw(table);
  std::map<Position, StatesInOrder, PositionOrder> by_line;
  std::vector<size_t> without_axis;
  for (const size_t index : table.states) {
    const TimedState& state = table.times.states()[index];
    if (!axis || !known(state.position[*axis])) {
      without_axis.push_back(index);
      continue;
    }
    Position line = line_through(state.position, *axis);
    line.insert(line.begin(), static_cast<double>(state.device));
    by_line[line].emplace_back(state.position[*axis], index);
  }
  std::vector<StatesInOrder> lines;
  std::vector<Point> places;
  for (auto& [line, states] : by_line) {
    // A probe along another axis has no neighbours along this one.
    if (states.front().second >= table.times.first_probe()) continue;
    places.push_back(place_of_state(table, states.front().second, axis));
    lines.push_back(std::move(states));
  }
  const StateNames names = names_of_states(places);
  chart::Charts charts = chart::pages_of(lines.size(), most_panels, [&](size_t first, size_t end) {
    chart::Chart page = blank_chart_of_table(table, names.common, true);
    page.columns = std::min<size_t>(end - first, end - first == 4 ? 2 : 3);
    if (end - first > 1) page.panel_size = {320, 190};
    for (size_t i = first; i < end; ++i)
      page.panels.emplace_back(panel_along(table, lines[i], *axis)).title = names.distinct[i];
    return page;
  });
  chart::append(charts, charts_by_state(table, without_axis));
  return charts;
}

}  // namespace tunedb::dispatch
