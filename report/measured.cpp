#include "report/measured.hpp"

#include <algorithm>

#include "analysis/standard_error.hpp"
#include "util/log.hpp"
#include "util/parallel.hpp"

namespace tunedb {
namespace {

constexpr size_t measurements_in_portion = 4096;

void warn_of_failed_states(const Query& query, const Sweep& sweep) {
  for (const Trial& trial : sweep.trials) {
    if (!query.wants_variant(trial.variant)) continue;
    for (const Skip& skip : trial.skips) {
      if (skip.is_failure() && states_in(query.selection)(sweep, skip.state))
        log::warn("{}, {}: {}", sweep.file, sweep.describe_state(skip.state), skip.reason);
    }
  }
}

// Visits the selected measurements of one sub-benchmark, base first, in portions that are never empty.
void for_each_portion(const Query& query, const Sweep& sweep, uint32_t subbench, size_t portion_size,
                      const std::function<void(const std::vector<Measured>&)>& visit) {
  std::vector<bool> is_wanted(sweep.states.size());
  for (uint32_t state = 0; state < is_wanted.size(); ++state)
    is_wanted[state] = sweep.states[state].subbench == subbench && states_in(query.selection)(sweep, state);
  std::vector<Measured> portion;
  for (const bool is_base : {true, false}) {
    for (const Trial& trial : sweep.trials) {
      if (trial.is_base() != is_base || !query.wants_variant(trial.variant)) continue;
      for (const Measurement& measurement : trial.measurements) {
        if (is_wanted[measurement.state]) portion.push_back({&sweep, &trial, &measurement});
        if (portion.size() < portion_size) continue;
        visit(portion);
        portion.clear();
      }
    }
  }
  if (!portion.empty()) visit(portion);
}

}  // namespace

Samples Measured::samples() const {
  try {
    return sweep->samples(*measurement);
  } catch (const Error& damage) {
    log::error("{}", damage.what());
    return {};
  }
}

void for_each_subbench(const Query& query,
                       const std::function<void(const std::string&, const std::vector<Measured>&)>& visit,
                       size_t portion_size) {
  query.for_each_benchmark([&](const std::vector<Sweep>& sweeps) {
    for (const Sweep& sweep : sweeps) {
      warn_of_failed_states(query, sweep);
      const bool has_twin =
          std::ranges::count_if(sweeps, [&](const Sweep& other) { return are_comparable(sweep, other); }) > 1;
      const std::string card = sweep.device.card.empty() ? "" : ", card " + sweep.device.card;
      for (uint32_t subbench = 0; subbench < sweep.subbenches.size(); ++subbench) {
        std::string heading = heading_of(sweep.benchmark + '.' + sweep.subbenches[subbench].name, sweep);
        if (has_twin) heading += fmt::format(", in {}{}", sweep.file, card);
        for_each_portion(query, sweep, subbench, portion_size,
                         [&](const std::vector<Measured>& portion) { visit(heading, portion); });
      }
    }
  });
}

std::vector<Column> measured_columns(std::vector<Column> columns) {
  columns.insert(columns.begin(),
                 {{"benchmark"}, {"subbench"}, {"variant", "Variant"}, {"axes", "Axes", Style::axes}});
  columns.insert(columns.end(), {{"device"}, {"card"}, {"revision"}, {"toolkit"}, {"", "From"}});
  return columns;
}

Row measured_row(const Measured& measured, Row cells) {
  const Sweep& sweep = *measured.sweep;
  cells.insert(cells.begin(), {sweep.benchmark, sweep.subbench_name(measured.measurement->state),
                               measured.trial->variant, measured.point()});
  cells.insert(cells.end(), {sweep.device.name, sweep.device.card.empty() ? Cell{} : sweep.device.card,
                             sweep.label, sweep.toolkit,
                             measured.trial->verifies   ? "verify"
                             : measured.trial->is_brief ? "race"
                                                        : ""});
  return cells;
}

void write_measurements(const Query& query, Output& out) {
  std::vector<Column> columns = measured_columns({{"samples", "Samples", Style::count},
                                                  {"time", "Time", Style::time},
                                                  {"noise", "Noise", Style::percent},
                                                  {"median", "", Style::time},
                                                  {"", "Level", Style::time},
                                                  {"item_rate", "Elements", Style::item_rate},
                                                  {"bytes_per_second", "Bandwidth", Style::byte_rate},
                                                  {"bandwidth", "Of peak", Style::percent}});
  columns.push_back({"base_time", "Base beside", Style::time});
  columns.push_back({"metrics", "Metrics", Style::metric});
  columns.push_back({"parameters"});
  columns.push_back({"level", "", Style::time});
  out.columns(std::move(columns));
  const auto write = [&](const std::string& heading, const std::vector<Measured>& all) {
    std::vector<Measurement> summaries(all.size());
    parallel_for(all.size(), [&](size_t i) {
      Measurement& summary = summaries[i] = *all[i].measurement;
      if (!summary.has_samples() || (summary.count > 0 && out.is_for_people())) return;
      std::vector<float> times = all[i].samples().times;
      if (summary.count == 0) summary.summarize(times);
      summary.center = median(std::move(times));
    });
    out.heading(heading);
    for (size_t i = 0; i < all.size(); ++i) {
      const Measurement& m = summaries[i];
      const double peak = all[i].sweep->device.peak_bandwidth;
      out.precision(std::max(assumed_noise_floor, error_of_time(m)));
      Row row = measured_row(
          all[i],
          {m.count > 0 ? count_cell(m.count) : Cell{}, m.mean, m.noise, m.center, all[i].measurement->center,
           m.item_rate, known(m.bytes_per_second) ? m.bytes_per_second : m.bandwidth * peak, m.bandwidth});
      row.emplace_back(m.base_time);
      row.emplace_back(m.metrics ? *m.metrics : Metrics{});
      row.emplace_back(all[i].sweep->values_in(all[i].trial->variant));
      row.emplace_back(all[i].measurement->center);
      out.row(std::move(row));
    }
  };
  // A table for people is laid out as a whole.
  for_each_subbench(query, write, out.is_for_people() ? SIZE_MAX : measurements_in_portion);
}

}  // namespace tunedb
