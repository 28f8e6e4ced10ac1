#include "report/pull_request_summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/grid.hpp"
#include "report/units.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_open_summary_rows = 20;
constexpr size_t most_folded_summary_rows = 100;
constexpr size_t most_summary_table_bytes = 8000;

// As code, a user's text is neither markup nor a mention of a person or an issue.
std::string as_code_span(std::string_view text) {
  if (text.empty()) return "";
  const std::string line = replace_all(one_line(text, 160), "|", "\\|");
  std::string fence = "`";
  while (contains(line, fence)) fence += '`';
  return fence.size() == 1 ? '`' + line + '`' : fmt::format("{0} {1} {0}", fence, line);
}

}  // namespace

void PullRequestSummary::add(const Comparison& pair, bool is_hidden) {
  const Verdict& verdict = pair.verdict;
  const std::optional<Objection> objection = objection_to(pair);
  if (objection == Objection::broken) return keep(broken, pair.cmp, verdict, pair.cmp.failure);
  if (objection == Objection::missing) return keep(missing, pair.cmp, verdict, "");
  if (is_hidden || verdict.status == Status::same) return keep(unchanged, pair.cmp, verdict, "");
  if (objection != Objection::undecided && objection != Objection::unmeasured)
    return keep(verdict.status == Status::slow ? slower : faster, pair.cmp, verdict, "");
  keep(undecided, pair.cmp, verdict,
       pair.ref.failure.empty() ? std::string(verdict.reason) : "REF " + pair.ref.failure);
}

void PullRequestSummary::add_only_in_ref(const Timings& ref) {
  if (!ref.repeats.empty()) keep(missing, ref, {}, "");
}

void PullRequestSummary::add_only_in_cmp(const Timings& cmp) { keep(added, cmp, {}, cmp.failure); }

void PullRequestSummary::keep(Kind kind, const Timings& timings, const Verdict& verdict,
                              std::string_view note) {
  if (!devices_.contains(timings.device)) devices_.emplace(timings.device);
  Section& section = sections_.at(kind);
  ++section.count;
  const double size = known(verdict.diff) ? std::abs(verdict.diff) : 0;
  const size_t most = kind >= added ? most_folded_summary_rows : most_open_summary_rows;
  if (section.largest.size() == most) {
    if (size <= section.largest.back().size) return;
    section.largest.pop_back();
  }
  std::string state = shown(timings.point());
  if (timings.variant != base_label) state = fmt::format("{} {}", timings.variant, state);
  section.largest.insert(std::ranges::upper_bound(section.largest, size, std::greater(), &Entry::size),
                         {size, timings.sweep->benchmark + '.' + timings.subbench(),
                          std::string(timings.device), std::move(state), verdict, std::string(note)});
}

std::string PullRequestSummary::table_of(const Section& section) const {
  KeptTable kept{{{"", "Benchmark"},
                  {"", "Device"},
                  {"", "State"},
                  {"", "Before", Style::time},
                  {"", "After", Style::time},
                  {"", "Change", Style::change},
                  {"", "Interval", Style::change},
                  {"", "Why"}}};
  for (const Entry& entry : section.largest) {
    const Verdict& v = entry.verdict;
    kept.add_row({as_code_span(entry.benchmark), devices_.size() > 1 ? as_code_span(entry.device) : "",
                  as_code_span(entry.state), v.ref_time, v.cmp_time, v.diff, shown_interval(v.low, v.high),
                  as_code_span(entry.note)},
                 error_of_interval(v.low, v.high));
  }
  const std::vector<GridColumn> grid = grid_of(kept);
  std::string table;
  for (const GridColumn& column : grid) table += "| " + column.heading + ' ';
  table += "|\n";
  for (const GridColumn& column : grid) table += column.is_numeric() ? "|--:" : "|---";
  table += "|\n";
  size_t written = 0;
  for (; written < kept.rows.size(); ++written) {
    std::string line;
    for (const GridColumn& column : grid) line += "| " + column.texts[written] + ' ';
    if (table.size() + line.size() > most_summary_table_bytes) break;
    table += line + "|\n";
  }
  if (written < section.count)
    table += fmt::format("\nThe table leaves out {}.\n", count_of(section.count - written, "more state"));
  return table;
}

std::string PullRequestSummary::markdown(const std::string& outcome) const {
  constexpr std::array<std::string_view, kinds> names = {"broken", "slower", "missing",  "undecided",
                                                         "faster", "new",    "unchanged"};
  std::vector<std::string> counts;
  std::string body;
  for (size_t kind = 0; kind < kinds; ++kind) {
    const Section& section = sections_.at(kind);
    if (section.count == 0) continue;
    counts.push_back(fmt::format("{} {}", group_digits(std::to_string(section.count)), names.at(kind)));
    const std::string title = count_of(section.count, fmt::format("{} state", names.at(kind)));
    body += kind >= added ? fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", title,
                                        table_of(section))
                          : fmt::format("\n**{}**\n\n{}", title, table_of(section));
  }
  std::vector<std::string> remarks;
  if (!outcome.empty()) remarks.push_back(outcome);
  if (devices_.size() == 1)
    remarks.push_back(fmt::format("The device is {}.", as_code_span(*devices_.begin())));
  return fmt::format("### Performance: {}\n{}{}",
                     counts.empty() ? "nothing was compared" : join(counts, ", "),
                     remarks.empty() ? "" : '\n' + join(remarks, " ") + '\n', body);
}

}  // namespace tunedb
