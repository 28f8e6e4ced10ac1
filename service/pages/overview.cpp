#include <algorithm>
#include <set>

#include "analysis/standard_error.hpp"
#include "driver/search/allowed.hpp"
#include "report/best.hpp"
#include "report/case_notes.hpp"
#include "report/history.hpp"
#include "report/ranking.hpp"
#include "report/status.hpp"
#include "report/units.hpp"
#include "service/pages/case_key.hpp"
#include "service/pages/page.hpp"
#include "service/pages/pages.hpp"

namespace tunedb::service {
namespace {

constexpr size_t recent_entries = 20;

// A step at which some states of base became slower.
struct Regression {
  double date = 0;
  Row cells;
  std::string link;
};

// With `only_uncommitted`, it takes only the entries that a history of commits leaves out.
void find_regressions(const History& history, bool only_uncommitted, std::vector<Regression>& found) {
  const size_t count = history.entries.size();
  for (size_t entry = count - std::min(count, recent_entries); entry < count; ++entry) {
    const HistoryEntry& after = history.entries[entry];
    if (only_uncommitted && after.commit.is_exact()) continue;
    size_t states = 0;
    size_t still_slower = 0;
    const HistoryPoint* worst = nullptr;
    for (const StateHistory& state : history.states) {
      const auto point = std::ranges::lower_bound(state.points, entry, {}, &HistoryPoint::entry);
      if (point == state.points.end() || point->entry != entry || !(point->change > 0)) continue;
      ++states;
      still_slower += state.points.back().level > std::sqrt(point->level * std::prev(point)->level) ? 1 : 0;
      if (worst == nullptr || point->change > worst->change) worst = &*point;
    }
    if (worst == nullptr) continue;
    const Sweep& sweep = history.sweep();
    found.push_back(
        {after.date,
         {history.name_of(after), sweep.benchmark, sweep.device.name, shown_date(after.date).substr(0, 10),
          after.commit.subject, count_cell(states), worst->change, still_slower > 0 ? "slower" : "recovered"},
         link_to_step(history, history.entries[std::prev(worst)->entry], after, {})});
  }
}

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
        typical_error_of_speedup(one.attempts(variant)),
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

    KeptTable causes{FailureGroup::columns()};
    for (const FailureGroup& group : failures_.groups()) {
      const std::string link =
          links_.to_variant(Parameters{}.with("benchmark", group.benchmark), group.example);
      causes.add_row(group.row(), unknown, {"", "", "", link});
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

// It adds nothing if no benchmark has a history.
void add_recent_regressions(Page& page, Reader& results) {
  std::vector<Regression> found;
  bool has_history = false;
  for (const std::string& benchmark : results.benchmarks()) {
    const SharedSweeps sweeps = results.view(benchmark);
    bool has_uncommitted = false;
    for (const History& history : histories_of(*sweeps, every_state, {})) {
      has_history = has_history || history.entries.size() > 1;
      has_uncommitted = has_uncommitted || history.runs_without_commit > 0;
      find_regressions(history, false, found);
    }
    if (!has_uncommitted) continue;
    has_history = true;
    for (const History& history : histories_of(*sweeps, every_state, {.is_by_revision = true}))
      find_regressions(history, true, found);
  }
  if (!has_history) return;
  std::ranges::stable_sort(found, std::greater(), &Regression::date);
  KeptTable table{{{"", "Since"},
                   {"", "Benchmark"},
                   {"", "Device"},
                   {"", "Date (UTC)"},
                   {"", "Subject"},
                   {"", "Slower states", Style::count},
                   {"", "Worst change", Style::change},
                   {"", "Now", Style::status}}};
  std::set<std::string> listed;
  for (Regression& one : found) {
    if (listed.insert(one.link).second) table.add_row(std::move(one.cells), assumed_noise_floor, {one.link});
  }
  page.heading("Recent regressions", "regressions");
  page.note(fmt::format(
      "{} in the last {} commits or revisions of each benchmark.",
      table.rows.empty() ? "No step to a slower level is found" : "Base became slower at these steps",
      recent_entries));
  page.html(html_of(table));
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
