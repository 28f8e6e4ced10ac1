#pragma once

#include "analysis/baseline.hpp"
#include "analysis/verdict.hpp"

namespace tunedb {

// What a history is made of, and what counts as a change in it.
struct HistoryOptions {
  std::string variant{base_label};
  VerdictRules rules;
  // Whether it goes through the revisions in the order of measuring, although there are commits.
  bool is_by_revision = false;
  // If given, only the commits with these hashes are taken, in this order.
  std::optional<std::vector<std::string>> commits;
};

// A commit that has results, or a revision where the history is not of commits.
struct HistoryEntry {
  Commit commit;  // For a revision, that of its first result, if that is known.
  std::string revision;
  double date = 0;  // Of the commit, or else of the first result; 0 if neither is known.
};

// One state's time at one entry.
struct HistoryPoint {
  uint32_t entry = 0;
  uint32_t repeats = 0;
  double time = unknown;    // The median over the repeats.
  double level = unknown;   // The typical time from one change to the next.
  double change = unknown;  // This level over the one before, less 1. Only a level's first point has it.
};

// The times of one state, in the order of the entries.
struct StateHistory {
  const Sweep* sweep;  // The first that has the state.
  uint32_t state;
  std::vector<HistoryPoint> points;

  const std::string& subbench() const { return sweep->subbench_name(state); }
  const Point& axes() const { return sweep->states[state].point; }
};

// The times of one variant of a benchmark, on one device model and with one toolkit. It points into sweeps.
struct History {
  std::vector<HistoryEntry> entries;  // The oldest is first.
  std::vector<StateHistory> states;   // By sub-benchmark, and then as they were first measured. Never empty.
  bool is_of_commits = false;
  size_t runs_without_commit = 0;             // These are left out of a history of commits.
  size_t commits_with_several_revisions = 0;  // Of those, the revision that was measured last is taken.
  bool has_branches = false;                  // Some commits are known not to descend from each other.

  const Sweep& sweep() const { return *states.front().sweep; }
  // The name by which a person knows an entry, and by which `compare` takes it.
  std::string name_of(const HistoryEntry& entry) const {
    return is_of_commits ? entry.commit.short_name() : entry.revision;
  }
};

// The histories in one benchmark's sweeps, with the changes of each wanted state.
std::vector<History> histories_of(std::span<const Sweep> sweeps, const StateFilter& filter,
                                  const HistoryOptions& options);

}  // namespace tunedb
