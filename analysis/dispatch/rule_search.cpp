#include "analysis/dispatch/rule_search.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "analysis/dispatch/bit_set.hpp"
#include "analysis/dispatch/work_budget.hpp"

namespace tunedb::dispatch {
namespace {

// Every way to split an axis of text in two is tried if it has at most so many values.
constexpr size_t most_texts_to_combine = 6;

// Counts some groups, and how many of them each variant serves.
struct ServedCounts {
  double groups = 0;
  std::vector<double> served;

  void add(const StateGroup& group) {
    ++groups;
    served.resize(group.is_served.size());
    for (size_t i = 0; i < served.size(); ++i) served[i] += group.is_served[i] ? 1 : 0;
  }
  void add(const ServedCounts& other, double sign = 1) {
    groups += sign * other.groups;
    served.resize(other.served.size());
    for (size_t i = 0; i < served.size(); ++i) served[i] += sign * other.served[i];
  }
  // It is 0 if one variant serves all, and grows as the most useful variant serves fewer.
  double impurity() const {
    const double most = std::ranges::max(served);
    return groups - most * most / groups;
  }
};

// A test that parts some groups, and how mixed it leaves the two parts.
struct Split {
  AxisTest test;
  double impurity = 0;
  size_t least_leaves = 2;
};

// Finds the smallest tree for each set of groups once.
class RuleSearch {
public:
  RuleSearch(std::span<const StateGroup> groups, const std::vector<RuleAxis>& axes)
      : groups_(groups), axes_(axes) {}

  Rule rule_for(const Groups& part) {
    const Solution& solution = solve(part);
    if (!solution.test) return {best_for(part)};
    const auto [passing, others] = divided(part, *solution.test);
    return {0, *solution.test, {rule_for(passing), rule_for(others)}};
  }

private:
  // The first test of the smallest tree; none if the tree is a leaf.
  struct Solution {
    size_t leaves = 1;
    std::optional<AxisTest> test;
  };

  const Solution& solve(const Groups& part) {
    BitSet key(groups_.size());
    for (const StateGroup* group : part) key.insert(static_cast<size_t>(group - groups_.data()));
    const auto [entry, is_new] = solutions_.try_emplace(std::move(key));
    Solution& best = entry->second;
    if (!is_new) return best;
    ServedCounts all;
    for (const StateGroup* group : part) all.add(*group);
    if (all.impurity() == 0) return best;

    const size_t least = least_leaves(part);
    for (const Split& split : splits_of(part, all)) {
      if (best.test && (best.leaves <= least || budget_.is_spent())) break;
      if (best.test && best.leaves <= split.least_leaves) continue;
      constexpr size_t work_of_a_group = 200;
      budget_.spend((part.size() + 20) * work_of_a_group);
      const auto [passing, others] = divided(part, split.test);
      const size_t leaves = solve(passing).leaves + solve(others).leaves;
      if (!best.test || leaves < best.leaves) best = {leaves, split.test};
    }
    return best;
  }

  // Groups that no variant serves two of need a leaf each.
  static size_t least_leaves(const Groups& part) {
    std::vector<bool> is_taken(part.front()->is_served.size());
    size_t apart = 0;
    for (const StateGroup* group : part) {
      bool shares = false;
      for (size_t i = 0; i < is_taken.size(); ++i) shares = shares || (is_taken[i] && group->is_served[i]);
      for (size_t i = 0; !shares && i < is_taken.size(); ++i)
        is_taken[i] = is_taken[i] || group->is_served[i];
      apart += shares ? 0 : 1;
    }
    return std::max<size_t>(2, apart);
  }

  // The most promising come first.
  std::vector<Split> splits_of(const Groups& part, const ServedCounts& all) {
    std::vector<Split> splits;
    const auto add = [&](AxisTest test, const ServedCounts& passing) {
      ServedCounts others = all;
      others.add(passing, -1);
      const auto leaves = [](const ServedCounts& side) {
        return side.impurity() > 0 ? size_t{2} : size_t{1};
      };
      splits.push_back(
          {std::move(test), passing.impurity() + others.impurity(), leaves(passing) + leaves(others)});
    };
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      if (!std::ranges::all_of(part, [&](const StateGroup* g) { return known(g->position[axis]); })) continue;
      std::map<double, ServedCounts> by_value;
      for (const StateGroup* group : part) by_value[group->position[axis]].add(*group);
      if (axes_[axis].is_numeric()) {
        ServedCounts passing;
        for (const auto& [value, counts] : by_value) {
          passing.add(counts);
          if (passing.groups < all.groups) add({axis, {}, value}, passing);
        }
        continue;
      }
      for (const std::vector<double>& texts : sets_of_texts(by_value, all.served.size())) {
        ServedCounts passing;
        for (const double text : texts) passing.add(by_value[text]);
        add({axis, texts}, passing);
      }
    }
    budget_.spend((part.size() * axes_.size() + 4 * splits.size()) * (all.served.size() + 10) * 10);
    std::ranges::stable_sort(splits, {}, &Split::impurity);
    return splits;
  }

  // Each holds at most half of the texts, so that one that was never measured goes with the majority.
  static std::set<std::vector<double>> sets_of_texts(const std::map<double, ServedCounts>& by_text,
                                                     size_t variants) {
    std::set<std::vector<double>> sets;
    const auto add = [&](const std::function<bool(size_t, const ServedCounts&)>& is_in) {
      std::array<std::vector<double>, 2> sides;
      size_t index = 0;
      for (const auto& [text, counts] : by_text) sides[is_in(index++, counts) ? 0 : 1].push_back(text);
      if (sides[0].empty() || sides[1].empty()) return;
      sets.insert(
          std::ranges::min(sides, {}, [](const auto& side) { return std::pair(side.size(), side[0]); }));
    };
    if (by_text.size() <= most_texts_to_combine) {
      for (size_t bits = 1; bits < size_t{1} << (by_text.size() - 1); ++bits)
        add([&](size_t index, const ServedCounts&) { return (bits >> index & 1) != 0; });
      return sets;
    }
    for (const auto& [text, counts] : by_text) sets.insert(std::vector<double>{text});
    for (size_t variant = 0; variant < variants; ++variant)
      add([&](size_t, const ServedCounts& counts) { return counts.served[variant] == counts.groups; });
    return sets;
  }

  // The variant that serves the most groups, and of those the one with the least worst and mean slowdown.
  static size_t best_for(const Groups& part) {
    std::vector<std::tuple<bool, size_t, double, double>> costs(part.front()->is_served.size());
    for (const StateGroup* group : part) {
      for (size_t i = 0; i < costs.size(); ++i) {
        auto& [is_unusable, unserved, worst, sum] = costs[i];
        is_unusable = is_unusable || !known(group->slowdowns[i]);
        unserved += group->is_served[i] ? 0 : 1;
        worst = std::max(worst, group->slowdowns[i]);
        sum += group->slowdowns[i];
      }
    }
    return static_cast<size_t>(std::ranges::min_element(costs) - costs.begin());
  }

  std::span<const StateGroup> groups_;
  const std::vector<RuleAxis>& axes_;
  std::map<BitSet, Solution> solutions_;
  WorkBudget budget_;
};

}  // namespace

std::pair<Groups, Groups> divided(const Groups& groups, const AxisTest& test) {
  std::pair<Groups, Groups> parts;
  for (const StateGroup* group : groups)
    (test.passes(group->position) ? parts.first : parts.second).push_back(group);
  return parts;
}

Rule simplest_rule(std::span<const StateGroup> groups, const std::vector<RuleAxis>& axes, size_t base) {
  Groups all;
  for (const StateGroup& group : groups) all.push_back(&group);
  return with_limits_placed(RuleSearch(groups, axes).rule_for(all), all, axes, base);
}

}  // namespace tunedb::dispatch
