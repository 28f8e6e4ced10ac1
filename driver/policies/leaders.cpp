#include "driver/policies/leaders.hpp"

#include <algorithm>
#include <tuple>

#include "analysis/eligibility.hpp"

namespace tunedb {

std::vector<Variant> leaders_in(const WorkloadResults& results, size_t count,
                                const std::vector<std::string>& conditions) {
  const Case& one = results.as_case();
  const Baseline& baseline = results.baseline();
  const Space space = one.space().value_or(Space());
  const Eligibility eligibility(one, conditions);
  // Whether it is ranked, whether its geometric mean beats base, as a winner's must, and its score.
  using Merit = std::tuple<bool, bool, double>;
  std::vector<std::pair<Merit, Variant>> found;
  for (const auto& [label, attempts] : one.variants) {
    const std::optional<Variant> variant = space.variant(label);
    if (!variant || !eligibility.may_win(baseline, attempts)) continue;
    const bool is_ranked = baseline.standing(attempts).is_ranked();
    const bool has_skipped_a_state = !is_ranked && latest_of(attempts).trial->outcome != Outcome::ok;
    const Score score = baseline.score(baseline.speedups(attempts));
    if (known(score.score) && !has_skipped_a_state)
      found.emplace_back(Merit(is_ranked, score.geometric > 1, score.score), *variant);
  }
  std::ranges::sort(found, std::greater());
  std::vector<Variant> leaders(std::min(count, found.size()));
  for (size_t i = 0; i < leaders.size(); ++i) leaders[i] = found[i].second;
  // Among listed variants, a near-tie goes to the first label, so that one must be verified too.
  if (space.listed.empty() || leaders.empty()) return leaders;
  Variant first = leaders.front();
  for (size_t i = 0;
       i < found.size() && std::get<2>(found[i].first) * (1 + near_tie) > std::get<2>(found.front().first);
       ++i) {
    if (space.label(found[i].second) < space.label(first)) first = found[i].second;
  }
  if (std::ranges::count(leaders, first) == 0) leaders.back() = first;
  return leaders;
}

}  // namespace tunedb
