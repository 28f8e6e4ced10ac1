#include "service/pages/pages.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include "analysis/standard_error.hpp"
#include "analysis/winner.hpp"
#include "model/goal.hpp"
#include "report/case_notes.hpp"
#include "report/ranking.hpp"
#include "report/units.hpp"
#include "service/pages/chart_data.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

// Collects the columns of a leaderboard as web/leaderboard.js reads them.
class LeaderboardColumns {
public:
  LeaderboardColumns(std::span<const VariantResult> ranked, double error) : ranked_(ranked), error_(error) {}

  // `role` tells the charts what the column is: "variant", "parameter", "note", or for a figure the direction
  // that is better, "higher" or "lower". A column without any value is left out.
  template <class CellOf>
  void add(const std::string& title, const char* role, Style style, CellOf cell_of) {
    std::vector<std::string> texts;
    std::vector<double> numbers;
    bool is_numeric = true;
    for (size_t row = 0; row < ranked_.size(); ++row) {
      const Cell cell = cell_of(ranked_[row], row);
      const auto* const digits = std::get_if<Digits>(&cell);
      texts.push_back(digits != nullptr ? digits->text : shown(cell, style, error_));
      numbers.push_back(digits != nullptr                      ? parse_real(digits->text).value_or(unknown)
                        : std::holds_alternative<double>(cell) ? std::get<double>(cell)
                                                               : unknown);
      is_numeric = is_numeric && (texts.back().empty() || known(numbers.back()));
    }
    if (std::ranges::all_of(texts, &std::string::empty)) return;
    nlohmann::json& column =
        json.emplace_back(nlohmann::json{{"title", title}, {"role", role}, {"texts", texts}});
    if (is_numeric) column["numbers"] = numbers;
    if (style == Style::time) column["isTime"] = true;
  }

  nlohmann::json json = nlohmann::json::array();

private:
  std::span<const VariantResult> ranked_;
  double error_;
};

void add_parameter_columns(LeaderboardColumns& columns, const Case& one,
                           std::span<const VariantResult> ranked) {
  const Space space = one.tried_space();
  std::vector<NamedValues> values =
      mapped(ranked, [&](const VariantResult& r) { return space.values_in(r.variant); });
  for (const Parameter& parameter : space.parameters) {
    columns.add(parameter.label, "parameter", Style::text, [&](const VariantResult& /*result*/, size_t row) {
      const auto found = std::ranges::find(values[row], parameter.label, &NamedValues::value_type::first);
      return found == values[row].end() ? Cell{} : value_cell(found->second);
    });
  }
}

std::set<std::string> metrics_in_case(const Case& one) {
  std::set<std::string> names;
  for (const auto& [label, attempts] : one.variants) {
    for (const Attempt& attempt : attempts) {
      for (const Measurement& measurement : attempt.trial->measurements) {
        if (!measurement.metrics) continue;
        for (const auto& [name, value] : *measurement.metrics) names.insert(name);
      }
    }
  }
  return names;
}

nlohmann::json columns_of_leaderboard(const Case& one, const StateFilter& filter, const Baseline& baseline,
                                      std::span<const VariantResult> ranked) {
  using Result = const VariantResult&;
  LeaderboardColumns columns(ranked, typical_error_of_scores(one, ranked));
  const bool has_several_states = baseline.states().size() > 1;
  const Verification verification(one, baseline, filter, 1);
  columns.add("Variant", "variant", Style::text, [](Result r, size_t) { return std::string(r.variant); });
  columns.add("Score", "higher", Style::score, [](Result r, size_t) { return r.score; });
  columns.add("Verified", "higher", Style::score, [&](Result r, size_t) {
    return r.variant == base_label ? unknown : verification.standing(r.variant).score;
  });
  columns.add(has_several_states ? "Mean time" : "Time", "lower", Style::time,
              [&](Result r, size_t) { return baseline.mean_value(one.attempts(r.variant), time_metric); });
  if (has_several_states) {
    columns.add("Min", "higher", Style::score, [](Result r, size_t) { return r.min; });
    columns.add("Max", "higher", Style::score, [](Result r, size_t) { return r.max; });
  }
  add_parameter_columns(columns, one, ranked);
  for (const std::string& metric : metrics_in_case(one)) {
    columns.add(metric, Objective{metric}.is_maximized_in(*one.sweep) ? "higher" : "lower", Style::metric,
                [&](Result r, size_t) { return baseline.mean_value(one.attempts(r.variant), metric); });
  }
  columns.add("Build", "lower", Style::factor, [](Result r, size_t) { return r.build_ratio; });
  columns.add("Note", "note", Style::text,
              [&](Result r, size_t) { return warn_if_implausible(one, baseline, r); });
  return std::move(columns.json);
}

}  // namespace

std::vector<VariantResult> add_leaderboard(Page& page, const Case& one, const StateFilter& filter, size_t top,
                                           const std::string& link_start) {
  const Baseline baseline(one, filter);
  std::vector<VariantResult> results = rank(one, baseline);
  const auto count = count_where(results, &VariantResult::is_ranked);
  if (count == 0) {
    page.note(baseline.states().empty() ? "Nothing is ranked, because base has no results."
                                        : "Nothing is ranked, because nothing meets the goal.");
    return results;
  }
  nlohmann::json data = {{"columns", columns_of_leaderboard(one, filter, baseline,
                                                            std::span(results).first(std::min(top, count)))},
                         {"link", link_start},
                         {"importance", nlohmann::json::array()}};
  for (const ParameterImportance& importance : importance_in(one, baseline)) {
    data["importance"].push_back({{"parameter", importance.parameter},
                                  {"share", importance.share},
                                  {"best", text_of(importance.best_value)},
                                  {"tried", importance.values_tried}});
  }
  page.html(view_of_data("leaderboard", data));
  return results;
}

}  // namespace tunedb::service
