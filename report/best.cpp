#include "report/best.hpp"

#include <cmath>
#include <map>

#include "analysis/rough_error.hpp"
#include "report/goal_notes.hpp"
#include "report/implausible.hpp"
#include "report/ranking.hpp"
#include "report/unfinished.hpp"
#include "report/winner_text.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A winner, with what the reader should know about it.
struct AnnotatedWinner : Winner {
  std::string doubt;   // It is implausibly fast; empty if not.
  std::string reason;  // Why base wins although a variant scores higher; empty if none does.
  std::string slower;  // Where it is slower than base; empty if nowhere.
  Metrics metrics;
  Row spread;
};

void for_each_winner(const Query& query, const WinnerRules& rules,
                     const std::function<void(const Case&, const AnnotatedWinner&)>& visit) {
  query.for_each_case([&](const Case& one) {
    const auto winner = winner_of(one, states_in(query.selection), rules);
    const Baseline baseline(one, states_in(query.selection));
    warn_of_goal(one, states_in(query.selection), baseline);
    if (!winner && !baseline.states().empty()) {
      return log::error("{} has no winner, because nothing meets {}{}; loosen that, or try more variants",
                        heading_of(one), describe_requirements(one.goal),
                        std::isinf(rules.max_regression) ? "" : " within --max-regression");
    }
    if (!winner) {
      if (one.variants.contains(base_label) && is_failure(latest_of(one.attempts(base_label)).trial->outcome))
        log::warn("{} has no winner, because base failed; see `tunedb status`", heading_of(one));
      return;
    }
    if (const std::string advice = describe_unfinished(one, baseline, winner->unranked); !advice.empty())
      log::warn("{}: {}", title_of(one.sweep->benchmark, one.workload), advice);
    if (!winner->unverified_rival.empty()) {
      const std::string verify = command_to_verify(one, winner->unverified_rival);
      log::warn("{}: {} scores higher but is not verified{}", title_of(one.sweep->benchmark, one.workload),
                winner->unverified_rival, verify.empty() ? "" : "; try " + verify);
    }
    const std::string reason = why_base_wins(one, *winner);
    if (!reason.empty()) log::warn("{}: {}", title_of(one.sweep->benchmark, one.workload), reason);
    visit(one, {*winner, warn_if_implausible(one, baseline, winner->standing), reason,
                where_slower(one, baseline, winner->speedups),
                reported_metrics(one, baseline, winner->standing.variant),
                spread_cells(winner->standing, baseline)});
  });
}

}  // namespace

void write_winners(const Query& query, const WinnerRules& rules, Output& out) {
  std::vector<Column> columns = case_columns({{"", "Workload"},
                                              {"variant", "Winner"},
                                              {"score", "Score", Style::score},
                                              {"", "Time", Style::time},
                                              {"", "Base", Style::time},
                                              {"verified", "Verified"}});
  columns.insert(columns.end() - 3, spread_columns().begin(), spread_columns().end());
  columns.insert(columns.end(), {{"implausible"},
                                 {"reason"},
                                 {"parameters"},
                                 {"metrics", "Metrics", Style::metric},
                                 {"", "Note"},
                                 {"time"},
                                 {"base_time"},
                                 {"slower"},
                                 {"checked"},
                                 {"unchecked"},
                                 {"", "Output"}});
  out.columns(std::move(columns));
  std::string heading;
  for_each_winner(query, rules, [&](const Case& one, const AnnotatedWinner& winner) {
    if (std::string next = heading_of(one.sweep->benchmark, *one.sweep); next != heading)
      out.heading(heading = next);
    const VariantResult& s = winner.standing;
    out.precision(rough_error_of_speedup(one.attempts(s.variant)));
    Row cells = {describe(one.workload), std::string(s.variant), s.score, winner.times.variant,
                 winner.times.base};
    cells.insert(cells.end(), winner.spread.begin(), winner.spread.end());
    cells.emplace_back(winner.is_verified);
    Row row = case_row(one, std::move(cells));
    const std::string note =
        winner.doubt + (winner.doubt.empty() || winner.slower.empty() ? "" : ", ") + winner.slower;
    row.insert(row.end(), {!winner.doubt.empty(), winner.reason, one.values_in(s.variant), winner.metrics,
                           note, winner.times.variant, winner.times.base, winner.slower});
    row.push_back(winner.checked.empty() ? Cell() : Cell(winner.checked));
    row.push_back(winner.checked.empty() ? Cell(why_unchecked(winner)) : Cell());
    row.emplace_back(s.variant == base_label    ? ""
                     : winner.checked == "base" ? "agrees with base"
                     : winner.checked.empty()   ? "not checked"
                                                : "passes its own check");
    out.row(std::move(row));
  });
}

void for_each_winner_to_paste(const Query& query, const WinnerRules& rules,
                              const std::function<void(const Case&, const Winner&)>& visit) {
  std::map<std::string, std::string> revisions;
  for_each_winner(query, rules, [&](const Case& one, const AnnotatedWinner& winner) {
    if (!winner.slower.empty())
      log::warn("{}: {} is {}", title_of(one.sweep->benchmark, one.workload), winner.standing.variant,
                winner.slower);
    if (revisions.try_emplace(one.sweep->benchmark, one.sweep->label).first->second != one.sweep->label)
      log::warn("{} has winners in several revisions; `--revision latest` leaves the one measured last",
                one.sweep->benchmark);
    visit(one, winner);
  });
  if (revisions.empty()) throw Error("there is no winner to print; see `tunedb status` and `tunedb show`");
}

}  // namespace tunedb
