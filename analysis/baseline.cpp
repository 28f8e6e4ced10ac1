#include "analysis/baseline.hpp"

#include <algorithm>
#include <mutex>
#include <tuple>

#include "analysis/mann_whitney.hpp"
#include "util/error.hpp"
#include "util/parallel.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

using Found = Baseline::Found;

auto state_and_card(const Found& found) { return std::pair(found.state, found.card); }

double median_time(std::span<const Found> by_time) {
  return (by_time[(by_time.size() - 1) / 2].measurement->center +
          by_time[by_time.size() / 2].measurement->center) /
         2;
}

Speedup mean_over_cards(std::span<const Speedup> on_cards) {
  Speedup sum{.state = on_cards.front().state, .min = INFINITY};
  for (const Speedup& on_card : on_cards) {
    sum = {sum.state,
           sum.time + on_card.time,
           sum.base_time + on_card.base_time,
           sum.speedup + on_card.speedup,
           std::min(sum.min, on_card.speedup),
           std::max(sum.max, on_card.speedup)};
  }
  const auto cards = static_cast<double>(on_cards.size());
  return {sum.state, sum.time / cards, sum.base_time / cards, sum.speedup / cards, sum.min, sum.max};
}

// Unknown if none of them has a number for the metric.
double median_value(std::span<const Found> repeats, std::string_view metric) {
  std::vector<double> values;
  for (const Found& found : repeats) {
    if (const double value = value_of(*found.measurement, metric).value_or(unknown); !std::isnan(value))
      values.push_back(value);
  }
  return values.empty() ? unknown : median(std::move(values));
}

// In a build directory base is compiled with every type, and a variant with one, so their times do not
// compare.
bool builds_base_with_more_types(const Sweep& sweep) {
  const auto has_several_types = [](const Axis& axis) {
    return is_compile_time(axis.name) && axis.values.size() > 1;
  };
  return sweep.has_cccl_score && std::ranges::any_of(sweep.subbenches, [&](const Subbench& one) {
           return std::ranges::any_of(one.axes, has_several_types);
         });
}

// Makes the build ratios relative to the median variant's.
void relate_builds_to_median(std::vector<VariantResult>& standings) {
  std::vector<double> ratios;
  for (VariantResult& standing : standings) {
    if (standing.variant == base_label) standing.build_ratio = unknown;
    if (known(standing.build_ratio)) ratios.push_back(standing.build_ratio);
  }
  const double typical = ratios.empty() ? unknown : median(ratios);
  for (VariantResult& standing : standings) standing.build_ratio /= typical;
}

double build_ratio_of(const Attempts& attempts) {
  double ratio = unknown;
  for (const auto& [sweep, trial] : attempts) {
    if (trial->batch > 1) continue;
    const double ratio_of_attempt = trial->is_base() ? 1 : trial->build_time / sweep->base_build_time;
    if (known(ratio_of_attempt) && known(sweep->base_build_time)) ratio = ratio_of_attempt;
  }
  return ratio;
}

}  // namespace

StateFilter states_in(const Selection& selection) {
  return [&selection](const Sweep& sweep, uint32_t state) {
    return selection.wants_state(sweep.subbench_name(state), sweep.states[state].point);
  };
}

Baseline::Baseline(const Case& scored, const StateFilter& filter, double alpha)
    : goal_(scored.goal), alpha_(alpha), has_cccl_score_(scored.sweep->has_cccl_score) {
  const Attempts& base = scored.attempts(base_label);
  list_states(base, filter);
  const std::vector<Found> all = measurements(base);
  const std::set<std::string> metrics = goal_.metrics();
  for (Card& card : cards_) {
    card.base_time.resize(states_.size());
    for (const std::string& metric : metrics) card.base_values[metric].assign(states_.size(), unknown);
    card.base_samples.resize(alpha < 1 ? states_.size() : 0);
  }
  for_each_group<Found>(all, state_and_card, [&](std::span<const Found> repeats) {
    Card& card = cards_[repeats.front().card];
    card.base_time[repeats.front().state] = median_time(repeats);
    if (alpha < 1) card.base_samples[repeats.front().state] = sorted_samples(repeats);
    for (auto& [metric, values] : card.base_values)
      values[repeats.front().state] = median_value(repeats, metric);
  });
  if (goal_.objective.is_time()) return;
  const auto maximizes = [&](const Card& card) { return goal_.objective.is_maximized_in(*card.sweep); };
  scale_ = {states_.size(), std::ranges::any_of(cards_, maximizes)};
  for (const auto& [variant, attempts] : scored.variants) add_to_scale(attempts);
}

void Baseline::add_to_scale(const Attempts& attempts) {
  if (goal_.objective.is_time()) return;
  for (const Found& found : measurements(attempts)) {
    const double value = value_of(*found.measurement, goal_.objective.metric).value_or(unknown);
    if (!std::isnan(value)) scale_.add(found.state, value);
  }
}

void Baseline::list_states(const Attempts& base, const StateFilter& filter) {
  Sweep merged;  // of all cards' sub-benchmarks and states
  std::vector<std::tuple<uint32_t, double, uint32_t, uint32_t, uint32_t>> order;
  for (const Attempt& attempt : base) {
    if (contains(cards_, attempt.sweep, &Card::sweep)) continue;
    cards_.push_back({attempt.sweep, std::vector<int32_t>(attempt.sweep->states.size(), -1)});
    for (const Subbench& subbench : attempt.sweep->subbenches) merged.add_subbench(subbench);
  }
  for (const auto& [sweep, trial] : base) {
    const auto card = static_cast<uint32_t>(std::ranges::find(cards_, sweep, &Card::sweep) - cards_.begin());
    for (const Measurement& measurement : trial->measurements) {
      if (sweep->states[measurement.state].is_removed || !filter(*sweep, measurement.state)) continue;
      if (std::isnan(value_of(measurement, goal_.objective.metric).value_or(unknown))) continue;
      const uint32_t subbench = merged.add_subbench({sweep->subbench_name(measurement.state)});
      const Point& point = sweep->states[measurement.state].point;
      order.emplace_back(subbench, merged.subbenches[subbench].position(point),
                         merged.add_state(subbench, point), card, measurement.state);
    }
  }
  std::ranges::sort(order);
  uint32_t previous = UINT32_MAX;
  for (const auto& [subbench, position, merged_state, card, state_of_card] : order) {
    if (std::exchange(previous, merged_state) != merged_state) {
      const double weight = merged.subbenches[subbench].weight(merged.states[merged_state].point);
      states_.push_back({cards_[card].sweep, state_of_card, subbench, weight});
    }
    cards_[card].state_of[state_of_card] = static_cast<int32_t>(states_.size() - 1);
  }
}

std::vector<Found> Baseline::measurements(const Attempts& attempts) const {
  std::vector<Found> all;
  all.reserve(states_.size());
  for (const auto& [sweep, trial] : attempts) {
    const auto card = std::ranges::find(cards_, sweep, &Card::sweep);
    if (card == cards_.end()) continue;
    for (const Measurement& measurement : trial->measurements) {
      if (measurement.state >= card->state_of.size() || card->state_of[measurement.state] < 0) continue;
      all.push_back({static_cast<uint32_t>(card->state_of[measurement.state]),
                     static_cast<uint32_t>(card - cards_.begin()), sweep, trial, &measurement});
    }
  }
  const auto order = [](const Found& f) { return std::tuple(f.state, f.card, f.measurement->center); };
  if (!std::ranges::is_sorted(all, {}, order)) std::ranges::sort(all, {}, order);
  return all;
}

double Baseline::base_time_for(std::span<const Found> repeats) const {
  const double time_on_card = cards_[repeats.front().card].base_time[repeats.front().state];
  const auto has_base_beside = [](const Found& found) { return known(found.measurement->base_time); };
  if (std::ranges::none_of(repeats, has_base_beside)) return time_on_card;
  if (repeats.size() == 1) return repeats.front().measurement->base_time;
  std::vector<double> ratios = mapped(repeats, [&](const Found& found) {
    return found.measurement->center / (has_base_beside(found) ? found.measurement->base_time : time_on_card);
  });
  return median_time(repeats) / median(std::move(ratios));
}

void Baseline::add_message(log::Level level, std::string text) const {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  messages_.emplace(level, std::move(text));
}

std::vector<float> Baseline::sorted_samples(std::span<const Found> repeats) const {
  std::vector<float> all;
  for (const Found& found : repeats) {
    try {
      const std::vector<float> times = found.sweep->samples(*found.measurement).times;
      append(all, times);
    } catch (const Error& damage) {
      add_message(log::Level::error, damage.what());
    }
  }
  if (!std::ranges::is_sorted(all)) std::ranges::sort(all);
  return all;
}

bool Baseline::differs_from_base(std::span<const Found> repeats) const {
  const Card& card = cards_[repeats.front().card];
  const std::vector<float>& base = card.base_samples[repeats.front().state];
  std::vector<float> of_variant = sorted_samples(repeats);
  // Base's samples are from another moment, so what the machine's speed has changed since is taken out.
  const auto to_base_moment =
      static_cast<float>(card.base_time[repeats.front().state] / base_time_for(repeats));
  for (float& time : of_variant) time *= to_base_moment;
  if (!base.empty() && !of_variant.empty()) return mann_whitney_p(base, of_variant) < alpha_;
  add_message(log::Level::warning,
              repeats.front().sweep->file + " has states without samples, which --alpha leaves as measured");
  return true;
}

std::vector<Speedup> Baseline::gains_in_metric(const Attempts& attempts) const {
  std::vector<Speedup> all;
  for_each_group<Found>(
      measurements(attempts), std::mem_fn(&Found::state), [&](std::span<const Found> in_state) {
        const uint32_t state = in_state.front().state;
        std::vector<Speedup> on_cards;
        for_each_group(in_state, state_and_card, [&](std::span<const Found> repeats) {
          const double value = median_value(repeats, goal_.objective.metric);
          const double of_base = cards_[repeats.front().card].base_values.at(goal_.objective.metric)[state];
          if (std::isnan(value) || std::isnan(of_base)) return;
          const double factor =
              scale_.factor(state, scale_.finite(state, of_base), scale_.finite(state, value));
          on_cards.push_back({state, value, of_base, factor});
        });
        if (!on_cards.empty()) all.push_back(mean_over_cards(on_cards));
      });
  return all;
}

std::vector<Speedup> Baseline::speedups(const Attempts& attempts) const {
  return goal_.objective.is_time() ? gains_in_time(attempts) : gains_in_metric(attempts);
}

std::vector<Speedup> Baseline::gains_in_time(const Attempts& attempts) const {
  std::vector<Speedup> all;
  all.reserve(states_.size());
  const auto state_of = [](const Found& found) { return found.state; };
  for_each_group<Found>(measurements(attempts), state_of, [&](std::span<const Found> in_state) {
    // Nearly every state is measured once, and ranking spends most of its time here.
    if (const Found& only = in_state.front(); in_state.size() == 1 && alpha_ >= 1) {
      const double time = only.measurement->center;
      const double beside = only.measurement->base_time;
      const double base_time = known(beside) ? beside : cards_[only.card].base_time[only.state];
      const double speedup = base_time / time;
      return all.push_back({only.state, time, base_time, speedup, speedup, speedup});
    }
    std::vector<Speedup> on_cards;
    for_each_group(in_state, state_and_card, [&](std::span<const Found> repeats) {
      const double time = median_time(repeats);
      const double base_time = base_time_for(repeats);
      const double speedup = alpha_ >= 1 || differs_from_base(repeats) ? base_time / time : 1;
      on_cards.push_back({in_state.front().state, time, base_time, speedup});
    });
    all.push_back(mean_over_cards(on_cards));
  });
  return all;
}

Score Baseline::score(std::span<const Speedup> speedups) const {
  if (speedups.empty()) return {};
  Score result{0, INFINITY, 0, 0};
  double weights = 0;
  double log_sum = 0;
  double subbenches = 0;
  const auto subbench_of = [&](const Speedup& speedup) { return states_[speedup.state].subbench; };
  for_each_group(speedups, subbench_of, [&](std::span<const Speedup> group) {
    double sum = 0;
    for (const Speedup& one : group) {
      result.score += states_[one.state].weight * one.speedup;
      log_sum += states_[one.state].weight * std::log(one.speedup);
      weights += states_[one.state].weight;
      sum += one.speedup;
      result.min = std::min(result.min, one.min);
      result.max = std::max(result.max, one.max);
    }
    result.mean += sum / static_cast<double>(group.size());
    ++subbenches;
  });
  // The clamp keeps the mean of equal speedups from being rounded to another value.
  result.geometric = std::fmin(std::fmax(std::exp(log_sum / weights), result.min), result.max);
  result.score = has_cccl_score_ ? result.score / weights : result.geometric;
  result.mean /= subbenches;
  return result;
}

VariantResult Baseline::standing(const Attempts& attempts) const {
  if (attempts.empty()) return {};
  const Trial& latest = *latest_of(attempts).trial;
  VariantResult standing{{}, latest.variant, latest.outcome, build_ratio_of(attempts)};
  if ((is_failure(latest.outcome) && !latest.is_base()) || latest.outcome == Outcome::duplicate)
    return standing;
  standing.fit = compliance(attempts).fit;
  if (standing.fit == Fit::lacks_metric) return standing;
  const std::vector<Speedup> all = speedups(attempts);
  const bool is_complete = all.size() == states_.size();
  if (is_complete && standing.fit == Fit::meets) static_cast<Score&>(standing) = score(all);
  if (latest.outcome != Outcome::dropped && !is_failure(latest.outcome)) {
    standing.outcome = is_complete ? Outcome::ok : Outcome::partial;
  }
  // Narrowed to the states that screened it, a dropped variant looks complete.
  if (latest.outcome == Outcome::dropped) static_cast<Score&>(standing) = {};
  return standing;
}

// A measurement that lacks a metric is passed over, if another of that state has them all.
void Baseline::check_requirement(const Requirement& requirement, std::span<const Found> in_state,
                                 Compliance& so_far) const {
  std::string_view lacking;
  bool is_checked = false;
  for (const Found& found : in_state) {
    const Requirement::BaseValue of_base = [&](const std::string& metric) {
      const double beside = found.measurement->base_time;
      return metric == time_metric && known(beside) ? beside
                                                    : cards_[found.card].base_values.at(metric)[found.state];
    };
    RequirementCheck check =
        requirement.check(*found.measurement, found.trial->is_base() ? nullptr : of_base);
    if (!check.lacking.empty()) {
      lacking = check.lacking;
      continue;
    }
    is_checked = true;
    if (check.slack <= 0 && check.slack < so_far.slack)
      so_far = {Fit::breaks_requirement, check.slack, found.state, &requirement, std::move(check.values)};
    so_far.slack = std::min(so_far.slack, check.slack);
  }
  if (!is_checked && so_far.fit == Fit::meets)
    so_far = {.fit = Fit::lacks_metric, .state = in_state.front().state, .lacking = lacking};
}

Compliance Baseline::compliance(const Attempts& attempts) const {
  Compliance so_far;
  if (goal_.is_plain()) return so_far;
  for_each_group<Found>(
      measurements(attempts), std::mem_fn(&Found::state), [&](std::span<const Found> in_state) {
        for (const Requirement& requirement : goal_.requirements)
          check_requirement(requirement, in_state, so_far);
        const auto gave_nan = [&](const Found& found) {
          return std::isnan(value_of(*found.measurement, goal_.objective.metric).value_or(0));
        };
        if (so_far.fit == Fit::meets && (std::ranges::any_of(in_state, gave_nan) ||
                                         std::isnan(median_value(in_state, goal_.objective.metric))))
          so_far = {
              .fit = Fit::lacks_metric, .state = in_state.front().state, .lacking = goal_.objective.metric};
      });
  if (so_far.fit == Fit::lacks_metric) so_far.slack = -1;
  return so_far;
}

MeanTimes Baseline::mean_times(const Attempts& attempts) const {
  MeanTimes logs{0, 0};
  double weights = 0;
  for (const Speedup& one : gains_in_time(attempts)) {
    const double weight = states_[one.state].weight;
    logs = {logs.variant + weight * std::log(one.time), logs.base + weight * std::log(one.base_time)};
    weights += weight;
  }
  return {std::exp(logs.variant / weights), std::exp(logs.base / weights)};
}

double Baseline::mean_value(const Attempts& attempts, std::string_view metric) const {
  double mean = unknown;
  double weights = 0;
  for_each_group<Found>(
      measurements(attempts), std::mem_fn(&Found::state), [&](std::span<const Found> in_state) {
        const double value = median_value(in_state, metric);
        if (std::isnan(value)) return;
        const double weight = states_[in_state.front().state].weight;
        // The mean of equal values must be that very value.
        mean = weights == 0 || value == mean ? value : (mean * weights + value * weight) / (weights + weight);
        weights += weight;
      });
  return mean;
}

std::optional<Found> Baseline::impossible(const Attempts& attempts) const {
  const auto is_beyond_peak = [](const Measurement& measurement) { return measurement.bandwidth > 2; };
  // A resume asks this of every stored variant, and hardly any needs its states matched with base's.
  const auto has_any = [&](const Attempt& a) {
    return std::ranges::any_of(a.trial->measurements, is_beyond_peak);
  };
  if (std::ranges::none_of(attempts, has_any)) return std::nullopt;
  for (const Found& found : measurements(attempts)) {
    const Measurement& measured = *found.measurement;
    const double of_base = measured.bandwidth * measured.center / cards_[found.card].base_time[found.state];
    if (!found.sweep->device.is_cpu && is_beyond_peak(measured) && of_base <= 1) return found;
  }
  return std::nullopt;
}

std::vector<VariantResult> rank(const Case& scored, const Baseline& baseline) {
  constexpr size_t at_once = 64;
  std::vector<const Attempts*> variants;
  variants.reserve(scored.variants.size());
  for (const auto& [variant, attempts] : scored.variants) variants.push_back(&attempts);
  std::vector<VariantResult> standings(variants.size());
  parallel_for((variants.size() + at_once - 1) / at_once, [&](size_t batch) {
    for (size_t i = batch * at_once; i < std::min(variants.size(), (batch + 1) * at_once); ++i) {
      standings[i] = baseline.standing(*variants[i]);
    }
  });
  if (!variants.empty() && builds_base_with_more_types(*scored.sweep)) relate_builds_to_median(standings);
  // Base wins a tie.
  std::ranges::stable_sort(standings, [](const VariantResult& a, const VariantResult& b) {
    const double ours = a.is_ranked() ? a.score : -1;
    const double theirs = b.is_ranked() ? b.score : -1;
    return ours != theirs ? ours > theirs : a.variant == base_label && b.variant != base_label;
  });
  return standings;
}

}  // namespace tunedb
