#pragma once

#include <mutex>

#include "driver/engine/output_difference.hpp"
#include "driver/engine/output_rules.hpp"
#include "driver/engine/sampler.hpp"
#include "util/scratch_directory.hpp"

namespace tunedb {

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
