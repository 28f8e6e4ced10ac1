#include "analysis/pareto.hpp"

#include <algorithm>

namespace tunedb {

Case with_objective(Case one, const Objective& objective) {
  one.goal.objective = objective;
  return one;
}

std::vector<TradeOff> trade_offs(const Case& one, const StateFilter& filter,
                                 const ObjectivePair& objectives) {
  const Baseline first(with_objective(one, objectives[0]), filter);
  const Baseline second(with_objective(one, objectives[1]), filter);
  std::vector<TradeOff> all;
  for (const auto& [variant, attempts] : one.variants) {
    const std::array scores = {first.standing(attempts).score, second.standing(attempts).score};
    if (!known(scores[0]) || !known(scores[1]) || first.impossible(attempts)) continue;
    all.push_back({variant,
                   scores,
                   {first.mean_value(attempts, objectives[0].metric),
                    second.mean_value(attempts, objectives[1].metric)}});
  }
  std::ranges::stable_sort(all, std::greater(), &TradeOff::scores);
  const TradeOff* last_on_front = nullptr;
  for (TradeOff& candidate : all) {
    candidate.is_on_front = last_on_front == nullptr || candidate.scores[1] > last_on_front->scores[1] ||
                            candidate.scores == last_on_front->scores;
    if (candidate.is_on_front) last_on_front = &candidate;
  }
  return all;
}

}  // namespace tunedb
