#include "driver/targets/cmake/cmake_target.hpp"

#include <algorithm>

#include "driver/processes/diagnosis.hpp"
#include "driver/search/allowed.hpp"
#include "driver/targets/cmake/cccl/vector_check.hpp"
#include "driver/targets/cmake/device_code.hpp"
#include "driver/targets/cmake/process_runner.hpp"
#include "driver/targets/cmake/registry.hpp"
#include "driver/targets/cmake/samplers.hpp"
#include "util/log.hpp"
#include "util/machine.hpp"
#include "util/ranges.hpp"
#include "util/shell.hpp"

namespace tunedb {

CmakeBenchmark::CmakeBenchmark(BuildDirectory& build_directory, Sweep named, const MeasuringOptions& options,
                               const PrivateBase* base)
    : TargetBenchmark(build_directory.path()),
      directory(build_directory),
      builder(base != nullptr ? Builder(directory, named, *base)
                              : Builder(directory, named.benchmark, *named.space, options.jobs)),
      jobs_(options.jobs) {
  description = std::move(named);
  description.has_cccl_score = true;
  description.base_build_time = builder.known_base_build_time();
  description.arguments = shell_command(options.benchmark_arguments);
  if (builder.fingerprint()) builder.fingerprint()->add_to(dependencies);
  dependencies.add_arguments(options.benchmark_arguments);
  dependencies.ignore([root = fs::canonical(directory.path())](const fs::path& file) {
    return is_within(file, root / ".tunedb") || (is_within(file, root) && file.extension() == ".base");
  });
  // This comes first, since without code for the card, NVBench cannot even list its benchmarks.
  require_machine_code(builder.base_executable(), builder.folder_of_base_objects(),
                       wanted_cuda_cards(options.devices));
  BenchmarkListing listing = list_benchmark(builder.base_executable(), options.devices);
  description.subbenches = std::move(listing.subbenches);
  if (options.wants_batch_times && listing.takes_turns)
    log::warn("{} has tunedb's harness, which times no launches back to back, so --batch-times does nothing",
              description.benchmark);
  if (options.wants_batch_times && !listing.takes_turns) add_batch_time_subbenches(description.subbenches);
  cards = std::move(listing.cards);

  is_of_cccl_ = contains(dependencies.files_read(), "nvbench_helper.cuh", &fs::path::filename);

  const bool is_for_cpu = cards.front().device.is_cpu;
  compiler_.emplace(directory, builder, events_.pool, description, is_for_cpu, listing.takes_turns);
  context_.emplace(RunContext{directory, builder, *compiler_, events_, dependencies, description.subbenches,
                              options.benchmark_arguments,
                              options.builds_variants && !description.space->parameters.empty()});
  if (is_for_cpu && listing.takes_turns) {
    runner_ = std::make_unique<HarnessRunner>(*context_);
  } else {
    runner_ = std::make_unique<ProcessRunner>(*context_, !options.wants_batch_times && !listing.takes_turns);
  }
}

std::string CmakeBenchmark::program_key(const Point& workload, const Variant& variant) {
  if (!is_of_cccl_ || !builder.builds_side_by_side()) return "";
  if (!equal_policies_) equal_policies_.emplace(directory, description, cards.front().device.architecture);
  return equal_policies_->key_of(workload, variant);
}

std::vector<OutputVerdict> CmakeBenchmark::check_outputs(const Workload& workload,
                                                         const std::vector<Variant>& variants,
                                                         const Card& card) {
  if (!is_of_cccl_ || !builder.builds_side_by_side()) return {};
  return check_device_vectors(*context_, *this, workload, variants, card, jobs_);
}

KernelDigests CmakeBenchmark::kernels_of(const Runnable& program) {
  try {
    return kernel_digests_in(context_->executable_of(program));
  } catch (const Error& cause) {
    log::warn("the kernels of {} are not compared, because {}", description.benchmark, cause.what());
    return {};
  }
}

Exit CmakeTarget::build_bases(std::span<const std::string> benchmarks) {
  std::vector<std::string> targets(benchmarks.begin(), benchmarks.end());
  for (std::string& target : targets) target += ".base";
  log::status_line("building " + targets.front() + (targets.size() > 1 ? " and others" : ""));
  return directory_.build(targets, options_.jobs);
}

std::unique_ptr<TargetBenchmark> CmakeTarget::open(const std::string& benchmark) {
  const Exit exit = build_bases({&benchmark, 1});
  // Building runs CMake again after an edit, which rewrites the registry.
  const Registry registry(directory_.path());
  Sweep named{.benchmark = benchmark, .toolkit = registry.toolkit, .revision = registry.revision};
  if (!exit.succeeded()) throw base_build_error(named, exit, directory_.path());
  named.space = registry.space(benchmark);
  allowed_variants(*named.space);  // This refuses a bad condition before it is stored.
  return std::make_unique<CmakeBenchmark>(directory_, std::move(named), options_);
}

void CmakeTarget::prepare_for_tasks(std::span<const std::string> benchmarks, const fs::path& folder) {
  if (!fs::exists(directory_.path() / "build.ninja"))
    throw Error("tasks can share a build directory only with Ninja; configure it with -G Ninja");
  if (const Exit exit = build_bases(benchmarks); !exit.succeeded())
    throw Error("a base does not build: {}; mend that, or narrow -R", build_failure_cause(exit));
  const Registry registry(directory_.path());
  directory_.answers.record_in(folder);
  for (const std::string& benchmark : benchmarks) {
    const Space space = registry.space(benchmark);
    Builder builder(directory_, benchmark, space, options_.jobs);
    if (space.parameters.empty() || builder.builds_side_by_side()) continue;
    if (is_on_network(directory_.path())) {
      throw Error(
          "tasks would overwrite each other's variants of {}; configure it so that they are built side by "
          "side",
          benchmark);
    }
    // On one machine, the tasks can take turns with Ninja.
    fs::remove_all(folder);
    return;
  }
}

}  // namespace tunedb
