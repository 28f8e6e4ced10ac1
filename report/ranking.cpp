#include "report/ranking.hpp"

#include <algorithm>
#include <set>

#include "analysis/eligibility.hpp"
#include "analysis/importance.hpp"
#include "analysis/standard_error.hpp"
#include "analysis/winner.hpp"
#include "report/case_notes.hpp"
#include "report/units.hpp"
#include "report/winner_text.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// How many variants of a case fared in each way, base aside.
struct Totals {
  size_t ranked = 0;
  size_t incomplete = 0;
  size_t failed = 0;
  size_t ruled_out = 0;  // These break a requirement, or lack a metric.
};

Totals totals_of(const std::vector<VariantResult>& standings) {
  Totals totals;
  for (const VariantResult& standing : standings) {
    if (standing.variant == base_label) continue;
    ++(standing.is_ranked()           ? totals.ranked
       : is_failure(standing.outcome) ? totals.failed
       : standing.fit != Fit::meets   ? totals.ruled_out
                                      : totals.incomplete);
  }
  return totals;
}

// The variants that a search dropped show best what a parameter can cost. They ran only in some states, so
// each gets the share of the best score that it has in those.
std::vector<VariantScore> scores_with_dropped(const Case& one, const Baseline& baseline) {
  const std::vector<VariantResult> standings = rank(one, baseline);
  std::vector<VariantScore> scores;
  for (const VariantResult& standing : standings) {
    if (standing.is_ranked()) scores.push_back({std::string(standing.variant), standing.score});
  }
  if (scores.empty()) return scores;
  const VariantScore best = scores.front();
  const std::vector<Speedup> of_best = baseline.speedups(one.attempts(best.label));
  for (const VariantResult& standing : standings) {
    if (standing.outcome != Outcome::dropped || standing.fit != Fit::meets) continue;
    const std::vector<Speedup> of_dropped = baseline.speedups(one.attempts(standing.variant));
    std::vector<Speedup> same = mapped(of_dropped, [&](const Speedup& s) { return of_best[s.state]; });
    const double share = baseline.score(of_dropped).score / baseline.score(same).score;
    if (share < 1) scores.push_back({std::string(standing.variant), best.score * share});
  }
  return scores;
}

std::vector<Column> ranking_columns() {
  auto columns =
      case_columns({{"variant", "Variant"}, {"score", "Score", Style::score}, {"", "Time", Style::time}});
  columns.insert(columns.end() - 2, spread_columns().begin(), spread_columns().end());
  columns.insert(
      columns.end() - 2,
      {{"build_ratio"}, {"", "Build", Style::factor}, {"", "Verified", Style::score}, {"regresses"}});
  columns.insert(columns.end(), {{"verified_score"},
                                 {"implausible"},
                                 {"parameters"},
                                 {"metrics", "Metrics", Style::metric},
                                 {"", "Note"},
                                 {"time"}});
  return columns;
}

void write_ranked_rows(const Case& one, const Baseline& baseline, const Verification& verification,
                       std::span<const VariantResult> ranked, Output& out) {
  const bool has_build_times = std::ranges::any_of(
      ranked, [](const VariantResult& s) { return s.variant != base_label && known(s.build_ratio); });
  for (const VariantResult& s : ranked) {
    const Attempts& attempts = one.attempts(s.variant);
    const std::string doubt = warn_if_implausible(one, baseline, s);
    const std::string slower = s.score > 1 ? where_slower(one, baseline, baseline.speedups(attempts)) : "";
    const double verified = s.variant == base_label ? unknown : verification.standing(s.variant).score;
    const double time = baseline.mean_times(attempts).variant;
    Row cells = {std::string(s.variant), s.score, time};
    append(cells, spread_cells(s, baseline));
    cells.insert(cells.end(),
                 {s.build_ratio, has_build_times ? s.build_ratio : unknown, verified, !slower.empty()});
    Row row = case_row(one, std::move(cells));
    row.insert(
        row.end(),
        {verified, !doubt.empty(), one.values_in(s.variant), reported_metrics(one, baseline, s.variant),
         fmt::format("{}{}{}", doubt, doubt.empty() || slower.empty() ? "" : ", ", slower), time});
    out.row(std::move(row));
  }
}

}  // namespace

const std::vector<Column>& spread_columns() {
  static const std::vector<Column> columns = {{"min"},
                                              {"mean"},
                                              {"max"},
                                              {"", "Min", Style::score},
                                              {"", "Mean", Style::score},
                                              {"", "Max", Style::score}};
  return columns;
}

Row spread_cells(const Score& score, const Baseline& baseline) {
  const Score for_people = baseline.states().size() > 1 || score.min != score.max ? score : Score{};
  return {score.min, score.mean, score.max, for_people.min, for_people.mean, for_people.max};
}

void write_ranking(const Case& one, const StateFilter& filter, const RankingOptions& options, Output& out) {
  out.columns(ranking_columns());
  const Baseline baseline(one, filter, options.alpha);
  warn_of_goal(one, filter, baseline);
  if (baseline.states().empty()) {
    const auto has_results = [](const Attempt& attempt) { return !attempt.trial->measurements.empty(); };
    if (std::ranges::none_of(one.attempts(base_label), has_results)) {
      log::warn("{} has no results of base to rank against; see `tunedb status`", heading_of(one));
    }
    return;
  }
  const std::vector<VariantResult> standings = rank(one, baseline);
  const auto ranked = count_where(standings, &VariantResult::is_ranked);
  const auto listed = std::span(standings).first(std::min(options.top, ranked));
  out.heading(heading_of(one));
  out.precision(typical_error_of_scores(one, listed));
  write_ranked_rows(one, baseline, Verification(one, baseline, filter, options.alpha), listed, out);
  log::write(baseline.messages());
  const Totals totals = totals_of(standings);
  if (const std::string goal = describe_goal(one, baseline); !goal.empty()) out.paragraph(goal);
  if (!standings.front().is_ranked() && totals.ruled_out > 0)
    log::warn("{}: no variant meets {}; loosen that, or try more variants", heading_of(one),
              describe_requirements(one.goal));
  if (totals.failed + totals.incomplete + totals.ruled_out == 0) return;
  out.paragraph(fmt::format(
      "{} ranked, {}{} failed, {} dropped or without all states of base.", count_of(totals.ranked, "variant"),
      totals.ruled_out > 0 ? fmt::format("{} ruled out by their metrics, ", totals.ruled_out) : "",
      totals.failed, totals.incomplete));
  if (const std::string advice = describe_unfinished(one, baseline, standings); !advice.empty())
    out.paragraph(advice + '.');
}

void write_ranking(const Query& query, const RankingOptions& options, Output& out) {
  out.columns(ranking_columns());
  query.for_each_case([&](const Case& one) { write_ranking(one, states_in(query.selection), options, out); });
}

Coverage CoverageCounter::of(const Case& one, const StateFilter& filter) {
  const Totals totals = totals_of(rank(one, Baseline(one, filter)));
  const size_t unranked = totals.incomplete + totals.ruled_out;
  Coverage coverage{totals.ranked + unranked, totals.failed, unranked};
  const std::optional<Space>& space = one.space();
  if (!space) return coverage;
  // Base stands for the variant that has its values.
  if (const auto base = space->base_variant(); base && Eligibility(one).meets_conditions(space->label(*base)))
    ++coverage.measured;
  if (!last_counted_ || last_counted_->first != *space) last_counted_ = {*space, space_size_(*space)};
  coverage.total = Digits{last_counted_->second};
  coverage.share = static_cast<double>(coverage.measured + coverage.failed) /
                   parse_real(last_counted_->second).value_or(unknown);
  return coverage;
}

void write_coverage(const Query& query, CoverageCounter counter, Output& out) {
  out.columns({{"benchmark", "Benchmark"},
               {"workload", "Workload"},
               {"device", "Device"},
               {"revision", "Revision"},
               {"toolkit"},
               {"measured", "Measured", Style::count},
               {"failed", "Failed", Style::count},
               {"total", "Total", Style::count},
               {"incomplete", "Not ranked", Style::count},
               {"coverage", "Coverage", Style::progress}});
  query.for_each_case([&](const Case& one) {
    const Coverage coverage = counter.of(one, states_in(query.selection));
    if (!one.space())
      log::warn("the ranges of {} are not recorded; name its build directory with -C for the total",
                one.sweep->benchmark);
    out.row({one.sweep->benchmark, describe(one.workload), one.sweep->device.name, one.sweep->label,
             one.sweep->toolkit, count_cell(coverage.measured), count_cell(coverage.failed), coverage.total,
             count_cell(coverage.incomplete), coverage.share});
  });
}

std::vector<ParameterImportance> importance_in(const Case& one, const Baseline& baseline) {
  return parameter_importance(scores_with_dropped(one, baseline), one.tried_space());
}

void write_importance(const Query& query, Output& out) {
  out.columns(case_columns({{"parameter", "Parameter"},
                            {"importance", "Importance", Style::percent},
                            {"best_value", "Best value", Style::count},
                            {"values_tried", "Values tried", Style::count}}));
  query.for_each_case([&](const Case& one) {
    const Baseline baseline(one, states_in(query.selection));
    const std::vector<ParameterImportance> parameters = importance_in(one, baseline);
    if (parameters.empty()) return log::warn("{} has no ranked variants", heading_of(one));
    out.heading(heading_of(one));
    for (const ParameterImportance& p : parameters) {
      out.row(case_row(one, {p.parameter, p.share, value_cell(p.best_value), count_cell(p.values_tried)}));
    }
    out.paragraph(
        "The shares describe the variants that were tried, which after a search are mostly good ones.");
  });
}

void write_benchmarks(const Query& query, Output& out) {
  out.columns({{"benchmark", "Benchmark"},
               {"subbenches", "Sub-benchmarks"},
               {"device", "Device"},
               {"revision", "Revision"},
               {"toolkit", "Toolkit"},
               {"workloads", "Workloads", Style::count},
               {"variants", "Variants", Style::count}});
  query.for_each_benchmark([&](const std::vector<Sweep>& sweeps) {
    const std::vector<Case> cases = cases_of(sweeps, query.selection);
    for_each_group<Case>(
        cases, [](const Case& one) { return one.sweep; },
        [&](std::span<const Case> group) {
          const Sweep& sweep = *group.front().sweep;
          std::set<std::string_view> variants;
          for (const Case& one : group) {
            for (const auto& [variant, attempts] : one.variants) variants.insert(variant);
          }
          variants.erase(base_label);
          std::vector<std::string> names = mapped(sweep.subbenches, &Subbench::name);
          out.row({sweep.benchmark, join(names, ", "), sweep.device.name, sweep.label, sweep.toolkit,
                   count_cell(group.size()), count_cell(variants.size())});
        });
  });
}

}  // namespace tunedb
