#include "driver/targets/cmake/build_record.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/inputs/environment.hpp"
#include "driver/inputs/trace.hpp"
#include "util/file_state.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::string digest_of_inputs(const BuildInputs::Output& output, FileDigests& digests) {
  std::string all = lasting_environment(compiler_variables());
  for (const fs::path& file : output.inputs) all += digests.of(file);
  return digest(all);
}

}  // namespace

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
