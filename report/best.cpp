#include "report/best.hpp"

#include <cmath>
#include <map>

#include "analysis/rough_error.hpp"
#include "report/goal_notes.hpp"
#include "report/implausible.hpp"
#include "report/unfinished.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A winner, with what the reader should know about it.
struct AnnotatedWinner : Winner {
  std::string doubt;   // It is implausibly fast; empty if not.
  std::string reason;  // Why base wins although a variant scores higher; empty if none does.
  Metrics metrics;     // Those that the goal names.
};

void for_each_winner(const Query& query, const WinnerRules& rules,
                     const std::function<void(const Case&, const AnnotatedWinner&)>& visit) {
  query.for_each_case([&](const Case& one) {
    const auto winner = winner_of(one, states_in(query.selection), rules);
    const Baseline baseline(one, states_in(query.selection));
    warn_of_goal(one, states_in(query.selection), baseline);
    if (!winner && !baseline.states().empty()) {
      return log::error(
          "{} has no winner, because nothing meets the requirements{}; loosen them, or try more variants",
          heading_of(one), std::isinf(rules.max_regression) ? "" : " within --max-regression");
    }
    if (!winner) {
      if (one.variants.contains(base_label) && is_failure(latest_of(one.attempts(base_label)).trial->outcome))
        log::warn("{} has no winner, because base failed; see `tunedb status`", heading_of(one));
      return;
    }
    if (const std::string advice = describe_unfinished(one, baseline, winner->unranked); !advice.empty())
      log::warn("{}: {}", title_of(one.sweep->benchmark, one.workload), advice);
    if (!winner->unverified_rival.empty()) {
      log::warn("{0}: {1} scores higher but is not verified; try `tunedb verify --variant {1}`",
                title_of(one.sweep->benchmark, one.workload), winner->unverified_rival);
    }
    const std::string reason = why_base_wins(*winner, rules);
    if (!reason.empty()) log::warn("{}: {}", title_of(one.sweep->benchmark, one.workload), reason);
    visit(one, {*winner, warn_if_implausible(one, baseline, winner->standing), reason,
                goal_metrics(one, baseline, winner->standing.variant)});
  });
}

std::string describe_cause(const PassedOver& other, const WinnerRules& rules) {
  const std::string verify = fmt::format("`tunedb verify --variant {} --repeat 10`", other.standing.variant);
  switch (other.cause) {
    case PassedOver::Cause::impossible:
      return fmt::format("it is {}; check its output", Baseline::impossible_reason);
    case PassedOver::Cause::regresses:
      if (!rules.verdict.objective.is_time()) return "it is worse in some state than --max-regression allows";
      return fmt::format("it takes {:.1f}% longer in some state; raise --max-regression to allow that",
                         100 * (1 / other.judged.min - 1));
    case PassedOver::Cause::within_margin:
      if (other.judged.score <= 1)
        return fmt::format("it scored {:.4f} when verified; {} measures it again", other.judged.score,
                           verify);
      return fmt::format(
          "its {}gain of {:.2f}% is within the margin of {:g}%; lower --margin if that matters, and confirm "
          "it with {}",
          other.is_verified ? "verified " : "", 100 * (other.judged.score - 1), 100 * rules.verdict.margin,
          verify);
    case PassedOver::Cause::not_fast:
      break;
  }
  return fmt::format("it is FAST in no state{}; {} measures it again",
                     other.undecided.empty() ? "" : fmt::format(" ({})", other.undecided), verify);
}

}  // namespace

std::string why_base_wins(const Winner& winner, const WinnerRules& rules) {
  if (!winner.passed_over) return "";
  const PassedOver& other = *winner.passed_over;
  return fmt::format("base is kept although {} scores {:.4f}, because {}", other.standing.variant,
                     other.standing.score, describe_cause(other, rules));
}

void write_winners(const Query& query, const WinnerRules& rules, Output& out) {
  std::vector<Column> columns = case_columns({{"", "Workload"},
                                              {"variant", "Winner"},
                                              {"score", "Score", Style::score},
                                              {"min", "Min", Style::score},
                                              {"mean", "Mean", Style::score},
                                              {"max", "Max", Style::score},
                                              {"verified", "Verified"},
                                              {"", "Note"}});
  columns.insert(columns.end(),
                 {{"implausible"}, {"reason"}, {"parameters"}, {"metrics", "Metrics", Style::metric}});
  out.columns(std::move(columns));
  std::string heading;
  for_each_winner(query, rules, [&](const Case& one, const AnnotatedWinner& winner) {
    if (std::string own = heading_of(one.sweep->benchmark, *one.sweep); own != heading)
      out.heading(heading = own);
    const VariantResult& s = winner.standing;
    out.precision(rough_error_of_speedup(one.attempts(s.variant)));
    Row row = case_row(one, {describe(one.workload), std::string(s.variant), s.score, s.min, s.mean, s.max,
                             winner.is_verified, winner.doubt});
    row.insert(row.end(), {!winner.doubt.empty(), winner.reason, one.values_in(s.variant), winner.metrics});
    out.row(std::move(row));
  });
}

void for_each_winner_to_paste(const Query& query, const WinnerRules& rules,
                              const std::function<void(const Case&, const Winner&)>& visit) {
  std::map<std::string, std::string> revisions;
  for_each_winner(query, rules, [&](const Case& one, const Winner& winner) {
    if (revisions.try_emplace(one.sweep->benchmark, one.sweep->label).first->second != one.sweep->label)
      log::warn("{} has winners in several revisions; `--revision latest` leaves the one run last",
                one.sweep->benchmark);
    visit(one, winner);
  });
  if (revisions.empty() && query.goal.is_plain())
    throw Error("base has no results, so there is no winner; see `tunedb status`");
  if (revisions.empty())
    throw Error("there is no winner under that --objective and --require; see `tunedb show`");
}

}  // namespace tunedb
