#pragma once

#include "analysis/comparison.hpp"
#include "report/output.hpp"
#include "report/pull_request_summary.hpp"

namespace tunedb {

// An axis may be named without its marks.
bool has_axis(const Point& point, std::string_view axis);
double size_apart_from(const Point& point, std::string_view axis);

// The differences, all of one size, with a column for each value of `axis` and a row for each of the other
// axes'.
void write_pivot(const std::vector<const Comparison*>& pairs, std::string_view axis, Output& out);

// What a report of comparisons shows.
struct CompareOptions {
  double threshold = 0;  // rows that differ by less are hidden
  std::string pivot;     // the axis whose values become columns
  bool lists_unmatched = false;
  std::string objective{time_metric};  // the metric whose values the verdicts hold as their times
};

// Writes comparisons as they come, and then a summary.
class CompareReport {
public:
  CompareReport(CompareOptions options, Output& out);

  // Names the metric of the comparisons that follow.
  void set_objective(std::string metric) { options_.objective = std::move(metric); }
  // `score` is the compared variant's, where it was verified.
  void add(const Comparisons& comparisons, double score = unknown);
  void summarize();
  // These count only the rows that the threshold does not hide.
  size_t states_with(Objection objection) const { return objections_.at(static_cast<size_t>(objection)); }
  const PullRequestSummary& pull_request_summary() const { return pull_request_summary_; }

private:
  bool is_hidden(const Comparison& pair) const {
    return std::abs(pair.verdict.diff) < options_.threshold && pair.cmp.failure.empty();
  }
  void count(const Comparison& pair);
  void count_failure(const Timings& cmp);
  void write_subbench(std::span<const Comparison> pairs);
  void write_rows(const std::vector<const Comparison*>& pairs);

  CompareOptions options_;
  Output& out_;
  std::map<Status, size_t> counts_;
  std::map<std::string_view, size_t> reasons_;
  double score_ = unknown;
  double log_ratios_ = 0;
  size_t ratios_ = 0;
  size_t hidden_ = 0;
  size_t only_in_ref_ = 0;
  size_t only_in_cmp_ = 0;
  std::vector<std::string> unmatched_;
  std::array<size_t, objection_names.size()> objections_{};
  size_t failures_ = 0;  // The states in which CMP failed, whether or not REF has them.
  std::string first_failure_;
  bool has_pivot_axis_ = false;
  std::vector<std::string> other_axes_;
  PullRequestSummary pull_request_summary_;
};

// "cub.bench.reduce.sum.base on H100 (5120, 132, eccon)".
std::string heading_of(const Comparison& pair);

}  // namespace tunedb
