#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "db/formats/profiler/numbers.hpp"

// Finds the metrics in any of the profilers' CSV layouts, among whatever else a program printed.
namespace tunedb::profiler {

inline constexpr std::string_view device_name_metric = "device__attribute_display_name";

// One metric of one kernel, as it is written.
struct Reading {
  size_t line = 0;
  size_t kernel = 0;
  const Metric* metric = nullptr;
  std::string value;
  std::string unit;
  size_t launches = 1;  // that the value is the mean of
};

// The cells of a profiler's file, before their numbers are read.
struct Tables {
  struct Kernel {
    std::string signature;  // empty in a two-column file
    std::string device;
  };

  std::vector<Kernel> kernels;
  std::vector<Reading> readings;
  DecimalMarks marks;
  bool has_header = false;
  std::map<std::pair<std::string, std::string>, size_t> index_of_kernel;

  // Finds the kernel or adds it. Throws Error, which starts with `line`, if there are too many.
  size_t add_kernel(Kernel kernel, size_t line);
  bool is_two_column() const { return !has_header && !readings.empty(); }
};

// Splits at any system's line ends.
std::vector<std::string_view> lines_of(std::string_view text);

// Finds nothing if that is not the file's separator. Throws Error, which starts with the line's number.
Tables scan_tables(std::string_view text, char separator);

// Reads what Nsight Compute's window exports when its table is transposed: a line for each metric, as
// "name [unit]", and a column for each launch. Returns none for any other layout or separator. Throws Error,
// which starts with the line's number.
std::optional<Tables> scan_window_export(std::string_view text, char separator);

}  // namespace tunedb::profiler
