#include <algorithm>

#include "db/live_results.hpp"
#include "report/reports.hpp"
#include "report/runs.hpp"
#include "report/units.hpp"
#include "service/pages/case_key.hpp"
#include "service/pages/pages.hpp"
#include "util/text.hpp"

namespace tunedb::service {

Page runs_page(Reader& results, const Parameters& /*parameters*/) {
  Page page("Runs", "Each invocation that stored something, the latest first", Page::Section::runs);
  const RunList list = runs_in({results});
  KeptTable table{{{"", "Run", Style::count},
                   {"", "Started (UTC)"},
                   {"", "Note"},
                   {"", "Command"},
                   {"", "Revision"},
                   {"", "Commit"},
                   {"", "Host"},
                   {"", "Measurements", Style::count}}};
  std::vector<const ListedRuns::value_type*> by_time;
  for (const auto& entry : list.runs) by_time.push_back(&entry);
  std::ranges::stable_sort(by_time, std::greater(),
                           [](const auto* entry) { return entry->second.run.started; });
  for (const auto* const entry : by_time) {
    const auto& [run, revisions, trials, measurements] = entry->second;
    table.add_row({Digits{std::to_string(entry->first.second)}, shown_date(run.started), run.note,
                   run.command, one_line(join({revisions.begin(), revisions.end()}, ", "), 60),
                   run.commit.short_name(), run.host, count_cell(measurements)});
  }
  page.html(html_of(table));
  page.note("`tunedb note RUN TEXT` annotates a run, and `tunedb forget --run RUN` removes its results.");
  if (list.measurements_without_run > 0)
    page.note("No run is recorded for " + count_of(list.measurements_without_run, "measurement") + '.');
  return page;
}

Page sol_page(Reader& results, const Parameters& parameters) {
  const Catalog catalog(results);
  Page page("Speed of light", "Bandwidth at the largest size, as a share of the device's peak",
            Page::Section::sol);
  page.form({{"Only",
              {{"benchmark", "Benchmark", "all", catalog.benchmarks},
               {"device", "Device", "all", catalog.devices},
               {"revision", "Revision", "all", catalog.revisions}}}},
            parameters, "Show");
  try {
    const SolOptions options{.box = true};
    Document document;
    write_sol(speed_of_light(query_in(results, parameters), options), options, document);
    page.charts({parameters.with("kind", "sol")});
    page.html(html_of(document));
  } catch (const UnreadableError&) {
    throw;
  } catch (const Error& cause) {
    page.note(fmt::format("Nothing to show: {}", cause.what()));
  }
  return page;
}

}  // namespace tunedb::service
