#pragma once

#include <functional>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "driver/search/domain.hpp"

namespace tunedb {

// Finds the variant that a model rates highest, in a domain that may be far too large to list.
class CandidateSearch {
public:
  using Filter = std::function<bool(const Variant&)>;
  using Rating = std::function<std::vector<double>(const std::vector<Variant>&)>;

  // `is_open` says whether a combination may be proposed now.
  CandidateSearch(const Domain& domain, Filter is_open, uint64_t seed);

  // Looks around the `leaders` and at random, then climbs. None if it met no open variant; there may be some.
  std::optional<Variant> best(std::span<const Variant> leaders, const Rating& rate);
  // It chooses among a few dozen random variants.
  std::optional<Variant> best_of_random(const Rating& rate);

private:
  class Round;

  uint64_t below(uint64_t count) { return random_() % count; }
  int64_t other_value(size_t parameter, int64_t value);
  void offer_neighbours(Round& round, const Variant& centre);
  void offer_multiple_changes(Round& round, std::span<const Variant> leaders);
  void offer_random_draws(Round& round);

  std::vector<ParameterCodes> parameters_;
  std::shared_ptr<const std::vector<Variant>> listed_;
  Filter is_open_;
  std::mt19937_64 random_;
  std::vector<Variant> runners_up_;  // of the last call, so that the search goes on where it stopped
};

}  // namespace tunedb
