
#include <algorithm>
#include <set>

#include "db/formats/readers.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

// Serves the samples of a sweep whose measurements come from several of NVBench's files.
class JoinedSource : public Source {
public:
  // Returns the locator by which this finds what `source` keeps at `locator`.
  int64_t add(const std::shared_ptr<const Source>& source, int64_t locator) {
    places_.emplace_back(source, locator);
    return std::ssize(places_) - 1;
  }

  Samples samples(const Sweep& sweep, const Measurement& measurement) const override {
    const auto& [source, locator] = places_.at(static_cast<size_t>(measurement.locator));
    Measurement original = measurement;
    original.locator = locator;
    return source->samples(sweep, original);
  }

  // Lets `notes` name the file that the trial came from.
  void note_origin(Trial& trial, const Sweep& from) {
    std::string origin = from.source->notes(trial).origin;
    origins_.push_back(origin.empty() ? fs::absolute(from.file).lexically_normal().string()
                                      : std::move(origin));
    trial.locator = std::ssize(origins_) - 1;
  }

  TrialNotes notes(const Trial& trial) const override {
    return {.origin = origins_.at(static_cast<size_t>(trial.locator))};
  }

private:
  std::vector<std::pair<std::shared_ptr<const Source>, int64_t>> places_;
  std::vector<std::string> origins_;
};

bool is_from_nvbench(const Sweep& sweep) {
  return sweep.id == 0 && sweep.revision == "unknown" && sweep.toolkit == "unknown" && !sweep.trials.empty();
}

bool is_variant_file(const Sweep& sweep) {
  return is_from_nvbench(sweep) && sweep.trials.front().variant == unnamed_variant;
}

std::string variant_name_for(const std::string& file, const std::set<std::string>& files) {
  if (files.size() == 1) return std::string(unnamed_variant);
  const std::string stem = result_name(file);
  const auto shares_it = [&](const std::string& other) { return result_name(other) == stem; };
  return stem != base_label && std::ranges::count_if(files, shares_it) == 1 ? stem : file;
}

void move_trials(Sweep& from, Sweep& to, JoinedSource& source) {
  for (const Subbench& subbench : from.subbenches) to.add_subbench(subbench);
  to.maximized.merge(from.maximized);
  const auto state_for = [&](uint32_t state) {
    return to.add_state(to.add_subbench({from.subbench_name(state)}), from.states[state].point);
  };
  for (Trial& trial : from.trials) {
    source.note_origin(trial, from);
    trial.workload = to.add_workload(from.workloads[trial.workload]);
    for (Skip& skip : trial.skips) skip.state = state_for(skip.state);
    for (Measurement& measurement : trial.measurements) {
      measurement.state = state_for(measurement.state);
      if (measurement.has_samples()) measurement.locator = source.add(from.source, measurement.locator);
    }
  }
  to.trials.splice(to.trials.end(), from.trials);
}

}  // namespace

void join_variant_files(std::vector<Sweep>& sweeps) {
  std::set<std::string> variant_files;
  for (const Sweep& sweep : sweeps) {
    if (is_from_nvbench(sweep) && contains(sweep.trials, unnamed_variant, &Trial::variant))
      variant_files.insert(sweep.file);
  }
  if (variant_files.empty()) return;
  std::set<const Sweep*> emptied;
  for (Sweep& base : sweeps) {
    if (!is_from_nvbench(base) || !base.trials.front().is_base()) continue;
    const auto source = std::make_shared<JoinedSource>();
    for (Trial& trial : base.trials) {
      source->note_origin(trial, base);
      for (Measurement& measurement : trial.measurements) {
        if (measurement.has_samples()) measurement.locator = source->add(base.source, measurement.locator);
      }
    }
    base.source = source;
    for (Sweep& other : sweeps) {
      if (&other == &base || !is_from_nvbench(other) || other.device.name != base.device.name ||
          other.device.card != base.device.card) {
        continue;
      }
      if (is_variant_file(other)) {
        for (Trial& trial : other.trials) trial.variant = variant_name_for(other.file, variant_files);
      }
      move_trials(other, base, *source);
      emptied.insert(&other);
    }
  }
  std::vector<Sweep> kept;
  for (Sweep& sweep : sweeps) {
    if (!emptied.contains(&sweep)) kept.push_back(std::move(sweep));
  }
  sweeps = std::move(kept);
}

}  // namespace tunedb
