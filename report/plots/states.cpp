#include "report/plots/states.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "model/space.hpp"
#include "report/units.hpp"
#include "util/ranges.hpp"

namespace tunedb {

StateNames names_of_states(const std::vector<Point>& states) {
  Point common = states.empty() ? Point{} : states.front();
  for (const Point& state : states)
    std::erase_if(common, [&](const Coordinate& c) { return !contains(state, c); });
  StateNames names;
  for (Point state : states) {
    std::erase_if(state, [&](const Coordinate& c) { return contains(common, c); });
    names.distinct.push_back(shown(state));
  }
  std::erase(common, with_variant({}, base_label).front());
  names.common = shown(common);
  return names;
}

Point with_variant(Point state, std::string_view variant) {
  state.insert(state.begin(), {"variant", std::string(variant)});
  return state;
}

bool value_precedes(const Coordinate& a, const Coordinate& b) {
  const auto key = [](const Coordinate& c) {
    const std::string_view text = c.value;
    const std::optional<double> number = c.number();
    return std::tuple(!number, number.value_or(0), text.substr(0, text.find_first_of("0123456789")),
                      text.size(), text);
  };
  return key(a) < key(b);
}

size_t grid_columns(const std::vector<Point>& states) {
  if (states.size() <= 4) return std::max<size_t>(1, states.size() == 4 ? 2 : states.size());
  const auto axis = static_cast<size_t>(std::ranges::mismatch(states[0], states[1]).in1 - states[0].begin());
  std::set<std::string_view> values;
  for (const Point& state : states) {
    if (axis < state.size()) values.insert(state[axis].value);
  }
  return values.size() == 3 || values.size() == 5 ? values.size() : values.size() == 6 ? 3 : 4;
}

std::string sentences(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) {
    if (!part.empty()) text += (text.empty() ? "" : " ") + part + '.';
  }
  return text;
}

}  // namespace tunedb
