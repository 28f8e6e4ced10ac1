#include "analysis/metric_names.hpp"

#include "model/goal.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {

void MetricNameCheck::see(const Trial& trial) {
  for (const Measurement& measurement : trial.measurements) {
    if (has_seen_all()) return;
    for (std::string& name : metric_names_of(measurement)) {
      unseen_.erase(name);
      seen_.insert(std::move(name));
    }
  }
}

void MetricNameCheck::conclude(std::string_view whose) const {
  if (has_seen_all() || seen_.empty()) return;
  const std::vector<std::string> names(seen_.begin(), seen_.end());
  const std::string& lacking = *unseen_.begin();
  throw UsageError("{} has the metric '{}'; {}there are {}", whose, one_line(lacking),
                   one_line(likely_meant(lacking, names)), one_line(join(names, ", "), 600));
}

}  // namespace tunedb
