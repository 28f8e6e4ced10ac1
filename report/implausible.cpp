#include "report/implausible.hpp"

#include <algorithm>

#include "report/units.hpp"
#include "util/log.hpp"

namespace tunedb {
namespace {

constexpr double least_implausible_speedup = 10;

}  // namespace

std::string warn_if_implausible(const Case& one, const Baseline& baseline, const VariantResult& standing) {
  const Attempts& attempts = one.attempts(standing.variant);
  if (baseline.impossible(attempts)) {
    log::warn("{} in {} is {}; check its output", standing.variant,
              title_of(one.sweep->benchmark, one.workload), Baseline::impossible_reason);
    return "faster than memory allows";
  }
  if (!attempts.empty() && !latest_of(attempts).trial->checked.empty()) return "";
  if (!one.goal.objective.is_time() || !standing.is_ranked() || standing.max < least_implausible_speedup)
    return "";
  const Speedup fastest = std::ranges::max(baseline.speedups(attempts), {}, &Speedup::max);
  const Point state = run_time_part(baseline.states()[fastest.state].point());
  log::warn(
      "{} in {} is implausibly fast, {:.0f} times as fast as base{}; check that it does all the work, and "
      "its output",
      standing.variant, title_of(one.sweep->benchmark, one.workload), fastest.max,
      state.empty() ? "" : " at " + shown(state));
  return "implausibly fast";
}

}  // namespace tunedb
