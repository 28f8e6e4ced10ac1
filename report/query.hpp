#pragma once

#include "analysis/baseline.hpp"
#include "db/reader.hpp"
#include "report/output.hpp"

namespace tunedb {

// Narrows results by where they came from. What is empty takes all.
struct Origin {
  std::string revision;
  std::string device;  // any part of the name, in any case
  std::string toolkit;
  std::string commit;  // The hash that git gives for `revision`; empty if it gives none.

  // `all` are its benchmark's sweeps, which tell what `latest` means on its device model.
  bool takes(const Sweep& sweep, std::span<const Sweep> all) const;
  // Whether `revision` is no label of these sweeps, and so can only name a commit. It then takes the
  // revisions that were measured at that commit.
  bool names_commit(std::span<const Sweep> all) const;
  bool is_commit(const Commit& other) const { return other.is(commit.empty() ? revision : commit); }
  // Says that the commit which git gave has no results, and what to do about it.
  std::string describe_missing_commit() const;
};

// The results that a reading command is about.
struct Query {
  Reader& results;
  Selection selection;
  Origin origin;
  std::vector<std::string> variants;  // empty: all
  // If it is set, it may take variants out of each case, and give it a goal.
  std::function<void(Case&)> narrow;
  // Of what the origin takes, this leaves each file's latest revision on each model of device.
  bool takes_only_latest = false;

  bool wants_variant(std::string_view label) const;

  // The selected cases among one benchmark's sweeps, after `narrow`.
  std::vector<Case> cases_in(const std::vector<Sweep>& sweeps) const;

  // These read a benchmark at a time. They warn of a -b or -a that names nothing, and throw Error if nothing
  // is selected at all.
  void for_each_benchmark(const std::function<void(const std::vector<Sweep>&)>& visit) const;
  void for_each_case(const std::function<void(const Case&)>& visit) const;
};

// Notes what -b and -a meet in the results, to say afterwards why they select nothing.
class SelectionCheck {
public:
  explicit SelectionCheck(const Selection& selection) : selection_(selection) {}

  void see(const Sweep& sweep);
  // Throws Error if nothing was selected.
  void conclude() const;

private:
  const Selection& selection_;
  bool has_trials_ = false;
  bool has_selected_ = false;
  std::vector<std::string> subbenches_;
  std::map<std::string, std::vector<std::string>> values_by_axis_;
};

// "cub.bench.reduce.sum[T{ct}=I8] on H100 (5120, 132, eccon), v3.2.0, CTK 13.0.88".
std::string heading_of(const std::string& title, const Sweep& sweep);
std::string heading_of(const Case& one);

// `columns` after benchmark, workload and device, and before revision and toolkit, which people get in a
// heading.
std::vector<Column> case_columns(std::vector<Column> columns);
Row case_row(const Case& one, Row cells);

}  // namespace tunedb
