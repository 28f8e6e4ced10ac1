#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/counters.hpp"

// Numbers and units as profilers and spreadsheets write them, in any locale.
namespace tunedb::profiler {

// A metric and the unit that a file gives it. The metric is null if the roofline has no use for it.
struct LabelledMetric {
  const Metric* metric = nullptr;
  std::string unit;
};

// Reads "name" or "name [unit]". The label's own unit wins over `unit`.
LabelledMetric metric_labelled(std::string_view label, std::string_view unit = "");

bool is_cycle_unit(std::string_view unit);

// Throws Error, without a place, if the unit is unknown or does not suit the metric.
double in_base_unit(double value, const Metric& metric, std::string_view unit);

// The decimal marks that a file's numbers show beyond doubt.
struct DecimalMarks {
  bool point = false;
  bool comma = false;

  void see(std::string_view cell);
};

// `mark` is the file's decimal mark, or 0 if nothing shows it. Throws Error, without a place.
double number_in(std::string_view cell, char mark);

// Nsight Compute follows a total with its instances, as in "36 (32; 4)", or with their count, as in "36 {2}".
std::string_view without_instances(std::string_view cell);

// A metric's value in its base unit; none for "n/a". `mark` is the file's decimal mark, or 0 if nothing shows
// it. Throws Error, without a place.
std::optional<double> metric_value(const Metric& metric, std::string_view cell, std::string_view unit,
                                   char mark);

std::optional<size_t> whole_count(std::string_view cell);

// Whether a spreadsheet has cut it to a few digits, as in 9.61E+10.
bool looks_rounded(std::string_view cell);

}  // namespace tunedb::profiler
