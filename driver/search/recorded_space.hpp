#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/search/domain.hpp"
#include "driver/search/strategy.hpp"
#include "util/files.hpp"

namespace tunedb {

// A variant of a space that was measured in full earlier.
struct RecordedVariant {
  std::string label;           // "ipt_7.tpb_128"
  std::optional<double> time;  // none: it failed

  bool operator==(const RecordedVariant&) const = default;
};

// A space whose results are known, for trying strategies on. Copies share the results, which never change.
struct RecordedSpace {
  // Allows only what was recorded. Values that are not all whole numbers stand in it as their ranks.
  Domain domain;
  std::shared_ptr<const std::map<Variant, RecordedVariant>> variants;
  Space names;  // Its parameters give the names, and the values that the codes stand for.

  // Reads a CSV of up to 256 MiB whose columns before time_ms are the parameters. Throws Error.
  static RecordedSpace read(const fs::path& path);
  // The labels must name the same parameters, in any order; base is left out. The space is needed only
  // to read text in them. Throws Error.
  static RecordedSpace of(const std::vector<RecordedVariant>& recorded, const Space& space = {});

  const RecordedVariant& at(const Variant& variant) const { return variants->at(variant); }
};

using StrategyFactory = std::function<std::unique_ptr<Strategy>(StrategySetup)>;

// How a strategy is run against a recorded space.
struct ReplayOptions {
  uint64_t seed = 0;
  size_t max_variants = 0;
  size_t jobs = 1;  // proposals in flight; the oldest is told first
};

// The variants that a strategy tries, in the order it proposes them. Threads may share `space`.
std::vector<RecordedVariant> replay(const RecordedSpace& space, const StrategyFactory& make_strategy,
                                    const ReplayOptions& options);

}  // namespace tunedb
