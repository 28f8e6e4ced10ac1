#include "db/formats/profiler/counter_file.hpp"

#include <algorithm>

#include "db/formats/profiler/tables.hpp"
#include "util/error.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_counter_bytes = size_t{256} << 20;

char decimal_mark_for(const profiler::Reading& reading, const profiler::DecimalMarks& marks, char separator) {
  if (marks.point != marks.comma) return marks.point ? '.' : ',';
  // Where commas part the cells, 410,000 is English and so is 12.375 ms. But a count of 1.024 is not.
  const bool is_english = contains(reading.value, ",") || reading.metric->counter == Counter::time;
  return !marks.point && separator == ',' && is_english ? '.' : 0;
}

std::vector<KernelCounters> named_kernels(const fs::path& path, const profiler::Tables& tables) {
  if (tables.is_two_column()) return {{.name = path.stem()}};
  std::vector<KernelCounters> kernels;
  std::map<std::pair<std::string, std::string>, size_t> overloads;
  for (const auto& kernel : tables.kernels) {
    kernels.push_back({KernelName(kernel.signature).name, kernel.device});
    ++overloads[{kernels.back().name, kernel.device}];
  }
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (overloads[{kernels[i].name, kernels[i].device}] == 1) continue;
    const KernelName full(tables.kernels[i].signature);
    kernels[i].name = tables.kernels[i].signature == full.name ? full.name : full.name + full.parameters;
  }
  return kernels;
}

// A duration in cycles is a count of them, if the file has the clock that turns those into a time.
void count_durations_in_cycles(profiler::Tables& tables) {
  const auto is_clock = [](const profiler::Reading& reading) {
    return reading.metric->counter == Counter::running_hertz;
  };
  if (std::ranges::none_of(tables.readings, is_clock)) return;
  for (profiler::Reading& reading : tables.readings) {
    if (reading.metric->counter == Counter::time && profiler::is_cycle_unit(reading.unit))
      reading.metric = metric_named("elapsed cycles");
  }
}

CounterFile averaged(const fs::path& path, const profiler::Tables& tables, char separator) {
  CounterFile file{path, named_kernels(path, tables), tables.is_two_column()};
  std::map<std::pair<size_t, const Metric*>, size_t> launches_seen;
  for (const profiler::Reading& reading : tables.readings) {
    const std::string_view name = reading.metric->name;
    try {
      const auto value = profiler::metric_value(*reading.metric, reading.value, reading.unit,
                                                decimal_mark_for(reading, tables.marks, separator));
      if (!value) continue;
      if (profiler::looks_rounded(reading.value))
        log::warn("{} has numbers that a spreadsheet may have rounded; the original is more exact",
                  file.path);
      KernelCounters& kernel = file.kernels[reading.kernel];
      double& mean = kernel.metrics[std::string(name)];
      size_t& seen = launches_seen[{reading.kernel, reading.metric}];
      if (file.is_two_column && seen > 0 && mean != *value)
        throw Error("it was given another value before; put each kernel in a file of its own");
      seen += reading.launches;
      mean += (*value - mean) * (static_cast<double>(reading.launches) / static_cast<double>(seen));
      if (!file.is_two_column) kernel.launches = std::max(kernel.launches, seen);
    } catch (const Error& cause) {
      throw Error("{}:{}: {}: {}", file.path, reading.line, name, cause.what());
    }
  }
  return file;
}

}  // namespace

bool is_nsight_report(const fs::path& path) {
  return path.extension() == ".ncu-rep" || path.extension() == ".ncu-repz";
}

CounterFile parse_counter_file(const fs::path& path, std::string_view text) {
  for (const char separator : {',', ';', '\t'}) {
    profiler::Tables tables;
    try {
      auto transposed = profiler::scan_window_export(text, separator);
      tables = transposed ? std::move(*transposed) : profiler::scan_tables(text, separator);
    } catch (const Error& cause) {
      throw Error("{}:{}", path.string(), cause.what());
    }
    count_durations_in_cycles(tables);
    if (!tables.kernels.empty()) return averaged(path, tables, separator);
    if (tables.has_header) throw Error("{} has a header but no kernel; profile again", path.string());
  }
  if (contains(text, "ERR_NVGPUCTRPERM"))
    throw Error("{} says that the profiler had no permission for counters; profile again as root",
                path.string());
  throw Error(
      "{} holds no profiler's table; give what `ncu --csv` or `nvprof --csv` wrote, with its header, or "
      "lines such as inst_executed,3750000",
      path.string());
}

CounterFile read_counter_file(const fs::path& path) {
  if (is_nsight_report(path)) {
    throw Error(
        "{0} is a report, which only ncu can read; put ncu on PATH, or export it with `ncu --import {0} "
        "--csv --page raw`",
        path.string());
  }
  return parse_counter_file(path, read_text(path, most_counter_bytes));
}

}  // namespace tunedb
