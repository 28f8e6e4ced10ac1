#include "analysis/eligibility.hpp"

#include <algorithm>

#include "util/ranges.hpp"

namespace tunedb {

Eligibility::Eligibility(const Case& one, const std::vector<std::string>& conditions)
    : declared_(one.space().value_or(Space())),
      enforces_ranges_(one.declaring_sweep().last_run > 0 && !declared_.parameters.empty()),
      base_(declared_.base_variant()) {
  std::vector<std::string> texts = declared_.conditions;
  append(texts, conditions);
  if (!texts.empty()) tried_ = one.tried_space();
  if (tried_.parameters.empty()) return;
  for (const std::string& text : texts) {
    try {
      conditions_.push_back(parse_condition(text, tried_));
    } catch (const UsageError& cause) {
      ignored_conditions_.emplace_back(cause.what());
    }
  }
}

bool Eligibility::is_declared(std::string_view variant) const {
  if (variant == base_label) return true;
  if (enforces_ranges_ || base_) {
    const std::optional<Variant> codes = declared_.variant(variant);
    if (enforces_ranges_ && !(codes && declared_.holds(*codes))) return false;
    if (base_ && codes == base_) return false;
  }
  return meets_conditions(variant);
}

bool Eligibility::meets_conditions(std::string_view variant) const {
  const std::optional<Variant> tried = conditions_.empty() ? std::nullopt : tried_.variant(variant);
  return !tried || std::ranges::all_of(conditions_, [&](const Condition& holds) { return holds(*tried); });
}

bool Eligibility::may_win(const Baseline& baseline, const Attempts& attempts) const {
  if (attempts.empty() || baseline.compliance(attempts).fit != Fit::meets) return false;
  const Trial& latest = *latest_of(attempts).trial;
  // A failure of base is the card's, and leaves its earlier results standing.
  if (latest.is_base()) return true;
  return (latest.outcome == Outcome::ok || latest.outcome == Outcome::partial) &&
         is_declared(latest.variant) && !baseline.impossible(attempts);
}

}  // namespace tunedb
