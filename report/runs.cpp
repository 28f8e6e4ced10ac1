#include "report/runs.hpp"

#include "report/units.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Returns how many of the sweep's measurements belong to no run.
// With `only`, the runs at other commits than that origin's are left out.
size_t add_runs(const Sweep& sweep, const Origin* only, ListedRuns& listed) {
  for (const auto& [number, run] : sweep.runs) {
    if (only != nullptr && !only->is_commit(run.commit)) continue;
    listed.try_emplace({sweep.file, number}, ListedRun{run}).first->second.revisions.insert(sweep.label);
  }
  size_t without_run = 0;
  for (const Trial& trial : sweep.trials) {
    const auto entry = listed.find({sweep.file, trial.run});
    if (entry == listed.end()) {
      without_run += only == nullptr ? trial.measurements.size() : 0;
      continue;
    }
    ++entry->second.trials;
    entry->second.measurements += trial.measurements.size();
  }
  return without_run;
}

}  // namespace

RunList runs_in(const Query& query) {
  RunList list;
  for (const std::string& benchmark : query.selection.benchmarks_among(query.results.benchmarks())) {
    const SharedSweeps sweeps = query.results.view(benchmark);
    const Origin* const only = query.origin.names_commit(*sweeps) ? &query.origin : nullptr;
    for (const Sweep& sweep : *sweeps) {
      if (query.origin.takes(sweep, *sweeps))
        list.measurements_without_run += add_runs(sweep, only, list.runs);
    }
  }
  return list;
}

void write_runs(const ListedRuns& listed, Output& out) {
  out.columns({{"run", "Run", Style::count},
               {"started", "", Style::number},
               {"", "Started (UTC)"},
               {"command", "Command"},
               {"revision", "Revision"},
               {"commit", ""},
               {"", "Commit"},
               {"host", "Host"},
               {"note", "Note"},
               {"measurements", "Measurements", Style::count},
               {"trials", "", Style::count},
               {"driver", ""},
               {"arguments", ""},
               {"file", ""}});
  for (const auto& [place, entry] : listed) {
    const RunRecord& run = entry.run;
    const std::string revisions = join({entry.revisions.begin(), entry.revisions.end()}, ", ");
    out.row({Digits{std::to_string(place.second)}, run.started, shown_date(run.started), run.command,
             out.is_for_people() ? one_line(revisions, 60) : revisions, text_or_null(run.commit.name()),
             run.commit.short_name(), run.host, text_or_null(run.note), count_cell(entry.measurements),
             count_cell(entry.trials), text_or_null(run.driver), run.arguments,
             fs::path(place.first).filename().string()});
  }
}

}  // namespace tunedb
