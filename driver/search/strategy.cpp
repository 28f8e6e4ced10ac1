#include "driver/search/strategy.hpp"

#include <algorithm>
#include <set>

#include "model/samples.hpp"

namespace tunedb {
namespace {

// Proposes the hints, and then all variants in a seeded random order.
class RandomStrategy : public Strategy {
public:
  explicit RandomStrategy(StrategySetup setup)
      : hints_(setup.hints.rbegin(), setup.hints.rend()), order_(setup.domain, setup.seed, setup.shard) {
    std::erase_if(hints_, [&](const Variant& hint) { return !setup.domain.holds(hint); });
  }

  std::optional<Variant> ask() override {
    while (auto variant = next()) {
      if (seen_.insert(*variant).second) return variant;
    }
    return std::nullopt;
  }

  void tell(const Variant& variant, std::optional<double> /*cost*/) override { seen_.insert(variant); }

private:
  std::optional<Variant> next() {
    if (hints_.empty()) return order_.next();
    Variant hint = std::move(hints_.back());
    hints_.pop_back();
    return hint;
  }

  std::vector<Variant> hints_;  // the best last
  Shuffle order_;
  std::set<Variant> seen_;
};

// With more, a usual budget would leave each too few proposals to climb anywhere.
constexpr size_t most_parts_of_states = 8;

// Lets several searches take turns, so that the best variants of different states are found.
class PerStateStrategy : public Strategy {
public:
  PerStateStrategy(StrategyMaker make, StrategySetup setup, size_t states) {
    for (; parts_.size() < std::clamp<size_t>(states, 1, most_parts_of_states); setup.hints.clear())
      parts_.push_back(make(setup));
  }

  std::optional<Variant> ask() override {
    Strategy& part = *parts_[asked_++ % parts_.size()];
    std::optional<Variant> variant = part.ask();
    while (variant && !proposed_.insert(*variant).second) variant = part.ask();
    return variant;
  }

  void tell(const Variant& /*variant*/, std::optional<double> /*cost*/) override {}

  void tell_states(const Variant& variant, const std::vector<double>& log_speedups) override {
    for (size_t i = 0; i < parts_.size() && !log_speedups.empty(); ++i) {
      const size_t first = i * log_speedups.size() / parts_.size();
      const size_t end = std::max(first + 1, (i + 1) * log_speedups.size() / parts_.size());
      double mean = 0;
      for (size_t state = first; state < end; ++state)
        mean += log_speedups[state] / static_cast<double>(end - first);
      parts_[i]->tell(variant, known(mean) ? std::optional(std::exp(-mean)) : std::nullopt);
    }
  }

  void tell_seconds(const Variant& variant, double seconds) override {
    for (const auto& part : parts_) part->tell_seconds(variant, seconds);
  }

private:
  std::vector<std::unique_ptr<Strategy>> parts_;
  VariantSet proposed_;
  size_t asked_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> random_strategy(StrategySetup setup) {
  return std::make_unique<RandomStrategy>(std::move(setup));
}

std::unique_ptr<Strategy> per_state_strategy(StrategyMaker make, StrategySetup setup, size_t states) {
  return std::make_unique<PerStateStrategy>(make, std::move(setup), states);
}

}  // namespace tunedb
