#include "report/unfinished.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/units.hpp"
#include "util/text.hpp"

namespace tunedb {

std::string describe_unfinished(const Case& one, const Baseline& baseline,
                                std::span<const VariantResult> standings) {
  const auto is_unfinished = [&](const VariantResult& standing) {
    return standing.outcome == Outcome::partial &&
           std::ranges::all_of(one.attempts(standing.variant),
                               [](const Attempt& a) { return a.trial->outcome != Outcome::partial; });
  };
  const auto first = std::ranges::find_if(standings, is_unfinished);
  if (first == standings.end()) return "";
  const std::vector<Speedup> own = baseline.speedups(one.attempts(first->variant));
  size_t lacking = 0;
  while (lacking < own.size() && own[lacking].state == lacking) ++lacking;
  return fmt::format(
      "{} never ran in some states of base, such as {}; leave those out with -a, or give `tunedb run` an -a "
      "that takes them in",
      count_of(static_cast<size_t>(std::ranges::count_if(standings, is_unfinished)), "unranked variant"),
      shown(run_time_part(baseline.states()[lacking].point())));
}

}  // namespace tunedb
