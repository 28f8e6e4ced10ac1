#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tunedb {

// Named numbers that a measurement carries besides its time, such as an error or a count of registers.
using Metrics = std::map<std::string, double, std::less<>>;

// Every value that each metric had, one for each turn or launch that reported it.
using MetricValues = std::map<std::string, std::vector<double>>;

// The extremes of a metric. Which of the two is the worst depends on what is required of it.
struct MetricRange {
  double least = 0;
  double greatest = 0;
};
using MetricRanges = std::map<std::string, MetricRange, std::less<>>;

// The name under which a measurement's own time stands among the metrics.
inline constexpr std::string_view time_metric = "time";

}  // namespace tunedb
