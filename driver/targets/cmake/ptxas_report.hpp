#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/sweep.hpp"
#include "util/process.hpp"

// What `nvcc -Xptxas -v` says of the kernels that it compiles.
namespace tunedb {

// What one kernel takes on one architecture.
struct KernelResources {
  std::string name;      // As it is mangled.
  int architecture = 0;  // 90 for sm_90 and sm_90a.
  double registers = 0;
  double spills = 0;  // The bytes of its spill stores and loads, and those of the functions that it calls.
  double shared_memory = 0;  // Its static bytes.
  bool is_certain = true;    // False if it may belong to another variant of its batch.
};
using PtxasReport = std::vector<KernelResources>;

// Has every nvcc below the command report. The request is in the environment, so the build's own flags and
// its fingerprint stay as they are.
void ask_for_ptxas_report(Command& command);
// Keeps all that the command prints as its output, since the middle of a long log is left out.
void keep_both_streams(Command& command);

bool is_of_ptxas_report(std::string_view line);
PtxasReport parse_ptxas_report(std::string_view text);
// The other lines of a compiler's output.
std::string without_ptxas_report(std::string_view text);

// The most that any kernel takes of each resource, in the code that a card of that architecture runs. A
// figure that depends on an uncertain kernel is left out.
Metrics resource_metrics(const PtxasReport& report, int architecture);

}  // namespace tunedb
