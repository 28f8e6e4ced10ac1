#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "db/connection.hpp"
#include "db/reader.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// The table of one sub-benchmark in a database of CCCL's scripts.
struct CcclTable {
  std::string name;
  std::string subbench;
  uint64_t definition = 0;  // equal for tables that have the same columns
};

// Turns the rows of one benchmark's tables into sweeps. Rows that share `elapsed` came from one process.
class CcclRows {
public:
  explicit CcclRows(Connection& connection) : connection_(connection) {}

  // If it throws, the rows read so far are kept.
  void read(const CcclTable& table, const std::vector<std::string>& columns);
  std::vector<Sweep> finish();

private:
  // A sweep whose rows are still being read, with what finds its states and trials again.
  struct PartialSweep {
    Sweep sweep;
    std::unordered_map<std::string, uint32_t> state_by_cells;  // of the table being read
    std::vector<uint32_t> workload_of_state;
    std::unordered_map<std::string, Trial*> trial_by_key;
    Trial* last_trial = nullptr;
  };

  PartialSweep& sweep_for(const Rows& row);
  uint32_t state_for(const Rows& row, PartialSweep& partial);
  void add_state(PartialSweep& partial);
  Trial& trial_for(const Rows& row, PartialSweep& partial, uint32_t workload);
  void add_row(const Rows& row);

  Connection& connection_;
  std::deque<PartialSweep> sweeps_;
  std::map<std::array<std::string_view, 3>, PartialSweep*>
      sweep_by_origin_;                                       // By revision, device and toolkit.
  std::vector<Subbench> subbenches_;                          // with the values that each table holds
  std::vector<std::string_view> cells_;                       // the axis values of the row in hand
  std::vector<std::unordered_set<std::string>> values_seen_;  // on each axis of the table being read
  std::string key_;
};

// CCCL's `builds` and `runs` tables, which name a variant but neither its workload nor its device.
class CcclLogs {
public:
  void load(Connection& connection);
  // Adds build times to one benchmark's sweeps, and each failure that can only be of one place.
  void annotate(std::vector<Sweep>& sweeps) const;

private:
  struct Failure {
    Outcome outcome;
    std::string code;
    double elapsed;
  };
  struct Entry {
    double build_time = unknown;
    std::vector<Failure> failures;
  };

  void load_table(Connection& connection, const std::string& table);
  void add_failures(const std::vector<Sweep*>& sweeps) const;

  std::map<std::string, Entry> entries_;
};

// `cccl`, or `cub` before 2023-10.
std::string revision_column(const std::vector<std::string>& columns);
std::vector<std::string> columns_of(Connection& connection, const std::string& table);

// Reads each of the layouts that CCCL's scripts have written.
std::shared_ptr<Reader> read_cccl_database(std::shared_ptr<Connection> connection, OnDamage on_damage);

}  // namespace tunedb
