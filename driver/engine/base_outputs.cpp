#include "driver/engine/base_outputs.hpp"

#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_output_bytes = size_t{16} << 30;

std::string key_of_state(const State& state) {
  return state_key(std::to_string(state.subbench), state.point);
}

}  // namespace

bool BaseOutputs::has(const State& state) const {
  const std::scoped_lock lock(mutex_);
  return by_state_.contains(key_of_state(state));
}

BaseOutputs::KeptByName BaseOutputs::keep(const std::vector<OutputFile>& outputs) {
  if (!folder_) folder_.emplace();
  KeptByName kept;
  for (const OutputFile& output : outputs) {
    if (!fs::is_regular_file(output.path))
      throw TurnFailure(fmt::format("it did not write the file {}, which `outputs` names", output.name));
    const std::string bytes = read_file(output.path, most_output_bytes);
    kept[output.name] = {*folder_ / std::to_string(++copies_), is_blank_output(bytes, output.type)};
    write_file(kept[output.name].copy, bytes);
  }
  return kept;
}

Turn BaseOutputs::compare(const State& state, const std::string& variant,
                          const std::vector<OutputFile>& outputs) {
  if (!rules_.compares()) return {.checked = rules_.checked(), .check_note = rules_.check_note()};
  const std::scoped_lock lock(mutex_);
  const std::string key = key_of_state(state);
  if (variant.empty() && !by_state_.contains(key)) by_state_.emplace(key, keep(outputs));
  if (!by_state_.contains(key)) return {.check_note = "base has no output in some state"};

  std::vector<std::string> compared;
  std::string cause = "base has no output that can be compared";
  for (const OutputFile& output : outputs) {
    const auto found = by_state_[key].find(output.name);
    if (found == by_state_[key].end()) continue;
    Kept& kept = found->second;
    std::string& difference = kept.differences[variant];
    if (kept.repeats && difference.empty()) {
      difference = !fs::is_regular_file(output.path)
                       ? "it was not written"
                       : difference_from_base(read_file(kept.copy, most_output_bytes),
                                              read_file(output.path, most_output_bytes), output.type,
                                              rules_.tolerance);
    }
    if (variant.empty()) kept.repeats = difference.empty();
    if (!kept.repeats) {
      cause = fmt::format("base's {} differs from run to run", output.name);
    } else if (!difference.empty()) {
      throw TurnFailure::of_wrong_output(fmt::format("its {}{} differs from base's: {}",
                                                     output.name == "standard output" ? "" : "output ",
                                                     output.name, difference));
    } else if (kept.is_blank) {
      cause = fmt::format("base's {} is blank", output.name);
    } else {
      compared.push_back(output.name);
    }
  }
  if (compared.empty()) return {.check_note = cause};
  return {.checked = "base", .check_note = one_line(join(compared, ", "))};
}

}  // namespace tunedb
