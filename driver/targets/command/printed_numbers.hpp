#pragma once

#include "driver/targets/command/manifest.hpp"

// Finding a manifest's metrics in what a program prints.
namespace tunedb {

// The number in each match, times the metric's scale. Throws Error if a match holds something else.
std::vector<double> printed_numbers(const MetricPattern& metric, std::string_view output);

// One line that shows the regex and the output that it was tried on.
std::string no_match_cause(const MetricPattern& metric, std::string_view output);

// The text without the lines that give a metric, since a time differs from run to run.
std::string without_metrics(const std::vector<MetricPattern>& metrics, std::string_view text);

}  // namespace tunedb
