#include "driver/targets/cmake/cccl/selective_target.hpp"

#include <algorithm>

#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/cmake_target.hpp"
#include "driver/targets/cmake/registry.hpp"
#include "model/variant_header.hpp"
#include "util/text.hpp"

namespace tunedb {

bool SelectiveTarget::suits(const fs::path& directory, const std::vector<std::string>& changed_files) {
  const auto changes_the_build = [](const std::string& file) {
    return contains(lowercase(file), "cmake") || contains(file, "nvbench_helper");
  };
  return fs::exists(directory / "build.ninja") && std::ranges::none_of(changed_files, changes_the_build) &&
         contains(read_file(directory / "build.ninja"), "nvbench_helper.cu");
}

// An edit of CUB would have Ninja build the helper again, so it is asked only for what is missing or was
// edited itself.
void SelectiveTarget::build_libraries(const std::string& benchmark) {
  const Recipe recipe = directory_.recipe(benchmark + ".base");
  if (!recipe.is_separable() || recipe.compiles().size() != 1)
    throw Error(
        "{} is not compiled from one source by plain commands; give --setup a command that configures CCCL",
        benchmark);
  const fs::path& root = directory_.path();
  const auto is_stale = [&](const CompileStep& step) {
    std::error_code absent;
    const fs::path source = root / step.source;
    const auto edited = std::max(fs::last_write_time(source, absent),
                                 fs::last_write_time(fs::path(source).replace_extension(".cuh"), absent));
    return fs::last_write_time(root / step.object, absent) < edited;
  };
  std::vector<std::string> libraries;
  std::ranges::copy_if(recipe.link_words(), std::back_inserter(libraries), [&](const std::string& word) {
    const bool is_library = word.ends_with(".o") || word.ends_with(".a") || contains(word, ".so");
    return is_library && !word.starts_with('-') && !word.starts_with('/') &&
           !contains(recipe.objects(), word);
  });
  const auto exists = [&](const std::string& library) { return fs::exists(root / library); };
  if (std::ranges::all_of(libraries, exists) && std::ranges::none_of(recipe.library_compiles(), is_stale))
    return;
  if (const Exit exit = directory_.build(libraries, options_.jobs); !exit.succeeded())
    throw Error("NVBench or its helper does not build: {}", build_failure_cause(exit));
}

// Only a built base tells how the types are spelled. It need not be up to date for that.
std::string SelectiveTarget::macros_for_selection(const std::string& benchmark) const {
  const fs::path executable = directory_.path() / "bin" / (benchmark + ".base");
  if (!fs::exists(executable) || options_.narrowing.selection.axes.empty()) return "";
  const std::vector<Subbench> declared = list_benchmark(executable, options_.devices).subbenches;
  const std::vector<Workload> workloads = plan_workloads(benchmark, declared, options_.narrowing);
  Point shared = workloads.empty() ? Point() : workloads.front().point;
  for (const Workload& workload : workloads)
    std::erase_if(shared, [&](const Coordinate& type) { return !contains(workload.point, type); });
  return variant_header({}, {}, declared, shared);
}

std::unique_ptr<TargetBenchmark> SelectiveTarget::open(const std::string& benchmark) {
  // This runs CMake again if a source's ranges were edited.
  directory_.build({"build.ninja"}, options_.jobs);
  build_libraries(benchmark);
  const Registry registry(directory_.path());
  const Sweep named{.benchmark = benchmark,
                    .toolkit = registry.toolkit,
                    .revision = registry.revision,
                    .space = registry.space(benchmark)};
  sources_.macros = macros_for_selection(benchmark);
  return std::make_unique<CmakeBenchmark>(directory_, named, options_, &sources_);
}

}  // namespace tunedb
