#include "report/history.hpp"

#include <algorithm>
#include <utility>

#include "report/query.hpp"
#include "report/units.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t shown_subject_length = 72;

// One row of a history: a state at one commit or revision.
struct HistoryRow {
  const History& history;
  const StateHistory& state;
  const HistoryPoint& point;
  const HistoryEntry& entry = history.entries[point.entry];
};

// Programs and people get different columns, and only theirs are worked out.
Columns<HistoryRow> history_columns(bool is_of_commits, bool is_for_people) {
  using At = const HistoryRow&;
  const auto status = [](At r) {
    return std::string(known(r.point.change) ? name_of(r.point.change > 0 ? Status::slow : Status::fast)
                                             : "");
  };
  Columns<HistoryRow> columns{
      {{{"benchmark"}, [](At r) { return r.state.sweep->benchmark; }},
       {{"subbench"}, [](At r) { return r.state.subbench(); }},
       {{"axes", "", Style::axes}, [](At r) { return r.state.axes(); }},
       {{"commit"}, [](At r) { return text_or_null(r.entry.commit.name()); }},
       {{"", is_of_commits ? "Commit" : "Revision"}, [](At r) { return r.history.name_of(r.entry); }},
       {{"date"}, [](At r) { return text_or_null(iso_date(r.entry.date)); }},
       {{"", "Date (UTC)"}, [](At r) { return shown_date(r.entry.date).substr(0, 10); }},
       {{"time", "Time", Style::time}, [](At r) { return r.point.time; }},
       {{"change", "Change", Style::change}, [](At r) { return r.point.change; }},
       {{"status", "Status", Style::status}, status},
       {{"subject"}, [](At r) { return text_or_null(r.entry.commit.subject); }},
       {{"", "Subject"}, [](At r) { return one_line(r.entry.commit.subject, shown_subject_length); }},
       {{"level"}, [](At r) { return r.point.level; }},
       {{"runs"}, [](At r) { return count_cell(r.point.repeats); }},
       {{"revision"}, [](At r) { return r.entry.revision; }},
       {{"device"}, [](At r) { return r.state.sweep->device.name; }},
       {{"toolkit"}, [](At r) { return r.state.sweep->toolkit; }}}};
  std::erase_if(columns.entries, [&](const auto& entry) {
    return (is_for_people ? entry.first.heading : entry.first.key).empty();
  });
  return columns;
}

// How far a state's times typically lie from their level, as a fraction.
double scatter_of(const StateHistory& state) {
  std::vector<double> distances =
      mapped(state.points, [](const HistoryPoint& point) { return std::abs(point.time / point.level - 1); });
  return std::fmax(assumed_noise_floor, median(std::move(distances)));
}

}  // namespace

HistoryReport::HistoryReport(bool lists_only_changes, Output& out)
    : lists_only_changes_(lists_only_changes), out_(out) {
  out.columns(history_columns(true, out.is_for_people()).headings());
}

void HistoryReport::add(const History& history) {
  for (const std::string& caveat : caveats_of(history)) log::warn("{}", caveat);
  states_ += history.states.size();
  for (const StateHistory& state : history.states) write_state(history, state);
  const std::vector<EntrySummary> summaries = summaries_of(history);
  for (size_t i = 0; i < summaries.size(); ++i) {
    const EntrySummary& summary = summaries[i];
    if (!known(summary.largest_change)) continue;
    const HistoryEntry& entry = history.entries[i];
    std::vector<std::string> counts;
    if (summary.slower > 0) counts.push_back(count_of(summary.slower, "state") + " SLOW");
    if (summary.faster > 0) counts.push_back(count_of(summary.faster, "state") + " FAST");
    const std::string subject = one_line(entry.commit.subject, shown_subject_length);
    changes_.push_back(fmt::format(
        "{}{}: {} has {}, by {}{}", history.name_of(entry), subject.empty() ? "" : " (" + subject + ')',
        history.sweep().benchmark + device_and_toolkit_of(history), join(counts, " and "),
        summary.slower + summary.faster > 1 ? "up to " : "", shown(summary.largest_change, Style::change)));
  }
}

void HistoryReport::write_state(const History& history, const StateHistory& state) {
  if (lists_only_changes_ && std::ranges::none_of(state.points, known, &HistoryPoint::change)) return;
  const auto columns = history_columns(history.is_of_commits, out_.is_for_people());
  out_.heading(state.sweep->describe_state(state.state) + device_and_toolkit_of(history));
  out_.columns(columns.headings());
  if (out_.is_for_people()) out_.precision(scatter_of(state));
  for (const HistoryPoint& point : state.points) {
    if (!lists_only_changes_ || known(point.change)) out_.row(columns.row({history, state, point}));
  }
}

void HistoryReport::summarize() {
  out_.heading("Summary");
  if (changes_.empty())
    out_.item(fmt::format("No change of level is found in {}", count_of(states_, "state")));
  for (const std::string& change : changes_) out_.item(change);
}

std::vector<EntrySummary> summaries_of(const History& history) {
  std::vector<EntrySummary> summaries(history.entries.size());
  for (const StateHistory& state : history.states) {
    for (const HistoryPoint& point : state.points) {
      EntrySummary& summary = summaries[point.entry];
      ++summary.states;
      summary.log_ratios_to_first += std::log(point.time / state.points.front().time);
      if (!known(point.change)) continue;
      ++(point.change > 0 ? summary.slower : summary.faster);
      if (!(std::abs(point.change) <= std::abs(summary.largest_change)))
        summary.largest_change = point.change;
    }
  }
  return summaries;
}

std::vector<std::string> caveats_of(const History& history) {
  const std::string& benchmark = history.sweep().benchmark;
  std::vector<std::string> caveats;
  if (history.runs_without_commit > 0) {
    caveats.push_back(
        fmt::format("the history of {} leaves out {} of uncommitted changes or of no known commit; "
                    "--by-revision shows all",
                    benchmark, count_of(history.runs_without_commit, "run")));
  }
  if (history.commits_with_several_revisions > 0) {
    caveats.push_back(
        fmt::format("{} has several revisions at {}, as after a change of flags, and the last is taken; "
                    "--by-revision shows all",
                    benchmark, count_of(history.commits_with_several_revisions, "commit")));
  }
  if (history.has_branches) {
    caveats.push_back(
        fmt::format("the commits of {} are of several branches, whose differences may pass for steps; choose "
                    "one with --commits",
                    benchmark));
  }
  return caveats;
}

std::string device_and_toolkit_of(const History& history) {
  return heading_of(
      "", Sweep{.toolkit = history.sweep().toolkit, .label = "unknown", .device = history.sweep().device});
}

}  // namespace tunedb
