#include "driver/targets/cmake/fingerprint.hpp"

#include <algorithm>
#include <set>

#include "driver/inputs/environment.hpp"
#include "util/file_state.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::vector<int64_t> change_times_of(const std::vector<fs::path>& files) {
  std::vector<int64_t> times(files.size());
  std::ranges::transform(files, times.begin(), change_time);
  return times;
}

}  // namespace

Fingerprint::Fingerprint(BuildInputs inputs, const Space& space, FileDigests& digests)
    : inputs_(std::move(inputs)) {
  std::set<std::string> macros_by_label;
  for (const Parameter& parameter : space.parameters)
    macros_by_label.insert(parameter.label + '=' + parameter.macro);
  settings_ = {{"a flag of the compiler or the linker", inputs_.base_flags + '\n' + inputs_.other_flags},
               {"the macro of a label", join({macros_by_label.begin(), macros_by_label.end()}, " ")}};
  std::set<std::string> names(inputs_.other_files.begin(), inputs_.other_files.end());
  for (const BuildInputs::Output& output : inputs_.outputs) {
    if (!output.is_harness) names.insert(output.inputs.begin(), output.inputs.end());
  }
  names.erase("");
  for (const std::string& name : names)
    (digests.of(name).empty() ? surroundings_ : files_).emplace_back(name);
  change_times_ = change_times_of(files_);
  contents_ = digests_of_files(digests);
}

Fingerprint::Parts Fingerprint::digests_of_files(FileDigests& digests) const {
  std::set<std::pair<std::string, std::string>> sorted;
  for (const fs::path& file : files_) sorted.emplace(file.filename(), digests.of(file));
  Parts parts;
  for (const auto& [name, contents] : sorted) parts[name] += contents;
  return parts;
}

std::string Fingerprint::value() const {
  std::string all = lasting_environment(compiler_variables());
  for (const Parts* parts : {&settings_, &contents_}) {
    for (const auto& [name, part] : *parts) all.append(name).append(part) += '\n';
  }
  return digest(all);
}

bool Fingerprint::still_holds() {
  std::vector<int64_t> now = change_times_of(files_);
  if (FileDigests fresh; now != change_times_ && digests_of_files(fresh) != contents_) return false;
  change_times_ = std::move(now);
  return true;
}

void Fingerprint::add_to(DependencyTracker& dependencies) const {
  for (const Parts* parts : {&settings_, &contents_}) {
    for (const auto& [name, part] : *parts) dependencies.add_setting(name, part);
  }
  dependencies.add_variables(compiler_variables(), inputs_.base_flags);
  for (const fs::path& file : files_) dependencies.add_file_of_build(file, false);
  for (const fs::path& file : surroundings_) dependencies.add_file_of_build(file.lexically_normal(), true);
  for (const fs::path& file : inputs_.declared_files) dependencies.add_declared_file(file, true);
  dependencies.ignore([is_built_here = inputs_.is_built_here](const fs::path& file) {
    const std::string name = file.filename();
    return name.starts_with("libtunedb_harness") || (contains(name, ".so") && is_built_here(file));
  });
}

}  // namespace tunedb
