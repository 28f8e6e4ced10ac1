#include "analysis/dispatch/subset.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "analysis/dispatch/bit_set.hpp"
#include "analysis/dispatch/work_budget.hpp"
#include "util/ranges.hpp"

namespace tunedb::dispatch {
namespace {

// Looks for variants that together keep every state within a limit.
class CoverSearch {
public:
  CoverSearch(const Slowdowns& slowdowns, float limit, WorkBudget& budget);

  // At most `count` such variants; none if there are none. Once the budget is spent, only the greedy choice
  // is tried.
  std::optional<std::vector<size_t>> find(size_t count);

private:
  bool extend(std::vector<size_t>& members, const BitSet& unserved, const std::vector<size_t>& candidates,
              size_t places);

  WorkBudget& budget_;
  std::vector<size_t> scarce_first_;
  std::vector<BitSet> served_;  // These are the states that each variant keeps within the limit.
  std::vector<size_t> candidates_;
};

// The states, beginning with the one that the fewest variants keep within the limit.
std::vector<size_t> states_by_scarcity(const Slowdowns& slowdowns, float limit) {
  std::vector<size_t> servers(slowdowns.states());
  for (size_t variant = 0; variant < slowdowns.variants(); ++variant) {
    const std::span<const float> row = slowdowns.row(variant);
    for (size_t state = 0; state < servers.size(); ++state) servers[state] += row[state] <= limit ? 1 : 0;
  }
  std::vector<size_t> states(servers.size());
  std::iota(states.begin(), states.end(), 0);
  std::ranges::stable_sort(states, {}, [&](size_t state) { return servers[state]; });
  return states;
}

CoverSearch::CoverSearch(const Slowdowns& slowdowns, float limit, WorkBudget& budget)
    : budget_(budget),
      scarce_first_(states_by_scarcity(slowdowns, limit)),
      served_(slowdowns.variants(), BitSet(slowdowns.states())) {
  constexpr size_t work_of_a_cell = 20;
  budget.spend(slowdowns.variants() * slowdowns.states() * work_of_a_cell);
  std::vector<std::pair<size_t, size_t>> by_size;
  for (size_t variant = 0; variant < served_.size(); ++variant) {
    const std::span<const float> row = slowdowns.row(variant);
    for (size_t state = 0; state < slowdowns.states(); ++state) {
      if (row[state] <= limit) served_[variant].insert(state);
    }
    by_size.emplace_back(served_[variant].size(), variant);
  }
  std::ranges::sort(by_size, std::greater());
  // A variant is not needed if another serves all its states. Looking among the broadest finds most of those.
  constexpr size_t most_to_compare_with = 128;
  for (const auto& [size, variant] : by_size) {
    const auto broadest = std::span(candidates_).first(std::min(candidates_.size(), most_to_compare_with));
    const auto serves_as_much = [&, compared = variant](size_t other) {
      return served_[other].includes(served_[compared]);
    };
    if (size > 0 && std::ranges::none_of(broadest, serves_as_much)) candidates_.push_back(variant);
  }
}

std::optional<std::vector<size_t>> CoverSearch::find(size_t count) {
  BitSet all(scarce_first_.size());
  for (const size_t state : scarce_first_) all.insert(state);
  std::vector<size_t> members;
  return extend(members, all, candidates_, count) ? std::optional(members) : std::nullopt;
}

bool CoverSearch::extend(std::vector<size_t>& members, const BitSet& unserved,
                         const std::vector<size_t>& candidates, size_t places) {
  const size_t lacking = unserved.size();
  if (lacking == 0 || places == 0) return lacking == 0;
  constexpr size_t work_of_sorting = 100;
  budget_.spend((candidates.size() + 4) * (scarce_first_.size() / 4 + work_of_sorting));
  std::vector<std::pair<size_t, size_t>> by_gain;
  for (const size_t variant : candidates) {
    const size_t gain = served_[variant].count_shared(unserved);
    if (gain == lacking) {
      members.push_back(variant);
      return true;
    }
    if (gain > 0 && places > 1) by_gain.emplace_back(gain, variant);
  }
  std::ranges::sort(by_gain, std::greater());
  std::vector<size_t> rest = mapped(by_gain, [](const auto& entry) { return entry.second; });
  size_t most_from_others = 0;
  for (size_t i = 0; i < std::min(places - 1, by_gain.size()); ++i) most_from_others += by_gain[i].first;

  // Some member must serve this state, so only those that do need to be tried next.
  const size_t state = *std::ranges::find_if(scarce_first_, [&](size_t s) { return unserved.contains(s); });
  for (const auto& [gain, variant] : by_gain) {
    if (gain + most_from_others < lacking) break;
    if (!served_[variant].contains(state)) continue;
    std::erase(rest, variant);
    members.push_back(variant);
    if (extend(members, unserved.without(served_[variant]), rest, places - 1)) return true;
    members.pop_back();
    if (budget_.is_spent()) break;
  }
  return false;
}

using Members = std::vector<size_t>;
// The least slowdown that some variants reach in each state.
using Reached = std::vector<float>;

// The worst slowdown of a subset, and the sum of all. Subsets are ordered by these.
struct SubsetCost {
  float worst = INFINITY;
  float sum = INFINITY;

  auto operator<=>(const SubsetCost&) const = default;
};

// Nearly all the time goes here.
SubsetCost cost_with(const Reached& reached, std::span<const float> added) {
  std::array<float, Slowdowns::lanes> worst_lanes{};
  std::array<float, Slowdowns::lanes> sum_lanes{};
  float* const worst = worst_lanes.data();
  float* const sum = sum_lanes.data();
  const float* theirs = added.data();
  const float* const end = reached.data() + reached.size();
  for (const float* ours = reached.data(); ours != end;
       ours += Slowdowns::lanes, theirs += Slowdowns::lanes) {
    for (size_t lane = 0; lane < Slowdowns::lanes; ++lane) {
      const float least = ours[lane] < theirs[lane] ? ours[lane] : theirs[lane];
      worst[lane] = worst[lane] > least ? worst[lane] : least;
      sum[lane] += least;
    }
  }
  return {std::ranges::max(worst_lanes), std::accumulate(sum_lanes.begin(), sum_lanes.end(), 0.0F)};
}

// Holds the best subset of one size that has been found, and improves it.
class SubsetSearch {
public:
  SubsetSearch(const Slowdowns& slowdowns, size_t count) : slowdowns_(slowdowns), count_(count) {}

  Subset run(const Members& start) {
    offer(with_swaps(filled_greedily({}, false)));
    if (count_ == 1) return {best_};
    offer(with_swaps(filled_greedily({}, true)));
    if (!start.empty()) offer(with_swaps(filled_greedily(start, false)));

    budget_ = {};
    while (best_cost_.worst > 0 && !budget_.is_spent()) {
      const auto cover =
          CoverSearch(slowdowns_, std::nextafter(best_cost_.worst, 0.0F), budget_).find(count_);
      if (!cover) break;
      offer(with_swaps(filled_greedily(*cover, false)));
    }
    const bool is_worst_proven = !budget_.is_spent();

    budget_ = {};
    limit_ = best_cost_.worst;
    scarce_first_ = states_by_scarcity(slowdowns_, limit_);
    Members all(slowdowns_.variants());
    std::iota(all.begin(), all.end(), 0);
    Members none;
    // No state ends above the limit, so starting just above it changes no sum, and tightens the bounds.
    lower_sum(none, Reached(slowdowns_.row(0).size(), std::nextafter(limit_, INFINITY)), all);
    return {best_, is_worst_proven && !budget_.is_spent()};
  }

private:
  Reached with(Reached reached, size_t variant) const {
    std::ranges::transform(reached, slowdowns_.row(variant), reached.begin(),
                           [](float a, float b) { return std::min(a, b); });
    return reached;
  }

  Reached reached_by(const Members& members) const {
    Reached reached(slowdowns_.row(0).size(), INFINITY);
    for (const size_t variant : members) reached = with(std::move(reached), variant);
    return reached;
  }

  SubsetCost cost_of(const Members& members) const {
    const Reached reached = reached_by(members);
    return cost_with(reached, reached);
  }

  void offer(const Members& members) {
    const SubsetCost cost = cost_of(members);
    if (cost >= best_cost_) return;
    best_ = members;
    best_cost_ = cost;
  }

  // The first of equals wins, which favours base.
  std::pair<size_t, SubsetCost> best_addition(const Reached& reached, bool by_sum) {
    budget_.spend(slowdowns_.variants() * reached.size());
    std::pair<size_t, SubsetCost> best;
    for (size_t variant = 0; variant < slowdowns_.variants(); ++variant) {
      const SubsetCost cost = cost_with(reached, slowdowns_.row(variant));
      if (by_sum ? cost.sum < best.second.sum : cost < best.second) best = {variant, cost};
    }
    return best;
  }

  Members filled_greedily(Members members, bool by_sum) {
    for (Reached reached = reached_by(members); members.size() < count_;) {
      const auto [variant, cost] = best_addition(reached, by_sum);
      if (cost == cost_with(reached, reached)) break;
      members.push_back(variant);
      reached = with(std::move(reached), variant);
    }
    return members;
  }

  // Replaces one member at a time, for as long as that helps.
  Members with_swaps(Members members) {
    SubsetCost cost = cost_of(members);
    for (size_t unchanged = 0, i = 0; unchanged < members.size() && !budget_.is_spent(); ++i) {
      Members others = members;
      others.erase(others.begin() + static_cast<ptrdiff_t>(i % members.size()));
      const auto [variant, new_cost] = best_addition(reached_by(others), false);
      ++unchanged;
      if (new_cost >= cost) continue;
      members[i % members.size()] = variant;
      cost = new_cost;
      unchanged = 1;
    }
    return members;
  }

  // Tries every way to add some of `candidates` that keeps all states within the limit.
  void lower_sum(Members& members, const Reached& reached, const Members& candidates) {
    constexpr size_t work_of_sorting = 100;
    budget_.spend(candidates.size() * (reached.size() + work_of_sorting));
    const float sum = cost_with(reached, reached).sum;
    std::vector<std::pair<float, size_t>> by_gain;
    for (const size_t variant : candidates) {
      const SubsetCost cost = cost_with(reached, slowdowns_.row(variant));
      if (cost < best_cost_) {
        best_ = members;
        best_.push_back(variant);
        best_cost_ = cost;
      }
      by_gain.emplace_back(sum - cost.sum, variant);
    }
    const size_t places = count_ - members.size();
    if (places == 1) return;
    std::ranges::sort(by_gain, std::greater());
    // Some new member must serve this state, so only those that do need to be tried first.
    const auto unserved = std::ranges::find_if(scarce_first_, [&](size_t s) { return reached[s] > limit_; });
    for (size_t i = 0; i < by_gain.size() && !budget_.is_spent();) {
      const auto [gain, variant] = by_gain[i];
      if (unserved != scarce_first_.end() && slowdowns_.row(variant)[*unserved] > limit_) {
        ++i;
        continue;
      }
      by_gain.erase(by_gain.begin() + static_cast<ptrdiff_t>(i));
      // Variants gain no more together than apart.
      float bound = sum - gain;
      for (size_t j = 0; j < std::min(places - 1, by_gain.size()); ++j) bound -= by_gain[j].first;
      if (std::max(bound, 0.0F) >= best_cost_.sum) return;
      Members rest(by_gain.size());
      std::ranges::transform(by_gain, rest.begin(), [](const auto& entry) { return entry.second; });
      members.push_back(variant);
      lower_sum(members, with(reached, variant), rest);
      members.pop_back();
    }
  }

  const Slowdowns& slowdowns_;
  size_t count_;
  WorkBudget budget_;
  Members best_;
  SubsetCost best_cost_;
  float limit_ = 0;  // The least worst slowdown, once it is known.
  std::vector<size_t> scarce_first_;
};

}  // namespace

Slowdowns::Slowdowns(size_t variants, size_t states)
    : variants_(variants),
      states_(states),
      stride_((states + lanes - 1) / lanes * lanes),
      cells_(variants * stride_) {}

void Slowdowns::set(size_t variant, size_t state, double slowdown) {
  cells_[variant * stride_ + state] = slowdown < unusable ? static_cast<float>(slowdown) : unusable;
}

Subset best_subset(const Slowdowns& slowdowns, size_t count) {
  return SubsetSearch(slowdowns, count).run({});
}

Subset smallest_subset(const Slowdowns& slowdowns, double limit, size_t most) {
  WorkBudget budget;
  CoverSearch search(slowdowns, static_cast<float>(limit), budget);
  // With a place for each state, the first path of the search is the greedy one, and succeeds.
  Members cover = search.find(slowdowns.states()).value();
  while (const auto smaller = search.find(std::min(cover.size() - 1, most))) cover = *smaller;
  if (cover.size() > most) return best_subset(slowdowns, most);
  Subset subset = SubsetSearch(slowdowns, cover.size()).run(cover);
  subset.is_proven_best = subset.is_proven_best && !budget.is_spent();
  return subset;
}

}  // namespace tunedb::dispatch
