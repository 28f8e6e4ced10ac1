#include "driver/search/allowed.hpp"

#include <algorithm>

#include "analysis/eligibility.hpp"
#include "model/condition.hpp"
#include "util/log.hpp"

namespace tunedb {
namespace {

bool has_only_removed_states(const Attempts& attempts) {
  bool has_any = false;
  for (const auto& [sweep, trial] : attempts) {
    for (const Measurement& measurement : trial->measurements) {
      if (!sweep->states[measurement.state].is_removed) return false;
      has_any = true;
    }
  }
  return has_any;
}

}  // namespace

void keep_allowed(Case& one, const std::vector<std::string>& further) {
  const Eligibility eligibility(one, further);
  for (const std::string& cause : eligibility.ignored_conditions())
    log::warn("{}: {}, so it is ignored there", one.sweep->benchmark, cause);
  const bool is_removed = has_only_removed_states(one.attempts(base_label));
  std::erase_if(one.variants,
                [&](const auto& entry) { return is_removed || !eligibility.is_declared(entry.first); });
}

void prepare_for_ranking(Case& one) {
  one.goal = one.stored_goal();
  keep_allowed(one, {});
}

Domain allowed_variants(const Space& space, const std::vector<std::string>& further) {
  std::vector<Condition> all;
  for (const auto* texts : {&space.conditions, &further}) {
    for (const std::string& text : *texts) all.push_back(parse_condition(text, space));
  }
  Domain domain = Domain::of(space);
  if (!space.listed.empty()) {
    domain.listed = std::make_shared<const std::vector<Variant>>(space.listed.begin(), space.listed.end());
    all.emplace_back(
        [listed = domain.listed](const Variant& one) { return std::ranges::binary_search(*listed, one); });
  }
  if (all.empty()) return domain;
  domain.allows = [all](const Variant& variant) {
    return std::ranges::all_of(all, [&](const Condition& holds) { return holds(variant); });
  };
  return domain;
}

double count_variants(const Domain& domain) {
  constexpr double most_to_go_through = 2e6;
  if (domain.listed) return static_cast<double>(std::ranges::count_if(*domain.listed, domain.allows));
  if (!domain.allows || domain.size() > most_to_go_through) return domain.size();
  double count = 0;
  Variant variant(domain.parameters.size());
  for (uint64_t position = 0; position < static_cast<uint64_t>(domain.size()); ++position) {
    uint64_t rest = position;
    for (size_t i = 0; i < variant.size(); rest /= domain.parameters[i++].size()) {
      variant[i] = domain.parameters[i].at(rest % domain.parameters[i].size());
    }
    count += domain.allows(variant) ? 1 : 0;
  }
  return count;
}

std::string allowed_size(const Space& space) {
  const double count = count_variants(allowed_variants(space));
  return count == space.size() ? space.exact_size() : fmt::format("{:.0f}", count);
}

}  // namespace tunedb
