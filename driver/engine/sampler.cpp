#include "driver/engine/sampler.hpp"

#include "util/ranges.hpp"

namespace tunedb {

void Turn::add_metrics(const Metrics& values) {
  for (const auto& [name, value] : values) metrics[name].push_back(value);
}

void Turn::append(const Turn& later) {
  tunedb::append(times, later.times);
  for (const auto& [name, values] : later.metrics)
    metrics[name].insert(metrics[name].end(), values.begin(), values.end());
  maximized.insert(later.maximized.begin(), later.maximized.end());
  if (known(later.summary.mean)) summary = later.summary;
  if (later.skip_reason) skip_reason = later.skip_reason;
  if (later.has_enough) has_enough = later.has_enough;
  if (later.check_note.empty()) return;
  checked = later.checked;
  check_note = later.check_note;
}

TurnFailure TurnFailure::of_wrong_output(const std::string& cause) {
  TurnFailure failure(cause);
  failure.is_wrong_output = true;
  return failure;
}

}  // namespace tunedb
