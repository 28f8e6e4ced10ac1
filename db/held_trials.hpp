#pragma once

#include <set>

#include "db/connection.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// The text that all parts of a trial have in common, whichever of its states a filter kept.
std::string identity_of(const Sweep& sweep, const Trial& trial);

// Whether a trial is a failed process, which its run time alone tells from others. Its digest also covers the
// build time, which CCCL's layout does not keep for each workload.
inline bool is_known_by_identity(const Trial& trial) {
  return trial.measurements.empty() && known(trial.run_time);
}

// Tells whether recorded measurements of the same identity are of one given trial. They are if they share a
// state with it, and every shared state has the same time.
class TrialLikeness {
public:
  enum class Match { not_shared, same, different };

  // The trial must outlive this.
  TrialLikeness(const Sweep& sweep, const Trial& trial);

  Match compare(const std::string& state_key, double center, double mean) const;

private:
  std::unordered_map<std::string, const Measurement*> by_state_;
  bool has_run_time_;
};

// What a database holds of a trial that is found in another file.
struct StoredPart {
  int64_t sweep = 0;
  int64_t trial = 0;             // The row that holds it, or its first part; 0 if none does.
  std::set<std::string> states;  // The keys of the states that are stored, as measured or as skipped.
};

// Finds the trials of one imported file in a database, also where either side has only some of their states.
// It works inside its caller's transaction.
class HeldTrials {
public:
  explicit HeldTrials(Connection& connection) : connection_(connection) {}

  StoredPart find(const Sweep& sweep, const Trial& trial, const std::string& digest);

private:
  // The ids of a sweep, and of one of its trials.
  using TrialPlace = std::pair<int64_t, int64_t>;

  void load_revision(const Sweep& sweep);
  const std::string& key_of_state(int64_t id);
  bool is_part(int64_t stored, const TrialLikeness& likeness);

  Connection& connection_;
  SQLite::Statement by_digest_ = connection_.prepare("SELECT sweep, id FROM trial WHERE digest = ?");
  SQLite::Statement of_revision_ = connection_.prepare(
      "SELECT w.id, t.id, t.variant, t.workload, t.run_time FROM sweep w JOIN trial t ON t.sweep = w.id "
      "WHERE (w.benchmark, w.toolkit, w.revision, w.device) = (?, ?, ?, ?)");
  SQLite::Statement times_ =
      connection_.prepare("SELECT state, center, mean FROM measurement WHERE trial = ?");
  SQLite::Statement states_ = connection_.prepare(
      "SELECT state FROM measurement WHERE trial = ?1 UNION ALL SELECT state FROM skip WHERE trial = ?1");
  SQLite::Statement state_ = connection_.prepare(
      "SELECT b.name, s.axes FROM state s JOIN subbench b ON b.id = s.subbench WHERE s.id = ?");
  std::set<std::array<std::string, 4>> loaded_revisions_;
  std::unordered_map<std::string, std::vector<TrialPlace>> by_identity_;
  std::unordered_map<int64_t, std::string> state_keys_;
};

}  // namespace tunedb
