#pragma once

#include <map>

#include "driver/targets/nvbench/executable.hpp"

namespace tunedb {

// The order in which the members of a batch run in one process: state after state, and in each state one
// member after another, with base's copy in between.
class BatchTurns {
public:
  // Members are known by their places in the batch.
  BatchTurns(const std::vector<Subbench>& declared, const std::vector<size_t>& members,
             std::optional<size_t> base, bool base_wanders);

  // The sub-benchmarks under one member's names, and under every member's.
  const std::vector<Subbench>& declared_by(size_t member) const { return declared_.at(member); }
  std::vector<Subbench> declared_by_all() const;
  // The -b and -a arguments.
  std::vector<std::string> selection(const std::vector<State>& states) const;

  // Gives each of a member's measurements the time of the nearest turns of base, and its trial base's spread.
  void pair_with_base(const ResultFile& file, const std::vector<State>& states, size_t member,
                      Trial& trial) const;
  // The median of base's turns in each state. Throws Error if one of them failed.
  std::vector<double> base_times(const ResultFile& file, const std::vector<State>& states) const;

private:
  const std::vector<size_t>& places_in(const ResultFile& file, size_t member, const State& state) const;
  double time_at(const ResultFile& file, size_t place) const;

  std::vector<size_t> order_;
  std::optional<size_t> base_;
  std::map<size_t, std::vector<Subbench>> declared_;
  mutable std::map<size_t, double> times_;  // By place in the result file.
};

}  // namespace tunedb
