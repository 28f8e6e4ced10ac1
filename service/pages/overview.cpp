#include <algorithm>
#include <set>

#include "analysis/rough_error.hpp"
#include "driver/search/allowed.hpp"
#include "report/best.hpp"
#include "report/implausible.hpp"
#include "report/ranking.hpp"
#include "report/status.hpp"
#include "report/units.hpp"
#include "service/pages/case_key.hpp"
#include "service/pages/pages.hpp"
#include "service/pages/templates.hpp"

namespace tunedb::service {
namespace {

// The tables and the counts of the overview, which are gathered a case at a time.
class Overview {
public:
  explicit Overview(OverviewLinks links) : links_(std::move(links)) {}

  void add(Case one, const StateFilter& filter) {
    const Sweep& sweep = *one.sweep;
    for (const VariantResult& result : rank(one, Baseline(one, filter))) failures_.add(one, result);
    prepare_for_ranking(one);
    if (one.variants.empty()) return;
    const Coverage coverage = counter_.of(one, filter);
    const auto winner = winner_of(one, filter, {});
    const std::string variant(winner ? winner->standing.variant : "");
    cases_.add_row(
        {sweep.benchmark, describe(one.workload), sweep.device.name, sweep.label, sweep.toolkit,
         count_cell(coverage.measured), count_cell(coverage.failed), coverage.share, variant,
         winner ? winner->standing.score : unknown, winner ? Cell{winner->is_verified} : Cell{},
         winner ? warn_if_implausible(one, Baseline(one, filter), winner->standing) : ""},
        rough_error_of_speedup(one.attempts(variant)),
        {links_.to_case(one), "", "", "", "", "", "", "", links_.to_variant(key_of(one), variant)});
    benchmarks_.insert(sweep.benchmark);
    devices_.insert(sweep.device.name);
    revisions_.insert(sweep.label);
    toolkits_.insert(sweep.toolkit);
    measured_ += coverage.measured;
    failed_ += coverage.failed;
  }

  void add_tiles(Page& page) const {
    const auto count = [](size_t number) { return shown(count_cell(number), Style::count); };
    page.tiles({{"Benchmarks", count(benchmarks_.size())},
                {"Devices", count(devices_.size())},
                {"Revisions", count(revisions_.size())},
                {"Variants measured", count(measured_)},
                {"Failed", count(failed_), "#failures"}});
  }

  void add_tables(Page& page) {
    page.heading("Coverage and winners");
    page.note("A winner is the best variant that really beats base; its score is its weighted speedup.");
    if (toolkits_.size() == 1) cases_.columns[toolkit_column].heading.clear();
    page.html(html_of(cases_));

    KeptTable causes{{{"", "Benchmark"},
                      {"", "Outcome", Style::status},
                      {"", "Count", Style::count},
                      {"", "For example"},
                      {"", "Cause"}}};
    for (const FailureGroup& group : failures_.groups()) {
      causes.add_row(
          {group.benchmark, std::string(name_of(group.outcome)), count_cell(group.count), group.example,
           group.cause},
          unknown,
          {"", "", "", links_.to_variant(Parameters{}.with("benchmark", group.benchmark), group.example)});
    }
    page.heading("Failures by cause", "failures");
    if (causes.rows.empty()) page.note("Nothing has failed.");
    page.html(html_of(causes));
  }

private:
  static constexpr size_t toolkit_column = 4;

  OverviewLinks links_;
  CoverageCounter counter_{allowed_size};
  KeptTable cases_{{{"", "Benchmark"},
                    {"", "Workload"},
                    {"", "Device"},
                    {"", "Revision"},
                    {"", "Toolkit"},
                    {"", "Measured", Style::count},
                    {"", "Failed", Style::count},
                    {"", "Coverage", Style::progress},
                    {"", "Winner"},
                    {"", "Score", Style::score},
                    {"", "Verified"},
                    {"", "Note"}}};
  FailureCauses failures_;
  std::set<std::string> benchmarks_, devices_, revisions_, toolkits_;
  size_t measured_ = 0;
  size_t failed_ = 0;
};

std::string link_to_leaderboard(const Case& one) { return key_of(one).link("benchmark"); }

std::string link_to_variant(const Parameters& key, const std::string& variant) {
  return variant.empty() ? "" : key.with("variant", variant).link("variant");
}

}  // namespace

void add_overview(Page& page, const Query& query, const OverviewLinks& links,
                  const std::function<void()>& add_below_tiles) {
  Overview overview(links);
  query.for_each_case([&](const Case& one) { overview.add(one, states_in(query.selection)); });
  overview.add_tiles(page);
  add_below_tiles();
  overview.add_tables(page);
}

Page overview_page(Reader& results, const Parameters& /*parameters*/) {
  const auto has_trials = [&](const std::string& benchmark) {
    return std::ranges::any_of(*results.view(benchmark),
                               [](const Sweep& sweep) { return !sweep.trials.empty(); });
  };
  if (std::ranges::none_of(results.benchmarks(), has_trials)) return welcome_page();
  Page page("Overview", "", Page::Section::overview);
  add_overview(page, {results}, {link_to_leaderboard, link_to_variant},
               [&] { add_recent_regressions(page, results); });
  return page;
}

Page welcome_page() {
  Page page("No results yet", "This page fills in by itself as soon as there are some.",
            Page::Section::overview);
  page.html(filled("welcome", {}));
  return page;
}

Page error_page(const std::string& message) {
  Page page("This cannot be shown", "");
  page.note(message);
  return page;
}

}  // namespace tunedb::service
