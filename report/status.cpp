#include "report/status.hpp"

#include <array>

#include "report/units.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

Row status_row(const Case& one, const VariantResult& standing) {
  const Attempts& attempts = one.attempts(standing.variant);
  double build_time = unknown;
  size_t batch = 1;
  for (const auto& [sweep, trial] : attempts) {
    const double recorded =
        trial->is_base() && !known(trial->build_time) ? sweep->base_build_time : trial->build_time;
    if (!known(recorded)) continue;
    build_time = recorded;
    batch = trial->batch;
  }
  Row row = case_row(one, {std::string(standing.variant), std::string(name_of(standing.outcome)), build_time,
                           latest_of(attempts).trial->run_time, message_of(standing, attempts)});
  row.push_back(count_cell(batch));
  row.emplace_back(one.values_in(standing.variant));
  return row;
}

void write_logs(const Case& one, const VariantResult& standing, Output& out) {
  out.heading(fmt::format("{} in {}", standing.variant, heading_of(one)));
  out.row(status_row(one, standing));
  const Attempts& attempts = one.attempts(standing.variant);
  TrialNotes notes = latest_of(attempts).sweep->source->notes(*latest_of(attempts).trial);
  if (notes.build_log.empty())
    notes.build_log = attempts.front().sweep->source->notes(*attempts.front().trial).build_log;
  const std::array<std::pair<const char*, const std::string&>, 4> parts = {{{"Imported from:", notes.origin},
                                                                            {"Build log:", notes.build_log},
                                                                            {"Command:", notes.command},
                                                                            {"Run log:", notes.run_log}}};
  for (const auto& [title, text] : parts) {
    if (trim(text).empty()) continue;
    out.paragraph(title);
    out.verbatim(text);
  }
}

// Messages that differ only in their numbers have one cause.
std::string cause_of(const std::string& message) {
  std::string cause = message.substr(0, message.rfind(" (at "));
  if (contains(cause, "error") || cause.starts_with("no end")) {
    std::erase_if(cause, [](unsigned char c) { return std::isxdigit(c) != 0; });
  }
  return cause;
}

// NVBench's reasons name a source file by its whole path, which would crowd out the cause.
std::string without_folders(const std::string& message) {
  std::vector<std::string> words;
  for (const std::string_view word : split(message, ' '))
    words.emplace_back(word.starts_with('/') ? word.substr(word.rfind('/') + 1) : word);
  return join(words, " ");
}

// What `status` shows to people: the totals of each case, and the failures by cause.
class Summary {
public:
  void add(const Case& one, const std::vector<VariantResult>& standings) {
    std::map<Outcome, size_t> counts;
    double building = 0;
    double running = 0;
    for (const VariantResult& standing : standings) {
      const Attempts& attempts = one.attempts(standing.variant);
      if (standing.variant != base_label || is_failure(standing.outcome))
        ++counts[is_failure(standing.outcome) ? Outcome::run_failed : standing.outcome];
      failures_.add(one, standing);
      for (const Attempt& attempt : attempts) {
        building += std::fmax(0, attempt.trial->build_time);
        running += std::fmax(0, attempt.trial->run_time);
      }
    }
    totals_.push_back({one.sweep->benchmark, describe(one.workload), one.sweep->device.name, one.sweep->label,
                       count_cell(counts[Outcome::ok]), count_cell(counts[Outcome::partial]),
                       count_cell(counts[Outcome::dropped]), count_cell(counts[Outcome::run_failed]),
                       building, running});
  }

  void write(Output& out) {
    out.heading("Variants");
    out.columns({{"", "Benchmark"},
                 {"", "Workload"},
                 {"", "Device"},
                 {"", "Revision"},
                 {"", "ok", Style::count},
                 {"", "partial", Style::count},
                 {"", "dropped", Style::count},
                 {"", "failed", Style::count},
                 {"", "Building", Style::duration},
                 {"", "Running", Style::duration}});
    for (Row& row : totals_) out.row(std::move(row));
    const std::vector<FailureGroup> failures = failures_.groups();
    if (failures.empty()) return;
    out.heading("Failures by cause");
    out.columns(FailureGroup::columns());
    for (const FailureGroup& group : failures) out.row(group.row());
    out.paragraph("`tunedb status --variant LABEL` shows a variant's logs.");
  }

private:
  std::vector<Row> totals_;
  FailureCauses failures_;
};

}  // namespace

std::string message_of(const VariantResult& standing, const Attempts& attempts) {
  if (standing.outcome != Outcome::partial)
    return standing.outcome == Outcome::ok ? "" : latest_of(attempts).trial->message;
  for (const Attempt& attempt : attempts) {
    if (!attempt.trial->skips.empty())
      return "skipped a state that base ran: " + attempt.trial->skips.front().reason;
  }
  return "lacks states that base has";
}

std::vector<Column> FailureGroup::columns() {
  return {{"", "Benchmark"},
          {"", "Outcome", Style::status},
          {"", "Count", Style::count},
          {"", "For example"},
          {"", "Cause"}};
}

void FailureCauses::add(const Case& one, const VariantResult& standing) {
  if (!is_failure(standing.outcome) && standing.outcome != Outcome::partial) return;
  const std::string message = message_of(standing, one.attempts(standing.variant));
  const std::string& benchmark = one.sweep->benchmark;
  ++groups_
        .try_emplace({benchmark, std::string(name_of(standing.outcome)), cause_of(message)},
                     FailureGroup{benchmark, standing.outcome, std::string(standing.variant),
                                  one_line(without_folders(message), 120)})
        .first->second.count;
}

std::vector<FailureGroup> FailureCauses::groups() const {
  return mapped(groups_, [](const auto& entry) { return entry.second; });
}

void write_status(const Query& query, Output& out) {
  std::vector<Column> columns = case_columns({{"variant", "Variant"},
                                              {"outcome", "Outcome", Style::status},
                                              {"build_time", "Build", Style::duration},
                                              {"run_time", "Run", Style::duration},
                                              {"message", "Message"}});
  columns.push_back({"batch", "Batch", Style::count});
  columns.push_back({"parameters"});
  out.columns(std::move(columns));
  const bool is_summary = out.is_for_people() && query.variants.empty();
  Summary summary;
  query.for_each_case([&](const Case& one) {
    const Baseline baseline(one, states_in(query.selection));
    if (is_summary) return summary.add(one, rank(one, baseline));
    Case named{one.sweep, one.workload};
    for (const std::string& label : query.variants) {
      if (one.variants.contains(label)) named.variants[label] = one.attempts(label);
    }
    for (const VariantResult& standing : rank(query.variants.empty() ? one : named, baseline)) {
      if (out.is_for_people()) {
        write_logs(one, standing, out);
      } else {
        out.row(status_row(one, standing));
      }
    }
  });
  if (is_summary) summary.write(out);
}

}  // namespace tunedb
