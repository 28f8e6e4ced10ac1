#pragma once

#include "analysis/baseline.hpp"
#include "analysis/history.hpp"
#include "db/reader.hpp"
#include "report/chart/render.hpp"
#include "report/query.hpp"
#include "report/sides.hpp"
#include "service/pages/page.hpp"
#include "service/parameters.hpp"

namespace tunedb::service {

// The pages. They throw Error if the parameters name nothing.
Page overview_page(Reader& results, const Parameters& parameters);
Page benchmark_page(Reader& results, const Parameters& parameters);
Page variant_page(Reader& results, const Parameters& parameters);
Page compare_page(Reader& results, const Parameters& parameters);
Page sol_page(Reader& results, const Parameters& parameters);
Page history_page(Reader& results, const Parameters& parameters);
Page dispatch_page(Reader& results, const Parameters& parameters);
Page runs_page(Reader& results, const Parameters& parameters);

Page welcome_page();
Page error_page(const std::string& message);
// Where the cells of the overview lead. Either function gives an empty address for what has no page.
struct OverviewLinks {
  std::function<std::string(const Case& one)> to_case;
  std::function<std::string(const Parameters& key, const std::string& variant)> to_variant;
};
// `add_below_tiles` may add to the page before its tables.
void add_overview(Page& page, const Query& query, const OverviewLinks& links,
                  const std::function<void()>& add_below_tiles);

// It leads to the comparison of two entries, for the `subbench` and `variant` asked.
std::string link_to_step(const History& history, const HistoryEntry& before, const HistoryEntry& after,
                         const Parameters& asked);

inline constexpr size_t charted_variants = 15;

// The charts that the parameter `kind` and those of its page ask for, in `theme`, as a piece of HTML.
std::string chart_html(Reader& results, const Parameters& parameters);

// In both themes, of which the browser shows one.
std::string pictures_of(const chart::Charts& charts);

// The comparison that the parameters of the compare page ask for.
void compare_as_asked(Reader& results, const Parameters& parameters,
                      const std::function<void(const Comparisons&)>& visit);
double threshold_in(const Parameters& parameters);

// Adds the `top` ranked variants of a case as a table with charts, which the browser builds from data. A
// variant's link is `link_start` and its label; with an empty `link_start` there are no links. Returns every
// variant's result, also of those that are not ranked.
std::vector<VariantResult> add_leaderboard(Page& page, const Case& one, const StateFilter& filter, size_t top,
                                           const std::string& link_start);

// `report`: one page that needs nothing else, with the `top` variants of each case.
std::string offline_report(const Query& query, const std::vector<std::string>& files,
                           const std::optional<std::pair<Side, Side>>& sides, size_t top);

}  // namespace tunedb::service
