#include "db/formats/cccl_tables.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "util/text.hpp"

namespace tunedb {
namespace {

enum Column : int { rowid, toolkit, revision, device, variant, elapsed, center, bandwidth, first_axis };

bool is_axis(std::string_view column) {
  constexpr std::array<std::string_view, 9> fixed = {"ctk",     "cccl",   "cub", "gpu",    "variant",
                                                     "elapsed", "center", "bw",  "samples"};
  return !contains(fixed, column);
}

bool same_bits(double a, double b) { return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b); }

std::string key_of(std::string_view toolkit, std::string_view revision, std::string_view bench) {
  return fmt::format("{}\n{}\n{}", toolkit, revision, bench);
}

std::string prefix_of(const Sweep& sweep) {
  return key_of(sweep.toolkit, sweep.revision, sweep.benchmark) + '.';
}

Outcome outcome_of(bool is_build, std::string_view code) {
  if (is_build) return code == "424242" ? Outcome::build_timeout : Outcome::build_failed;
  return code == "42" ? Outcome::run_timeout : Outcome::run_failed;
}

// The index of a sweep, and of one of its workloads.
using SweepAndWorkload = std::pair<size_t, uint32_t>;

std::map<SweepAndWorkload, std::set<std::string_view>> variants_by_workload(
    const std::vector<Sweep*>& sweeps) {
  std::map<SweepAndWorkload, std::set<std::string_view>> variants;
  for (size_t i = 0; i < sweeps.size(); ++i) {
    for (const Trial& trial : sweeps[i]->trials) {
      if (!trial.is_base()) variants[{i, trial.workload}].insert(trial.variant);
    }
  }
  return variants;
}

}  // namespace

void CcclRows::read(const CcclTable& table, const std::vector<std::string>& columns) {
  Subbench& subbench = subbenches_.emplace_back(Subbench{table.subbench});
  std::string sql = fmt::format("SELECT rowid, ctk, {}, gpu, variant, elapsed, center, {}",
                                revision_column(columns), contains(columns, "bw") ? "bw" : "NULL");
  for (const std::string& column : columns) {
    if (!is_axis(column)) continue;
    const Coordinate name = coordinate_in_column(column, "");
    subbench.axes.push_back({name.axis, AxisKind::unstated, name.pow2});
    sql += ", " + quote_name(column);
  }
  for (PartialSweep& partial : sweeps_) partial.state_by_cells.clear();
  values_seen_.assign(subbench.axes.size(), {});
  const int last_text =
      subbench.axes.empty() ? variant : first_axis + static_cast<int>(subbench.axes.size()) - 1;
  size_t incomplete = 0;
  for (Rows rows(connection_, sql + " FROM " + quote_name(table.name)); rows.next();) {
    // Where a file ends inside a page, SQLite reads the rest of the page as zeros, and sees nothing wrong.
    if (rows.bytes(variant).empty() || rows.bytes(last_text).ends_with('\0')) {
      ++incomplete;
    } else {
      add_row(rows);
    }
  }
  if (incomplete > 0)
    throw Error("it has {} that ended in zeros or named no variant", count_of(incomplete, "row"));
}

CcclRows::PartialSweep& CcclRows::sweep_for(const Rows& row) {
  const std::string_view toolkit_name = row.bytes(toolkit);
  const std::string_view revision_name = row.bytes(revision);
  const std::string_view device_name = row.bytes(device);
  const auto found = sweep_by_origin_.find({revision_name, device_name, toolkit_name});
  if (found != sweep_by_origin_.end()) return *found->second;
  Sweep& sweep = sweeps_.emplace_back().sweep;
  sweep.file = connection_.file;
  sweep.toolkit = toolkit_name;
  sweep.has_cccl_score = true;
  sweep.label = sweep.revision = revision_name;
  sweep.device.name = device_name;
  sweep_by_origin_[{sweep.revision, sweep.device.name, sweep.toolkit}] = &sweeps_.back();
  return sweeps_.back();
}

uint32_t CcclRows::state_for(const Rows& row, PartialSweep& partial) {
  cells_.resize(subbenches_.back().axes.size());
  key_.clear();
  for (size_t i = 0; i < cells_.size(); ++i) {
    cells_[i] = row.bytes(first_axis + static_cast<int>(i));
    key_.append(cells_[i]).push_back('\0');
  }
  const auto [entry, is_new] = partial.state_by_cells.try_emplace(key_, partial.sweep.states.size());
  if (is_new) add_state(partial);
  return entry->second;
}

void CcclRows::add_state(PartialSweep& partial) {
  Subbench& seen = subbenches_.back();
  Sweep& sweep = partial.sweep;
  if (partial.state_by_cells.size() == 1) sweep.subbenches.push_back({seen.name});
  Point point(cells_.size());
  bool is_same_workload = partial.state_by_cells.size() > 1;
  for (size_t i = 0; i < point.size(); ++i) {
    Axis& axis = seen.axes[i];
    point[i] = {axis.name, std::string(cells_[i]), axis.pow2};
    if (values_seen_[i].insert(point[i].value).second) axis.values.push_back({point[i].value});
    is_same_workload =
        is_same_workload && (sweep.states.back().point[i].value == cells_[i] || !is_compile_time(axis.name));
  }
  partial.workload_of_state.push_back(is_same_workload ? partial.workload_of_state.back()
                                                       : sweep.add_workload(workload_of(point)));
  sweep.states.push_back({static_cast<uint32_t>(sweep.subbenches.size() - 1), std::move(point)});
}

Trial& CcclRows::trial_for(const Rows& row, PartialSweep& partial, uint32_t workload) {
  const std::string_view label = row.bytes(variant);
  const double run_time = row.real(elapsed);
  const Trial* const last = partial.last_trial;
  if (last == nullptr || last->workload != workload || !same_bits(last->run_time, run_time) ||
      last->variant != label) {
    Trial*& trial =
        partial.trial_by_key[fmt::format("{}/{}/{}", workload, std::bit_cast<uint64_t>(run_time), label)];
    if (trial == nullptr) {
      trial = &partial.sweep.trials.emplace_back(
          Trial{.variant = std::string(label), .workload = workload, .run_time = run_time});
      if (last != nullptr) trial->measurements.reserve(last->measurements.size());
    }
    partial.last_trial = trial;
  }
  return *partial.last_trial;
}

void CcclRows::add_row(const Rows& row) {
  PartialSweep& partial = sweep_for(row);
  const uint32_t state = state_for(row, partial);
  Trial& trial = trial_for(row, partial, partial.workload_of_state[state]);
  const Measurement measurement{.state = state,
                                .locator = row.integer(rowid),
                                .center = row.real(center),
                                .bandwidth = row.real(bandwidth)};
  const auto place = std::ranges::lower_bound(trial.measurements, state, {}, &Measurement::state);
  const bool is_first = place == trial.measurements.end() || place->state != state;
  if (!is_duration(measurement.center)) {
    if (is_first && !contains(trial.skips, state, &Skip::state))
      trial.skips.push_back({state, std::string(Skip::no_samples)});
  } else if (is_first) {
    trial.measurements.insert(place, measurement);
  } else if (place->center != measurement.center) {
    partial.sweep.trials.push_back({.variant = trial.variant,
                                    .workload = trial.workload,
                                    .run_time = trial.run_time,
                                    .measurements = {measurement}});
  }
}

std::vector<Sweep> CcclRows::finish() {
  for (Subbench& seen : subbenches_) std::ranges::for_each(seen.axes, &Axis::sort_numbers);
  std::vector<Sweep> sweeps;
  for (PartialSweep& partial : sweeps_) {
    Sweep& sweep = sweeps.emplace_back(std::move(partial.sweep));
    for (Subbench& subbench : sweep.subbenches)
      subbench = *std::ranges::find(subbenches_, subbench.name, &Subbench::name);
    for (Trial& trial : sweep.trials) {
      if (!trial.measurements.empty()) continue;
      trial.outcome = Outcome::run_failed;
      trial.message = Skip::no_samples;
    }
  }
  return sweeps;
}

std::vector<std::string> columns_of(Connection& connection, const std::string& table) {
  const auto query = connection.prepare("SELECT * FROM " + quote_name(table));
  std::vector<std::string> names(static_cast<size_t>(query.getColumnCount()));
  for (size_t i = 0; i < names.size(); ++i) names[i] = query.getColumnName(static_cast<int>(i));
  return names;
}

void CcclLogs::load(Connection& connection) {
  for (const char* table : {"builds", "runs"}) {
    if (connection.has_table(table)) load_table(connection, table);
  }
}

void CcclLogs::load_table(Connection& connection, const std::string& table) {
  const bool is_build = table == "builds";
  Rows rows(connection, fmt::format("SELECT ctk, {}, bench, code, elapsed FROM {}{}",
                                    revision_column(columns_of(connection, table)), table,
                                    is_build ? "" : " WHERE code != '0'"));
  while (rows.next()) {
    Entry& entry = entries_[key_of(rows.bytes(0), rows.bytes(1), rows.bytes(2))];
    const std::string code = rows.text(3);
    if (code == "0") {
      // The longest, because a target that was already built is logged as quick.
      entry.build_time = std::fmax(entry.build_time, rows.real(4));
    } else {
      entry.failures.push_back({outcome_of(is_build, code), code, rows.real(4)});
    }
  }
}

void CcclLogs::annotate(std::vector<Sweep>& sweeps) const {
  std::map<std::string, std::vector<Sweep*>> by_revision;
  for (Sweep& sweep : sweeps) {
    const std::string prefix = prefix_of(sweep);
    by_revision[prefix].push_back(&sweep);
    for (Trial& trial : sweep.trials) {
      const auto entry = entries_.find(prefix + trial.variant);
      if (entry != entries_.end())
        (trial.is_base() ? sweep.base_build_time : trial.build_time) = entry->second.build_time;
    }
  }
  for (const auto& [prefix, same_revision] : by_revision) add_failures(same_revision);
}

// A variant's failures are placed only if there are enough for every searched workload that lacks it.
void CcclLogs::add_failures(const std::vector<Sweep*>& sweeps) const {
  const std::string prefix = prefix_of(*sweeps.front());
  std::map<SweepAndWorkload, std::set<std::string_view>> searched;
  for (auto it = entries_.lower_bound(prefix); it != entries_.end() && it->first.starts_with(prefix); ++it) {
    const std::string variant = it->first.substr(prefix.size());
    const Entry& entry = it->second;
    if (entry.failures.empty() || Space().values_in(variant).empty()) continue;
    if (searched.empty()) searched = variants_by_workload(sweeps);
    std::vector<SweepAndWorkload> lacking;
    for (const auto& [place, variants] : searched) {
      if (!variants.contains(variant)) lacking.push_back(place);
    }
    for (size_t i = 0; lacking.size() <= entry.failures.size() && i < lacking.size(); ++i) {
      const Failure& failure = entry.failures[i];
      const bool ran = failure.outcome == Outcome::run_failed || failure.outcome == Outcome::run_timeout;
      sweeps[lacking[i].first]->trials.push_back({.variant = variant,
                                                  .workload = lacking[i].second,
                                                  .outcome = failure.outcome,
                                                  .build_time = ran ? entry.build_time : failure.elapsed,
                                                  .run_time = ran ? failure.elapsed : unknown,
                                                  .message = "code " + failure.code + " in CCCL's log"});
    }
  }
}

std::string revision_column(const std::vector<std::string>& columns) {
  return contains(columns, "cccl") ? "cccl" : "cub";
}

}  // namespace tunedb
