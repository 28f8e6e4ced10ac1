#include "driver/places/bundled.hpp"

#include <algorithm>

#include "driver/processes/diagnosis.hpp"
#include "util/error.hpp"
#include "util/log.hpp"
#include "util/process.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A folder that comes with tunedb: an installation's, or else that of the checkout that this was built from.
fs::path bundled_folder(const char* name) {
  const fs::path installed = own_executable().parent_path().parent_path() / "share/tunedb" / name;
  for (const fs::path& folder : {installed, fs::path(TUNEDB_SOURCE_FOLDER) / name}) {
    if (fs::exists(folder)) return folder;
  }
  throw Error("{} is missing; install tunedb again", installed.string());
}

}  // namespace

fs::path own_executable() { return fs::weakly_canonical(own_program()); }

void configure_bundled(const fs::path& directory, const std::vector<std::string>& cmake_arguments) {
  Command command{
      {"cmake", "-S", bundled_folder("bench_variants"), "-B", fs::absolute(directory), "-G", "Ninja"}};
  append(command.arguments, cmake_arguments);
  log::status_line("configuring " + directory.string());
  const Exit exit = run_process(command);
  log::status_line("");
  if (exit.succeeded()) return;
  throw Error("CMake cannot configure {}: {}; mend that, or name a new directory", directory.string(),
              build_failure_cause(exit));
}

void copy_example(const std::string& name, const fs::path& directory) {
  const fs::path examples = bundled_folder("examples");
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(examples)) {
    if (entry.is_directory()) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  if (!contains(names, name))
    throw UsageError("there is no example '{}'; choose among {}", one_line(name), join(names, ", "));
  for (const fs::directory_entry& entry : fs::directory_iterator(examples / name)) {
    if (const fs::path taken = directory / entry.path().filename(); fs::exists(taken))
      throw Error("{} is already there; name a new directory", taken.string());
  }
  fs::create_directories(directory);
  fs::copy(examples / name, directory, fs::copy_options::recursive);
}

}  // namespace tunedb
