#pragma once

#include <algorithm>

#include "driver/targets/command/manifest.hpp"
#include "driver/targets/command/shell_script.hpp"
#include "util/process.hpp"

namespace tunedb {

// The command that has the shell run a line in the manifest's folder. All that it prints goes to the log.
inline Command shell_line(const CommandBenchmark& benchmark, const std::string& line, double timeout) {
  return {.arguments = shell_arguments(line), .directory = benchmark.folder, .timeout = timeout};
}

// Adds the coordinates of a state or a workload, each under its axis's name without marks.
inline NamedValues with_coordinates(NamedValues values, const CommandBenchmark& benchmark,
                                    const Point& point) {
  for (const Coordinate& coordinate : point) {
    if (std::ranges::count(benchmark.axes, coordinate.axis, &Axis::name) > 0)
      values.emplace_back(unmarked(coordinate.axis), coordinate.plain_value());
  }
  return values;
}

}  // namespace tunedb
