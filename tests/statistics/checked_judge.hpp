#pragma once

#include <doctest/doctest.h>

#include "analysis/verdict.hpp"

namespace tunedb::synthetic {

inline bool interval_fits_status(const Verdict& verdict, double margin) {
  const bool is_within = verdict.low >= -margin && verdict.high <= margin;
  switch (verdict.status) {
    case Status::fast:
      return verdict.high < 0 && verdict.diff < -margin;
    case Status::slow:
      return verdict.low > 0 && verdict.diff > margin;
    case Status::same:
      return is_within;
    default:
      return verdict.low <= margin && verdict.high >= -margin &&
             (verdict.low <= -margin || verdict.high >= margin);
  }
}

// Judges, and checks what holds of every verdict.
inline Verdict checked_judge(std::span<const Repeat> ref, std::span<const Repeat> cmp,
                             const VerdictRules& rules = {}) {
  const Verdict verdict = judge(ref, cmp, rules);
  const bool is_open = verdict.status == Status::ambiguous || verdict.status == Status::unusable;
  REQUIRE(is_open == (verdict.reason.find("; ") != std::string_view::npos));
  if (verdict.status == Status::unusable) return verdict;
  REQUIRE(verdict.diff == verdict.cmp_time / verdict.ref_time - 1);
  REQUIRE((known(verdict.low) && known(verdict.high)));
  REQUIRE((verdict.low <= verdict.diff && verdict.diff <= verdict.high));
  REQUIRE(interval_fits_status(verdict, rules.margin));
  return verdict;
}

inline Verdict checked_judge(const Repeat& ref, const Repeat& cmp, const VerdictRules& rules = {}) {
  return checked_judge({&ref, 1}, {&cmp, 1}, rules);
}

}  // namespace tunedb::synthetic
