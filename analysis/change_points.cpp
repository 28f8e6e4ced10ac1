#include "analysis/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/standard_error.hpp"

namespace tunedb {
namespace {

// If the last stretch has a level between the previous range's `high` and this one's, it best begins at
// `first`.
struct LevelRange {
  double high;
  size_t first;
};

// The expected noise counts as so many degrees of freedom.
constexpr size_t weight_of_expected_noise = 2;
// A plateau of so many values is never put down to outliers.
constexpr size_t length_beyond_outliers = 5;
constexpr int most_partition_rounds = 6;

// The variance of the noise, from the median distance between neighbours, which a few steps do not move.
double variance_between_neighbours(std::span<const double> values) {
  constexpr double median_distance_in_deviations = 0.954;
  std::vector<double> distances = {0};  // So that the one step of a very short series is not taken for noise.
  for (size_t i = 1; i < values.size(); ++i) distances.push_back(std::abs(values[i] - values[i - 1]));
  const auto middle = distances.begin() + static_cast<ptrdiff_t>((distances.size() - 1) / 2);
  std::ranges::nth_element(distances, middle);
  return std::pow(*middle / median_distance_in_deviations, 2);
}

// The plateaus of a series, before any outliers are considered.
class PlateauFit {
public:
  PlateauFit(std::span<const double> values, const ChangeRules& rules) : sums_(values), rules_(rules) {
    // The noise sets the price of a step, and the steps in turn say what is noise.
    size_t freedom = values.size() - 1;
    set_variance(variance_between_neighbours(values) * static_cast<double>(freedom), freedom);
    // A step could be at any place, but the tests of nearby places are nearly the same test.
    const auto places = static_cast<double>(std::max<size_t>(1, freedom));
    const double chance = rules.false_step_rate / std::min(places, 4 * std::sqrt(places));
    freedom -= std::min<size_t>(1, freedom);
    for (int round = 0; round < most_partition_rounds; ++round) {
      const double limit = student_t_limit(chance, static_cast<double>(freedom + weight_of_expected_noise));
      std::vector<size_t> bounds = least_squares_partition(sums_, limit * limit * variance_);
      if (bounds == bounds_) break;
      bounds_ = std::move(bounds);
      double squared_error = 0;
      for (size_t i = 0; i < count(); ++i) squared_error += sums_.squared_error(first(i), end(i));
      freedom = values.size() - count();
      set_variance(squared_error, freedom);
    }
    join_small_steps();
  }

  size_t count() const { return bounds_.size() - 1; }
  size_t first(size_t plateau) const { return bounds_[plateau]; }
  size_t end(size_t plateau) const { return bounds_[plateau + 1]; }
  double level(size_t plateau) const { return sums_.mean(first(plateau), end(plateau)); }
  double noise() const { return std::sqrt(variance_); }

  // Moves each step to the median of the places where it may be, which is less often far off than the
  // likeliest.
  void centre_steps() {
    for (size_t i = 1; i < count(); ++i) {
      const size_t from = first(i - 1);
      const size_t to = end(i);
      std::vector<double> weights;
      for (size_t cut = from + 1; cut < to; ++cut)
        weights.push_back(sums_.squared_error(from, cut) + sums_.squared_error(cut, to));
      const double least = std::ranges::min(weights);
      double total = 0;
      for (double& weight : weights) weight = total += std::exp((least - weight) / (2 * variance_));
      bounds_[i] =
          from + 1 + static_cast<size_t>(std::ranges::lower_bound(weights, total / 2) - weights.begin());
    }
    join_small_steps();
  }

private:
  void set_variance(double squared_error, size_t freedom) {
    constexpr double least_variance = 1e-12;  // Rounding errors are no steps.
    const double expected =
        static_cast<double>(weight_of_expected_noise) * std::pow(rules_.expected_noise, 2);
    variance_ = std::max(
        least_variance, (squared_error + expected) / static_cast<double>(freedom + weight_of_expected_noise));
  }

  void join_small_steps() {
    const auto step = [&](size_t i) { return std::abs(level(i) - level(i - 1)); };
    while (count() > 1) {
      size_t smallest = 1;
      for (size_t i = 2; i < count(); ++i) smallest = step(i) < step(smallest) ? i : smallest;
      if (step(smallest) >= rules_.least_step) return;
      bounds_.erase(bounds_.begin() + static_cast<ptrdiff_t>(smallest));
    }
  }

  StretchSums sums_;
  ChangeRules rules_;
  std::vector<size_t> bounds_;
  double variance_ = 0;
};

// The values of a series that are not yet found to be outliers.
class KeptValues {
public:
  explicit KeptValues(std::span<const double> all)
      : values(all.begin(), all.end()), places(all.size()), size_of_all_(all.size()) {
    std::iota(places.begin(), places.end(), 0);
  }

  // Takes out the plateaus that are so short that outliers may well have made them. Returns whether there
  // were any.
  bool drop_outliers(const PlateauFit& fit, double false_step_rate) {
    const auto size = static_cast<double>(size_of_all_);
    const double rate = static_cast<double>(size_of_all_ - values.size() + count_far_values(fit)) / size;
    const auto is_explained = [&](size_t plateau, double occasions) {
      const size_t length = fit.end(plateau) - fit.first(plateau);
      return length < length_beyond_outliers && occasions * std::pow(rate, length) > false_step_rate / 2;
    };
    std::vector<size_t> doubted;
    for (size_t i = 1; i + 1 < fit.count(); ++i) {
      const bool sticks_out = (fit.level(i) > fit.level(i - 1)) == (fit.level(i) > fit.level(i + 1));
      if (sticks_out && (fit.end(i) - fit.first(i) == 1 || is_explained(i, size))) doubted.push_back(i);
    }
    if (doubted.empty() && fit.count() > 1) {
      if (is_explained(0, 2)) doubted.push_back(0);
      if (is_explained(fit.count() - 1, 2)) doubted.push_back(fit.count() - 1);
    }
    if (doubted.empty() || doubted.size() == fit.count()) return false;
    for (size_t i = doubted.size(); i-- > 0;) {
      const auto first = static_cast<ptrdiff_t>(fit.first(doubted[i]));
      const auto end = static_cast<ptrdiff_t>(fit.end(doubted[i]));
      values.erase(values.begin() + first, values.begin() + end);
      places.erase(places.begin() + first, places.begin() + end);
    }
    return true;
  }

  std::vector<double> values;
  std::vector<size_t> places;  // Of each value, in the whole series.

private:
  size_t count_far_values(const PlateauFit& fit) const {
    size_t count = 0;
    for (size_t i = 0; i < fit.count(); ++i) {
      for (size_t at = fit.first(i); at < fit.end(i); ++at)
        count += std::abs(values[at] - fit.level(i)) > 4 * fit.noise() ? 1 : 0;
    }
    return count;
  }

  size_t size_of_all_;
};

}  // namespace

StretchSums::StretchSums(std::span<const double> values) : origin_(values.empty() ? 0 : values.front()) {
  for (const double value : values) {
    sums_.push_back(sums_.back() + (value - origin_));
    squares_.push_back(squares_.back() + (value - origin_) * (value - origin_));
  }
}

double StretchSums::mean(size_t first, size_t end) const {
  return origin_ + (sums_[end] - sums_[first]) / static_cast<double>(end - first);
}

double StretchSums::squared_error(size_t first, size_t end) const {
  const double sum = sums_[end] - sums_[first];
  return std::max(0.0, squares_[end] - squares_[first] - sum * sum / static_cast<double>(end - first));
}

// This is dynamic programming over where the last stretch begins. A beginning that is best for no level can
// never be best again, and only a handful remain (functional pruning), so the time is nearly linear.
std::vector<size_t> least_squares_partition(const StretchSums& series, double price) {
  std::vector<double> cost_before(series.size() + 1);  // With the price of a cut there.
  std::vector<size_t> last_first(series.size() + 1);
  std::vector<LevelRange> ranges = {{INFINITY, 0}};
  std::vector<LevelRange> next;
  for (size_t end = 1; end <= series.size(); ++end) {
    const auto cost_from = [&](size_t first) {
      return cost_before[first] + series.squared_error(first, end);
    };
    last_first[end] =
        std::ranges::min(ranges, {}, [&](const LevelRange& r) { return cost_from(r.first); }).first;
    cost_before[end] = cost_from(last_first[end]) + price;

    next.clear();
    double reached = -HUGE_VAL;
    const auto extend = [&](double high, size_t first) {
      if (!(high > reached)) return;
      if (!next.empty() && next.back().first == first) next.pop_back();
      next.push_back({reached = high, first});
    };
    for (const auto& [high, first] : ranges) {
      // Within this distance of its mean, the stretch from `first` is still cheaper than a cut at `end`.
      const double slack = cost_before[end] - cost_from(first);
      if (slack > 0) {
        const double distance = std::sqrt(slack / static_cast<double>(end - first));
        extend(std::min(high, series.mean(first, end) - distance), end);
        extend(std::min(high, series.mean(first, end) + distance), first);
      }
      extend(high, end);
    }
    ranges.swap(next);
  }
  std::vector<size_t> bounds = {series.size()};
  while (bounds.back() > 0) bounds.push_back(last_first[bounds.back()]);
  std::ranges::reverse(bounds);
  return bounds;
}

std::vector<Plateau> find_plateaus(std::span<const double> values, const ChangeRules& rules) {
  if (values.empty()) return {};
  KeptValues kept(values);
  PlateauFit fit(kept.values, rules);
  for (int round = 0; round < most_partition_rounds && kept.drop_outliers(fit, rules.false_step_rate);
       ++round)
    fit = PlateauFit(kept.values, rules);
  fit.centre_steps();

  std::vector<Plateau> plateaus = {{0, fit.level(0)}};
  for (size_t i = 1; i < fit.count(); ++i) {
    // Outliers just before a step belong to the new plateau if they are nearer to it.
    size_t first = kept.places[fit.first(i)];
    while (first - 1 > kept.places[fit.first(i) - 1] &&
           std::abs(values[first - 1] - fit.level(i)) < std::abs(values[first - 1] - fit.level(i - 1)))
      --first;
    plateaus.push_back({first, fit.level(i)});
  }
  return plateaus;
}

}  // namespace tunedb
