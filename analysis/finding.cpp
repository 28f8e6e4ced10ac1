#include "analysis/finding.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/modes.hpp"
#include "analysis/verdict_reasons.hpp"

namespace tunedb {
namespace {

// Keeps an interval finite; three of these are a factor of 160,000.
constexpr double largest_error = 4;
constexpr double widest_usual_spread = 0.035;

double measured_variance(const LevelsOfRepeats& ref, const LevelsOfRepeats& cmp) {
  const double freedom = ref.repeats() + cmp.repeats() - 2;
  if (freedom == 0) return 0;
  const double pooled = (ref.spread() * (ref.repeats() - 1) + cmp.spread() * (cmp.repeats() - 1)) / freedom;
  // Pooling would understate the error where the side with fewer repeats is the noisier.
  const double apart = ref.spread() / ref.repeats() + cmp.spread() / cmp.repeats();
  const double per_spread = 1 / ref.repeats() + 1 / cmp.repeats();
  const double variance = std::max(pooled * per_spread, apart);
  // One degree of freedom would multiply the error by 79, and hide even a doubling.
  const double ceiling =
      std::max(square(widest_usual_spread) * per_spread, variance * small_sample_factor(2));
  return std::min(variance * small_sample_factor(freedom), ceiling);
}

template <class Figure>
double mean_over(RepeatProfiles side, const Figure& figure) {
  double sum = 0;
  for (const RepeatProfile& repeat : side) sum += figure(repeat);
  return sum / static_cast<double>(side.size());
}

double share_between(RepeatProfiles side, double above, double up_to) {
  return mean_over(side, [&](const RepeatProfile& repeat) {
    return share_of(count_up_to(repeat.times(), up_to) - count_up_to(repeat.times(), above),
                    repeat.times().size());
  });
}

// For repeats whose modes cannot be paired: all are cut at the valleys of `model`.
double shift_at_valleys_of(const RepeatProfile& model, RepeatProfiles ref, RepeatProfiles cmp) {
  double shift = 0;
  double above = -1;
  for (size_t i = 0; i < model.modes.size(); ++i) {
    const double up_to = i + 1 < model.modes.size()
                             ? std::max(model.modes[i].slowest,
                                        (model.modes[i].level.value + model.modes[i + 1].level.value) / 2)
                             : std::numeric_limits<double>::infinity();
    shift = std::max(shift, std::abs(share_between(ref, above, up_to) - share_between(cmp, above, up_to)));
    above = up_to;
  }
  return shift;
}

// Two modes that overlap leave no valley, but a cut between them still explains more of the variance than the
// 64% that it does of one bell, or the 75% of a ramp. Groups that lie within 1% of each other, or of a
// timer's step, do not count.
std::optional<double> cut_between_overlapping_modes(Sorted times) {
  constexpr double least_explained = 0.755;
  if (times.size() < 20 || quantile(times, 0.9) < 1.01 * quantile(times, 0.1)) return std::nullopt;
  const auto count = static_cast<double>(times.size());
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / count;
  double squares = 0;
  double below = 0;
  double most_between = 0;
  size_t best = 0;
  for (size_t i = 0; i < times.size(); ++i) {
    const auto left = static_cast<double>(i);
    if (i >= times.size() / 10 && i <= times.size() - times.size() / 10 && times[i] > times[i - 1]) {
      const double between = square(below) / (left * (count - left));
      best = between > most_between ? i : best;
      most_between = std::max(most_between, between);
    }
    below += times[i] - mean;
    squares += square(times[i] - mean);
  }
  if (best == 0 || most_between * count < least_explained * squares) return std::nullopt;
  if (4 * timer_tick(times) > quantile(times, 0.9) - quantile(times, 0.1)) return std::nullopt;
  return times[best - 1];
}

double shift_without_valleys(RepeatProfiles ref, RepeatProfiles cmp) {
  for (const RepeatProfiles side : {ref, cmp}) {
    if (const auto cut = cut_between_overlapping_modes(side[0].times())) {
      return std::abs(share_between(ref, -1, *cut) - share_between(cmp, -1, *cut));
    }
  }
  return 0;
}

// What the outliers add to the mean, relative to it.
double tail_of(RepeatProfiles side) {
  return mean_over(side,
                   [](const RepeatProfile& repeat) { return repeat.plain.value / repeat.typical.value - 1; });
}

double tail_variance(RepeatProfiles side) {
  const auto of_repeat = [](const RepeatProfile& repeat) {
    return std::max(0.0, repeat.plain.sampling - repeat.typical.sampling) / square(repeat.typical.value);
  };
  return mean_over(side, of_repeat) / static_cast<double>(side.size());
}

// A tail that begins within the fences shows only as more noise on the slower side.
bool slower_is_noisier(RepeatProfiles ref, RepeatProfiles cmp, double margin) {
  const auto time = [](const RepeatProfile& repeat) { return repeat.typical.value; };
  const auto noise = [](const RepeatProfile& repeat) { return repeat.noise; };
  if (mean_over(ref, time) > mean_over(cmp, time)) std::swap(ref, cmp);
  return mean_over(cmp, time) > mean_over(ref, time) * (1 + margin / 2) &&
         mean_over(cmp, noise) > 1.25 * mean_over(ref, noise) + margin / 2;
}

constexpr double large_weight_shift = 0.25;

Finding change(const Contrast& contrast) {
  return {contrast.diff() > 0 ? Status::slow : Status::fast, contrast};
}
Finding doubt(const Contrast& contrast, std::string_view reason) {
  return {Status::ambiguous, contrast, reason};
}

// How far `other` goes in the direction of `contrast`.
double along(const Contrast& contrast, const Contrast& other) {
  return contrast.diff() > 0 ? other.diff() : -other.diff();
}

// One source of a comparison's error, with the reason to give if it is the largest.
struct ErrorPart {
  double variance = 0;
  std::string_view reason;
};

// Works out the difference between two sides' repeats, and its error.
class Assessment {
public:
  Assessment(RepeatProfiles ref, RepeatProfiles cmp, const VerdictRules& rules)
      : ref_(ref),
        cmp_(cmp),
        margin_(rules.margin),
        noise_floor_(rules.noise_floor.value_or(assumed_noise_floor)),
        modes_(common_modes(ref, cmp)),
        typical_(contrast([](const RepeatProfile& repeat) { return repeat.typical; })),
        plain_(contrast([](const RepeatProfile& repeat) { return repeat.plain; })) {}

  Finding finding() const {
    // One measurement cannot tell a new tail or new weights from bad luck, but repeats can.
    if (ref_.size() > 1 && cmp_.size() > 1) {
      if (typical_.is_change(margin_)) return unless_tail_undoes(typical_);
      if (plain_.is_change(margin_) && tail_changed(ref_, cmp_, margin_)) return change(plain_);
    }
    if (modes_ > 0) return mode_against_mode();
    return typical_.is_change(margin_) ? unless_tail_undoes(typical_) : same_unless_in_doubt(typical_);
  }

private:
  bool has_samples() const { return !ref_[0].times().empty(); }

  template <class LevelOf>
  Contrast contrast(const LevelOf& level_of) const {
    LevelsOfRepeats ref;
    LevelsOfRepeats cmp;
    for (const RepeatProfile& repeat : ref_) ref.add(level_of(repeat));
    for (const RepeatProfile& repeat : cmp_) cmp.add(level_of(repeat));
    return contrast_of(ref, cmp, noise_floor_);
  }

  // The measurement's time if its modes had the weights that the two sides have on average.
  Level at_common_weights(const RepeatProfile& repeat) const {
    Level level;
    for (size_t i = 0; i < modes_; ++i) {
      const double weight = (mean_share(ref_, i) + mean_share(cmp_, i)) / 2;
      level.value += weight * repeat.modes[i].level.value;
      level.sampling += square(weight) * repeat.modes[i].level.sampling;
      level.wander += weight * repeat.modes[i].level.wander;
    }
    return level;
  }

  Finding mode_against_mode() const {
    const Contrast together =
        contrast([&](const RepeatProfile& repeat) { return at_common_weights(repeat); });
    bool all_follow = true;
    bool all_stay = true;
    for (size_t i = 0; i < modes_; ++i) {
      const Contrast mode = contrast([&](const RepeatProfile& repeat) { return repeat.modes[i].level; });
      all_follow = all_follow && along(together, mode) > margin_ / 2;
      all_stay = all_stay && mode.is_within(margin_);
    }
    if (!together.is_change(margin_)) {
      const Finding finding = same_unless_in_doubt(together);
      return finding.status == Status::same && !all_stay ? doubt(together, reason::modes_differ) : finding;
    }
    if (along(together, typical_) < -margin_ && weight_shift(ref_, cmp_) >= large_weight_shift) {
      return doubt(typical_, reason::mode_weights);
    }
    if (all_follow) return unless_tail_undoes(together);
    // The modes may be paired wrongly, so only the whole can tell.
    return typical_.is_change(margin_) ? unless_tail_undoes(typical_) : doubt(typical_, reason::modes_differ);
  }

  Finding unless_tail_undoes(const Contrast& found) const {
    const bool is_undone = along(found, plain_) < 0 && along(found, typical_) > 0 &&
                           std::abs(plain_.diff() - typical_.diff()) > 2.5 * plain_.error;
    return is_undone ? doubt(found, reason::tail) : change(found);
  }

  Finding same_unless_in_doubt(const Contrast& found) const {
    if (weight_shift(ref_, cmp_) > tolerable_weight_shift(ref_, cmp_))
      return doubt(typical_, reason::mode_weights);
    if (!found.is_within(margin_)) return doubt(found, why_undecided(found));
    if (tail_changed(ref_, cmp_, margin_))
      return doubt(found, has_samples() ? reason::tail : reason::summary_only);
    if (std::abs(plain_.diff()) <= margin_) return {Status::same, found};
    const bool is_by_weights = modes_ > 0 && std::abs(typical_.diff()) > margin_;
    return is_by_weights ? doubt(typical_, reason::mode_weights) : doubt(found, reason::tail);
  }

  // Names the largest part of the error, unless the error is small and the difference is just awkward.
  std::string_view why_undecided(const Contrast& found) const {
    if (found.error < margin_ / 3) return reason::near_margin;
    ErrorPart floor{0, reason::noise_floor};
    ErrorPart sampling{0, reason::noisy};
    ErrorPart ref_wander;
    ErrorPart cmp_wander;
    ErrorPart between_repeats;
    for (const auto& [side, wander] : {std::pair{ref_, &ref_wander}, std::pair{cmp_, &cmp_wander}}) {
      const auto repeats = static_cast<double>(side.size());
      floor.variance += square(noise_floor_) / repeats;
      for (const RepeatProfile& repeat : side) {
        const Level level = modes_ > 0 ? at_common_weights(repeat) : repeat.typical;
        sampling.variance += level.sampling / square(level.value * repeats);
        if (side.size() == 1) *wander = {level.wander / square(level.value), cause_of_wander(repeat)};
      }
    }
    if (ref_.size() + cmp_.size() > 2) {
      between_repeats = {
          square(found.error) - floor.variance - sampling.variance - ref_wander.variance -
              cmp_wander.variance,
          std::min(ref_.size(), cmp_.size()) < 5 ? reason::few_repeats : reason::repeats_differ};
    }
    return std::ranges::max({floor, sampling, ref_wander, cmp_wander, between_repeats}, {},
                            &ErrorPart::variance)
        .reason;
  }

  std::string_view cause_of_wander(const RepeatProfile& repeat) const {
    if (!has_samples()) return reason::summary_only;
    if (modes_ == 0 && !repeat.modes.empty()) return reason::modes_differ;
    if (!repeat.is_in_order) return reason::order_lost;
    return repeat.count < count_that_shows_drift ? reason::noisy : reason::drift;
  }

  RepeatProfiles ref_;
  RepeatProfiles cmp_;
  double margin_;
  double noise_floor_;
  size_t modes_;
  Contrast typical_;
  Contrast plain_;
};

}  // namespace

Contrast contrast_of(const LevelsOfRepeats& ref, const LevelsOfRepeats& cmp, double noise_floor) {
  const double least = ref.least_variance(noise_floor) + cmp.least_variance(noise_floor);
  const double error = std::sqrt(std::max(least, measured_variance(ref, cmp)));
  return {ref.mean(), cmp.mean(), error < largest_error ? error : largest_error};
}

size_t common_modes(RepeatProfiles ref, RepeatProfiles cmp) {
  const size_t count = ref[0].modes.size();
  const auto has_as_many = [&](const RepeatProfile& repeat) { return repeat.modes.size() == count; };
  return std::ranges::all_of(ref, has_as_many) && std::ranges::all_of(cmp, has_as_many) ? count : 0;
}

double mean_share(RepeatProfiles side, size_t mode) {
  return mean_over(side, [&](const RepeatProfile& repeat) { return repeat.modes[mode].share; });
}

double weight_shift(RepeatProfiles ref, RepeatProfiles cmp) {
  double shift = 0;
  if (const size_t modes = common_modes(ref, cmp); modes > 0) {
    for (size_t i = 0; i < modes; ++i)
      shift = std::max(shift, std::abs(mean_share(ref, i) - mean_share(cmp, i)));
    return shift;
  }
  for (const RepeatProfiles side : {ref, cmp}) {
    const auto model = std::ranges::max_element(side, {}, [](auto& repeat) { return repeat.modes.size(); });
    shift = std::max(shift, shift_at_valleys_of(*model, ref, cmp));
  }
  return std::max(shift, shift_without_valleys(ref, cmp));
}

double tolerable_weight_shift(RepeatProfiles ref, RepeatProfiles cmp) {
  // A share of one half is the least certain.
  const auto variance = [](RepeatProfiles side) {
    return mean_over(side, [](const RepeatProfile& repeat) { return 0.25 / repeat.count; }) /
           static_cast<double>(side.size());
  };
  const double shift = 0.25 - 3.5 * std::sqrt(variance(ref) + variance(cmp));
  // With few samples nothing rules it out, but like repeats should still be able to pass.
  return shift > 0.05 ? shift : 0.05;
}

bool tail_changed(RepeatProfiles ref, RepeatProfiles cmp, double margin) {
  const double before = tail_of(ref);
  const double after = tail_of(cmp);
  const double change = std::abs(after - before);
  // A handful of outliers is never significant, but is suspect where the other side has next to none.
  const bool is_one_sided = change > 4 * std::min(std::abs(before), std::abs(after));
  const bool is_significant = square(change / 2.5) > tail_variance(ref) + tail_variance(cmp);
  return (is_one_sided && change > margin / 2) || (is_significant && change > margin / 4) ||
         slower_is_noisier(ref, cmp, margin);
}

Finding assess(RepeatProfiles ref, RepeatProfiles cmp, const VerdictRules& rules) {
  return Assessment(ref, cmp, rules).finding();
}

}  // namespace tunedb
