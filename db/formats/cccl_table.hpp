#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "db/rows.hpp"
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
  struct Growing {
    Sweep sweep;
    std::unordered_map<std::string, uint32_t> state_by_cells;  // of the table being read
    std::vector<uint32_t> workload_of_state;
    std::unordered_map<std::string, Trial*> trial_by_key;
    Trial* last_trial = nullptr;
  };

  Growing& sweep_for(const Rows& row);
  uint32_t state_for(const Rows& row, Growing& growing);
  void add_state(Growing& growing);
  Trial& trial_for(const Rows& row, Growing& growing, uint32_t workload);
  void add_row(const Rows& row);

  Connection& connection_;
  std::deque<Growing> sweeps_;
  std::map<std::array<std::string_view, 3>, Growing*> sweep_by_origin_;  // By revision, device and toolkit.
  std::vector<Subbench> subbenches_;                          // with the values that each table holds
  std::vector<std::string_view> cells_;                       // the axis values of the row in hand
  std::vector<std::unordered_set<std::string>> values_seen_;  // on each axis of the table being read
  std::string key_;
};

}  // namespace tunedb
