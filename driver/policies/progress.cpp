#include "driver/policies/progress.hpp"

#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {

void Progress::draw(double deadline) const {
  if (!log::has_status_line()) return;
  SweepPolicy::Counts sum;
  VariantResult best;
  for (const SweepPolicy& policy : policies_) {
    sum.done += policy.counts().done;
    sum.failed += policy.counts().failed;
    sum.done_now += policy.counts().done_now;
    if (policy.best().is_ranked() && !(policy.best().score <= best.score)) best = policy.best();
  }
  const double now = monotonic_seconds();
  const double total = std::max(total_, static_cast<double>(sum.done));
  const double left = std::fmin(deadline - now, (total - static_cast<double>(sum.done)) * (now - start_) /
                                                    static_cast<double>(sum.done_now));
  std::string line =
      fmt::format("{}/{}, {} failed", sum.done,
                  total < 1e9 ? fmt::format("{:.0f}", total) : fmt::format("{:.2g}", total), sum.failed);
  if (known(left)) line += ", " + format_duration(std::max(0.0, std::round(left))) + " left";
  if (best.is_ranked()) line += fmt::format(", best {:.3f} {}", best.score, best.variant);
  log::status_line(line + "  " + benchmark_);
}

std::vector<std::string> Progress::summary() const {
  std::vector<std::string> lines;
  for (const SweepPolicy& policy : policies_) {
    const SweepPolicy::Counts& counts = policy.counts();
    if (counts.done == 0) continue;
    std::string line = fmt::format("{}: {}, {} new", title_of(benchmark_, policy.results.workload().point),
                                   count_of(counts.done, "variant"), counts.done_now);
    if (counts.failed > 0) line += fmt::format(", {} failed", counts.failed);
    if (counts.ruled_out > 0) line += fmt::format(", {} ruled out", counts.ruled_out);
    if (counts.dropped > 0) line += fmt::format(", {} dropped", counts.dropped);
    // A sweep measures every variant whatever the goal, so its fastest may be one that the goal rules out.
    const Case& one = policy.results.as_case();
    if (policy.best().is_ranked() && (one.stored_goal().is_plain() || !one.goal.is_plain()))
      line += fmt::format("; best {} at {:.3f}", policy.best().variant, policy.best().score);
    lines.push_back(line);
  }
  return lines;
}

}  // namespace tunedb
