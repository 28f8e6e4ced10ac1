#include "report/reports.hpp"

#include <algorithm>

#include "report/case_notes.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {

void write_pareto_fronts(const Query& query, const ObjectivePair& objectives, Output& out) {
  std::vector<Column> for_people = {{"variant", "Variant"}};
  for (const Objective& objective : objectives) {
    for_people.push_back({"", objective.metric, objective.is_time() ? Style::time : Style::metric});
    for_people.push_back({"", "Score by " + objective.metric, Style::score});
  }
  std::vector<Column> columns = case_columns(std::move(for_people));
  columns.insert(columns.end(), {{"parameters"}, {"metrics"}, {"scores"}});
  out.columns(std::move(columns));
  const auto by_name = [&](const std::array<double, 2>& figures) {
    return Metrics{{objectives[0].metric, figures[0]}, {objectives[1].metric, figures[1]}};
  };
  query.for_each_case([&](const Case& one) {
    const StateFilter filter = states_in(query.selection);
    std::vector<std::string> notes;
    for (const Objective& objective : objectives) {
      const Case ranked = with_objective(one, objective);
      const Baseline baseline(ranked, filter);
      warn_of_goal(ranked, filter, baseline);
      if (!objective.is_time()) notes.push_back(describe_goal(ranked, baseline));
    }
    const auto dropped = std::ranges::count_if(one.variants, [](const auto& entry) {
      return latest_of(entry.second).trial->outcome == Outcome::dropped;
    });
    if (dropped > 0) {
      log::warn(
          "{}: the front leaves out {} that a search dropped; `tunedb run --max-variants 0` completes them",
          title_of(one.sweep->benchmark, one.workload), count_of(static_cast<size_t>(dropped), "variant"));
    }
    const std::vector<TradeOff> all = trade_offs(one, filter, objectives);
    if (all.empty()) return log::warn("{} has no variant that is ranked by both metrics", heading_of(one));
    out.heading(heading_of(one));
    for (const TradeOff& trade_off : all) {
      if (!trade_off.is_on_front) continue;
      Row row = case_row(one, {std::string(trade_off.variant), trade_off.values[0], trade_off.scores[0],
                               trade_off.values[1], trade_off.scores[1]});
      row.insert(row.end(),
                 {one.values_in(trade_off.variant), by_name(trade_off.values), by_name(trade_off.scores)});
      out.row(std::move(row));
    }
    notes.insert(notes.begin(),
                 fmt::format("{} of {} ranked, base included, are beaten by none.",
                             std::ranges::count(all, true, &TradeOff::is_on_front), all.size()));
    out.paragraph(join(notes, " "));
  });
}

}  // namespace tunedb
