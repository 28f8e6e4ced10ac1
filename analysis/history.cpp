#include "analysis/history.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "analysis/change_points.hpp"
#include "analysis/standard_error.hpp"
#include "util/parallel.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

// How far single measurements of unchanged code are taken to deviate at least, until a history is long enough
// to tell.
constexpr double assumed_history_noise = 0.005;

// The trials that were measured at one commit, or in one revision.
struct EntryTrials {
  HistoryEntry entry;
  Attempts attempts;
  double first_measured = 0;  // 0 if that is not known.
};

const Commit& commit_measured_by(const Attempt& attempt) {
  return attempt.sweep->commit_of(attempt.trial->run);
}

double time_of_measuring(const Attempt& attempt) {
  const auto run = attempt.sweep->runs.find(attempt.trial->run);
  return attempt.trial->finished > 0 || run == attempt.sweep->runs.end() ? attempt.trial->finished
                                                                         : run->second.started;
}

// Groups the trials by commit or by revision, in the order of measuring where that is known.
std::vector<EntryTrials> group_into_entries(Attempts attempts, History& history) {
  if (!contains(attempts, 0.0, time_of_measuring)) std::ranges::stable_sort(attempts, {}, time_of_measuring);
  std::vector<EntryTrials> groups;
  std::map<std::string_view, size_t> place_by_name;
  std::set<std::pair<std::string_view, int64_t>> runs_without_commit;
  for (const Attempt& attempt : attempts) {
    const Commit& commit = commit_measured_by(attempt);
    if (history.is_of_commits && !commit.is_exact()) {
      runs_without_commit.emplace(attempt.sweep->file, attempt.trial->run);
      continue;
    }
    const auto [place, is_new] =
        place_by_name.try_emplace(history.is_of_commits ? commit.hash : attempt.sweep->label, groups.size());
    if (is_new) groups.push_back({{commit}, {}, time_of_measuring(attempt)});
    EntryTrials& group = groups[place->second];
    // A shallow clone, or a machine without the repository, knows less of a commit than another run did.
    Commit& held = group.entry.commit;
    if (history.is_of_commits && std::tie(commit.depth, commit.date) > std::tie(held.depth, held.date))
      held = commit;
    group.entry.revision = attempt.sweep->label;
    group.entry.date = history.is_of_commits && held.date > 0 ? held.date : group.first_measured;
    group.attempts.push_back(attempt);
  }
  history.runs_without_commit = runs_without_commit.size();
  for (EntryTrials& group : groups) {
    const auto is_of_other_revision = [&](const Attempt& a) {
      return a.sweep->label != group.entry.revision;
    };
    history.commits_with_several_revisions += std::erase_if(group.attempts, is_of_other_revision) > 0 ? 1 : 0;
  }
  return groups;
}

// Dates can be equal or run backwards, so they give the order only where some commit's depth is not known.
void sort_by_ancestry(std::vector<EntryTrials>& groups, History& history) {
  const auto depth = [](const EntryTrials& group) { return group.entry.commit.depth; };
  if (contains(groups, 0, depth)) {
    std::ranges::stable_sort(groups, {},
                             [&](const EntryTrials& g) { return std::pair(g.entry.date, depth(g)); });
    return;
  }
  std::ranges::stable_sort(groups, {},
                           [&](const EntryTrials& g) { return std::pair(depth(g), g.entry.date); });
  history.has_branches = std::ranges::adjacent_find(groups, {}, depth) != groups.end();
}

void keep_listed_commits(const std::vector<std::string>& hashes, std::vector<EntryTrials>& groups) {
  std::map<std::string_view, size_t> place_by_hash;
  for (const std::string& hash : hashes) place_by_hash.emplace(hash, place_by_hash.size());
  const auto place = [&](const EntryTrials& group) {
    const auto found = place_by_hash.lower_bound(group.entry.commit.hash);
    return found != place_by_hash.end() && group.entry.commit.is(found->first) ? found->second : SIZE_MAX;
  };
  std::erase_if(groups, [&](const EntryTrials& group) { return place(group) == SIZE_MAX; });
  std::ranges::stable_sort(groups, {}, place);
}

// Collects the points of every state, one entry after another.
class StateSeries {
public:
  StateSeries(std::optional<double> noise_floor, bool is_cpu)
      : assumed_noise_(noise_floor.value_or(assumed_history_noise)), wanders_(is_cpu && !noise_floor) {}

  void add(const Attempts& attempts, uint32_t entry) {
    // A search's brief measurements count only where there is no full one.
    std::map<size_t, std::array<std::vector<const Measurement*>, 2>> full_and_brief;
    for (const auto& [sweep, trial] : attempts) {
      for (const Measurement& m : trial->measurements)
        full_and_brief[place_of(*sweep, m.state)].at(trial->is_brief ? 1 : 0).push_back(&m);
    }
    for (const auto& [place, both] : full_and_brief) {
      const std::vector<const Measurement*>& repeats = both[0].empty() ? both[1] : both[0];
      std::vector<double> times = mapped(repeats, &Measurement::center);
      states_[place].points.push_back(
          {entry, static_cast<uint32_t>(repeats.size()), median(std::move(times))});
      LevelsOfRepeats levels;
      for (const Measurement* run : repeats)
        levels.add(run->center, std::max(assumed_noise_, error_of_time(*run)));
      // Half the wander is enough here, since Student's t widens it where the series is short.
      errors_[place].push_back(
          std::max(levels.error(), wanders_ ? wander_of_cpu(repeats.front()->noise) / 2 : 0));
    }
  }

  // The chance of a false step is shared among all the states, so that a filter changes no state's answer.
  std::vector<StateHistory> with_changes(const StateFilter& filter, double margin) && {
    for (StateHistory& state : states_) {
      if (!filter(*state.sweep, state.state)) state.points.clear();
    }
    const double rate = ChangeRules{}.false_step_rate / static_cast<double>(states_.size());
    parallel_for(states_.size(), [&](size_t i) {
      mark_changes({std::log1p(margin), median(errors_[i]), rate}, states_[i].points);
    });
    std::erase_if(states_, [](const StateHistory& state) { return state.points.empty(); });
    std::map<std::string_view, size_t> subbenches;
    for (const StateHistory& state : states_) subbenches.emplace(state.subbench(), subbenches.size());
    std::ranges::stable_sort(states_, {}, [&](const StateHistory& s) { return subbenches.at(s.subbench()); });
    return std::move(states_);
  }

private:
  size_t place_of(const Sweep& sweep, uint32_t state) {
    const auto [found, is_new] = place_by_key_.try_emplace(sweep.state_key(state), states_.size());
    if (is_new) {
      states_.push_back({&sweep, state});
      errors_.emplace_back();
    }
    return found->second;
  }

  static void mark_changes(const ChangeRules& rules, std::vector<HistoryPoint>& points) {
    std::vector<double> logarithms = mapped(points, [](const HistoryPoint& p) { return std::log(p.time); });
    const std::vector<Plateau> plateaus = find_plateaus(logarithms, rules);
    for (size_t i = 0; i < plateaus.size(); ++i) {
      const size_t end = i + 1 < plateaus.size() ? plateaus[i + 1].first : points.size();
      for (size_t at = plateaus[i].first; at < end; ++at) points[at].level = std::exp(plateaus[i].level);
      if (i > 0) points[plateaus[i].first].change = std::expm1(plateaus[i].level - plateaus[i - 1].level);
    }
  }

  double assumed_noise_;
  bool wanders_;
  std::unordered_map<std::string, size_t> place_by_key_;
  std::vector<StateHistory> states_;
  std::vector<std::vector<double>> errors_;  // Of each state's points.
};

History history_from(const Attempts& attempts, const StateFilter& filter, const HistoryOptions& options) {
  const bool has_commit = std::ranges::any_of(attempts, &Commit::is_exact, commit_measured_by);
  History history{.is_of_commits = options.commits || (has_commit && !options.is_by_revision)};
  std::vector<EntryTrials> groups = group_into_entries(attempts, history);
  if (options.commits) {
    keep_listed_commits(*options.commits, groups);
  } else if (history.is_of_commits) {
    sort_by_ancestry(groups, history);
  }
  StateSeries series(options.rules.noise_floor, attempts.front().sweep->device.is_cpu);
  for (EntryTrials& group : groups) {
    series.add(group.attempts, static_cast<uint32_t>(history.entries.size()));
    history.entries.push_back(std::move(group.entry));
  }
  history.states = std::move(series).with_changes(filter, options.rules.margin);
  return history;
}

}  // namespace

std::vector<History> histories_of(std::span<const Sweep> sweeps, const StateFilter& filter,
                                  const HistoryOptions& options) {
  std::map<std::pair<std::string_view, std::string_view>, Attempts> by_device_and_toolkit;
  for (const Sweep& sweep : sweeps) {
    for (const Trial& trial : sweep.trials) {
      if (trial.variant == options.variant && !trial.measurements.empty())
        by_device_and_toolkit[{sweep.device.name, sweep.toolkit}].push_back({&sweep, &trial});
    }
  }
  std::vector<History> histories;
  for (const auto& [origin, attempts] : by_device_and_toolkit) {
    History history = history_from(attempts, filter, options);
    if (!history.states.empty()) histories.push_back(std::move(history));
  }
  return histories;
}

}  // namespace tunedb
