#include "driver/search/allowed.hpp"

#include <algorithm>

#include "model/condition.hpp"
#include "util/log.hpp"

namespace tunedb {

void keep_allowed(Case& one, const std::vector<std::string>& further) {
  if (further.empty() && one.space().value_or(Space()).conditions.empty()) return;
  const Space space = one.tried_space();
  if (space.parameters.empty()) return;
  for (const auto* texts : {&space.conditions, &further}) {
    for (const std::string& text : *texts) {
      try {
        const Condition holds = parse_condition(text, space);
        std::erase_if(one.variants, [&](const auto& entry) {
          const auto variant = space.variant(entry.first);
          return variant && !holds(*variant);
        });
      } catch (const UsageError& cause) {
        log::warn("{}: {}, so it is ignored there", one.sweep->benchmark, cause.what());
      }
    }
  }
}

Domain allowed_variants(const Space& space, const std::vector<std::string>& further) {
  std::vector<Condition> all;
  for (const auto* texts : {&space.conditions, &further}) {
    for (const std::string& text : *texts) all.push_back(parse_condition(text, space));
  }
  Domain domain = Domain::of(space);
  if (all.empty()) return domain;
  domain.allows = [all](const Variant& variant) {
    return std::ranges::all_of(all, [&](const Condition& holds) { return holds(variant); });
  };
  return domain;
}

double count_variants(const Domain& domain) {
  constexpr double most_to_go_through = 2e6;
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
