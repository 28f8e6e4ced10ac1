#pragma once

#include <mutex>
#include <set>
#include <string>

#include "model/value.hpp"

namespace tunedb {

// Chooses the runs that are traced, since each costs a run of its own. They are base's in every state, and
// one for each value of each parameter. Once a variant has read a file that base does not, they are all. Any
// thread may use it.
class TraceSchedule {
public:
  // Says whether a run is to be traced, and takes it to be so from now on. Base has no `parameters`.
  bool is_due(const NamedValues& parameters, const std::string& state);
  // Takes the user's files that a traced run has read.
  void add_run(bool is_base, const std::set<std::string>& files);

private:
  std::mutex mutex_;
  std::set<std::string> traced_;
  std::set<std::string> files_of_base_;
  bool traces_every_run_ = false;
};

}  // namespace tunedb
