#include "db/formats/cccl_table.hpp"

#include <algorithm>
#include <bit>

#include "db/formats/cccl_logs.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

enum Column : int { rowid, toolkit, revision, device, variant, elapsed, center, bandwidth, first_axis };

bool is_axis(std::string_view column) {
  constexpr std::array<std::string_view, 9> fixed = {"ctk",     "cccl",   "cub", "gpu",    "variant",
                                                     "elapsed", "center", "bw",  "samples"};
  return std::ranges::find(fixed, column) == fixed.end();
}

bool same_bits(double a, double b) { return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b); }

}  // namespace

void CcclRows::read(const CcclTable& table, const std::vector<std::string>& columns) {
  Subbench& subbench = subbenches_.emplace_back(Subbench{table.subbench});
  std::string sql =
      fmt::format("SELECT rowid, ctk, {}, gpu, variant, elapsed, center, {}", revision_column(columns),
                  std::ranges::count(columns, "bw") > 0 ? "bw" : "NULL");
  for (const std::string& column : columns) {
    if (!is_axis(column)) continue;
    const Coordinate name = coordinate_in_column(column, "");
    subbench.axes.push_back({name.axis, AxisKind::unstated, name.pow2});
    sql += ", " + quote_name(column);
  }
  for (Growing& growing : sweeps_) growing.state_by_cells.clear();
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

CcclRows::Growing& CcclRows::sweep_for(const Rows& row) {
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

uint32_t CcclRows::state_for(const Rows& row, Growing& growing) {
  cells_.resize(subbenches_.back().axes.size());
  key_.clear();
  for (size_t i = 0; i < cells_.size(); ++i) {
    cells_[i] = row.bytes(first_axis + static_cast<int>(i));
    key_.append(cells_[i]).push_back('\0');
  }
  const auto [entry, is_new] = growing.state_by_cells.try_emplace(key_, growing.sweep.states.size());
  if (is_new) add_state(growing);
  return entry->second;
}

void CcclRows::add_state(Growing& growing) {
  Subbench& seen = subbenches_.back();
  Sweep& sweep = growing.sweep;
  if (growing.state_by_cells.size() == 1) sweep.subbenches.push_back({seen.name});
  Point point(cells_.size());
  bool is_same_workload = growing.state_by_cells.size() > 1;
  for (size_t i = 0; i < point.size(); ++i) {
    Axis& axis = seen.axes[i];
    point[i] = {axis.name, std::string(cells_[i]), axis.pow2};
    if (values_seen_[i].insert(point[i].value).second) axis.values.push_back({point[i].value});
    is_same_workload =
        is_same_workload && (sweep.states.back().point[i].value == cells_[i] || !is_compile_time(axis.name));
  }
  growing.workload_of_state.push_back(is_same_workload ? growing.workload_of_state.back()
                                                       : sweep.add_workload(workload_of(point)));
  sweep.states.push_back({static_cast<uint32_t>(sweep.subbenches.size() - 1), std::move(point)});
}

Trial& CcclRows::trial_for(const Rows& row, Growing& growing, uint32_t workload) {
  const std::string_view label = row.bytes(variant);
  const double run_time = row.real(elapsed);
  const Trial* const last = growing.last_trial;
  if (last == nullptr || last->workload != workload || !same_bits(last->run_time, run_time) ||
      last->variant != label) {
    Trial*& trial =
        growing.trial_by_key[fmt::format("{}/{}/{}", workload, std::bit_cast<uint64_t>(run_time), label)];
    if (trial == nullptr) {
      trial = &growing.sweep.trials.emplace_back(
          Trial{.variant = std::string(label), .workload = workload, .run_time = run_time});
      if (last != nullptr) trial->measurements.reserve(last->measurements.size());
    }
    growing.last_trial = trial;
  }
  return *growing.last_trial;
}

void CcclRows::add_row(const Rows& row) {
  Growing& growing = sweep_for(row);
  const uint32_t state = state_for(row, growing);
  Trial& trial = trial_for(row, growing, growing.workload_of_state[state]);
  const Measurement measurement{.state = state,
                                .locator = row.integer(rowid),
                                .center = row.real(center),
                                .bandwidth = row.real(bandwidth)};
  const auto place = std::ranges::lower_bound(trial.measurements, state, {}, &Measurement::state);
  const bool is_first = place == trial.measurements.end() || place->state != state;
  if (!is_duration(measurement.center)) {
    if (is_first && std::ranges::count(trial.skips, state, &Skip::state) == 0)
      trial.skips.push_back({state, std::string(Skip::no_samples)});
  } else if (is_first) {
    trial.measurements.insert(place, measurement);
  } else if (place->center != measurement.center) {
    growing.sweep.trials.push_back({.variant = trial.variant,
                                    .workload = trial.workload,
                                    .run_time = trial.run_time,
                                    .measurements = {measurement}});
  }
}

std::vector<Sweep> CcclRows::finish() {
  for (Subbench& seen : subbenches_) std::ranges::for_each(seen.axes, &Axis::sort_numbers);
  std::vector<Sweep> sweeps;
  for (Growing& growing : sweeps_) {
    Sweep& sweep = sweeps.emplace_back(std::move(growing.sweep));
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

}  // namespace tunedb
