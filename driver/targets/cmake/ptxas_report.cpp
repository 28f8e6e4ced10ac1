#include "driver/targets/cmake/ptxas_report.hpp"

#include <algorithm>

#include "model/goal.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// The number in a part such as "48 bytes smem" or "Used 32 registers"; 0 if the line has none.
double number_before(std::string_view line, std::string_view unit) {
  const size_t end = line.find(unit);
  if (end == std::string_view::npos) return 0;
  const std::string_view before = line.substr(0, end);
  return parse_real(before.substr(before.rfind(' ') + 1)).value_or(0);
}

int architecture_named(std::string_view name) {
  name.remove_prefix(name.find('_') + 1);
  return static_cast<int>(parse_integer(name.substr(0, name.find_first_not_of("0123456789"))).value_or(0));
}

}  // namespace

void ask_for_ptxas_report(Command& command) {
  command.environment.push_back("NVCC_APPEND_FLAGS=" + environment("NVCC_APPEND_FLAGS") + " -Xptxas -v");
}

void keep_both_streams(Command& command) {
  command.arguments.insert(command.arguments.begin(), {"/bin/sh", "-c", R"(exec "$@" 2>&1)", "sh"});
  command.keep_stdout = true;
}

bool is_of_ptxas_report(std::string_view line) {
  return line.starts_with("ptxas info") || (line.starts_with("    ") && line.ends_with(" bytes spill loads"));
}

PtxasReport parse_ptxas_report(std::string_view text) {
  PtxasReport report;
  for (const std::string_view line : split(text, '\n')) {
    if (!is_of_ptxas_report(line)) continue;
    const std::vector<std::string_view> quoted = split(line, '\'');
    if (contains(line, ": Compiling entry function '") && quoted.size() >= 4) {
      report.push_back({std::string(quoted[1]), architecture_named(quoted[3])});
    } else if (!report.empty()) {
      // The functions that a kernel calls follow it.
      KernelResources& kernel = report.back();
      kernel.spills += number_before(line, " bytes spill stores") + number_before(line, " bytes spill loads");
      if (!contains(line, ": Used ")) continue;
      kernel.registers = number_before(line, " registers");
      kernel.shared_memory = number_before(line, " bytes smem");
    }
  }
  return report;
}

std::string without_ptxas_report(std::string_view text) {
  std::string rest;
  for (const std::string_view line : split(text, '\n')) {
    if (!is_of_ptxas_report(line)) rest.append(line) += '\n';
  }
  if (!rest.empty()) rest.pop_back();
  return rest;
}

Metrics resource_metrics(const PtxasReport& report, int architecture) {
  // A card runs the newest code of its own generation that is not newer than itself.
  int chosen = 0;
  for (const KernelResources& kernel : report) {
    if (kernel.architecture / 10 == architecture / 10 && kernel.architecture <= architecture)
      chosen = std::max(chosen, kernel.architecture);
  }
  Metrics metrics;
  for (const auto& [name, field] : {std::pair(registers_metric, &KernelResources::registers),
                                    {spills_metric, &KernelResources::spills},
                                    {shared_memory_metric, &KernelResources::shared_memory}}) {
    double certain = -1;
    double possible = -1;
    for (const KernelResources& kernel : report) {
      if (kernel.architecture != chosen) continue;
      possible = std::max(possible, kernel.*field);
      if (kernel.is_certain) certain = std::max(certain, kernel.*field);
    }
    if (certain >= 0 && certain == possible) metrics.emplace(name, certain);
  }
  return metrics;
}

}  // namespace tunedb
