#pragma once

#include "driver/commits/commit_comparer.hpp"

namespace tunedb {

// A slowdown, and the commits of which one or more brought it.
struct Culprit {
  GitCommit good;                   // The slowdown was measured from this commit to the first of `commits`.
  std::vector<GitCommit> commits;   // Newest first. There are several if they could not be told apart.
  std::vector<StateChange> states;  // Those that got slower, worst first.
};

// Finds out which states are slower in `bad` than in `good`, and then the commits that made them so.
// `commits` are those between the two, as Suspects takes them. Where the time is up, the culprits are the
// ranges reached by then. Throws Error if the two commits cannot be compared.
std::vector<Culprit> bisect(CommitComparer& comparer, const GitCommit& good,
                            const std::vector<GitCommit>& commits, double margin);

}  // namespace tunedb
