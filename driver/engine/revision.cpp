#include "driver/engine/revision.hpp"

#include <algorithm>

#include "driver/engine/device_worker.hpp"
#include "driver/inputs/dependency_kinds.hpp"
#include "driver/inputs/environment.hpp"
#include "util/hash.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// "a.c has changed", or "a.c, b.c, c.c and 2 more have changed".
std::string describe_changes(const Changes& changes) {
  constexpr size_t most_names = 3;
  std::vector<std::string> names;
  for (const auto& [name, now] : changes) {
    if (names.size() < most_names) names.push_back(one_line(name));
  }
  if (changes.size() > most_names) names.push_back(fmt::format("{} more", changes.size() - most_names));
  const std::string last = std::move(names.back());
  names.pop_back();
  return names.empty() ? last + " has changed" : join(names, ", ") + " and " + last + " have changed";
}

// The sweeps of one label on one model of card.
struct StoredRevision {
  std::vector<Sweep*> sweeps;
  std::string fingerprint;  // It is empty if all its results come from CCCL's scripts or other tools.
  double last_run = 0;
  bool has_dependencies = false;
  bool has_same_settings = false;
  bool has_foreign_results = false;  // These were imported, or stored before dependencies were.
};

// The steps of `choose_revision`.
class RevisionChooser {
public:
  RevisionChooser(Store& store, std::vector<Sweep>& sweeps, TargetBenchmark& benchmark, const Card& card)
      : store_(store), sweeps_(sweeps), benchmark_(benchmark), card_(card), tracker_(benchmark.dependencies) {
    tracker_.add_condition(
        "the environment",
        benchmark.description.benchmark + tracker_.digest_of_settings().digest + lasting_environment());
    tracker_.add_condition("the driver", card.device.driver);
    list_revisions();
  }

  RevisionChoice choose(const MeasuringOptions& options, const std::vector<Workload>& workloads) {
    for (const StoredRevision& revision : revisions_) {
      if (revision.has_same_settings && tracker_.changed_inputs(dependencies_of(revision)).empty() &&
          doubt_about(revision).empty())
        return continue_with(revision);
    }
    trace_base_on_card(benchmark_, workloads.front().states.front(), card_, options);
    const std::string traced = tracker_.fingerprint();
    // Another model of card may have settled the fingerprint already.
    std::string& fingerprint = benchmark_.description.fingerprint;
    if (fingerprint.empty()) fingerprint = traced;

    const StoredRevision* const candidate = find_candidate();
    if (candidate == nullptr) return {unused_fingerprint(fingerprint), change_since_latest()};
    const std::string doubt = doubts_.contains(candidate) && !doubts_.at(candidate).empty()
                                  ? doubts_.at(candidate)
                              : candidate->has_dependencies ? "a file that it builds has changed"
                                                            : "its inputs were not recorded";
    log::note("checking some stored results of {}, because {}", benchmark_.description.benchmark, doubt);
    const SpotCheck check = spot_check(benchmark_, options, card_, stored_cases(*candidate), workloads);
    if (!check.is_complete) return {};
    if (check.difference.empty()) return continue_with(*candidate);
    keep_apart(*candidate);
    return {unused_fingerprint(fingerprint), doubt + ", and " + check.difference};
  }

private:
  bool is_here(const Sweep& sweep) const {
    const Sweep& current = benchmark_.description;
    return sweep.toolkit == current.toolkit && sweep.revision == current.revision &&
           sweep.device.name == card_.device.name;
  }

  void list_revisions() {
    const Dependency settings = tracker_.digest_of_settings();
    std::map<std::string, StoredRevision> by_label;
    for (Sweep& sweep : sweeps_) {
      if (!is_here(sweep)) continue;
      StoredRevision& revision = by_label[sweep.label];
      revision.sweeps.push_back(&sweep);
      if (!sweep.fingerprint.empty()) revision.fingerprint = sweep.fingerprint;
      revision.last_run = std::max(revision.last_run, last_run_of(sweep));
      const std::string stored = digest_of_dependency(store_, sweep.id, settings.kind, settings.name);
      revision.has_dependencies = revision.has_dependencies || !stored.empty();
      revision.has_same_settings = revision.has_same_settings || stored == settings.digest;
      revision.has_foreign_results =
          revision.has_foreign_results || (stored.empty() && !sweep.trials.empty());
    }
    for (auto& [label, revision] : by_label) revisions_.push_back(std::move(revision));
    std::ranges::stable_sort(revisions_, std::greater(), &StoredRevision::last_run);
    // Whatever else has changed, a large input need not be read again.
    const Sweep* const latest = latest_sweep(sweeps_, [](const Sweep& sweep) { return sweep.last_run > 0; });
    if (!revisions_.empty()) {
      dependencies_of(revisions_.front());
    } else {
      tracker_.take_shortcuts(latest != nullptr ? read_dependencies(store_, latest->id) : Dependencies{});
    }
  }

  const Dependencies& dependencies_of(const StoredRevision& revision) {
    const auto [entry, is_new] = dependencies_.try_emplace(&revision);
    if (!is_new) return entry->second;
    for (const Sweep* sweep : revision.sweeps) entry->second.merge(read_dependencies(store_, sweep->id));
    tracker_.take_shortcuts(entry->second);
    return entry->second;
  }

  // Why results may not hold although the known inputs are the same; empty if there is no such reason.
  const std::string& doubt_about(const StoredRevision& revision) {
    const Dependencies& stored = dependencies_of(revision);
    std::string& doubt = doubts_[&revision];
    if (revision.has_foreign_results) {
      doubt = "the inputs of some were not recorded";
    } else if (!contains(stored, dependency_kind::traced, &Dependency::kind)) {
      doubt = "its inputs could not be traced";
    } else if (const Changes changes = tracker_.changed_surroundings(stored); !changes.empty()) {
      doubt = describe_changes(changes);
    }
    return doubt;
  }

  // The latest revision whose results may hold. One without dependencies has had its chance once any has
  // them.
  const StoredRevision* find_candidate() {
    const bool are_all_unrecorded = std::ranges::none_of(revisions_, &StoredRevision::has_dependencies);
    for (const StoredRevision& revision : revisions_) {
      if (are_all_unrecorded
              ? std::ranges::any_of(revision.sweeps,
                                    [&](const Sweep* one) { return may_have_same_arguments(*one); })
              : revision.has_same_settings && tracker_.changed_inputs(dependencies_of(revision)).empty())
        return &revision;
    }
    return nullptr;
  }

  bool may_have_same_arguments(const Sweep& sweep) const {
    const auto inputs_in = [](const std::string& line) { return without_sampling_flags(shell_values(line)); };
    return !sweep.arguments ||
           inputs_in(*sweep.arguments) == inputs_in(benchmark_.description.arguments.value_or(""));
  }

  std::string change_since_latest() {
    if (revisions_.empty()) return "";
    if (!revisions_.front().has_dependencies) return "the arguments after -- have changed";
    const Changes changes = tracker_.changed_inputs(dependencies_of(revisions_.front()));
    return changes.empty() ? "" : describe_changes(changes);
  }

  std::vector<Case> stored_cases(const StoredRevision& revision) const {
    std::vector<Case> cases = cases_of(sweeps_, {});
    std::erase_if(cases,
                  [&](const Case& one) { return !are_comparable(*one.sweep, *revision.sweeps.front()); });
    return cases;
  }

  RevisionChoice continue_with(const StoredRevision& revision) {
    const std::string seen = tracker_.fingerprint();
    tracker_.continue_revision(dependencies_of(revision));
    return {revision.fingerprint.empty() ? seen : revision.fingerprint};
  }

  // Results without a fingerprint would be ranked with the first ones that have one.
  void keep_apart(const StoredRevision& revision) {
    if (!revision.fingerprint.empty()) return;
    for (Sweep* sweep : revision.sweeps) {
      sweep->fingerprint = digest("not recorded");
      store_.save(*sweep);
    }
  }

  // Base's inputs do not tell all revisions apart, since a file that only a variant reads may have changed,
  // or a spot check may have failed. The result depends on nothing but inputs, so all tasks of a job agree on
  // it.
  std::string unused_fingerprint(std::string fingerprint) {
    for (;;) {
      bool is_taken = false;
      Changes changes;
      for (const Sweep& sweep : sweeps_) {
        if (sweep.fingerprint != fingerprint) continue;
        is_taken = is_taken || is_here(sweep);
        const Dependencies stored = read_dependencies(store_, sweep.id);
        if (contains(stored, dependency_kind::traced, &Dependency::kind))
          changes.merge(tracker_.changed_inputs(stored));
      }
      if (!is_taken && changes.empty()) return fingerprint;
      for (const auto& [name, now] : changes) fingerprint.append(name).append(now);
      fingerprint = digest(fingerprint);
    }
  }

  Store& store_;
  std::vector<Sweep>& sweeps_;
  TargetBenchmark& benchmark_;
  const Card& card_;
  DependencyTracker& tracker_;
  std::vector<StoredRevision> revisions_;  // The one that was run last comes first.
  std::map<const StoredRevision*, Dependencies> dependencies_;
  std::map<const StoredRevision*, std::string> doubts_;  // These date from before base was traced.
};

}  // namespace

RevisionChoice choose_revision(Store& store, std::vector<Sweep>& sweeps, TargetBenchmark& benchmark,
                               const MeasuringOptions& options, const Card& card,
                               const std::vector<Workload>& workloads) {
  return RevisionChooser(store, sweeps, benchmark, card).choose(options, workloads);
}

void trace_base_on_card(TargetBenchmark& benchmark, const State& state, const Card& card,
                        const MeasuringOptions& options) {
  if (!benchmark.dependencies.can_trace()) return;
  DeviceWorker worker(benchmark.events(), card, 0);
  worker.wait_for_claim();
  const std::string& subbench = benchmark.description.subbenches[state.subbench].name;
  if (benchmark.trace_base({.card = card,
                            .states = {state},
                            .timeout = options.run_timeout.value_or(INFINITY),
                            .may_reuse_process = true}))
    benchmark.dependencies.add_traced_state(title_of(subbench, state.point));
}

}  // namespace tunedb
