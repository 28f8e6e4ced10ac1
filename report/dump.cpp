#include "report/reports.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "report/json_text.hpp"
#include "util/hash.hpp"
#include "util/log.hpp"
#include "util/parallel.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

using Found = Baseline::Found;

// One variant's measurements of one state on one card.
struct Entry {
  const Trial* trial;
  const Sweep* sweep;
  std::vector<const Measurement*> repeats;
  double base_time = unknown;

  double center() const {
    std::vector<double> centers = mapped(repeats, &Measurement::center);
    return median(std::move(centers));
  }

  // Sorted, as CCCL's are.
  std::vector<float> samples() const {
    std::vector<float> all;
    for (const Measurement* measurement : repeats) {
      const std::vector<float> times = sweep->samples(*measurement).times;
      append(all, times);
    }
    if (!std::ranges::is_sorted(all)) std::ranges::sort(all);
    return all;
  }
};

// One file of CCCL's dump, which holds all variants in one state.
struct StateFile {
  fs::path path;
  Point run_time_axes;
  std::vector<Entry> entries;  // on each card, base before its variants
};

// CCCL puts what tells a file's name from the others' after each variant.
std::map<const Sweep*, std::string> suffixes_of(const std::vector<Sweep>& sweeps,
                                                const std::vector<std::string>& files) {
  size_t shared = files.front().size();
  for (const std::string& file : files) {
    shared =
        std::min(shared, static_cast<size_t>(std::ranges::mismatch(file, files.front()).in1 - file.begin()));
  }
  std::map<const Sweep*, std::string> suffixes;
  for (const Sweep& sweep : sweeps) {
    std::string suffix = sweep.file.substr(std::min(shared, sweep.file.size()));
    const auto add_if_distinct = [&](auto part) {
      const auto differs = [&](const Sweep& other) {
        return other.file == sweep.file && !other.trials.empty() && part(other) != part(sweep);
      };
      if (std::ranges::any_of(sweeps, differs)) suffix += (suffix.empty() ? "" : ", ") + part(sweep);
    };
    add_if_distinct([](const Sweep& s) { return s.device.name; });
    add_if_distinct([](const Sweep& s) { return s.device.card; });
    add_if_distinct([](const Sweep& s) { return s.label; });
    add_if_distinct([](const Sweep& s) { return s.toolkit; });
    suffixes[&sweep] = " (" + suffix + ')';
  }
  return suffixes;
}

void write_state(const StateFile& file, const std::map<const Sweep*, std::string>& suffixes) {
  std::map<const Sweep*, std::string> samples_of_base;
  std::ofstream stream(file.path, std::ios::binary);
  std::string text = "[";
  bool is_first = true;
  for (const Entry& entry : file.entries) {
    std::string& base_samples = samples_of_base.try_emplace(entry.sweep, "[]").first->second;
    std::vector<float> samples;
    try {
      samples = entry.samples();
    } catch (const Error& damage) {
      log::error("{}", damage.what());
    }
    if (entry.trial->is_base()) {
      base_samples.clear();
      append_json(base_samples, samples);
    }
    text += std::exchange(is_first, false) ? "\n{" : ",\n{";
    append_member(text, "variant", entry.trial->variant + suffixes.at(entry.sweep));
    append_member(text, "elapsed", entry.trial->run_time);
    append_member(text, "center", entry.center());
    append_member(text, "bw", entry.repeats.front()->bandwidth);
    append_member(text, "samples", samples);
    for (const Coordinate& coordinate : file.run_time_axes)
      append_member(text, coordinate.column(), coordinate.value);
    text.append(",\"base_samples\":").append(base_samples);
    append_member(text, "speedup", entry.base_time / entry.center());
    text += '}';
    if (text.size() < 1 << 18) continue;
    stream << text;
    text.clear();
  }
  stream << text << "\n]\n";
  stream.close();
  if (!stream)
    throw Error("cannot write {}: {}; free some space, or name another folder with --output-dir",
                file.path.string(), system_reason());
}

// Writes the files of CCCL's dump.
class Dump {
public:
  Dump(const Selection& selection, fs::path folder) : selection_(selection), folder_(std::move(folder)) {}

  void add(const Case& one, std::map<std::string, StateFile>& files) {
    const Baseline baseline(one, states_in(selection_));
    std::vector<StateFile*> file_of_state;
    for (const Baseline::WeightedState& state : baseline.states()) {
      StateFile& file = files[state.sweep->state_key(state.index)];
      if (file.path.empty()) file = {path_for(state), run_time_part(state.point())};
      file_of_state.push_back(&file);
    }
    std::vector<VariantResult> standings = rank(one, baseline);
    std::ranges::stable_partition(
        standings, [](const VariantResult& standing) { return standing.variant == base_label; });
    for (const VariantResult& standing : standings) {
      if (!standing.is_ranked()) continue;
      const Attempts& attempts = one.attempts(standing.variant);
      const auto state_and_card = [](const Found& found) { return std::pair(found.state, found.card); };
      for_each_group<Found>(baseline.measurements(attempts), state_and_card,
                            [&](std::span<const Found> repeats) {
                              Entry entry{repeats.front().trial, repeats.front().sweep};
                              for (const Found& found : repeats) entry.repeats.push_back(found.measurement);
                              entry.base_time = baseline.base_time_for(repeats);
                              file_of_state[repeats.front().state]->entries.push_back(std::move(entry));
                            });
    }
  }

  size_t count() const { return names_.size(); }

private:
  // CCCL's names lose their punctuation, so two states can get the same one, and some are too long.
  fs::path path_for(const Baseline::WeightedState& state) {
    constexpr size_t longest = 250;
    Point point = workload_of(state.point());
    append(point, run_time_part(state.point()));
    std::string name = cccl_state_name(state.sweep->benchmark, state.subbench_name(), point);
    if (name.size() > longest || names_.contains(name)) {
      name = name.substr(0, longest - 17) + '-' +
             digest(state.sweep->benchmark + state.sweep->state_key(state.index)).substr(0, 16);
    }
    names_.insert(name);
    return folder_ / (name + ".json");
  }

  const Selection& selection_;
  fs::path folder_;
  std::set<std::string> names_;
};

}  // namespace

size_t write_dump(const Query& query, const std::vector<std::string>& files, const fs::path& folder) {
  Dump dump(query.selection, folder);
  query.for_each_benchmark([&](const std::vector<Sweep>& sweeps) {
    std::map<std::string, StateFile> by_state;
    for (const Case& one : cases_of(sweeps, query.selection)) dump.add(one, by_state);
    std::vector<const StateFile*> all;
    all.reserve(by_state.size());
    for (const auto& [key, file] : by_state) all.push_back(&file);
    const auto suffixes = suffixes_of(sweeps, files);
    parallel_for(all.size(), [&](size_t i) { write_state(*all[i], suffixes); });
  });
  return dump.count();
}

}  // namespace tunedb
