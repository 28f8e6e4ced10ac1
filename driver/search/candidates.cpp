#include "driver/search/candidates.hpp"

#include <algorithm>
#include <bit>

#include "driver/search/features.hpp"

namespace tunedb {
namespace {

constexpr size_t random_draws = 64;  // drawn from the whole domain
constexpr size_t multiple_changes = 64;
constexpr size_t runners_up = 32;
constexpr size_t climbs = 4;
// Enough for a domain that allows one combination in a few hundred.
constexpr size_t tries_per_draw = 128;
// A parameter with more values offers a sample of them.
constexpr uint64_t most_values = 32;
constexpr size_t most_neighbours = 256;

}  // namespace

// The candidates of one call.
class CandidateSearch::Round {
public:
  struct Rated {
    Variant variant;
    double rating = 0;
    size_t arrival = 0;  // breaks ties
    bool is_climbed = false;
  };

  explicit Round(const Filter& is_open) : is_open_(is_open) {}

  bool offer(const Variant& variant) {
    if (met_.contains(variant) || !is_open_(variant)) return false;
    met_.insert(variant);
    unrated_.push_back(variant);
    return true;
  }

  // The best few so far, the best first.
  std::vector<Rated>& rank(const Rating& rate) {
    if (unrated_.empty()) return ranked_;
    const std::vector<double> ratings = rate(unrated_);
    for (size_t i = 0; i < ratings.size(); ++i)
      ranked_.push_back({std::move(unrated_[i]), ratings[i], rated_++});
    unrated_.clear();
    std::ranges::sort(ranked_, {},
                      [](const Rated& rated) { return std::pair(-rated.rating, rated.arrival); });
    ranked_.resize(std::min(ranked_.size(), runners_up));
    return ranked_;
  }

private:
  const Filter& is_open_;
  VariantSet met_;
  std::vector<Variant> unrated_;
  std::vector<Rated> ranked_;
  size_t rated_ = 0;
};

CandidateSearch::CandidateSearch(const Domain& domain, Filter is_open, uint64_t seed)
    : parameters_(domain.parameters), listed_(domain.listed), is_open_(std::move(is_open)), random_(seed) {}

// Steps of every order of magnitude are equally likely, so that a long range is both crossed and refined.
int64_t CandidateSearch::other_value(size_t parameter, int64_t value) {
  const ParameterCodes& values = parameters_[parameter];
  if (values.size() <= most_values || !values.is_ordered()) return values.at(below(values.size()));
  if (below(8) == 0) {
    const auto largest = static_cast<uint64_t>(std::max<int64_t>(values.at(values.size() - 1), 1));
    return values.at(rank_of(values, int64_t{1} << below(std::bit_width(largest))));
  }
  const uint64_t rank = rank_of(values, value);
  const uint64_t step = 1 + below(uint64_t{1} << below(std::bit_width(values.size())));
  return values.at(below(2) == 0 ? rank - std::min(rank, step) : std::min(rank + step, values.size() - 1));
}

void CandidateSearch::offer_neighbours(Round& round, const Variant& centre) {
  Variant variant = centre;
  const size_t first = below(parameters_.size());
  for (size_t turn = 0, offered = 0; turn < parameters_.size() && offered < most_neighbours; ++turn) {
    const size_t i = (first + turn) % parameters_.size();
    const bool is_short = parameters_[i].size() <= most_values;
    for (uint64_t k = 0; k < (is_short ? parameters_[i].size() : most_values / 2); ++k) {
      variant[i] = is_short ? parameters_[i].at(k) : other_value(i, centre[i]);
      offered += round.offer(variant) ? 1 : 0;
    }
    variant[i] = centre[i];
  }
}

// Changing several parameters at once follows ridges and constraints that no single change can.
void CandidateSearch::offer_multiple_changes(Round& round, std::span<const Variant> leaders) {
  Variant variant;
  for (size_t tries = 0, offered = 0; offered < multiple_changes && tries < multiple_changes * tries_per_draw;
       ++tries) {
    variant = leaders[below(1 + below(leaders.size()))];
    for (uint64_t changes = 2 + below(2); changes > 0; --changes) {
      const size_t i = below(variant.size());
      variant[i] = other_value(i, variant[i]);
    }
    offered += round.offer(variant) ? 1 : 0;
  }
}

void CandidateSearch::offer_random_draws(Round& round) {
  Variant variant(parameters_.size());
  for (size_t tries = 0, offered = 0; offered < random_draws && tries < random_draws * tries_per_draw;
       ++tries) {
    for (size_t i = 0; i < variant.size(); ++i) variant[i] = parameters_[i].at(below(parameters_[i].size()));
    offered += round.offer(listed_ ? (*listed_)[below(listed_->size())] : variant) ? 1 : 0;
  }
}

std::optional<Variant> CandidateSearch::best(std::span<const Variant> leaders, const Rating& rate) {
  Round round(is_open_);
  for (const Variant& variant : runners_up_) round.offer(variant);
  offer_random_draws(round);
  if (!leaders.empty()) {
    offer_neighbours(round, leaders.front());
    offer_neighbours(round, leaders[below(leaders.size())]);
    offer_multiple_changes(round, leaders);
  }
  for (size_t climb = 0; climb < climbs; ++climb) {
    auto& ranked = round.rank(rate);
    const auto start = std::ranges::find(ranked, false, &Round::Rated::is_climbed);
    if (start == ranked.end()) break;
    start->is_climbed = true;
    offer_neighbours(round, start->variant);
  }
  runners_up_.clear();
  for (auto& rated : round.rank(rate)) runners_up_.push_back(std::move(rated.variant));
  if (runners_up_.empty()) return std::nullopt;
  return runners_up_.front();
}

std::optional<Variant> CandidateSearch::best_of_random(const Rating& rate) {
  Round round(is_open_);
  offer_random_draws(round);
  const auto& ranked = round.rank(rate);
  if (ranked.empty()) return std::nullopt;
  return ranked.front().variant;
}

}  // namespace tunedb
