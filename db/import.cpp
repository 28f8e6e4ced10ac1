#include "db/import.hpp"

#include <unistd.h>

#include <algorithm>

#include "db/connection.hpp"
#include "db/forgotten.hpp"
#include "db/formats/readers.hpp"
#include "db/held_trials.hpp"
#include "db/sample_codec.hpp"
#include "db/stored_profiles.hpp"
#include "util/file_lock.hpp"
#include "util/hash.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t trials_at_once = 256;

OnDamage damage_handler(const ImportOptions& options) {
  if (options.skip_damaged) return [](const Error& damage) { log::warn("{}", damage.what()); };
  return throw_damage;
}

// A trial that the store lacks, or the states that it lacks of one.
struct NewTrial {
  TrialRecord record;
  int64_t stored_part = 0;  // The id of the trial that holds its other states, if one does.
};

const RunRecord* run_numbered(const Sweep& sweep, int64_t number) {
  return sweep.runs.contains(number) ? &sweep.runs.at(number) : nullptr;
}

// Adds the results of one file to a store, inside its caller's transaction.
class Importer {
public:
  Importer(Store& store, const ImportOptions& options) : store_(store), options_(options) {}

  ImportCounts add_together(const std::vector<std::string>& files) {
    add_results(*read_together(files, on_damage_), {});
    return counts_;
  }

  ImportCounts add_file(const fs::path& file) {
    StoredProfiles profiles = read_profiles(file, on_damage_);
    add_results(*open_reader(file, on_damage_), std::move(profiles));
    if (const size_t kept = forgotten_.adopt(file, on_damage_); kept > 0) {
      log::warn(
          "{} has forgotten {} that the database holds, and keeps; `tunedb forget` removes them there too",
          file.string(), count_of(kept, "trial"));
    }
    return counts_;
  }

private:
  void add_results(Reader& reader, StoredProfiles profiles) {
    for (const std::string& benchmark : reader.benchmarks()) {
      if (!options_.selection.benchmarks.matches(benchmark)) continue;
      std::vector<Sweep> sweeps = reader.read(benchmark);
      label_revisions(sweeps);
      // Adding a sweep takes its trials away, which the filter looks at.
      std::vector<Sweep*> taken;
      for (Sweep& sweep : sweeps) {
        throw_if_interrupted();
        if (!options_.takes || options_.takes(sweep, sweeps)) taken.push_back(&sweep);
      }
      for (Sweep* sweep : taken) add_sweep(*sweep, profiles[sweep->id], sweeps);
    }
  }

  void add_sweep(Sweep& sweep, const std::vector<Profile>& profiles, std::span<const Sweep> all) {
    throw_if_interrupted();
    if (!options_.revision.empty()) sweep.revision = options_.revision;
    if (options_.commit) assign_commit(sweep, *options_.commit);
    for (const auto& [number, run] : sweep.runs) store_.update_note(run);
    std::vector<NewTrial> added = new_trials(sweep);
    const std::vector<const Profile*> fresh_profiles = new_profiles(sweep, profiles);
    if (sweep.id != 0 && sweep.label == sweep.revision) note_first_sources(sweep);
    // A search that measured nothing new may still have changed the goal or the declared values.
    if (added.empty() && fresh_profiles.empty() && (sweep.id == 0 || sweep.last_run == 0)) return;
    keep_label(sweep, all);
    store_.save(sweep);
    for (size_t first = 0; first < added.size(); first += trials_at_once) {
      throw_if_interrupted();
      const size_t count = std::min(trials_at_once, added.size() - first);
      parallel_for(count, [&](size_t i) { fetch(sweep, added[first + i].record); });
      for (size_t i = first; i < first + count; ++i) store(sweep, std::move(added[i]));
    }
    for (const Profile* profile : fresh_profiles) {
      // A file may hold one profile twice, under revisions that --revision makes one.
      if (holds_profile(store_.connection(), digest_of(sweep, *profile))) continue;
      store_.add(sweep, *profile, run_numbered(sweep, profile->run));
      ++counts_.trials;
    }
  }

  void assign_commit(Sweep& sweep, const Commit& commit) const {
    // Without a fingerprint, only the revision keeps these results apart from another commit's.
    if (options_.revision.empty() && sweep.fingerprint.empty())
      sweep.revision = (sweep.revision == "unknown" ? "" : sweep.revision + '+') + commit.short_name();
    for (auto& [number, run] : sweep.runs) {
      if (run.commit.is(commit.hash)) continue;
      run.commit = commit;
      run.key = digest(run.key + commit.hash);  // The store may have the same run under another commit.
    }
  }

  // Returns whether they were not yet noted.
  bool note_first_sources(const Sweep& sweep) {
    return !sweep.fingerprint.empty() &&
           named_revisions_.insert({sweep.benchmark, sweep.toolkit, sweep.revision, sweep.device.name})
               .second;
  }

  // A revision's first sources have its plain name. If they are left out, an empty sweep takes their place,
  // so that later sources keep their suffix.
  void keep_label(const Sweep& sweep, std::span<const Sweep> all) {
    if (!options_.revision.empty() || !note_first_sources(sweep) || sweep.label == sweep.revision) return;
    const auto first = std::ranges::find_if(all, [&](const Sweep& other) {
      return !other.fingerprint.empty() && other.label == sweep.revision && other.toolkit == sweep.toolkit &&
             other.device.name == sweep.device.name;
    });
    if (first == all.end()) return;
    Sweep empty{.benchmark = first->benchmark,
                .toolkit = first->toolkit,
                .revision = first->revision,
                .fingerprint = first->fingerprint,
                .device = first->device,
                .arguments = first->arguments};
    store_.save(empty);
  }

  void store(const Sweep& sweep, NewTrial added) {
    ++counts_.trials;
    counts_.measurements += added.record.trial.measurements.size();
    if (added.stored_part == 0) {
      store_.add(sweep, std::move(added.record));
    } else {
      added.record.trial.locator = added.stored_part;
      store_.extend(sweep, std::move(added.record));
    }
  }

  // Also gives the sweep the id of the stored one that it continues, which is one that shares a trial with
  // it, even a trial that is not selected.
  std::vector<NewTrial> new_trials(Sweep& sweep) {
    sweep.id = 0;
    std::vector<NewTrial> added;
    std::vector<int64_t> sweeps_of_parts;
    for (Trial& trial : sweep.trials) {
      throw_if_interrupted();
      std::string digest = digest_of(sweep, trial);
      const StoredPart stored = held_.find(sweep, trial, digest);
      if (stored.trial != 0) sweep.id = stored.sweep;
      const bool is_forgotten = forgotten_.has(sweep, trial, digest);
      const auto count_lacking = [&] {
        return std::ranges::count_if(trial.measurements, [&](const Measurement& m) {
          return stored.trial == 0 || !stored.states.contains(sweep.state_key(m.state));
        });
      };
      const auto all_lacking = count_lacking();
      if (!keep_selected(sweep, trial)) continue;
      const bool is_cut = count_lacking() < all_lacking;
      // A digest stands for just the measurements that are stored under it.
      if (is_cut) digest = stored.trial == 0 ? digest_of(sweep, trial) : "";
      if (stored.trial != 0 && !keep_lacking(sweep, stored, trial)) {
        ++counts_.known_trials;
      } else if (is_forgotten) {
        ++counts_.forgotten_trials;
      } else {
        const RunRecord* const run = run_numbered(sweep, trial.run);
        added.push_back({{.trial = std::move(trial), .digest = std::move(digest), .run = run}, stored.trial});
        sweeps_of_parts.push_back(stored.sweep);
      }
    }
    // A trial can name only its own sweep's states, so the rest of one that lies elsewhere is stored apart.
    for (size_t i = 0; i < added.size(); ++i) {
      if (added[i].stored_part == 0 || sweeps_of_parts[i] == sweep.id) continue;
      added[i].stored_part = 0;
      added[i].record.digest = digest_of(sweep, added[i].record.trial);
    }
    return added;
  }

  // Returns whether the store lacks anything of the trial.
  static bool keep_lacking(const Sweep& sweep, const StoredPart& stored, Trial& trial) {
    const auto is_held = [&](const auto& result) {
      return stored.states.contains(sweep.state_key(result.state));
    };
    std::erase_if(trial.measurements, is_held);
    std::erase_if(trial.skips, is_held);
    return !trial.measurements.empty() || !trial.skips.empty();
  }

  std::vector<const Profile*> new_profiles(const Sweep& sweep, const std::vector<Profile>& profiles) {
    std::vector<const Profile*> fresh;
    for (const Profile& profile : profiles) {
      if (!options_.selection.wants_state(profile.subbench, profile.state)) continue;
      if (holds_profile(store_.connection(), digest_of(sweep, profile))) {
        ++counts_.known_trials;
      } else if (forgotten_.has(sweep, profile)) {
        ++counts_.forgotten_trials;
      } else {
        fresh.push_back(&profile);
      }
    }
    return fresh;
  }

  bool keep_selected(const Sweep& sweep, Trial& trial) const {
    const Selection& selection = options_.selection;
    const auto is_unwanted = [&](const auto& result) {
      return !selection.wants_state(sweep.subbench_name(result.state), sweep.states[result.state].point);
    };
    const bool lost_some =
        std::erase_if(trial.measurements, is_unwanted) + std::erase_if(trial.skips, is_unwanted) > 0;
    return selection.wants_point(sweep.workloads[trial.workload]) &&
           !(lost_some && trial.measurements.empty());
  }

  // Every blob is decoded, so that a damaged one is never taken in and each has its summary.
  void fetch(const Sweep& sweep, TrialRecord& record) const {
    std::vector<Measurement> intact;
    for (Measurement measurement : record.trial.measurements) {
      try {
        record.samples.push_back(measurement.has_samples() ? packed_samples(sweep, measurement)
                                                           : PackedSamples{});
        intact.push_back(measurement);
      } catch (const Error& damage) {
        on_damage_(damage);
      }
    }
    record.trial.measurements = std::move(intact);
    try {
      record.notes = sweep.source->notes(record.trial);
    } catch (const Error& damage) {
      on_damage_(damage);
    }
    if (record.notes.origin.empty()) record.notes.origin = fs::absolute(sweep.file).lexically_normal();
  }

  static PackedSamples packed_samples(const Sweep& sweep, Measurement& measurement) {
    const auto packed = sweep.source->packed(sweep, measurement);
    const Samples samples = packed ? unpack_stored(*packed, sweep, measurement) : sweep.samples(measurement);
    const double stated_center = measurement.center;
    measurement.summarize(samples.times);
    measurement.center = stated_center;
    return packed ? *packed : pack(samples);
  }

  ImportCounts counts_;
  Store& store_;
  const ImportOptions& options_;
  OnDamage on_damage_ = damage_handler(options_);
  HeldTrials held_{store_.connection()};
  Forgotten forgotten_{store_};
  std::set<std::array<std::string, 4>> named_revisions_;  // Those whose first sources the store has.
};

bool has_cccl_layout(const fs::path& path) {
  if (!fs::exists(path) || !is_database(path)) return false;
  Connection connection(path, Connection::Mode::read);
  try {
    return connection.layout() == Layout::cccl;
  } catch (const SQLite::Exception& cause) {
    throw connection.explain(cause);
  }
}

fs::path keep_original(const fs::path& path) {
  for (int number = 1;; ++number) {
    fs::path kept = path.string() + ".cccl" + (number > 1 ? std::to_string(number) : "");
    // An upgrade that was cut off may have got this far.
    if (fs::exists(kept) && fs::equivalent(kept, path)) return kept;
    if (fs::exists(kept)) continue;
    if (link(path.c_str(), kept.c_str()) != 0) fs::copy_file(path, kept);
    return kept;
  }
}

void upgrade(const fs::path& path) {
  const fs::path lock_file = path.string() + ".upgrade";
  FileLock lock(lock_file);
  lock.lock("waiting for another tunedb to upgrade " + path.string());
  if (has_cccl_layout(path)) {
    log::note("upgrading {}, which CCCL's scripts began", path.string());
    StagedFile staged(path);
    ImportCounts counts;
    {
      Store store(staged.path());
      counts = import_file(store, path, {.skip_damaged = true});
    }
    const fs::path kept = keep_original(path);
    staged.commit();
    log::note("took over {}; the original is {}", count_of(counts.measurements, "measurement"),
              kept.string());
  }
  fs::remove(lock_file);
}

}  // namespace

ImportCounts import_file(Store& store, const fs::path& file, const ImportOptions& options) {
  ImportCounts counts;
  store.transaction([&] { counts = Importer(store, options).add_file(file); });
  return counts;
}

ImportCounts import_group(Store& store, const std::vector<std::string>& files, const ImportOptions& options) {
  if (files.size() == 1) return import_file(store, files.front(), options);
  ImportCounts counts;
  store.transaction([&] { counts = Importer(store, options).add_together(files); });
  return counts;
}

ImportCounts import_files(Store& store, const std::vector<std::string>& files, const ImportOptions& options) {
  ImportCounts sum;
  for (const std::vector<std::string>& group : groups_to_read_together(files)) {
    const ImportCounts counts = import_group(store, group, options);
    sum.trials += counts.trials;
    sum.measurements += counts.measurements;
    sum.known_trials += counts.known_trials;
    sum.forgotten_trials += counts.forgotten_trials;
  }
  return sum;
}

std::unique_ptr<Store> open_store(const fs::path& path) {
  if (has_cccl_layout(path)) upgrade(fs::is_symlink(path) ? fs::canonical(path) : path);
  return std::make_unique<Store>(path);
}

}  // namespace tunedb
