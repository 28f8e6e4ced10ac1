#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "driver/search/domain.hpp"

namespace tunedb {

// Chooses which variants to try. It sees no compiler, device or database.
class Strategy {
public:
  virtual ~Strategy() = default;
  // A variant of the domain that was neither proposed nor told before; none if there are no more.
  // It may be asked again before the earlier ones are told.
  virtual std::optional<Variant> ask() = 0;
  // `cost` is positive and lower is better; none for a variant that failed. Stored results are told before
  // the first question, and may lie outside the domain. A variant may be told again, with a better estimate.
  virtual void tell(const Variant& variant, std::optional<double> cost) = 0;
  // Tells, after its cost, how far a variant is within the requirements: from -1 to 1, and positive if it
  // meets them. One that does not is worth nothing, however low its cost.
  virtual void tell_slack(const Variant& /*variant*/, double /*slack*/) {}
  // Tells the logarithm of its speedup in each state, or NaN where it has none. It follows each `tell` of a
  // search for the best of each state.
  virtual void tell_states(const Variant& /*variant*/, const std::vector<double>& /*log_speedups*/) {}
  // Tells how many seconds it took to try a variant. Of two that promise the same, the cheaper is then
  // preferred.
  virtual void tell_seconds(const Variant& /*variant*/, double /*seconds*/) {}
};

// What a strategy starts from.
struct StrategySetup {
  Domain domain;
  uint64_t seed = 0;
  Shard shard;
  std::vector<Variant> hints;  // promising ones, the best first
};

using StrategyMaker = std::unique_ptr<Strategy> (*)(StrategySetup);

// The hints, then every variant in shuffled order.
std::unique_ptr<Strategy> random_strategy(StrategySetup setup);
// Proposes where a model of the results so far expects the most gain.
std::unique_ptr<Strategy> guided_strategy(StrategySetup setup);
// Parts the states into at most eight groups of neighbours, each with a strategy of its own. These propose in
// turn, and each hears of every variant.
std::unique_ptr<Strategy> per_state_strategy(StrategyMaker make, StrategySetup setup, size_t states);

}  // namespace tunedb
