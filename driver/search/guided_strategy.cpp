#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "driver/search/candidates.hpp"
#include "driver/search/domain.hpp"
#include "driver/search/gaussian_process.hpp"
#include "driver/search/limit_model.hpp"
#include "driver/search/strategy.hpp"
#include "model/samples.hpp"
#include "model/space.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

// What the model learns from: some variants, the best first, and a loss for each.
struct TrainingSet {
  std::vector<Variant> variants;
  std::vector<double> losses;
  size_t successes = 0;           // the failures come after these
  std::vector<Variant> eligible;  // The successes that are not ruled out, the best first.

  double loss_range() const { return losses.empty() ? 0 : losses.back() - losses.front(); }
};

// The results that a strategy was told.
class Evidence {
public:
  // A cost that is not a positive number counts as a failure.
  void add(const Variant& variant, std::optional<double> cost);
  // Replaces the cost of a variant that was added before.
  void correct(const Variant& variant, std::optional<double> cost);
  // Marks a variant that was added as one that cannot win, whatever its cost.
  void rule_out(const Variant& variant);
  size_t size() const { return results_.size(); }
  // Of more than `limit` results, takes the best that can win and the latest in equal parts.
  TrainingSet training_set(size_t limit) const;

private:
  struct Result {
    Variant variant;
    double log_cost = 0;  // infinite for a failure
    bool is_ruled_out = false;
  };

  std::vector<Result> results_;
};

// Costs closer than this are less than a whole rank apart, or noise on a plateau would look like a landscape.
constexpr double resolution = 0.002;
// Keeps the logarithm from making a spike of the best result.
constexpr double first_rank = 5;

void Evidence::add(const Variant& variant, std::optional<double> cost) {
  results_.push_back({variant, cost && *cost > 0 ? std::log(*cost) : HUGE_VAL});
}

void Evidence::correct(const Variant& variant, std::optional<double> cost) {
  const auto earlier = std::ranges::find(results_.rbegin(), results_.rend(), variant, &Result::variant);
  if (earlier != results_.rend()) results_.erase(std::prev(earlier.base()));
  add(variant, cost);
}

void Evidence::rule_out(const Variant& variant) {
  const auto latest = std::ranges::find(results_.rbegin(), results_.rend(), variant, &Result::variant);
  if (latest != results_.rend()) latest->is_ruled_out = true;
}

// A loss is the logarithm of a rank: how slow the slow variants are matters little, the order of the best
// much.
TrainingSet Evidence::training_set(size_t limit) const {
  const auto by_cost = [&](size_t index) { return std::pair(results_[index].log_cost, index); };
  std::vector<size_t> chosen(results_.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  if (chosen.size() > limit) {
    const auto middle = chosen.begin() + static_cast<ptrdiff_t>(limit / 2);
    std::ranges::nth_element(chosen, middle, {}, [&](size_t index) {
      return std::pair(results_[index].is_ruled_out, by_cost(index));
    });
    std::nth_element(middle, chosen.begin() + static_cast<ptrdiff_t>(limit), chosen.end(), std::greater{});
    chosen.resize(limit);
  }
  std::ranges::sort(chosen, {}, by_cost);

  TrainingSet training_set;
  double rank = first_rank;
  for (size_t i = 0; i < chosen.size(); ++i) {
    const Result& result = results_[chosen[i]];
    const double previous = results_[chosen[i > 0 ? i - 1 : 0]].log_cost;
    if (result.log_cost > previous) rank += std::min((result.log_cost - previous) / resolution, 1.0);
    training_set.variants.push_back(result.variant);
    training_set.losses.push_back(std::log(rank));
    training_set.successes += std::isfinite(result.log_cost) ? 1 : 0;
    if (std::isfinite(result.log_cost) && !result.is_ruled_out)
      training_set.eligible.push_back(result.variant);
  }
  return training_set;
}

constexpr size_t opening_variants = 10;
constexpr size_t least_results = 3;
constexpr size_t most_leaders = 10;
// These bound the time of a proposal, which grows as the cube of the points in the model.
constexpr size_t most_results_modelled = 256;
// Only the latest proposals steer the next away. With all of a round's, its later batches would leave the
// best region.
constexpr size_t most_pending_modelled = 16;
constexpr size_t most_steps_of_a_fit = 8;
constexpr size_t most_durations_modelled = 64;
// Smaller differences between the times that variants take to try are mostly the machine's noise.
constexpr double duration_ratio_that_matters = 3;
// Every other proposal must promise to beat the best by this share of the range of the losses. Otherwise
// tiny, safe gains keep the search on one hill, turning parameters that do nothing.
constexpr double bold_margin = 0.3;

Domain within_shard(Domain domain, Shard shard) {
  if (shard.count <= 1) return domain;
  domain.allows = [allows = std::move(domain.allows), shard](const Variant& variant) {
    return shard.takes(VariantHash{}(variant)) && (!allows || allows(variant));
  };
  return domain;
}

// Proposes the variant with the highest expected improvement.
class GuidedStrategy : public Strategy {
public:
  explicit GuidedStrategy(StrategySetup setup)
      : domain_(within_shard(std::move(setup.domain), setup.shard)),
        hints_(setup.hints.rbegin(), setup.hints.rend()),
        order_(domain_, setup.seed),
        features_(domain_.parameters),
        weights_(features_.list()),
        candidates_(domain_, [this](const Variant& variant) { return is_open(variant); }, setup.seed) {}

  std::optional<Variant> ask() override {
    auto variant = next_hint();
    if (!variant) variant = next_by_model();
    // Only the shuffled order can tell that nothing is left.
    if (!variant) variant = next_in_order();
    if (!variant) return std::nullopt;
    seen_.insert(*variant);
    pending_.push_back(*variant);
    return variant;
  }

  void tell(const Variant& variant, std::optional<double> cost) override {
    if (variant.size() != domain_.parameters.size()) return;
    const bool was_pending = std::erase(pending_, variant) > 0;
    if (seen_.insert(variant).second || was_pending) return evidence_.add(variant, cost);
    evidence_.correct(variant, cost);
  }

  void tell_slack(const Variant& variant, double slack) override {
    if (variant.size() != domain_.parameters.size()) return;
    limits_.add(variant, slack);
    if (slack <= 0) evidence_.rule_out(variant);
  }

  void tell_seconds(const Variant& variant, double seconds) override {
    if (variant.size() != domain_.parameters.size() || !is_duration(seconds)) return;
    timed_.push_back(variant);
    log_seconds_.push_back(std::log(seconds));
    if (timed_.size() <= most_durations_modelled) return;
    timed_.erase(timed_.begin());
    log_seconds_.erase(log_seconds_.begin());
  }

private:
  bool is_open(const Variant& variant) const {
    return !seen_.contains(variant) && (!domain_.allows || domain_.allows(variant));
  }

  std::optional<Variant> next_hint() {
    while (!hints_.empty()) {
      Variant hint = std::move(hints_.back());
      hints_.pop_back();
      if (domain_.holds(hint) && !seen_.contains(hint)) return hint;
    }
    return std::nullopt;
  }

  std::optional<Variant> next_in_order() {
    while (auto variant = order_.next()) {
      if (!seen_.contains(*variant)) return variant;
    }
    return std::nullopt;
  }

  std::optional<Variant> next_by_model() {
    if (seen_.empty() || features_.list().empty()) return std::nullopt;
    const TrainingSet training_set = evidence_.training_set(most_results_modelled);
    const bool is_telling = training_set.losses.size() >= least_results && training_set.loss_range() > 0;
    return is_telling && seen_.size() >= opening_variants ? most_promising(training_set)
                                                          : least_known(training_set);
  }

  std::optional<Variant> least_known(const TrainingSet& training_set) {
    const std::vector<Position> points = points_with_pending(training_set);
    const GaussianProcess model(features_.list(), weights_, points, std::vector<double>(points.size()));
    return candidates_.best_of_random(rating(model, [](const Prediction& loss) { return loss.spread; }));
  }

  std::optional<Variant> most_promising(const TrainingSet& training_set) {
    if (evidence_.size() >= next_fit_) fit_weights(training_set);
    const GaussianProcess model(features_.list(), weights_, points_with_pending(training_set),
                                training_set.losses);
    const double margin = seen_.size() % 2 == 0 ? bold_margin * training_set.loss_range() : 0;
    const auto leaders =
        std::span(training_set.eligible).first(std::min(training_set.eligible.size(), most_leaders));
    const CandidateSearch::Rating gains = limits_.has_seen_breach()
                                              ? gains_within_limits(model, leaders, margin)
                                              : gains_over(model, model.least_mean() - margin);
    if (!durations_differ()) return candidates_.best(leaders, gains);

    const GaussianProcess durations(features_.list(), seconds_weights_, features_.of(timed_), log_seconds_);
    return candidates_.best(leaders, [&](const std::vector<Variant>& variants) {
      std::vector<double> gains_a_second = gains(variants);
      const std::vector<Prediction> log_seconds = durations.predict(features_.of(variants));
      for (size_t i = 0; i < variants.size(); ++i) gains_a_second[i] -= log_seconds[i].mean;
      return gains_a_second;
    });
  }

  CandidateSearch::Rating gains_over(const GaussianProcess& model, double target) const {
    return rating(model, [target](const Prediction& loss) { return loss.log_expected_gain(target); });
  }

  // The gain over the best variant that meets the requirements, times the chance of meeting them. Until one
  // has, only that chance counts.
  CandidateSearch::Rating gains_within_limits(const GaussianProcess& model, std::span<const Variant> leaders,
                                              double margin) {
    if (leaders.empty())
      return [this](const std::vector<Variant>& variants) { return limits_.log_chances(variants); };
    const std::vector<Prediction> losses = model.predict(features_.of({leaders.begin(), leaders.end()}));
    const double target = std::ranges::min(losses, {}, &Prediction::mean).mean - margin;
    return [this, gains = gains_over(model, target)](const std::vector<Variant>& variants) {
      std::vector<double> ratings = gains(variants);
      std::ranges::transform(ratings, limits_.log_chances(variants), ratings.begin(), std::plus());
      return ratings;
    };
  }

  bool durations_differ() const {
    if (log_seconds_.size() < opening_variants) return false;
    const auto [least, most] = std::ranges::minmax(log_seconds_);
    return most - least > std::log(duration_ratio_that_matters);
  }

  // A few steps at a time, and ever more rarely, so that no proposal pays for a whole fit.
  void fit_weights(const TrainingSet& training_set) {
    const std::vector<Position> points = features_.of(training_set.variants);
    // A batch brings many results at once, and gets about the steps that they would have had one by one.
    const size_t new_results = evidence_.size() - std::exchange(results_at_last_fit_, evidence_.size());
    const size_t due = fits_ == 0 && new_results <= opening_variants ? 4 : 2 * new_results / (1 + fits_ / 16);
    for (size_t steps = std::clamp<size_t>(due, 2, most_steps_of_a_fit); steps > 0; --steps) {
      weights_.climb(
          GaussianProcess(features_.list(), weights_, points, training_set.losses).likelihood_slopes());
    }
    next_fit_ = evidence_.size() + 1 + ++fits_ / 16;
  }

  std::vector<Position> points_with_pending(const TrainingSet& training_set) const {
    std::vector<Variant> variants = training_set.variants;
    const auto latest = std::span(pending_).last(std::min(pending_.size(), most_pending_modelled));
    append(variants, latest);
    return features_.of(variants);
  }

  CandidateSearch::Rating rating(const GaussianProcess& model,
                                 std::function<double(const Prediction&)> worth) const {
    return [this, &model, worth = std::move(worth)](const std::vector<Variant>& variants) {
      std::vector<double> ratings(variants.size());
      std::ranges::transform(model.predict(features_.of(variants)), ratings.begin(), worth);
      return ratings;
    };
  }

  Domain domain_;
  std::vector<Variant> hints_;  // the best last
  Shuffle order_;
  Features features_;
  KernelWeights weights_;
  const KernelWeights seconds_weights_{features_.list()};
  CandidateSearch candidates_;
  VariantSet seen_;
  std::vector<Variant> pending_;
  Evidence evidence_;
  LimitModel limits_{features_};
  std::vector<Variant> timed_;
  std::vector<double> log_seconds_;
  size_t fits_ = 0;
  size_t results_at_last_fit_ = 0;
  size_t next_fit_ = 0;  // the number of results at which it is due
};

}  // namespace

std::unique_ptr<Strategy> guided_strategy(StrategySetup setup) {
  return std::make_unique<GuidedStrategy>(std::move(setup));
}

}  // namespace tunedb
