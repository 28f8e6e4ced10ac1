#include "analysis/dispatch/subset.hpp"

#include <algorithm>
#include <bit>
#include <random>

#include "analysis/dispatch/rule_search.hpp"
#include "support/program.hpp"

namespace tunedb::test {
namespace {

using dispatch::Slowdowns;

// Sixteenths are summed without rounding, and make ties.
Slowdowns random_slowdowns(size_t variants, size_t states, std::mt19937& random) {
  Slowdowns slowdowns(variants, states);
  for (size_t state = 0; state < states; ++state) {
    for (size_t variant = 0; variant < variants; ++variant)
      slowdowns.set(variant, state,
                    variant > 0 && random() % 10 == 0 ? INFINITY : static_cast<double>(random() % 16) / 16);
    slowdowns.set(random() % variants, state, 0);
  }
  return slowdowns;
}

std::pair<double, double> worst_and_sum(const Slowdowns& slowdowns, const std::vector<size_t>& variants) {
  std::pair<double, double> cost;
  for (size_t state = 0; state < slowdowns.states(); ++state) {
    double least = INFINITY;
    for (const size_t variant : variants) least = std::min<double>(least, slowdowns.row(variant)[state]);
    cost = {std::max(cost.first, least), cost.second + least};
  }
  return cost;
}

// Tries every tree of limits on the groups' two axes.
size_t fewest_leaves(const dispatch::Groups& groups) {
  for (size_t variant = 0; variant < groups.front()->is_served.size(); ++variant) {
    if (std::ranges::all_of(groups, [&](const auto* group) { return bool{group->is_served[variant]}; }))
      return 1;
  }
  size_t fewest = groups.size();
  for (const size_t axis : {0U, 1U}) {
    for (const double limit : {1, 2}) {
      const auto [first, second] = dispatch::divided(groups, {axis, {}, limit});
      if (!first.empty() && !second.empty())
        fewest = std::min(fewest, fewest_leaves(first) + fewest_leaves(second));
    }
  }
  return fewest;
}

}  // namespace

TEST_CASE("the chosen subsets are those that trying all would find") {
  constexpr size_t variants = 9;
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const Slowdowns slowdowns = random_slowdowns(variants, 3 + random() % 12, random);
    std::vector<std::pair<double, double>> best_by_size(variants + 1, {INFINITY, INFINITY});
    for (unsigned bits = 1; bits < 1U << variants; ++bits) {
      std::vector<size_t> members;
      for (size_t variant = 0; variant < variants; ++variant) {
        if ((bits >> variant & 1) != 0) members.push_back(variant);
      }
      best_by_size[members.size()] =
          std::min(best_by_size[members.size()], worst_and_sum(slowdowns, members));
    }
    for (size_t count = 1; count <= 4; ++count) {
      const dispatch::Subset subset = dispatch::best_subset(slowdowns, count);
      CHECK(subset.is_proven_best);
      CHECK(subset.variants.size() <= count);
      CHECK((worst_and_sum(slowdowns, subset.variants) == best_by_size[count]));
    }
    const auto fewest =
        std::ranges::find_if(best_by_size, [](const auto& cost) { return cost.first <= 0.2; });
    const dispatch::Subset subset = dispatch::smallest_subset(slowdowns, 0.2, SIZE_MAX);
    CHECK(std::ssize(subset.variants) == fewest - best_by_size.begin());
    CHECK((worst_and_sum(slowdowns, subset.variants) == *fewest));
    CHECK((worst_and_sum(slowdowns, dispatch::smallest_subset(slowdowns, 0, 1).variants) == best_by_size[1]));
  }
}

TEST_CASE("a rule serves every state with the fewest leaves, and its rows agree with it") {
  const std::vector<dispatch::RuleAxis> axes(2, {"", "", dispatch::RuleAxis::Kind::real});
  std::mt19937 random(2);
  for (int round = 0; round < 100; ++round) {
    std::vector<dispatch::StateGroup> groups;
    for (const double x : {1, 2, 3}) {
      for (const double y : {1, 2, 3}) {
        dispatch::StateGroup& group = groups.emplace_back(dispatch::StateGroup{{x, y}});
        const size_t best = random() % 3;
        for (size_t variant = 0; variant < 3; ++variant) {
          group.is_served.push_back(variant == best || random() % 3 == 0);
          group.slowdowns.push_back(variant == best ? 0 : group.is_served.back() ? 0.01 : 0.5);
          group.over_base.push_back(0);
        }
      }
    }
    const dispatch::Rule rule = dispatch::simplest_rule(groups, axes, 0);
    dispatch::Groups all;
    for (const dispatch::StateGroup& group : groups) {
      all.push_back(&group);
      const dispatch::Rule& leaf = rule.leaf_for(group.position);
      CHECK(bool{group.is_served[leaf.variant]});
      for (const dispatch::RuleRow& row : dispatch::rows_of(rule)) {
        CHECK((row.leaf == &leaf) ==
              std::ranges::all_of(row.conditions, [&](const dispatch::AxisCondition& c) {
                return group.position[c.axis] > c.above && group.position[c.axis] <= c.up_to;
              }));
      }
    }
    CHECK(rule.leaves() == fewest_leaves(all));
  }
}

}  // namespace tunedb::test
