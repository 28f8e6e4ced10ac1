#include "analysis/speed_of_light.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "model/samples.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A series' measurements in one sub-benchmark.
struct Reading {
  const Point* point;
  double size;
  double bandwidth;
};
using Gathered = std::vector<Reading>;

double largest_common_size(const std::map<size_t, Gathered>& by_series) {
  std::map<double, std::set<size_t>, std::greater<>> series_by_size;
  for (const auto& [series, states] : by_series) {
    for (const Reading& reading : states) series_by_size[reading.size].insert(series);
  }
  return std::ranges::max_element(series_by_size, {}, [](const auto& entry) { return entry.second.size(); })
      ->first;
}

// Repeats and cards count by their median.
std::map<std::string, StateBandwidth> by_state(const Gathered& gathered, std::optional<double> size) {
  std::map<std::string, std::pair<const Point*, std::vector<double>>> repeats;
  for (const auto& [point, size_of_state, bandwidth] : gathered) {
    if (size && size_of_state != *size) continue;
    auto& entry = repeats[identity(*point)];
    entry.first = point;
    entry.second.push_back(bandwidth);
  }
  std::map<std::string, StateBandwidth> states;
  for (auto& [key, entry] : repeats) states[key] = {*entry.first, median(std::move(entry.second))};
  return states;
}

double ratio_in_common(const std::map<std::string, StateBandwidth>& compared,
                       const std::map<std::string, StateBandwidth>& first) {
  double ours = 0;
  double theirs = 0;
  for (const auto& [key, state] : compared) {
    const auto other = first.find(key);
    if (other == first.end()) continue;
    ours += state.bandwidth;
    theirs += other->second.bandwidth;
  }
  return ours / theirs;
}

// Base, and where there are variants the best of them all, which may be base again.
std::vector<std::string_view> shown_variants(const Case& one, const Selection& selection, bool has_variants) {
  if (!one.variants.contains(base_label)) return {one.variants.begin()->first};
  if (!has_variants) return {base_label};
  return {base_label, rank(one, Baseline(one, states_in(selection))).front().variant};
}

}  // namespace

double Bandwidths::quantile(double share) const {
  std::vector<double> sorted = mapped(states, &StateBandwidth::bandwidth);
  std::ranges::sort(sorted);
  return tunedb::quantile(sorted, share);
}

size_t SpeedOfLight::index_of(const Series& wanted) {
  const auto index = tunedb::index_of(series, wanted);
  if (index == series.size()) series.push_back(wanted);
  return index;
}

void SpeedOfLight::add(const std::vector<Sweep>& sweeps, const Selection& selection, bool all_sizes,
                       const std::function<void(Case&)>& narrow) {
  std::vector<std::pair<std::string, std::map<size_t, Gathered>>> subbenches;
  const auto gather = [&](const Sweep& sweep, const Trial& trial, bool is_winner) {
    std::optional<size_t> series_index;
    for (const Measurement& measurement : trial.measurements) {
      const std::string& name = sweep.subbench_name(measurement.state);
      const Point& point = sweep.states[measurement.state].point;
      if (!selection.wants_state(name, point)) continue;
      auto entry = std::ranges::find_if(subbenches, [&](const auto& other) { return other.first == name; });
      if (entry == subbenches.end()) entry = subbenches.insert(entry, {name, {}});
      if (!known(measurement.bandwidth)) continue;
      if (!series_index)
        series_index = index_of({sweep.file, sweep.device.name, sweep.label, sweep.toolkit, is_winner});
      entry->second[*series_index].push_back({&point, size_of(point), measurement.bandwidth});
    }
  };
  for_each_group<Sweep>(
      sweeps, [](const Sweep& sweep) { return std::string_view(sweep.file); },
      [&](std::span<const Sweep> of_file) {
        std::vector<Case> cases = cases_of(of_file, selection);
        if (narrow) std::ranges::for_each(cases, narrow);
        std::erase_if(cases, [](const Case& one) { return one.variants.empty(); });
        for (const Case& one : cases) {
          const bool has_variants = std::ranges::any_of(
              cases, [&](const Case& c) { return c.sweep == one.sweep && c.variants.size() > 1; });
          const auto shown = shown_variants(one, selection, has_variants);
          for (size_t i = 0; i < shown.size(); ++i) {
            for (const auto& [sweep, trial] : one.attempts(shown[i])) gather(*sweep, *trial, i > 0);
          }
        }
      });

  for (const auto& [name, by_series] : subbenches) {
    if (by_series.empty()) {
      without_bandwidth.push_back(sweeps.front().benchmark + '.' + name);
      continue;
    }
    const auto size = all_sizes ? std::nullopt : std::optional(largest_common_size(by_series));
    std::map<std::string, StateBandwidth> first;
    for (const auto& [index, gathered] : by_series) {
      const auto states = by_state(gathered, size);
      if (states.empty()) continue;
      if (first.empty()) first = states;
      Bandwidths& added = bandwidths.emplace_back(
          Bandwidths{sweeps.front().benchmark, name, index, {}, 0, ratio_in_common(states, first)});
      for (const auto& [key, state] : states) {
        added.states.push_back(state);
        added.mean += state.bandwidth / static_cast<double>(states.size());
      }
    }
  }
}

std::vector<std::string> SpeedOfLight::labels(bool verbose) const {
  const auto differs = [&](auto member) {
    return std::ranges::any_of(series,
                               [&](const Series& other) { return other.*member != series.front().*member; });
  };
  const auto label_all = [&](const std::function<std::string(const Series&)>& file_part) {
    std::vector<std::string> all;
    for (const Series& one : series) {
      std::vector<std::string> parts = {file_part(one)};
      if (verbose || differs(&Series::device)) parts.push_back(one.device);
      if (verbose || differs(&Series::revision)) parts.push_back(one.revision);
      if (verbose || differs(&Series::toolkit)) parts.push_back("CTK " + one.toolkit);
      if (differs(&Series::is_winner)) parts.emplace_back(one.is_winner ? "winner" : "base");
      std::erase(parts, "");
      all.push_back(parts.empty() ? one.device : join(parts, ", "));
    }
    return all;
  };
  const auto are_distinct = [](const std::vector<std::string>& all) {
    return std::set(all.begin(), all.end()).size() == all.size();
  };
  std::vector<std::string> all = label_all([](const Series&) { return ""; });
  if (verbose || !are_distinct(all))
    all = label_all([](const Series& s) { return std::filesystem::path(s.file).filename().string(); });
  return are_distinct(all) ? all : label_all([](const Series& one) { return one.file; });
}

}  // namespace tunedb
