#include "model/metrics.hpp"

#include <algorithm>
#include <cmath>

#include "model/sweep.hpp"

namespace tunedb {

void Measurement::summarize_metrics(const MetricValues& observed) {
  Metrics typical;
  MetricRanges varied;
  for (const auto& [name, values] : observed) {
    if (values.empty()) continue;
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
      typical.emplace(name, unknown);
      continue;
    }
    typical.emplace(name, median(values));
    const auto [least, greatest] = std::ranges::minmax(values);
    if (least < greatest) varied.emplace(name, MetricRange{least, greatest});
  }
  metrics = typical.empty() ? nullptr : std::make_shared<const Metrics>(std::move(typical));
  ranges = varied.empty() ? nullptr : std::make_shared<const MetricRanges>(std::move(varied));
}

}  // namespace tunedb
