#pragma once

#include <map>

#include "driver/commits/ab_run.hpp"

namespace tunedb {

// How one state fared between two commits.
struct StateChange {
  std::string benchmark;
  std::string subbench;
  Point point;
  Status status = Status::unusable;
  double diff = unknown;
  double low = unknown;
  double high = unknown;
  std::string failure;  // Says why one of the commits has no time there.

  // It is the same for the same state of any commit.
  std::string key() const;
  std::string title() const;
  // "+12.0%". A state that has run into its time limit has an infinite `diff`.
  std::string shown_diff() const;
};

// Compares commits in turns, and writes each answer to a journal. A question that an interrupted command has
// answered is not measured again, so the same command finds its way back to where it was.
class CommitComparer {
public:
  // `question` is any text that differs between commands whose answers may differ.
  CommitComparer(RevisionSettings settings, AbPlan plan, const std::string& question);

  // Measures the states with these keys, or all selected ones if there are none. `effort` multiplies the time
  // after which a state is given up. Throws TimeIsUp or Interrupted.
  std::vector<StateChange> compare(const GitCommit& ref, const GitCommit& cmp,
                                   const std::set<std::string>& keys, double margin, unsigned effort = 1);
  // Deletes the journal, so that the next command measures afresh.
  void finish() const;

private:
  std::vector<StateChange> measure(const GitCommit& ref, const GitCommit& cmp, const AbPlan& plan);
  void read_journal();
  void write_journal() const;

  RevisionSettings settings_;
  AbPlan plan_;
  fs::path journal_;
  std::map<std::string, std::vector<StateChange>> answers_;
  std::map<std::string, std::unique_ptr<AbSide>>
      sides_;  // It keeps the last two commits open, by their hashes.
};

}  // namespace tunedb
