#pragma once

#include <functional>
#include <span>

#include "analysis/case.hpp"
#include "analysis/metric_scale.hpp"
#include "util/log.hpp"

namespace tunedb {

using StateFilter = std::function<bool(const Sweep&, uint32_t state)>;
inline bool every_state(const Sweep& /*sweep*/, uint32_t /*state*/) { return true; }
// The selection must outlive the filter.
StateFilter states_in(const Selection& selection);

// A variant in one state. Each measurement is held against the base that ran beside it, or else against
// base's own time on that card. Repeats count by their median, and cards by the mean of their own speedups.
// Under another objective than time, the times are its values, and the speedup is MetricScale's factor.
struct Speedup {
  uint32_t state = 0;  // among the baseline's
  double time = 0;
  double base_time = 0;
  double speedup = 0;
  double min = 0;  // over the cards
  double max = 0;
};

// A variant's speedups summed up: the weighted mean that ranks it, and their least, plain mean and greatest.
struct Score {
  double score = unknown;
  double min = unknown;
  double mean = unknown;
  double max = unknown;
  double geometric = unknown;  // Their weighted geometric mean. It is the score, unless that is CCCL's.
};

// A variant's time and that of base beside it. Of several states, each is the weighted geometric mean.
struct MeanTimes {
  double variant = unknown;
  double base = unknown;
};

// Whether a variant's results allow the case's goal to rank it.
enum class Fit { meets, breaks_requirement, lacks_metric };

// How a variant stands to the goal, in the states that it was measured in. Every turn of every measurement
// must meet every requirement. It points into the baseline and the sweeps.
struct Compliance {
  Fit fit = Fit::meets;
  double slack = 1;  // The least that a requirement has in any measurement.
  // The rest tell of the worst breach, or else of the first metric that is lacking.
  uint32_t state = 0;
  const Requirement* broken = nullptr;
  std::vector<double> values;  // Those of its operands.
  std::string_view lacking;
};

// How one variant of a case fared.
struct VariantResult : Score {
  std::string_view variant;
  Outcome outcome = Outcome::partial;
  double build_ratio = unknown;  // Its build time over base's, if it was ever built alone.
  Fit fit = Fit::meets;

  // Only a variant that has every state of base, and meets the goal, has a score. So base may have none.
  bool is_ranked() const { return known(score); }
};

// Base's results in a case, against which its variants are scored by the case's goal. Several threads may use
// one.
class Baseline {
public:
  struct WeightedState {
    const Sweep* sweep;
    uint32_t index;     // in that sweep
    uint32_t subbench;  // among the baseline's
    double weight = 1;

    const Point& point() const { return sweep->states[index].point; }
    const std::string& subbench_name() const { return sweep->subbench_name(index); }
  };

  // One measurement of a variant, with the card and the state that it belongs to.
  struct Found {
    uint32_t state;
    uint32_t card;
    const Sweep* sweep;
    const Trial* trial;
    const Measurement* measurement;
  };

  // With an `alpha` below 1, a state whose samples do not differ from base's counts as speedup 1.
  Baseline(const Case& scored, const StateFilter& filter, double alpha = 1);

  // Those in which base has the objective on any card, in declared order, without any that was removed.
  const std::vector<WeightedState>& states() const { return states_; }
  // What has been wrong with the samples that `alpha` needs, in all calls so far.
  const log::Messages& messages() const { return messages_; }

  // Ordered by state, card and time. Those on a card where base lacks the state are left out.
  std::vector<Found> measurements(const Attempts& attempts) const;
  std::vector<Speedup> speedups(const Attempts& attempts) const;
  // The time of base that a variant's repeats in one state on one card, in that order, are held against.
  double base_time_for(std::span<const Found> repeats) const;
  // Scores just these states.
  Score score(std::span<const Speedup> speedups) const;
  VariantResult standing(const Attempts& attempts) const;
  Compliance compliance(const Attempts& attempts) const;
  // These are times, whatever the objective.
  MeanTimes mean_times(const Attempts& attempts) const;
  // The weighted mean over the states of a metric's medians; unknown if no state has it.
  double mean_value(const Attempts& attempts, std::string_view metric) const;

  // The scale of an objective other than time. It covers the values of the case, and must be told of later
  // ones.
  const MetricScale& scale() const { return scale_; }
  void add_to_scale(const Attempts& attempts);
  // Makes the scores of a part of a case comparable to those of the whole, which must have the same states.
  void take_scale_of(const Baseline& whole) { scale_ = whole.scale_; }

  // A measurement at over twice the GPU's peak bandwidth, in a state where base keeps below the peak. NVBench
  // checks neither output nor launches, so a kernel that cannot launch would otherwise win.
  std::optional<Found> impossible(const Attempts& attempts) const;
  static constexpr std::string_view impossible_reason =
      "faster than memory allows, as when a kernel fails to launch";

private:
  struct Card {
    const Sweep* sweep;
    std::vector<int32_t> state_of;                 // for each state of the sweep; -1 if it is not scored
    std::vector<double> base_time;                 // for each state of the baseline
    std::vector<std::vector<float>> base_samples;  // likewise; sorted, and only with alpha
    std::map<std::string, std::vector<double>> base_values;  // likewise, for each metric that the goal names
  };

  void list_states(const Attempts& base, const StateFilter& filter);
  void add_message(log::Level level, std::string text) const;
  std::vector<float> sorted_samples(std::span<const Found> repeats) const;
  bool differs_from_base(std::span<const Found> repeats) const;
  void check_requirement(const Requirement& requirement, std::span<const Found> in_state,
                         Compliance& so_far) const;
  std::vector<Speedup> gains_in_time(const Attempts& attempts) const;
  std::vector<Speedup> gains_in_metric(const Attempts& attempts) const;

  Goal goal_;
  MetricScale scale_;
  std::vector<WeightedState> states_;
  std::vector<Card> cards_;
  double alpha_;
  bool has_cccl_score_;
  mutable log::Messages messages_;
};

// Every variant of a case, base included: the ranked ones by score, then the others.
std::vector<VariantResult> rank(const Case& scored, const Baseline& baseline);

// Calls `visit` with each stretch of neighbours that have the same key.
template <class Item, class Key, class Visit>
void for_each_group(std::span<const Item> items, Key key, Visit visit) {
  for (size_t first = 0, last = 0; first < items.size(); first = last) {
    while (last < items.size() && key(items[last]) == key(items[first])) ++last;
    visit(items.subspan(first, last - first));
  }
}

}  // namespace tunedb
