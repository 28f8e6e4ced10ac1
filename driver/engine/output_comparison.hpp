#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "driver/engine/sampler.hpp"
#include "model/goal.hpp"
#include "util/scratch_directory.hpp"

// Comparing the files that a variant writes with base's.
namespace tunedb {

// A verification's `check_note` ends in this if a flag set the tolerance, so that it holds for no search
// without one.
inline constexpr std::string_view note_of_tolerance_flag = "; --tolerance was given";
inline bool had_tolerance_flag(const Trial& trial) {
  return trial.check_note.ends_with(note_of_tolerance_flag);
}

// How closely a variant's output must agree with base's.
struct OutputRules {
  // How far floats may differ. Without one, their type decides. If it is infinite, nothing is compared.
  std::optional<double> tolerance;
  // The goal's requirement on an error. A benchmark that has one trades accuracy on purpose.
  std::string requirement_on_error;

  OutputRules() = default;
  // A tolerance that the user gives overrules the requirement.
  OutputRules(std::optional<double> given, const Goal& goal);

  bool compares() const { return requirement_on_error.empty() && !(tolerance && std::isinf(*tolerance)); }
  // Where nothing is compared, these give a Trial's `checked` and `check_note`.
  std::string checked() const { return requirement_on_error.empty() ? "" : "own"; }
  std::string check_note() const;
};

// What the bytes of an output stand for.
enum class OutputType {
  unstated,  // It is text, floats or other bytes, whichever base's output looks like.
  exact,
  float16,  // These are given as float32, and differ only in their tolerance.
  float32,
  float64,
};

// Says where and by how much an output differs from base's, as in "at element 7 it has 0 for 1.5". It is
// empty if they agree. Floats may differ by `tolerance` of their own size plus the mean size of base's.
std::string difference_from_base(std::string_view of_base, std::string_view output, OutputType type,
                                 std::optional<double> tolerance);
// Whether a wrong program could well give this output too, because it is empty, constant or without a number.
bool is_blank_output(std::string_view output, OutputType type);

// One output of a run. The file is missing if the run did not write it.
struct OutputFile {
  std::string name;  // It is the same for base and every variant.
  fs::path path;
  OutputType type = OutputType::unstated;
};

// Keeps a copy of base's outputs in each state, and holds those of later runs against them. An output in
// which base disagrees with itself is not compared from then on. Any thread may use it.
class BaseOutputs {
public:
  explicit BaseOutputs(const OutputRules& rules) : rules_(rules) {}

  bool has(const State& state) const;
  // Returns a turn without times that says what was checked. `variant` is empty for base. Throws TurnFailure,
  // also if the same variant has disagreed before, since it is then wrong now and then.
  Turn compare(const State& state, const std::string& variant, const std::vector<OutputFile>& outputs);

private:
  // Base's copy of one output.
  struct Kept {
    fs::path copy;
    bool is_blank = false;
    bool repeats = true;
    std::map<std::string, std::string> differences;  // By the variant that has shown each.
  };
  using KeptByName = std::map<std::string, Kept>;

  KeptByName keep(const std::vector<OutputFile>& outputs);

  const OutputRules& rules_;
  mutable std::mutex mutex_;
  std::optional<ScratchDirectory> folder_;
  size_t copies_ = 0;
  std::map<std::string, KeptByName> by_state_;
};

}  // namespace tunedb
