#include "analysis/dispatch/rule_search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/text.hpp"

namespace tunedb::dispatch {
namespace {

constexpr double cost_of_unusable = 1e12;

// The stretch between two measured values of a line, with the variants below and above the limit.
struct Stretch {
  double from = 0;
  double to = 0;
  const StateGroup* at_from = nullptr;
  const StateGroup* at_to = nullptr;
  size_t lower = 0;
  size_t upper = 0;

  // Interpolates a logarithm that is known at both ends.
  template <class Figure>
  double at(double value, const Figure& figure) const {
    const double share =
        from > 0 ? std::log(value / from) / std::log(to / from) : (value - from) / (to - from);
    return std::lerp(figure(*at_from), figure(*at_to), share);
  }
  // How much slower the lower variant is than the upper one.
  double excess(double value) const {
    return at(value, [&](const StateGroup& group) {
      const auto cost = [&](size_t i) { return std::min(std::log1p(group.slowdowns[i]), cost_of_unusable); };
      return cost(lower) - cost(upper);
    });
  }
  bool is_slower_than_base(size_t variant, double value) const {
    // A limit is rounded, so a variant that meets base there may seem this much slower.
    constexpr double rounding = 0.02;
    const auto over_base = [&](const StateGroup& g) {
      return std::min(g.over_base[variant], cost_of_unusable);
    };
    return from <= value && value < to &&
           at(value, over_base) > std::log1p(std::max(rounding, at_from->allowed_slowdown));
  }
};

bool picks_well(const Rule& rule, const StateGroup& group) {
  return rule.decides(group.position) && group.is_served[rule.leaf_for(group.position).variant];
}

std::vector<Stretch> stretches_of(const Rule& rule, const Groups& groups) {
  const size_t axis = rule.test.axis;
  std::map<Position, std::map<double, const StateGroup*>, PositionOrder> lines;
  for (const StateGroup* group : groups)
    lines[line_through(group->position, axis)][group->position[axis]] = group;
  std::vector<Stretch> stretches;
  for (const auto& [line, by_value] : lines) {
    for (auto from = by_value.begin(), to = std::next(from); to != by_value.end(); from = to++) {
      const size_t lower = rule.branches[0].leaf_for(from->second->position).variant;
      const size_t upper = rule.branches[1].leaf_for(to->second->position).variant;
      stretches.push_back({from->first, to->first, from->second, to->second, lower, upper});
    }
  }
  return stretches;
}

double last_below(double value, bool is_whole) {
  return is_whole ? value - 1 : std::nextafter(value, -HUGE_VAL);
}

// The limit is at least `low` and less than `high`, and has three digits unless it lies next to a measured
// value.
double best_limit(const std::vector<Stretch>& stretches, double low, double high, bool is_whole) {
  constexpr int steps = 256;
  const auto scaled = [&](double value) { return low > 0 ? std::log(value) : value; };
  std::set<double> limits = {last_below(high, is_whole)};
  for (const Stretch& stretch : stretches) limits.insert(stretch.from);
  for (int step = 1; step < steps; ++step) {
    const double at = std::lerp(scaled(low), scaled(high), static_cast<double>(step) / steps);
    const double rounded = parse_real(fmt::format("{:.3g}", low > 0 ? std::exp(at) : at)).value_or(low);
    limits.insert(is_whole ? std::floor(rounded) : rounded);
  }
  double best = low;
  double least_loss = 0;
  double loss = 0;
  double previous = low;
  for (const double limit : limits) {
    if (limit <= low || limit >= high) continue;
    double excess = 0;
    for (const Stretch& stretch : stretches) {
      if (limit > stretch.from && limit <= stretch.to) excess += stretch.excess(limit);
    }
    loss += excess * (scaled(limit) - scaled(std::exchange(previous, limit)));
    if (loss >= least_loss) continue;
    least_loss = loss;
    best = limit;
  }
  return best;
}

void place_limit(Rule& rule, const Groups& groups, bool is_whole) {
  AxisTest& test = rule.test;
  // The limit may lie anywhere from the last value that needs the first branch to the first that needs the
  // other.
  std::set<double> values;
  for (const StateGroup* group : groups) values.insert(group->position[test.axis]);
  double low = *values.begin();
  double high = *values.rbegin();
  for (const StateGroup* group : groups) {
    const bool passes = test.passes(group->position);
    if (picks_well(rule.branches[passes ? 1 : 0], *group)) continue;
    const double value = group->position[test.axis];
    low = passes ? std::max(low, value) : low;
    high = passes ? high : std::min(high, value);
  }
  std::vector<Stretch> stretches = stretches_of(rule, groups);
  std::erase_if(stretches, [&](const Stretch& stretch) { return stretch.to <= low || stretch.from >= high; });
  test.limit = best_limit(stretches, low, high, is_whole);
  test.above = *values.upper_bound(test.limit);
  test.below = *std::prev(values.upper_bound(test.limit));
}

// Where a variant would be slower than base at the limit, its part of the gap between the measured values
// goes to base.
void give_gap_to_base(Rule& rule, const Groups& groups, bool is_whole, size_t base) {
  AxisTest& test = rule.test;
  AxisTest second = test;
  const double limit = test.limit;
  for (const Stretch& stretch : stretches_of(rule, groups)) {
    if (stretch.is_slower_than_base(stretch.lower, limit)) test.limit = test.below;
    if (stretch.is_slower_than_base(stretch.upper, limit)) second.limit = last_below(test.above, is_whole);
  }
  const auto is_base = [&](const Rule& branch) { return branch.branches.empty() && branch.variant == base; };
  if (is_base(rule.branches[0])) {
    test.limit = second.limit;
  } else if (test.limit < second.limit && !is_base(rule.branches[1])) {
    Rule rest{0, second, {Rule{base}}};
    rest.branches.push_back(std::move(rule.branches[1]));
    rule.branches[1] = std::move(rest);
  }
}

}  // namespace

Rule with_limits_placed(Rule rule, const Groups& groups, const std::vector<RuleAxis>& axes, size_t base) {
  if (rule.branches.empty()) return rule;
  // Moving an earlier limit may have left nothing that needs this test.
  const auto before = divided(groups, rule.test);
  for (const bool keeps_first : {true, false}) {
    Rule& kept = rule.branches[keeps_first ? 0 : 1];
    if (std::ranges::all_of(keeps_first ? before.second : before.first,
                            [&](const StateGroup* group) { return picks_well(kept, *group); }))
      return with_limits_placed(std::move(kept), groups, axes, base);
  }
  const RuleAxis& axis = axes[rule.test.axis];
  if (axis.is_numeric()) place_limit(rule, groups, axis.kind == RuleAxis::Kind::whole);
  const auto [passing, others] = divided(groups, rule.test);
  rule.branches[0] = with_limits_placed(std::move(rule.branches[0]), passing, axes, base);
  rule.branches[1] = with_limits_placed(std::move(rule.branches[1]), others, axes, base);
  if (axis.is_numeric()) give_gap_to_base(rule, groups, axis.kind == RuleAxis::Kind::whole, base);
  return rule;
}

}  // namespace tunedb::dispatch
