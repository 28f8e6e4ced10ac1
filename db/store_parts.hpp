#pragma once

#include <map>
#include <unordered_map>

#include "db/connection.hpp"
#include "db/reader.hpp"
#include "model/run.hpp"
#include "model/sweep.hpp"

// The parts that a Store is made of. No other folder includes this.
namespace tunedb {

// Makes an empty database ours, migrates an older one, and refuses anything else.
void prepare_for_writing(Connection& connection);
// Takes a connection that reads a tunedb database. If that is of an earlier format, gives one to a temporary,
// migrated copy; otherwise the same.
std::shared_ptr<Connection> in_present_format(std::shared_ptr<Connection> connection);
// Makes it one file again, unless another process still has it open.
void leave_wal_mode(Connection& connection) noexcept;

// Reads tunedb's layout, in the present format.
std::shared_ptr<Reader> read_store(std::shared_ptr<Connection> connection, OnDamage on_damage);
// Fetches the samples and notes of sweeps in that layout.
std::shared_ptr<const Source> store_source(std::shared_ptr<Connection> connection);

// Writes the table of runs, inside its caller's transaction.
class RunWriter {
public:
  explicit RunWriter(Connection& connection) : connection_(connection) {}

  // The number of a run, which is added if need be. One that names no driver takes this one.
  int64_t number_of(const RunRecord& run, const std::string& driver);
  // Sets the note of the run with this key, unless it has a later one.
  void update_note(const RunRecord& run);

private:
  Connection& connection_;
  SQLite::Statement find_ = connection_.prepare("SELECT id, driver FROM run WHERE key = ?");
  SQLite::Statement set_note_ =
      connection_.prepare("UPDATE run SET note = ?2, noted = ?3 WHERE key = ?1 AND noted < ?3");
};

// Throws Error if the database has no run of that number.
RunRecord read_run(Connection& connection, int64_t number);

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
      "INSERT INTO state (subbench, axes, workload, weight, ordinal) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO "
      "UPDATE SET weight = weight RETURNING id");
  SQLite::Statement insert_maximized_ =
      connection_.prepare("INSERT OR IGNORE INTO maximized_metric (sweep, name) VALUES (?, ?)");
  std::map<std::pair<int64_t, std::string>, StoredSubbench> subbenches_;
  std::unordered_map<std::string, int64_t> state_ids_;
};

}  // namespace tunedb
