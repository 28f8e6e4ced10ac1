#include "driver/places/target_place.hpp"

#include "driver/targets/cmake/cache_settings.hpp"
#include "driver/targets/cmake/cmake_target.hpp"
#include "driver/targets/cmake/registry.hpp"
#include "driver/targets/command/command_target.hpp"
#include "driver/targets/python/python_target.hpp"
#include "util/text.hpp"

namespace tunedb {

TargetPlace::TargetPlace(fs::path directory, const fs::path& file)
    : directory_(std::move(directory)), file_(file) {
  if (file_.empty() && fs::exists(directory_ / manifest_name)) file_ = directory_ / manifest_name;
  if (!file_.empty() && fs::is_directory(file_)) file_ /= manifest_name;
  if (!file_.empty() && !fs::exists(file_))
    throw Error("there is no {}; give -f a manifest or a Python file", file_.string());
}

bool TargetPlace::is_python() const { return file_.extension() == ".py"; }

const std::shared_ptr<PythonFile>& TargetPlace::python_file() const {
  if (!python_file_) python_file_ = std::make_shared<PythonFile>(file_);
  return python_file_;
}

std::unique_ptr<BenchmarkList> TargetPlace::list() const {
  if (file_.empty()) return std::make_unique<Registry>(current_registry(directory_));
  auto listed = std::make_unique<DeclaredList>();
  if (is_python()) {
    for (const DeclaredBenchmark& benchmark : python_file()->declared().benchmarks) listed->add(benchmark);
  } else {
    for (const CommandBenchmark& benchmark : read_manifest(file_)) listed->add(benchmark);
  }
  return listed;
}

std::unique_ptr<Target> TargetPlace::open(const MeasuringOptions& options) const {
  if (file_.empty()) return std::make_unique<CmakeTarget>(directory_, options);
  if (options.wants_batch_times)
    throw UsageError("--batch-times is only for a build directory; leave it out");
  if (is_python()) return std::make_unique<PythonTarget>(python_file(), options);
  return std::make_unique<CommandTarget>(file_, options);
}

fs::path TargetPlace::source_folder() const {
  return file_.empty() ? fs::path(cached_value(directory_, "CMAKE_HOME_DIRECTORY"))
                       : fs::absolute(file_).parent_path();
}

}  // namespace tunedb
