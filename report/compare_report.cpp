#include "report/compare_report.hpp"

#include <algorithm>

#include "report/units.hpp"
#include "util/error.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

bool is_on(const Coordinate& c, std::string_view axis) {
  return AxisFilter{coordinate_in_column(axis, "").axis}.names(c.axis);
}

// A reason reads "cause; what would settle it".
std::string cause_in(std::string_view reason) { return std::string(reason.substr(0, reason.find(';'))); }

// What went wrong on either side; empty if nothing did.
std::string failures_in(const Comparison& pair) {
  std::vector<std::string> causes;
  if (!pair.cmp.failure.empty()) causes.push_back("CMP " + pair.cmp.failure);
  if (!pair.ref.failure.empty()) causes.push_back("REF " + pair.ref.failure);
  return join(causes, "; ");
}

// `score` is that of the compared variant.
Columns<Comparison> compare_columns(const std::string& objective, double score, bool names_variants,
                                    bool is_for_people) {
  using Pair = const Comparison&;
  const Style of_values = objective == time_metric ? Style::time : Style::metric;
  const auto failures_or = [](Pair p, const std::string& reason) {
    const std::string failures = failures_in(p);
    return failures.empty() ? reason : failures;
  };
  return {
      {{{"benchmark"}, [](Pair p) { return p.ref.sweep->benchmark; }},
       {{"subbench"}, [](Pair p) { return p.ref.subbench(); }},
       {{"variant"}, [](Pair p) { return std::string(p.cmp.variant); }},
       {{"", "Variant"}, [=](Pair p) { return std::string(names_variants ? p.cmp.variant : ""); }},
       {{"axes", "Axes", Style::axes}, [](Pair p) { return p.ref.point(); }},
       {{"ref_time", "Ref " + objective, of_values}, [](Pair p) { return p.verdict.ref_time; }},
       {{"ref_noise", "Ref noise", Style::percent}, [](Pair p) { return p.verdict.ref_noise; }},
       {{"cmp_time", "Cmp " + objective, of_values}, [](Pair p) { return p.verdict.cmp_time; }},
       {{"cmp_noise", "Cmp noise", Style::percent}, [](Pair p) { return p.verdict.cmp_noise; }},
       {{"diff", "Diff", Style::change}, [](Pair p) { return p.verdict.diff; }},
       {{"low"}, [](Pair p) { return p.verdict.low; }},
       {{"high"}, [](Pair p) { return p.verdict.high; }},
       {{"", "Interval", Style::change},
        [=](Pair p) { return is_for_people ? shown_interval(p.verdict.low, p.verdict.high) : ""; }},
       {{"status", "Status", Style::status}, [](Pair p) { return std::string(name_of(p.verdict.status)); }},
       {{"reason"}, [=](Pair p) { return failures_or(p, std::string(p.verdict.reason)); }},
       {{"", "Reason"}, [=](Pair p) { return failures_or(p, cause_in(p.verdict.reason)); }},
       {{"device"}, [](Pair p) { return std::string(p.cmp.device); }},
       {{"ref_variant"}, [](Pair p) { return std::string(p.ref.variant); }},
       {{"score"}, [=](Pair) { return score; }},
       {{"parameters"}, [](Pair p) { return p.cmp.sweep->values_in(p.cmp.variant); }},
       {{"objective"}, [=](Pair) { return objective; }},
       {{"code", "Code"},
        [](Pair p) { return p.has_same_code ? Cell(*p.has_same_code ? "same" : "changed") : Cell(); }}}};
}

}  // namespace

bool has_axis(const Point& point, std::string_view axis) {
  return std::ranges::any_of(point, [&](const Coordinate& c) { return is_on(c, axis); });
}

double size_apart_from(const Point& point, std::string_view axis) {
  Point rest = point;
  std::erase_if(rest, [&](const Coordinate& c) { return is_on(c, axis); });
  return size_of(rest);
}

void write_pivot(const std::vector<const Comparison*>& pairs, std::string_view axis, Output& out) {
  constexpr size_t leading = 2;
  std::vector<Column> columns = {{"", "Variant"}, {"", "Axes", Style::axes}};
  std::vector<Row> rows;
  std::map<std::string, size_t> row_by_key;
  const auto sizes_of = [&](const Comparison* pair) {
    Point sizes = pair->ref.point();
    std::erase_if(sizes, [&](const Coordinate& c) { return !is_size(c.axis) || is_on(c, axis); });
    return sizes;
  };
  // Two sizes can make one product in several ways, and then they stay in the rows.
  const Point sizes = sizes_of(pairs.front());
  const bool has_one_size =
      std::ranges::all_of(pairs, [&](const Comparison* pair) { return sizes_of(pair) == sizes; });
  for (const Comparison* pair : pairs) {
    Point rest = pair->ref.point();
    const auto pivoted = std::ranges::find_if(rest, [&](const Coordinate& c) { return is_on(c, axis); });
    const std::string value = pivoted == rest.end() ? "-" : pivoted->shown_value();
    std::erase_if(rest,
                  [&](const Coordinate& c) { return is_on(c, axis) || (has_one_size && is_size(c.axis)); });
    const auto column = static_cast<size_t>(
        std::ranges::find(columns.begin() + leading, columns.end(), value, &Column::heading) -
        columns.begin());
    if (column == columns.size()) columns.push_back({"", value, Style::change});
    const std::string variant(pair->cmp.variant);
    const auto [entry, is_new] = row_by_key.emplace(state_key(variant, rest), rows.size());
    if (is_new) rows.push_back({variant == base_label ? "" : variant, rest});
    rows[entry->second].resize(columns.size());
    rows[entry->second][column] = pair->verdict.diff;
  }
  out.paragraph(has_one_size && !sizes.empty() ? "Change in time at " + shown(sizes) + ':'
                                               : "Change in time:");
  out.columns(columns);
  for (Row& row : rows) {
    row.resize(columns.size());
    out.row(std::move(row));
  }
}

std::string heading_of(const Comparison& pair) {
  return fmt::format("{}.{} on {}{}", pair.ref.sweep->benchmark, pair.ref.subbench(), pair.ref.device,
                     pair.ref.device == pair.cmp.device ? "" : fmt::format(" against {}", pair.cmp.device));
}

CompareReport::CompareReport(CompareOptions options, Output& out) : options_(std::move(options)), out_(out) {
  out.columns(compare_columns(options_.objective, unknown, false, false).headings());
}

void CompareReport::add(const Comparisons& comparisons, double score) {
  score_ = score;
  for (const Comparison& pair : comparisons.matched) {
    log::write(pair.messages);
    count(pair);
  }
  for_each_group<Comparison>(
      comparisons.matched, [](const Comparison& pair) { return std::string_view(pair.ref.subbench()); },
      [&](std::span<const Comparison> pairs) { write_subbench(pairs); });
  only_in_ref_ += comparisons.only_in_ref.size();
  only_in_cmp_ += comparisons.only_in_cmp.size();
  for (const Timings& lone : comparisons.only_in_ref) {
    objections_.at(static_cast<size_t>(Objection::missing)) += lone.repeats.empty() ? 0 : 1;
    pull_request_summary_.add_only_in_ref(lone);
  }
  for (const Timings& lone : comparisons.only_in_cmp) {
    count_failure(lone);
    pull_request_summary_.add_only_in_cmp(lone);
  }
  if (!options_.lists_unmatched) return;
  for (const auto& [side, lone] :
       {std::pair("REF", &comparisons.only_in_ref), std::pair("CMP", &comparisons.only_in_cmp)}) {
    for (const Timings& timings : *lone) {
      unmatched_.push_back(fmt::format(
          "only in {}: {} {} on {}{}", side, timings.sweep->describe_state(timings.state), timings.variant,
          timings.device, timings.failure.empty() ? "" : ", " + timings.failure));
    }
  }
}

void CompareReport::count(const Comparison& pair) {
  const Verdict& verdict = pair.verdict;
  ++counts_[verdict.status];
  pull_request_summary_.add(pair, is_hidden(pair));
  const bool is_change = verdict.status == Status::fast || verdict.status == Status::slow;
  count_failure(pair.cmp);
  if (!is_change && !verdict.reason.empty() && pair.cmp.failure.empty()) ++reasons_[verdict.reason];
  hidden_ += is_hidden(pair) ? 1 : 0;
  const std::optional<Objection> objection = objection_to(pair);
  if (objection && (!is_hidden(pair) || objection == Objection::unmeasured))
    ++objections_.at(static_cast<size_t>(*objection));
  if (objection == Objection::broken && pair.cmp.has_timed_out)
    ++objections_.at(static_cast<size_t>(Objection::slow));
  if (!known(std::log1p(verdict.diff)) || verdict.ref_time <= 0) return;
  log_ratios_ += std::log1p(verdict.diff);
  ++ratios_;
}

void CompareReport::count_failure(const Timings& cmp) {
  if (cmp.failure.empty() || ++failures_ > 1) return;
  first_failure_ =
      fmt::format("{} {}, which {}", cmp.sweep->describe_state(cmp.state), cmp.variant, cmp.failure);
}

void CompareReport::write_subbench(std::span<const Comparison> pairs) {
  const bool pivots = !options_.pivot.empty() && has_axis(pairs.front().ref.point(), options_.pivot);
  has_pivot_axis_ = has_pivot_axis_ || pivots;
  if (!options_.pivot.empty() && !has_pivot_axis_) {
    for (const Coordinate& coordinate : pairs.front().ref.point()) other_axes_.push_back(coordinate.axis);
  }
  double largest = 0;
  for (const Comparison& pair : pairs.first(options_.pivot.empty() ? 0 : pairs.size())) {
    largest = std::max(largest, size_apart_from(pair.ref.point(), options_.pivot));
  }
  std::vector<const Comparison*> chosen;
  for (const Comparison& pair : pairs) {
    if (is_hidden(pair) || (largest > 0 && size_apart_from(pair.ref.point(), options_.pivot) < largest))
      continue;
    chosen.push_back(&pair);
  }
  if (chosen.empty()) return;
  out_.heading(heading_of(pairs.front()));
  if (pivots && out_.is_for_people()) {
    write_pivot(chosen, options_.pivot, out_);
  } else {
    write_rows(chosen);
  }
}

void CompareReport::write_rows(const std::vector<const Comparison*>& pairs) {
  const bool names_variants =
      std::ranges::any_of(pairs, [](const Comparison* pair) { return pair->cmp.variant != base_label; });
  const auto columns = compare_columns(options_.objective, score_, names_variants, out_.is_for_people());
  out_.columns(columns.headings());
  for (const Comparison* pair : pairs) {
    out_.precision(error_of_interval(pair->verdict.low, pair->verdict.high));
    out_.row(columns.row(*pair));
  }
}

void CompareReport::summarize() {
  if (!options_.pivot.empty() && !has_pivot_axis_) {
    throw Error("there is no axis '{}' to pivot on; {}", options_.pivot,
                other_axes_.empty() ? "leave out --pivot"
                                    : "the nearest is " + nearest_spelling(options_.pivot, other_axes_));
  }
  const std::string unmatched = fmt::format("{} only in REF, {} only in CMP{}", only_in_ref_, only_in_cmp_,
                                            options_.lists_unmatched ? "" : "; --unmatched lists them");
  const bool has_unmatched = only_in_ref_ + only_in_cmp_ > 0;
  const std::string failed =
      fmt::format("CMP is broken in {}, such as {}", count_of(failures_, "state"), first_failure_);
  if (!out_.is_for_people()) {
    if (failures_ > 0) log::warn("{}", failed);
    if (has_unmatched) log::warn("unmatched: {}", unmatched);
    for (const std::string& line : unmatched_) log::note("{}", line);
    return;
  }
  if (!unmatched_.empty()) out_.heading("Unmatched");
  for (const std::string& line : unmatched_) out_.item(line);
  out_.heading("Summary");
  std::vector<std::string> parts;
  size_t total = 0;
  for (const Status status :
       {Status::fast, Status::slow, Status::same, Status::ambiguous, Status::unusable}) {
    total += counts_[status];
    if (status != Status::unusable || counts_[status] > 0)
      parts.push_back(fmt::format("{} {}", counts_[status], name_of(status)));
  }
  out_.item(fmt::format("{} compared: {}", count_of(total, "state"), join(parts, ", ")));
  if (options_.objective != time_metric)
    out_.item(fmt::format("FAST means better in {}, and SLOW worse", options_.objective));
  if (ratios_ > 0) {
    out_.item("Geometric mean of the change in " + options_.objective + ": " +
              shown(std::expm1(log_ratios_ / static_cast<double>(ratios_)), Style::change));
  }
  if (hidden_ > 0)
    out_.item(fmt::format("{} hidden, that differ by less than {:g}%", hidden_, 100 * options_.threshold));
  if (failures_ > 0) out_.item(failed);
  if (has_unmatched) out_.item("Unmatched: " + unmatched);
  for (const auto& [reason, times] : reasons_) out_.item(fmt::format("{} undecided: {}", times, reason));
}

}  // namespace tunedb
