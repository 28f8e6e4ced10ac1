#pragma once

#include <map>
#include <unordered_map>

#include "db/connection.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// Writes the tables sweep, subbench and state, inside its caller's transaction.
class SweepWriter {
public:
  explicit SweepWriter(Connection& connection) : connection_(connection) {}

  void save(Sweep& sweep);
  // The row of a state of a saved sweep, which is added if need be.
  int64_t state_id(const Sweep& sweep, uint32_t state);
  // After a rollback, the rows that it remembers may be gone.
  void forget();

private:
  struct StoredSubbench {
    int64_t id = 0;
    Subbench subbench;
  };

  int64_t find_or_insert(const Sweep& sweep);
  void relabel(Sweep& sweep);
  void save_subbench(const Sweep& sweep, const Subbench& subbench);
  void save_removed_states(const Sweep& sweep);
  void reweigh_states(const StoredSubbench& stored);

  Connection& connection_;
  SQLite::Statement upsert_state_ = connection_.prepare(
      "INSERT INTO state (subbench, axes, workload, weight, ordinal) VALUES (?, ?, ?, ?, ?) "
      "ON CONFLICT DO UPDATE SET weight = weight RETURNING id");
  SQLite::Statement insert_maximized_ =
      connection_.prepare("INSERT OR IGNORE INTO maximized_metric (sweep, name) VALUES (?, ?)");
  std::map<std::pair<int64_t, std::string>, StoredSubbench> subbenches_;
  std::unordered_map<std::string, int64_t> state_ids_;
};

}  // namespace tunedb
