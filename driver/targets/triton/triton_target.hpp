#pragma once

#include "driver/engine/target.hpp"
#include "driver/targets/triton/triton_program.hpp"

namespace tunedb {

// One kernel of a Triton program at one key, as a benchmark with one workload.
class TritonTarget : public Target {
public:
  // `stored` are the kernel's sweeps. They tell which config was base at this key.
  TritonTarget(TritonProgram& program, const MeasuringOptions& options, const std::vector<Sweep>& stored);

  std::unique_ptr<TargetBenchmark> open(const std::string& benchmark) override;

  const Variant& variant_of(size_t config) const { return variants_[config]; }
  size_t config_of(const Variant& variant) const;
  // Base is the first allowed config that works. It stays so at this key, whatever is added before it.
  std::optional<size_t> base() const { return base_; }
  void set_base(size_t config);

  // Whether the stored results of this key are void, if it has no base.
  bool has_outdated_results = false;

private:
  class Kernel;

  TritonProgram& program_;
  MeasuringOptions options_;
  Sweep description_;
  Card card_;
  std::vector<Variant> variants_;  // One for each config.
  std::string key_of_base_;        // Under it, the space's literals hold the label of base at this key.
  std::optional<size_t> base_;
};

}  // namespace tunedb
