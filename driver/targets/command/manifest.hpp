#pragma once

#include <mutex>

#include "driver/targets/declared/declared_benchmark.hpp"
#include "util/files.hpp"
#include "util/regex.hpp"

namespace tunedb {

inline constexpr const char* manifest_name = "tunedb.toml";

// How a metric is found in what a program prints.
struct MetricPattern {
  std::string name;
  std::string pattern;
  Regex regex;
  double scale = 1;  // What one of the printed unit is worth; for a time, in seconds.
  std::shared_ptr<std::once_flag> warning_of_no_match = std::make_shared<std::once_flag>();
};

// How a `run` command tells its states and its times.
enum class Protocol { plain, google_benchmark, nvbench };

// One [[benchmark]] of a manifest.
struct CommandBenchmark : DeclaredBenchmark {
  fs::path folder;  // The manifest's, in which the commands run.
  std::string build;
  std::string prepare;
  std::string run;
  std::string check;
  std::vector<std::string> outputs;  // The files that must agree with base's; "-" is what `run` prints.
  Protocol protocol = Protocol::plain;
  std::vector<MetricPattern> metrics;
};

// Throws Error, which names the line, the cause and the remedy.
std::vector<CommandBenchmark> parse_manifest(std::string_view text, const fs::path& file);
std::vector<CommandBenchmark> read_manifest(const fs::path& file);

// The number in each match, times the metric's scale. Throws Error if a match holds something else.
std::vector<double> printed_numbers(const MetricPattern& metric, std::string_view output);

// One line that shows the regex and the output that it was tried on.
std::string no_match_cause(const MetricPattern& metric, std::string_view output);

// The text without the lines that give a metric, since a time differs from run to run.
std::string without_metrics(const std::vector<MetricPattern>& metrics, std::string_view text);

}  // namespace tunedb
