#include "driver/engine/removed_states.hpp"

#include <algorithm>
#include <set>

namespace tunedb {
namespace {

bool has_axes_of(const Subbench& subbench, const Point& state) {
  return state.size() == subbench.axes.size() &&
         std::ranges::all_of(state, [&](const Coordinate& c) { return subbench.axis(c.axis) != nullptr; });
}

bool declares(const Subbench& subbench, const Point& state) {
  const auto is_same = [&](const Point& listed) { return identity(listed) == identity(state); };
  if (!subbench.listed_states.empty()) return std::ranges::any_of(subbench.listed_states, is_same);
  return subbench.declared && has_axes_of(subbench, state) &&
         std::ranges::all_of(state,
                             [&](const Coordinate& c) { return subbench.axis(c.axis)->find(c).has_value(); });
}

}  // namespace

void mark_removed_states(Sweep& sweep, const std::vector<Subbench>& declared,
                         const std::vector<Workload>& wanted) {
  if (sweep.subbenches == declared && std::ranges::none_of(sweep.states, &State::is_removed)) return;
  std::set<std::string> wanted_keys;
  for (const Workload& workload : wanted) {
    for (const State& state : workload.states)
      wanted_keys.insert(state_key(declared[state.subbench].name, state.point));
  }
  for (State& state : sweep.states) {
    const Subbench& before = sweep.subbenches[state.subbench];
    // A sub-benchmark may be listed only on request, as those of --batch-times are.
    const auto now = std::ranges::find(declared, before.name, &Subbench::name);
    if (now == declared.end()) continue;
    if (wanted_keys.contains(state_key(before.name, state.point)) || declares(*now, state.point)) {
      state.is_removed = false;
    } else if (declares(before, state.point) || !has_axes_of(*now, state.point)) {
      state.is_removed = true;
    }
  }
}

}  // namespace tunedb
