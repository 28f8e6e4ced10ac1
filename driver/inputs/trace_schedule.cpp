#include "driver/inputs/trace_schedule.hpp"

#include <algorithm>

namespace tunedb {

bool TraceSchedule::is_due(const NamedValues& parameters, const std::string& state) {
  const std::scoped_lock lock(mutex_);
  std::string run = state + '\n';
  bool has_new_value = false;
  for (const auto& [name, value] : parameters) {
    const std::string setting = name + '=' + text_of(value);
    has_new_value = traced_.insert(setting).second || has_new_value;
    run.append(setting) += '\n';
  }
  return (has_new_value || parameters.empty() || traces_every_run_) && traced_.insert(run).second;
}

void TraceSchedule::add_run(bool is_base, const std::set<std::string>& files) {
  const std::scoped_lock lock(mutex_);
  if (is_base) files_of_base_.insert(files.begin(), files.end());
  traces_every_run_ = traces_every_run_ || !std::ranges::includes(files_of_base_, files);
}

}  // namespace tunedb
