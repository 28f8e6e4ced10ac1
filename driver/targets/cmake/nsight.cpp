#include "driver/targets/cmake/nsight.hpp"

#include "db/formats/profiler/counter_file.hpp"
#include "driver/processes/diagnosis.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// ncu adds the ending, which is .ncu-repz in its newest releases.
constexpr const char* report_stem = "profile";

}  // namespace

Nsight::Nsight(const std::string& program, bool full_set)
    : program_(program.empty()          ? "ncu"
               : contains(program, "/") ? fs::absolute(program).string()
                                        : program),
      full_set_(full_set) {
  if (has_program(program_)) return;
  throw Error(
      "there is no program {}; install Nsight Compute, which comes with the CUDA toolkit, and put its "
      "ncu on PATH or name it with --ncu",
      program_);
}

Command Nsight::profiling(Command benchmark, bool only_marked) const {
  // Left to itself, ncu locks the clocks, and its times are then not those that tuning saw.
  std::vector<std::string> arguments = {program_,
                                        "--clock-control",
                                        "none",
                                        "--import-source",
                                        "yes",
                                        "--profile-from-start",
                                        only_marked ? "off" : "on",
                                        "--export",
                                        report_stem,
                                        "--metrics",
                                        join(nsight_metrics(), ",")};
  if (full_set_) {
    arguments.insert(arguments.end(), {"--set", "full"});
  } else {
    // --metrics alone collects no section, and the sources would have nothing to show.
    for (const char* section : {"SpeedOfLight", "LaunchStats", "Occupancy", "SourceCounters"})
      arguments.insert(arguments.end(), {"--section", section});
  }
  benchmark.arguments.insert(benchmark.arguments.begin(), arguments.begin(), arguments.end());
  return benchmark;
}

fs::path Nsight::report_in(const fs::path& folder) {
  for (const char* ending : {".ncu-rep", ".ncu-repz"}) {
    if (fs::path report = folder / (std::string(report_stem) + ending); fs::exists(report)) return report;
  }
  return {};
}

void Nsight::throw_if_unusable(const Exit& exit) {
  if (contains(exit.log, "ERR_NVGPUCTRPERM")) {
    throw MachineError(
        "ncu has no permission for the GPU's counters (ERR_NVGPUCTRPERM); run as root, in a container with "
        "--cap-add SYS_ADMIN, or have the nvidia module loaded with NVreg_RestrictProfilingToAdminUsers=0");
  }
  if (contains(exit.log, "driver resource was unavailable")) {
    throw MachineError(
        "another tool holds the GPU's counters; end it, or pause DCGM with `dcgmi profile --pause`");
  }
}

std::string Nsight::error_in(const Exit& exit) {
  constexpr std::string_view mark = "==ERROR== ";
  for (const std::string_view line : split(exit.log, '\n')) {
    // The benchmark's own last words say more than that it failed.
    if (line.starts_with(mark) && !contains(line, "The application returned an error code"))
      return one_line(trim(line.substr(mark.size())));
  }
  return "";
}

std::vector<KernelCounters> Nsight::counters_in(const fs::path& report) const {
  const Exit exit = run_process(
      {.arguments = {program_, "--import", report, "--csv", "--page", "raw", "--print-units", "base"},
       .environment = {"LC_ALL=C"},
       .timeout = 600,
       .keep_stdout = true});
  if (!exit.succeeded())
    throw Error("ncu cannot read {} ({}); open it with ncu-ui to see why", report.string(),
                run_failure_cause(exit));
  return parse_counter_file(report.string() + " as CSV", exit.output).kernels;
}

}  // namespace tunedb
