#include "analysis/importance.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <span>
#include <tuple>
#include <utility>

namespace tunedb {
namespace {

// Predicts a number from a variant: a sum of small regression trees, each fitted to what the others leave.
class BoostedTrees {
public:
  // Needs at least one variant, and a target for each.
  BoostedTrees(const std::vector<Variant>& variants, std::vector<double> targets);
  double predict(const Variant& variant) const;

private:
  struct Node {
    size_t parameter = 0;
    int64_t threshold = 0;  // values up to this go to `low`
    size_t low = 0;         // 0 in a leaf
    size_t high = 0;
    double value = 0;
  };

  size_t grow(const std::vector<Variant>& variants, const std::vector<double>& residuals,
              std::span<size_t> rows, int depth);
  double leaf_value(size_t root, const Variant& variant) const;

  double mean_ = 0;
  std::vector<Node> nodes_;
  std::vector<size_t> roots_;
};

constexpr int tree_count = 60;
constexpr int tree_depth = 4;
constexpr double learning_rate = 0.2;
// Below this a gain is rounding error.
constexpr double least_gain = 1e-18;

// The question that a node of a tree asks of one parameter.
struct Split {
  size_t parameter = 0;
  int64_t threshold = 0;
};

// The one that removes the most squared error. Any parameter can set a few rows apart by chance, and the
// more easily the more values it has, so both sides must be of some size.
std::optional<Split> best_split(const std::vector<Variant>& variants, const std::vector<double>& residuals,
                                std::span<const size_t> rows, double mean) {
  const size_t least_side = std::clamp<size_t>(variants.size() / 12, 1, 3);
  std::optional<Split> best;
  double best_gain = least_gain;
  std::vector<std::pair<int64_t, double>> column(rows.size());
  for (size_t parameter = 0; parameter < variants.front().size(); ++parameter) {
    std::ranges::transform(rows, column.begin(), [&](size_t row) {
      return std::pair(variants[row][parameter], residuals[row] - mean);
    });
    std::ranges::sort(column);
    double low_sum = 0;
    for (size_t low = 1; low + least_side <= column.size(); ++low) {
      low_sum += column[low - 1].second;
      if (low < least_side || column[low - 1].first == column[low].first) continue;
      const double gain = low_sum * low_sum / static_cast<double>(low * (column.size() - low));
      if (gain <= best_gain) continue;
      best_gain = gain;
      best = {parameter, column[low - 1].first};
    }
  }
  return best;
}

BoostedTrees::BoostedTrees(const std::vector<Variant>& variants, std::vector<double> targets)
    : mean_(std::accumulate(targets.begin(), targets.end(), 0.0) / static_cast<double>(targets.size())) {
  for (double& target : targets) target -= mean_;
  // Each tree sees a random part of the rows. In all of a balanced sweep, parameters that matter only
  // together would offer no first split.
  std::mt19937_64 random(0);
  for (int tree = 0; tree < tree_count; ++tree) {
    std::vector<size_t> rows;
    for (size_t row = 0; row < variants.size(); ++row) {
      if (random() % 4 != 0) rows.push_back(row);
    }
    roots_.push_back(grow(variants, targets, rows, tree_depth));
    for (size_t row = 0; row < variants.size(); ++row)
      targets[row] -= leaf_value(roots_.back(), variants[row]);
  }
}

size_t BoostedTrees::grow(const std::vector<Variant>& variants, const std::vector<double>& residuals,
                          std::span<size_t> rows, int depth) {
  double mean = 0;
  for (const size_t row : rows) mean += residuals[row] / static_cast<double>(rows.size());
  const size_t index = nodes_.size();
  nodes_.push_back({.value = learning_rate * mean});
  const auto split = depth > 0 ? best_split(variants, residuals, rows, mean) : std::nullopt;
  if (!split) return index;
  const auto high_rows = std::ranges::partition(
      rows, [&](size_t row) { return variants[row][split->parameter] <= split->threshold; });
  const size_t low = grow(variants, residuals, rows.first(rows.size() - high_rows.size()), depth - 1);
  const size_t high = grow(variants, residuals, rows.last(high_rows.size()), depth - 1);
  nodes_[index] = {split->parameter, split->threshold, low, high};
  return index;
}

double BoostedTrees::leaf_value(size_t root, const Variant& variant) const {
  const Node* node = &nodes_[root];
  while (node->low != 0) node = &nodes_[variant[node->parameter] <= node->threshold ? node->low : node->high];
  return node->value;
}

double BoostedTrees::predict(const Variant& variant) const {
  double sum = mean_;
  for (const size_t root : roots_) sum += leaf_value(root, variant);
  return sum;
}

// These bound the time on a large sweep, which is sampled.
constexpr size_t most_fitted = 4000;
constexpr size_t walks = 4000;

// The variants that importance is learnt from, with their values as integer codes.
struct Results {
  std::vector<std::string> names;
  std::vector<std::vector<Value>> values;  // For each parameter, the value of each of its codes.
  std::vector<Variant> variants;
  std::vector<double> log_scores;
};

// Trees split at thresholds. Text has no order of its own, so it is ordered by the mean score that it had.
void add_codes(Results& results, const std::vector<NamedValues>& rows, size_t parameter) {
  struct Tally {
    double sum = 0;
    double count = 0;
    int64_t code = 0;
  };
  std::map<Value, Tally, ValueOrder> tallies;
  for (size_t row = 0; row < rows.size(); ++row) {
    Tally& tally = tallies[rows[row][parameter].second];
    tally.sum += results.log_scores[row];
    ++tally.count;
  }
  std::vector<Value>& values = results.values.emplace_back();
  for (const auto& [value, tally] : tallies) values.push_back(value);
  if (std::holds_alternative<std::string>(values.back()))
    std::ranges::stable_sort(values, {}, [&](const Value& v) { return tallies[v].sum / tallies[v].count; });
  for (size_t i = 0; i < values.size(); ++i) tallies[values[i]].code = static_cast<int64_t>(i);
  for (size_t row = 0; row < rows.size(); ++row)
    results.variants[row].push_back(tallies[rows[row][parameter].second].code);
}

// In the order of their labels, so that the order of the input does not matter.
Results usable_results(const std::vector<VariantScore>& scores, const Space& space) {
  std::vector<const VariantScore*> sorted;
  for (const VariantScore& entry : scores) {
    if (entry.score > 0 && std::isfinite(entry.score) && entry.label != base_label) sorted.push_back(&entry);
  }
  std::ranges::sort(sorted, {},
                    [](const VariantScore* entry) { return std::tie(entry->label, entry->score); });
  struct Group {
    std::vector<NamedValues> rows;
    std::vector<double> log_scores;
  };
  std::map<std::vector<std::string>, Group> by_names;
  for (const VariantScore* entry : sorted) {
    NamedValues row = space.values_in(entry->label);
    if (row.empty()) continue;
    const auto names = std::views::keys(row);
    Group& group = by_names[{names.begin(), names.end()}];
    group.rows.push_back(std::move(row));
    group.log_scores.push_back(std::log(entry->score));
  }
  if (by_names.empty()) return {};
  const auto& [names, most] =
      *std::ranges::max_element(by_names, {}, [](const auto& group) { return group.second.rows.size(); });
  Results results{names, {}, std::vector<Variant>(most.rows.size()), most.log_scores};
  for (size_t i = 0; i < names.size(); ++i) add_codes(results, most.rows, i);
  return results;
}

// Unlike std::shuffle, the same with every standard library.
void shuffle(std::vector<size_t>& order, std::mt19937_64& random) {
  for (size_t left = order.size(); left > 1; --left) std::swap(order[left - 1], order[random() % left]);
}

Results shuffled_sample(const Results& all, std::mt19937_64& random) {
  std::vector<size_t> order(all.variants.size());
  std::iota(order.begin(), order.end(), 0);
  shuffle(order, random);
  order.resize(std::min(order.size(), most_fitted));
  Results sample{all.names};
  for (const size_t i : order) {
    sample.variants.push_back(all.variants[i]);
    sample.log_scores.push_back(all.log_scores[i]);
  }
  return sample;
}

// Shapley effects, by walking from one variant to another a parameter at a time, in random order. Each step
// is credited with how much further it takes the prediction from that of the start.
std::vector<double> effects_in(const BoostedTrees& model, const Results& results, std::mt19937_64& random) {
  std::vector<double> effects(results.names.size());
  std::vector<size_t> order(effects.size());
  std::iota(order.begin(), order.end(), 0);
  const auto any_variant = [&]() -> const Variant& {
    return results.variants[random() % results.variants.size()];
  };
  for (size_t walk = 0; walk < walks; ++walk) {
    Variant here = any_variant();
    const double start = model.predict(here);
    double last_square = 0;
    shuffle(order, random);
    for (const size_t i : order) {
      const int64_t value = any_variant()[i];
      if (std::exchange(here[i], value) == value) continue;
      const double square = std::pow(model.predict(here) - start, 2);
      effects[i] += square - std::exchange(last_square, square);
    }
  }
  for (double& effect : effects) effect = std::max(effect, 0.0);
  return effects;
}

}  // namespace

// Means per value would mislead: a search tries good values together, so an idle parameter would inherit the
// effect of its companions. A model of all parameters at once tells them apart.
std::vector<ParameterImportance> parameter_importance(const std::vector<VariantScore>& scores,
                                                      const Space& space) {
  const Results all = usable_results(scores, space);
  if (all.variants.empty()) return {};
  std::mt19937_64 random(0);
  const Results sample = shuffled_sample(all, random);
  const std::vector<double> effects =
      effects_in(BoostedTrees(sample.variants, sample.log_scores), sample, random);
  const double total = std::accumulate(effects.begin(), effects.end(), 0.0);
  const Variant& best = all.variants[std::ranges::max_element(all.log_scores) - all.log_scores.begin()];

  std::vector<ParameterImportance> importances;
  importances.reserve(all.names.size());
  for (size_t i = 0; i < all.names.size(); ++i) {
    importances.push_back({all.names[i], total > 0 ? effects[i] / total : 0,
                           all.values[i][static_cast<size_t>(best[i])], all.values[i].size()});
  }
  std::ranges::sort(importances, {},
                    [](const auto& entry) { return std::pair(-entry.share, entry.parameter); });
  return importances;
}

}  // namespace tunedb
