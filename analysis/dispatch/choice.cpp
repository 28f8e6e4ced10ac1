#include "analysis/dispatch/choice.hpp"

#include <algorithm>
#include <ranges>

#include "util/ranges.hpp"

namespace tunedb::dispatch {
namespace {

// Times are floats, so a variant that is exactly at the tolerance may seem to be beyond it.
constexpr double rounding_of_times = 1e-6;

}  // namespace

double Chooser::worst_slowdown(size_t variant, const StateGroup& group) const {
  double worst = 0;
  for (const size_t state : group.states) worst = std::max(worst, times_.slowdown(variant, state));
  return worst;
}

size_t Chooser::best_among(const Variants& variants, const StateGroup& group) const {
  return std::ranges::min(variants, {}, [&](size_t variant) { return worst_slowdown(variant, group); });
}

size_t Chooser::best_of_all(const StateGroup& group) const {
  if (group.states.size() == 1) return times_.states()[group.states.front()].fastest;
  std::pair<double, size_t> best{INFINITY, 0};
  for (size_t variant = 0; variant < times_.variants().size(); ++variant)
    best = std::min(best, {worst_slowdown(variant, group), variant});
  return best.second;
}

double Chooser::allowed_slowdown(const StateGroup& group) const {
  const double least = worst_slowdown(best_of_all(group), group);
  return least <= tolerance_ ? tolerance_ : (1 + least) * (1 + tolerance_) - 1;
}

bool Chooser::serves(size_t variant, const StateGroup& group, size_t reference) const {
  const double allowed =
      std::max(group.allowed_slowdown, worst_slowdown(reference, group)) + rounding_of_times;
  return std::ranges::all_of(group.states, [&](size_t state) {
    return times_.slowdown(variant, state) <= allowed || !times_.is_clearly_slower(variant, reference, state);
  });
}

bool Chooser::any_serves(const Variants& variants, const StateGroup& group, size_t reference) const {
  return !variants.empty() &&
         (serves(best_among(variants, group), group, reference) ||
          std::ranges::any_of(variants, [&](size_t variant) { return serves(variant, group, reference); }));
}

// With a tolerance, each group's slowdowns are scaled so that what it allows becomes the tolerance.
Slowdowns Chooser::slowdowns_of(std::span<const StateGroup> groups) const {
  Slowdowns slowdowns(times_.variants().size(), groups.size());
  for (size_t variant = 0; variant < slowdowns.variants(); ++variant) {
    for (size_t i = 0; i < groups.size(); ++i) {
      const double scale = has_tolerance_ ? (1 + tolerance_) / (1 + groups[i].allowed_slowdown) : 1;
      slowdowns.set(variant, i, std::max(0.0, (1 + worst_slowdown(variant, groups[i])) * scale - 1));
    }
  }
  return slowdowns;
}

// The choice is made on the times as measured, so that no variant gains from being noisy. It is then made
// smaller for as long as no state can tell the difference.
Choice Chooser::choose(std::span<const StateGroup> groups, size_t most) const {
  const Slowdowns slowdowns = slowdowns_of(groups);
  const Subset first = has_tolerance_ ? smallest_subset(slowdowns, tolerance_ + rounding_of_times / 2, most)
                                      : best_subset(slowdowns, std::min(most, groups.size()));
  Choice choice{first.variants, first.variants, first.is_proven_best};
  Variants references;
  for (const StateGroup& group : groups) references.push_back(best_among(first.variants, group));
  const auto take_if_enough = [&](const Variants& variants) {
    for (size_t i = 0; i < groups.size(); ++i) {
      if (!any_serves(variants, groups[i], references[i])) return false;
    }
    choice.variants = variants;
    return true;
  };

  // The last members of a greedy choice are the least useful.
  for (const size_t needless : std::views::reverse(first.variants)) {
    Variants others = choice.variants;
    std::erase(others, needless);
    take_if_enough(others);
  }
  if (choice.variants.size() < first.variants.size())
    take_if_enough(best_subset(slowdowns, choice.variants.size()).variants);
  while (choice.variants.size() > 1) {
    if (!take_if_enough(best_subset(slowdowns, choice.variants.size() - 1).variants)) break;
  }

  // A variant that is nowhere clearly faster than base is not worth shipping in its place.
  for (size_t i = 0; i < choice.variants.size() && !contains(choice.variants, 0); ++i) {
    const size_t variant = choice.variants[i];
    const auto beats_base = [&](const StateGroup& group) {
      return best_among(choice.variants, group) == variant &&
             std::ranges::any_of(group.states,
                                 [&](size_t s) { return times_.is_clearly_slower(0, variant, s); });
    };
    if (std::ranges::any_of(groups, beats_base)) continue;
    Variants with_base = choice.variants;
    with_base[i] = 0;
    take_if_enough(with_base);
  }
  return choice;
}

}  // namespace tunedb::dispatch
