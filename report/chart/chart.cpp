#include "report/chart/chart.hpp"

#include <unordered_set>

#include <algorithm>
#include "util/error.hpp"

namespace tunedb::chart {

Scale columns_named(const std::vector<std::string>& names) {
  std::vector<Tick> ticks;
  ticks.reserve(names.size());
  for (const std::string& name : names) ticks.push_back({static_cast<double>(ticks.size()), name});
  return {.low = -0.5, .high = static_cast<double>(names.size()) - 0.5, .ticks = ticks, .has_grid = false};
}

Scale rows_named(const std::vector<std::string>& names) {
  Scale scale = columns_named(names);
  std::swap(scale.low, scale.high);
  return scale;
}

void check_chart_count(size_t count) {
  constexpr size_t most = 1000;
  if (count > most) throw Error("that makes more than {} charts; select less with -R, -b and -a", most);
}

void append(Charts& charts, Charts more) {
  check_chart_count(charts.size() + more.size());
  charts.insert(charts.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

std::vector<XY> without_hidden(std::vector<XY> points) {
  constexpr int cells = 150;  // along each scale
  std::erase_if(points, [](const XY& point) { return !known(point.x + point.y); });
  if (points.size() <= 2000) return points;
  const auto across = std::ranges::minmax(points, {}, &XY::x);
  const auto up = std::ranges::minmax(points, {}, &XY::y);
  const auto cell = [](double value, double low, double high) {
    return high > low ? static_cast<int>((value - low) / (high - low) * (cells - 1)) : 0;
  };
  std::unordered_set<int> taken;
  std::vector<XY> kept;
  for (const XY& point : points) {
    const int place = cell(point.x, across.min.x, across.max.x) * cells + cell(point.y, up.min.y, up.max.y);
    if (taken.insert(place).second) kept.push_back(point);
  }
  return kept;
}

}  // namespace tunedb::chart
