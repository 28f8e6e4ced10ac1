#include "driver/targets/cmake/profile_run.hpp"

#include <algorithm>

#include "db/formats/profiler/counter_file.hpp"
#include "db/stored_profiles.hpp"
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/cmake_target.hpp"
#include "driver/targets/nvbench/executable.hpp"
#include "driver/targets/nvbench/state_arguments.hpp"
#include "model/variant_header.hpp"
#include "util/error.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// ncu adds the ending, which is .ncu-repz in its newest releases.
constexpr const char* report_stem = "profile";

// An executable with line information, which is deleted with this.
struct ProfiledBuild {
  std::string variant;
  std::unique_ptr<TemporaryDirectory> folder;
  fs::path executable;
};

// Builds variants and runs them under Nsight Compute.
class ProfileRun {
public:
  ProfileRun(const PreparedBenchmark& prepared, const ProfilePlan& plan) : prepared_(prepared), plan_(plan) {}

  ProfiledBuild build(const std::optional<Variant>& variant, const Point& workload) {
    ProfiledBuild built{variant ? prepared_.space().label(*variant) : std::string(base_label),
                        cmake_.directory.new_folder()};
    log::status_line(fmt::format("building {}.{}", prepared_.name(), built.variant));
    std::optional<std::string> header;
    if (variant) header = variant_header(prepared_.space(), *variant, declared_, workload);
    const bool is_private = variant ? cmake_.builder.builds_side_by_side() : cmake_.directory.uses_ninja();
    if (!is_private) {
      log::warn(
          "tunedb cannot add -lineinfo in this build directory; for sources in the report, put it in "
          "CMAKE_CUDA_FLAGS, or configure with Ninja");
    }
    Command command = cmake_.builder.command(header, built.folder->path(), true);
    command.timeout = prepared_.options.build_timeout.value_or(INFINITY);
    if (!is_private) cmake_.directory.lock().lock("waiting for another tunedb to finish its build");
    const Exit exit = run_process(command);
    cmake_.directory.lock().unlock();
    if (!exit.succeeded()) {
      throw_if_disk_is_full(exit, built.folder->path());
      throw Error("{}.{} does not build: {}; choose another with --variant", prepared_.name(), built.variant,
                  build_failure_cause(exit));
    }
    cmake_.builder.require_same_sources();
    built.executable = cmake_.builder.executable(built.folder->path(), !variant);
    return built;
  }

  void profile(const ProfiledBuild& built, const State& state) {
    Profile profile{declared_[state.subbench].name, state.point, built.variant};
    const std::string name =
        fmt::format("{} {}", title_of(prepared_.name() + '.' + profile.subbench, state.point), built.variant);
    require_selectable(state);
    log::note("profiling {}", name);
    const auto folder = cmake_.directory.new_folder();
    Invocation invocation{
        built.executable, folder->path(), prepared_.cards.front(), prepared_.options.benchmark_arguments,
        &declared_,       {state}};
    invocation.user_arguments.emplace_back("--profile");
    if (!measure(invocation, name, profile)) return;
    if (Nsight::report_in(folder->path()).empty() && std::exchange(only_marked_, false)) {
      log::note(
          "{} does not call cudaProfilerStart, so its set-up kernels are profiled too; --kernel picks among "
          "them",
          prepared_.name());
      if (!measure(invocation, name, profile)) return;
    }
    const fs::path report = Nsight::report_in(folder->path());
    if (report.empty()) throw Error("ncu saw no kernel in {}; profile a state that launches one", name);
    profile.finished = wall_clock();
    profile.report = keep(report, profile);
    profile.kernels = plan_.nsight.counters_in(profile.report);
    plan_.store.add(prepared_.recorder.sweep(0), profile);
    plan_.on_profile(prepared_.recorder.sweep(0), profile);
  }

private:
  // The launches of several states would be averaged as one.
  void require_selectable(const State& state) const {
    const std::vector<std::string> arguments = state_arguments(declared_, {state});
    for (const Axis& axis : declared_[state.subbench].axes) {
      const auto selects = [&](const std::string& argument) {
        return argument.starts_with(axis.name + '=') || argument.starts_with(axis.name + "[pow2]=");
      };
      if (axis.values.size() <= 1 || std::ranges::any_of(arguments, selects)) continue;
      throw Error(
          "NVBench's -a cannot select {} alone; leave commas, colons and brackets out of the values of {}",
          describe(state.point), axis.name);
    }
  }

  // False if the benchmark skips the state.
  bool measure(const Invocation& invocation, const std::string& name, Profile& profile) const {
    Command command = plan_.nsight.profiling(invocation.command(), only_marked_);
    command.timeout = prepared_.options.run_timeout.value_or(INFINITY);
    profile.command =
        replace_all(shell_command(command.arguments), invocation.executable.parent_path().string() + '/', "");
    CardLock card(prepared_.cards.front().device);
    card.lock();
    const Exit exit = run_process(command);
    Nsight::throw_if_unusable(exit);
    if (const std::string error = Nsight::error_in(exit); !error.empty())
      throw Error("ncu failed on {}: {}; check that this Nsight Compute supports the GPU and its driver",
                  name, error);
    const Trial trial = invocation.record_after(exit).trial;
    if (is_failure(trial.outcome)) {
      throw_if_disk_is_full(exit, invocation.folder);
      throw Error("{} failed under ncu: {}; see whether `tunedb run` can measure it", name, trial.message);
    }
    if (!trial.skips.empty()) log::warn("{} is skipped: {}", name, one_line(trial.skips.front().reason));
    return trial.skips.empty();
  }

  fs::path keep(const fs::path& report, const Profile& profile) const {
    const std::string name = as_word((prepared_.name() + '.' + profile.variant).substr(0, 200), ".-");
    fs::path kept = fs::absolute(plan_.reports).lexically_normal() /
                    fmt::format("{}.{}{}", name, digest_of(prepared_.recorder.sweep(0), profile).substr(0, 8),
                                report.extension().string());
    std::error_code failure;
    fs::create_directories(plan_.reports, failure);
    if (!failure) fs::copy_file(report, kept, failure);
    if (failure)
      throw MachineError("cannot keep {}: {}; name another folder with --output-dir", kept.string(),
                         failure.message());
    return kept;
  }

  const PreparedBenchmark& prepared_;
  const ProfilePlan& plan_;
  CmakeBenchmark& cmake_ = dynamic_cast<CmakeBenchmark&>(prepared_.target);
  const std::vector<Subbench>& declared_ = cmake_.description.subbenches;
  bool only_marked_ = true;
};

void log_failure_of(const std::function<void()>& work) {
  if (const auto failure = failure_of(work)) log::error("{}", *failure);
}

}  // namespace

Nsight::Nsight(const std::string& program, bool full_set)
    : program_(program.empty()          ? "ncu"
               : contains(program, "/") ? fs::absolute(program).string()
                                        : program),
      full_set_(full_set) {
  if (has_program(program_)) return;
  throw Error(
      "there is no program {}; install Nsight Compute, which comes with the CUDA toolkit, and put its ncu on "
      "PATH or name it with --ncu",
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
    // The benchmark's own last line says more than that it failed.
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

void run_profiles(const PreparedBenchmark& prepared, const ProfilePlan& plan) {
  if (prepared.cards.front().device.is_cpu)
    throw Error("{} runs on the CPU, which Nsight Compute cannot profile; choose a CUDA benchmark with -R",
                prepared.name());
  size_t states = 0;
  for (const WorkloadResults& results : prepared.recorder.workloads())
    states += results.workload().states.size();
  if (states > plan.most_states) {
    throw UsageError(
        "{} has {} selected, and each takes a run of ncu; narrow them with -b and -a, or raise --max-states "
        "from {}",
        prepared.name(), count_of(states, "state"), plan.most_states);
  }
  ProfileRun run(prepared, plan);
  const ProfiledBuild base = run.build(std::nullopt, {});
  for (const WorkloadResults& results : prepared.recorder.workloads()) {
    const Workload& workload = results.workload();
    const auto profile_states = [&](const ProfiledBuild& built) {
      for (const State& state : workload.states) log_failure_of([&] { run.profile(built, state); });
    };
    const std::vector<Variant> variants = plan.choose(results);
    profile_states(base);
    for (const Variant& variant : variants)
      log_failure_of([&] { profile_states(run.build(variant, workload.point)); });
  }
  log::status_line("");
}

}  // namespace tunedb
