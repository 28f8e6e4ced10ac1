#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/sweep.hpp"

namespace tunedb {

// The metrics that ptxas reports. They follow from the build, so no run can change them.
inline constexpr std::string_view registers_metric = "registers";
inline constexpr std::string_view spills_metric = "spills";
inline constexpr std::string_view shared_memory_metric = "shared_memory";
inline bool is_from_compiler(std::string_view metric) {
  return metric == registers_metric || metric == spills_metric || metric == shared_memory_metric;
}

// A measurement's value under a name: its median time, one of its metrics, or a rate or the noise that `show`
// gives. None if it has no such value, and NaN if it reported one that is not a number.
std::optional<double> value_of(const Measurement& measurement, std::string_view metric);
// The names under which `value_of` finds something.
std::vector<std::string> metric_names_of(const Measurement& measurement);

// The metric by which variants are ranked or judged.
struct Objective {
  std::string metric{time_metric};
  std::optional<bool> is_stated_maximized;  // The user's word, which overrules the benchmark's.

  // Reads "error", "max:gflops" or "min:error". Throws UsageError.
  static Objective parse(std::string_view text);

  bool is_time() const { return metric == time_metric; }
  // Whether higher is better, as it is for a rate.
  bool is_maximized_in(const Sweep& sweep) const;
  // Its metric and its direction there, as in "time" or "max:gflops".
  std::string text_in(const Sweep& sweep) const { return is_maximized_in(sweep) ? "max:" + metric : metric; }
};

}  // namespace tunedb
