#pragma once

#include <mutex>
#include <set>
#include <string>

#include "model/sweep.hpp"
#include "util/process.hpp"

namespace tunedb {

// Base or a variant in one state. Base has no `parameters`.
struct TracedRun {
  NamedValues parameters;
  State state;
};

// Chooses the runs that are traced, since each costs a run of its own. They are base's in every state, and
// one for each value of each parameter. Once a variant has read a file that base does not, they are all. Any
// thread may use it.
class TraceSchedule {
public:
  // Says whether a run is to be traced, and takes it to be so from now on.
  bool is_due(const TracedRun& run);
  // Takes the user's files that a traced run has read. One that failed may not have come to all of them, so
  // it is due once more, and its values are due in other variants.
  void add(const TracedRun& run, const std::set<std::string>& files, const Exit& exit);

private:
  std::mutex mutex_;
  std::set<std::string> traced_values_;
  std::set<std::string> traced_runs_;
  std::set<std::string> failed_runs_;
  std::set<std::string> files_of_base_;
  bool traces_every_run_ = false;
};

}  // namespace tunedb
