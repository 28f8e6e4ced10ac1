#include "driver/inputs/trace_schedule.hpp"

#include <algorithm>

namespace tunedb {
namespace {

std::string key_of_value(const NamedValues::value_type& named) {
  return named.first + '=' + text_of(named.second);
}

std::string key_of_run(const TracedRun& run) {
  std::string key = state_key(std::to_string(run.state.subbench), run.state.point);
  for (const auto& named : run.parameters) (key += '\n') += key_of_value(named);
  return key;
}

}  // namespace

bool TraceSchedule::is_due(const TracedRun& run) {
  const std::scoped_lock lock(mutex_);
  const auto is_new = [&](const auto& named) { return !traced_values_.contains(key_of_value(named)); };
  const bool is_wanted =
      run.parameters.empty() || traces_every_run_ || std::ranges::any_of(run.parameters, is_new);
  if (!is_wanted || !traced_runs_.insert(key_of_run(run)).second) return false;
  for (const auto& named : run.parameters) traced_values_.insert(key_of_value(named));
  return true;
}

void TraceSchedule::add(const TracedRun& run, const std::set<std::string>& files, const Exit& exit) {
  const std::scoped_lock lock(mutex_);
  if (run.parameters.empty()) files_of_base_.insert(files.begin(), files.end());
  traces_every_run_ = traces_every_run_ || !std::ranges::includes(files_of_base_, files);
  if (exit.succeeded()) return;
  for (const auto& named : run.parameters) traced_values_.erase(key_of_value(named));
  if (!exit.timed_out && failed_runs_.insert(key_of_run(run)).second) traced_runs_.erase(key_of_run(run));
}

}  // namespace tunedb
