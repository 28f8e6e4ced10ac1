#include "report/compare_report.hpp"

#include <algorithm>

#include "report/pivot.hpp"
#include "report/units.hpp"
#include "util/error.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::vector<Column> compare_columns(const std::string& objective) {
  const Style of_values = objective == time_metric ? Style::time : Style::metric;
  return {{"benchmark"},
          {"subbench"},
          {"variant"},
          {"", "Variant"},
          {"axes", "Axes", Style::axes},
          {"ref_time", "Ref " + objective, of_values},
          {"ref_noise", "Ref noise", Style::percent},
          {"cmp_time", "Cmp " + objective, of_values},
          {"cmp_noise", "Cmp noise", Style::percent},
          {"diff", "Diff", Style::change},
          {"low"},
          {"high"},
          {"", "Interval", Style::change},
          {"status", "Status", Style::status},
          {"reason"},
          {"", "Reason"},
          {"device"},
          {"ref_variant"},
          {"score"},
          {"parameters"},
          {"objective"},
          {"code", "Code"}};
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

}  // namespace

std::string heading_of(const Comparison& pair) {
  return fmt::format("{}.{} on {}{}", pair.ref.sweep->benchmark, pair.ref.subbench(), pair.ref.device,
                     pair.ref.device == pair.cmp.device ? "" : fmt::format(" against {}", pair.cmp.device));
}

CompareReport::CompareReport(CompareOptions options, Output& out) : options_(std::move(options)), out_(out) {
  out.columns(compare_columns(options_.objective));
}

void CompareReport::add(const Comparisons& comparisons, double score) {
  score_ = score;
  for (const Comparison& pair : comparisons.matched) count(pair);
  for_each_group<Comparison>(
      comparisons.matched, [](const Comparison& pair) { return std::string_view(pair.ref.subbench()); },
      [&](std::span<const Comparison> pairs) { write_subbench(pairs); });
  only_in_ref_ += comparisons.only_in_ref.size();
  only_in_cmp_ += comparisons.only_in_cmp.size();
  for (const Timings& lone : comparisons.only_in_ref) {
    objections_.at(static_cast<size_t>(Objection::missing)) += lone.runs.empty() ? 0 : 1;
    pull_request_summary_.add_only_in_ref(lone);
  }
  for (const Timings& lone : comparisons.only_in_cmp) {
    count_failure(lone);
    pull_request_summary_.add_only_in_cmp(lone);
  }
  if (!options_.lists_unmatched) return;
  for (const auto& [side, lone] :
       {std::pair("REF", &comparisons.only_in_ref), std::pair("CMP", &comparisons.only_in_cmp)}) {
    for (const Timings& own : *lone) {
      unmatched_.push_back(fmt::format("only in {}: {} {} on {}{}", side,
                                       own.sweep->describe_state(own.state), own.variant, own.device,
                                       own.failure.empty() ? "" : ", " + own.failure));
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
  out_.columns(compare_columns(options_.objective));
  const bool names_variants =
      std::ranges::any_of(pairs, [](const Comparison* pair) { return pair->cmp.variant != base_label; });
  for (const Comparison* pair : pairs) {
    const Verdict& v = pair->verdict;
    const std::string variant(pair->cmp.variant);
    const std::string failures = failures_in(*pair);
    out_.precision(error_of_interval(v.low, v.high));
    out_.row({pair->ref.sweep->benchmark,
              pair->ref.subbench(),
              variant,
              names_variants ? variant : "",
              pair->ref.point(),
              v.ref_time,
              v.ref_noise,
              v.cmp_time,
              v.cmp_noise,
              v.diff,
              v.low,
              v.high,
              out_.is_for_people() ? shown_interval(v.low, v.high) : "",
              std::string(name_of(v.status)),
              failures.empty() ? std::string(v.reason) : failures,
              failures.empty() ? cause_in(v.reason) : failures,
              std::string(pair->cmp.device),
              std::string(pair->ref.variant),
              score_,
              pair->cmp.sweep->values_in(variant),
              options_.objective,
              pair->has_same_code ? Cell(*pair->has_same_code ? "same" : "changed") : Cell()});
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
