#include "report/history.hpp"

#include <algorithm>

#include "analysis/case.hpp"
#include "report/units.hpp"
#include "service/pages/case_key.hpp"
#include "service/pages/chart_data.hpp"
#include "service/pages/pages.hpp"

namespace tunedb::service {
namespace {

// One sub-benchmark's part of a history.
History part_of_history(const History& whole, const std::string& subbench) {
  History part{.entries = whole.entries, .is_of_commits = whole.is_of_commits};
  std::ranges::copy_if(whole.states, std::back_inserter(part.states),
                       [&](const StateHistory& state) { return state.subbench() == subbench; });
  return part;
}

// What web/history.js draws. Times are whole tenths of a per mille of the state's first, which keeps the page
// small.
nlohmann::json lines_of_history(const History& history, const std::vector<std::string>& links) {
  nlohmann::json data;
  for (size_t i = 0; i < history.entries.size(); ++i) {
    const HistoryEntry& entry = history.entries[i];
    data["entries"].push_back({{"name", history.name_of(entry)},
                               {"date", shown_date(entry.date)},
                               {"subject", entry.commit.subject},
                               {"link", links[i]}});
  }
  for (const StateHistory& state : history.states) {
    const double unit = state.points.front().time / 1e4;
    std::vector<int64_t> times(history.entries.size());
    nlohmann::json steps = nlohmann::json::array();
    for (const HistoryPoint& point : state.points) {
      times[point.entry] = std::llround(std::clamp(point.time / unit, 1.0, 1e15));
      if (known(point.change)) steps.push_back({{"entry", point.entry}, {"change", point.change}});
    }
    data["states"].push_back(
        {{"name", shown(state.axes())}, {"unit", unit}, {"times", times}, {"steps", steps}});
  }
  return data;
}

void add_history_of_subbench(Page& page, const History& history, const Parameters& asked) {
  const std::vector<EntrySummary> summaries = summaries_of(history);
  std::vector<std::string> links(summaries.size());
  const HistoryEntry* previous = nullptr;
  for (size_t i = 0; i < summaries.size(); ++i) {
    if (summaries[i].states == 0) continue;
    if (previous != nullptr) links[i] = link_to_step(history, *previous, history.entries[i], asked);
    previous = &history.entries[i];
  }
  if (history.entries.size() > 1) page.html(view_of_data("history", lines_of_history(history, links)));

  KeptTable table{{{"", history.is_of_commits ? "Commit" : "Revision"},
                   {"", "Date (UTC)"},
                   {"", "Subject"},
                   {"", "Step", Style::status},
                   {"", "Largest change", Style::change},
                   {"", "FAST", Style::count},
                   {"", "SLOW", Style::count},
                   {"", "Since the first", Style::change}}};
  for (size_t i = summaries.size(); i-- > 0;) {
    const EntrySummary& s = summaries[i];
    if (s.states == 0) continue;
    const HistoryEntry& entry = history.entries[i];
    const std::string step = s.slower > 0   ? (s.faster > 0 ? "mixed" : "slower")
                             : s.faster > 0 ? "faster"
                                            : "";
    const auto count = [&](size_t states) { return step.empty() ? Cell{} : count_cell(states); };
    table.add_row({history.name_of(entry), shown_date(entry.date).substr(0, 10), entry.commit.subject, step,
                   s.largest_change, count(s.faster), count(s.slower),
                   std::expm1(s.log_ratios_to_first / static_cast<double>(s.states))},
                  assumed_noise_floor, {links[i]});
  }
  page.html(html_of(table));
}

// Links to the other benchmarks, and to this one's other devices and toolkits.
void add_other_histories(Page& page, Reader& results, const std::vector<History>& all,
                         const History& shown_one, const Parameters& asked) {
  std::vector<Link> links;
  for (const std::string& name : results.benchmarks())
    links.push_back(
        {name, Parameters{}.with("benchmark", name).link("history"), name == asked.get("benchmark")});
  if (links.size() > 1) page.links("Benchmark", links);
  links.clear();
  for (const History& other : all) {
    const Sweep& sweep = other.sweep();
    links.push_back({device_and_toolkit_of(other).substr(std::string_view(" on ").size()),
                     asked.with("device", sweep.device.name).with("toolkit", sweep.toolkit).link("history"),
                     &other == &shown_one});
  }
  if (links.size() > 1) page.links("Device", links);
}

}  // namespace

std::string link_to_step(const History& history, const HistoryEntry& before, const HistoryEntry& after,
                         const Parameters& asked) {
  const Sweep& sweep = history.sweep();
  Parameters sides{{{"benchmark", sweep.benchmark},
                    {"subbench", asked.get("subbench")},
                    {"ref-revision", history.name_of(before)},
                    {"cmp-revision", history.name_of(after)}}};
  for (const std::string side : {"ref-", "cmp-"}) {
    sides.entries.insert(sides.entries.end(), {{side + "device", sweep.device.name},
                                               {side + "toolkit", sweep.toolkit},
                                               {side + "variant", asked.get("variant")}});
  }
  return sides.link("compare");
}

Page history_page(Reader& results, const Parameters& parameters) {
  const std::string benchmark = parameters.get("benchmark", benchmark_run_last(results));
  const std::string variant = parameters.get("variant", std::string(base_label));
  const Parameters asked{{{"benchmark", benchmark},
                          {"device", parameters.get("device")},
                          {"toolkit", parameters.get("toolkit")},
                          {"variant", parameters.get("variant")},
                          {"by-revision", parameters.get("by-revision")}}};
  const SharedSweeps sweeps = results.view(benchmark);
  if (sweeps->empty())
    throw Error("there is no benchmark '{}'; the overview lists them", one_line(benchmark));
  const bool is_by_revision = !asked.get("by-revision").empty();
  const std::vector<History> all =
      histories_of(*sweeps, every_state, {.variant = variant, .is_by_revision = is_by_revision});
  const auto whole = std::ranges::find_if(all.rbegin(), all.rend(), [&](const History& history) {
    const Sweep& sweep = history.sweep();
    return asked.get("device", sweep.device.name) == sweep.device.name &&
           asked.get("toolkit", sweep.toolkit) == sweep.toolkit;
  });
  if (whole == all.rend()) {
    Page page("History of " + benchmark, "", Page::Section::history);
    page.note(variant + " has no times there so far.");
    return page;
  }

  Page page("History of " + benchmark, variant + device_and_toolkit_of(*whole), Page::Section::history);
  add_other_histories(page, results, all, *whole, asked);
  if (whole->is_of_commits || is_by_revision) {
    page.links("Order",
               {{"By commit", asked.with("by-revision", "").link("history"), whole->is_of_commits},
                {"By revision", asked.with("by-revision", "1").link("history"), !whole->is_of_commits}});
  }
  page.links("See also",
             {{"Leaderboard", asked.with("variant", "").with("by-revision", "").link("benchmark")}});
  page.note(
      "A step is marked where a state's time moves to a new level. Each row leads to its comparison with the "
      "one before.");
  for (const std::string& caveat : caveats_of(*whole)) page.note("Note that " + caveat + '.');
  for (size_t i = 0; i < whole->states.size(); ++i) {
    const std::string& subbench = whole->states[i].subbench();
    if (i > 0 && subbench == whole->states[i - 1].subbench()) continue;
    page.heading(fmt::format("{}.{}", benchmark, subbench));
    add_history_of_subbench(page, part_of_history(*whole, subbench), asked.with("subbench", subbench));
  }
  return page;
}

}  // namespace tunedb::service
