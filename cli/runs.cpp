#include <algorithm>
#include <set>

#include "cli/commands.hpp"
#include "db/forgotten.hpp"
#include "db/reader.hpp"
#include "db/store.hpp"
#include "db/stored_profiles.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/process.hpp"
#include "util/text.hpp"

// The commands that edit what runs have stored: note and forget.
namespace tunedb::cli {
namespace {

int64_t parse_run_number(const std::string& text) {
  const int64_t number = parse_integer(text).value_or(0);
  if (number <= 0)
    throw UsageError("'{}' is not the number of a run; `tunedb runs` lists them", one_line(text));
  return number;
}

// The database is only read, so that a mistake upgrades nothing.
RunRecord find_run(const fs::path& database, int64_t number) {
  const auto reader = open_reader(database);
  for (const std::string& benchmark : reader->benchmarks()) {
    for (const Sweep& sweep : reader->read(benchmark)) {
      if (sweep.runs.contains(number)) return sweep.runs.at(number);
    }
  }
  throw Error("{} has no run {}; `tunedb runs` lists them", database.string(), number);
}

int set_note(Context& context) {
  const std::vector<std::string>& operands = context.arguments.operands;
  if (operands.size() != 2)
    throw UsageError("note takes a run and one text; quote it, as in `tunedb note 3 'after the new fan'`");
  const int64_t number = parse_run_number(operands[0]);
  RunRecord run = find_run(context.database(), number);
  run.note = operands[1];
  // The earlier note may come from a machine whose clock is ahead.
  run.noted = std::max(wall_clock(), std::nextafter(run.noted, HUGE_VAL));
  Store(context.database()).update_note(run);
  log::note("{} the note of run {}", run.note.empty() ? "removed" : "set", number);
  return 0;
}

// The results that the flags choose to forget. Each flag narrows the others.
struct ForgetChoice {
  Selection selection;
  Origin origin;
  std::set<int64_t> runs;
  std::vector<std::string> variants;

  bool takes(int64_t run, const std::string& variant) const {
    return (runs.empty() || runs.contains(run)) && (variants.empty() || contains(variants, variant));
  }
  bool takes_whole_runs() const {
    return !runs.empty() && variants.empty() && selection.pattern.empty() && !filter_of(origin);
  }
};

// What is to be told of the chosen results.
struct ForgetSummary {
  std::vector<Row> rows;
  std::vector<std::string> warnings;
  size_t trials = 0;
  size_t profiles = 0;
};

ForgetChoice choice_of(const Context& context) {
  const Arguments& arguments = context.arguments;
  bool has_choice = false;
  for (const char* flag : {"--run", "-R", "--revision", "--device", "--toolkit", "--variant"}) {
    // An unset variable in a script must not come to mean everything.
    if (arguments.has(flag) && arguments.text(flag).empty())
      throw UsageError("{} is empty; give it a value", flag);
    has_choice = has_choice || arguments.has(flag);
  }
  if (!has_choice)
    throw UsageError("nothing is chosen to forget; give --run, -R, --revision, --device or --variant");
  ForgetChoice choice{context.selection(), origin_of(context, "--revision"), {}, arguments.list("--variant")};
  for (const std::string& run : arguments.list("--run")) choice.runs.insert(parse_run_number(run));
  return choice;
}

// Variants are scored against the base of their own card, so those that stay are changed by its loss.
void warn_of_lost_base(const Sweep& sweep, const ForgetChoice& choice, std::vector<std::string>& warnings) {
  struct WorkloadLoss {
    std::set<uint32_t> lost_states;
    std::set<uint32_t> kept_states;
    std::set<std::string_view> kept_variants;
  };
  std::map<uint32_t, WorkloadLoss> losses;
  for (const Trial& trial : sweep.trials) {
    WorkloadLoss& loss = losses[trial.workload];
    const bool is_lost = choice.takes(trial.run, trial.variant);
    if (trial.is_base()) {
      for (const Measurement& m : trial.measurements)
        (is_lost ? loss.lost_states : loss.kept_states).insert(m.state);
    } else if (!is_lost && !trial.measurements.empty()) {
      loss.kept_variants.insert(trial.variant);
    }
  }
  for (const auto& [workload, loss] : losses) {
    if (loss.lost_states.empty() || loss.kept_variants.empty()) continue;
    const char* const effect = loss.kept_states.empty()
                                   ? "cannot be ranked until `tunedb run` measures base again"
                               : std::ranges::includes(loss.kept_states, loss.lost_states)
                                   ? "may score differently, against base's other measurements"
                                   : "will be scored on fewer states until `tunedb run` measures base again";
    warnings.push_back(fmt::format("{} loses measurements of base, so the {} left {}",
                                   heading_of(title_of(sweep.benchmark, sweep.workloads[workload]), sweep),
                                   count_of(loss.kept_variants.size(), "variant"), effect));
  }
}

// Only counts, unless `forgotten` is given.
void forget_in_sweep(const Sweep& sweep, const std::vector<Profile>& profiles, const ForgetChoice& choice,
                     Forgotten* forgotten, ForgetSummary& summary) {
  size_t trials = 0;
  size_t measurements = 0;
  size_t profile_count = 0;
  for (const Trial& trial : sweep.trials) {
    throw_if_interrupted();
    if (!choice.takes(trial.run, trial.variant)) continue;
    ++trials;
    measurements += trial.measurements.size();
    if (forgotten != nullptr) forgotten->remove(sweep, trial);
  }
  for (const Profile& profile : profiles) {
    if (!choice.takes(profile.run, profile.variant)) continue;
    ++profile_count;
    if (forgotten != nullptr) forgotten->remove(sweep, profile);
  }
  if (trials + profile_count == 0) return;
  for (const auto& [number, run] : sweep.runs) {
    if (forgotten != nullptr && choice.takes_whole_runs() && choice.runs.contains(number))
      forgotten->add(sweep, run);
  }
  warn_of_lost_base(sweep, choice, summary.warnings);
  summary.trials += trials;
  summary.profiles += profile_count;
  summary.rows.push_back({sweep.benchmark, sweep.label, sweep.device.name, sweep.device.card,
                          count_cell(trials), count_cell(measurements), count_cell(profile_count),
                          forgotten != nullptr});
}

ForgetSummary forget_chosen(Reader& results, StoredProfiles& profiles, const ForgetChoice& choice,
                            Forgotten* forgotten) {
  ForgetSummary summary;
  for (const std::string& benchmark : choice.selection.benchmarks_among(results.benchmarks())) {
    std::vector<Sweep> sweeps = results.read(benchmark);
    label_revisions(sweeps);
    for (const Sweep& sweep : sweeps) {
      if (!choice.origin.takes(sweep, sweeps)) continue;
      ForgetChoice narrowed = choice;
      if (choice.origin.names_commit(sweeps)) {
        // Other commits may share the revision, and their results stay.
        narrowed.runs.clear();
        for (const auto& [number, run] : sweep.runs) {
          if (choice.origin.is_commit(run.commit) && (choice.runs.empty() || choice.runs.contains(number)))
            narrowed.runs.insert(number);
        }
        if (narrowed.runs.empty()) continue;
      }
      forget_in_sweep(sweep, profiles[sweep.id], narrowed, forgotten, summary);
    }
  }
  if (summary.rows.empty())
    throw Error(
        "no results match, so there is nothing to forget; `tunedb runs` and `tunedb status` show what there "
        "is");
  return summary;
}

int forget_results(Context& context) {
  const ForgetChoice choice = choice_of(context);
  Output& out = context.output();
  const fs::path database = context.files().front();
  const InterruptScope interrupts;
  for (const int64_t run : choice.runs) find_run(database, run);
  StoredProfiles profiles = read_profiles(database, throw_damage);
  // The file is first only read, so that a mistaken choice leaves it in its format.
  ForgetSummary summary = forget_chosen(*open_reader(database, throw_damage), profiles, choice, nullptr);
  const bool removes = context.arguments.has("--yes");
  if (removes) {
    const auto store = open_store(database);
    store->transaction([&] {
      Forgotten forgotten(*store);
      summary = forget_chosen(*store, profiles, choice, &forgotten);
      forgotten.remove_runs_without_results();
    });
  }
  out.columns({{"benchmark", "Benchmark"},
               {"revision", "Revision"},
               {"device", "Device"},
               {"card", ""},
               {"trials", "Trials", Style::count},
               {"measurements", "Measurements", Style::count},
               {"profiles", "Profiles", Style::count},
               {"forgotten", ""}});
  for (Row& row : summary.rows) out.row(std::move(row));
  for (const std::string& warning : summary.warnings) log::warn("{}", warning);
  const std::string amount = count_of(summary.trials, "trial") +
                             (summary.profiles > 0 ? " and " + count_of(summary.profiles, "profile") : "");
  if (removes) {
    log::note("forgot {}; the next sweep measures what it then lacks", amount);
  } else {
    log::note("this would forget {}; nothing is removed until you add --yes", amount);
  }
  return 0;
}

}  // namespace

CommandSpec note_command() {
  return {.name = "note",
          .operands = "RUN TEXT",
          .summary = "Set the note of a run; an empty text removes it",
          .flags = place_flags(),
          .examples = {"tunedb note 3 'the fan had failed'"},
          .run = set_note};
}

CommandSpec forget_command() {
  return {
      .name = "forget",
      .summary = "Say which results would be removed, or with --yes remove them for good",
      .flags = Flags{{"--run", "RUN", "What this run stored", true},
                     {"--variant", "LABEL", "Only this variant", true},
                     selection_flags().front()} +
               origin_flags("--revision") + Flags{{"--yes", "", "Remove them"}} + format_flags() +
               place_flags(),
      .examples = {"tunedb forget --run 3", "tunedb forget -R '.*histogram' --variant ipt_13.tpb_384 --yes"},
      .run = forget_results};
}

}  // namespace tunedb::cli
