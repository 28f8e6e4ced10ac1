#include "driver/targets/cmake/fingerprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "driver/inputs/environment.hpp"
#include "driver/inputs/file_roles.hpp"
#include "driver/inputs/trace.hpp"
#include "model/tuning_comments.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A larger file is a library or data, and is read a piece at a time.
constexpr size_t piece_bytes = size_t{4} << 20;

bool is_system_header(const fs::path& file) {
  const std::string path = file.lexically_normal();
  return path.starts_with("/usr/include/") || (path.starts_with("/usr/lib/") && !contains(path, "/bin/"));
}

std::vector<int64_t> change_times_of(const std::vector<fs::path>& files) {
  return mapped(files, change_time);
}

std::string digest_of_inputs(const BuildInputs::Output& output, FileDigests& digests) {
  std::string all = lasting_environment(compiler_variables());
  for (const fs::path& file : output.inputs) all += digests.of(file);
  return digest(all);
}

}  // namespace

const std::string& FileDigests::of(const fs::path& file) {
  const auto [found, is_new] = digests_.try_emplace(file.string());
  std::string& value = found->second;
  std::error_code absent;
  if (!is_new || is_system_header(file) || !fs::is_regular_file(file, absent)) return value;
  if (fs::file_size(file) > piece_bytes && contains(read_head(file, 4096), {"\0", 1}))
    return value = digest_of_file(file);
  const std::string text = read_file(file, SIZE_MAX);
  if (is_emitted_code(text)) return value;
  // Hardly any file has a tuning comment or a byte-order mark, and going through lines takes time.
  const bool is_plain = !contains(text, "%RANGE%") && !contains(text, "%WHERE%") &&
                        !contains(text, "%INPUT%") && !text.starts_with('\xef');
  return value = is_plain ? digest(text) : digest(strip_tuning_comments(text));
}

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

BuildRecord::BuildRecord(const fs::path& directory) : file_(directory / ".tunedb" / "built-from") {
  if (!fs::exists(directory / "CMakeLists.txt")) generated_ = fs::absolute(directory).lexically_normal();
  if (!fs::exists(file_)) return;
  const std::string text = read_file(file_);
  for (const std::string_view line : split(text, '\n')) {
    const auto cells = split(line, '\t');
    if (cells.size() == 3)
      entries_[std::string(cells[0])] = {parse_integer(cells[1]).value_or(0), std::string(cells[2])};
  }
}

bool BuildRecord::remove_stale_outputs(const BuildInputs& inputs, FileDigests& digests) const {
  bool has_removed = false;
  for (const BuildInputs::Output& output : inputs.outputs) {
    const int64_t built = change_time(output.file);
    const auto entry = entries_.find(output.file);
    const auto is_newer = [&](const fs::path& input) {
      // CMake touches a header that it generates even if that stays the same, and Ninja sees a real change.
      return !is_within(input, generated_) && !digests.of(input).empty() && change_time(input) > built;
    };
    // Of an output that was built since the record was made, only the times can tell.
    const bool is_stale = entry != entries_.end() && entry->second.change_time == built
                              ? entry->second.built_from != digest_of_inputs(output, digests)
                              : std::ranges::any_of(output.inputs, is_newer);
    if (is_stale) has_removed = fs::remove(output.file) || has_removed;
  }
  return has_removed;
}

void BuildRecord::update(const BuildInputs& inputs, FileDigests& digests) {
  const std::map<std::string, Entry> before = entries_;
  for (const BuildInputs::Output& output : inputs.outputs)
    entries_[output.file] = {change_time(output.file), digest_of_inputs(output, digests)};
  if (entries_ == before) return;
  std::string text;
  for (const auto& [output, entry] : entries_)
    text += fmt::format("{}\t{}\t{}\n", output, entry.change_time, entry.built_from);
  StagedFile staged(file_);
  write_file(staged.path(), text);
  staged.commit();
}

}  // namespace tunedb
