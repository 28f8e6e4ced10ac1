#include "analysis/dispatch/state_times.hpp"

#include <algorithm>

#include "analysis/eligibility.hpp"
#include "util/error.hpp"
#include "util/ranges.hpp"

namespace tunedb::dispatch {
namespace {

constexpr size_t most_timed_states = 20'000;
constexpr size_t most_times = 200'000'000;

// A probe has no trial of base, so what is required against base is checked only in the states around it.
bool meets(const Goal& goal, const Measurement& measurement) {
  return std::ranges::all_of(goal.requirements, [&](const Requirement& requirement) {
    if (std::ranges::any_of(requirement.operands, &Requirement::Operand::is_of_base)) return true;
    const RequirementCheck check = requirement.check(measurement, nullptr);
    return check.lacking.empty() && check.slack > 0;
  });
}

// The largest of this many normal values lies about so many deviations above their mean.
double luck_of(size_t count) { return std::sqrt(2 * std::log(static_cast<double>(count))); }

}  // namespace

StateTimes::StateTimes(std::vector<Case> cases, const StateFilter& filter, std::optional<double> noise_floor)
    : noise_floor_(noise_floor) {
  for (Case& one : cases) {
    Baseline baseline(one, filter);
    if (baseline.states().empty()) continue;
    baselines_.push_back(std::move(baseline));
    cases_.push_back(std::move(one));
  }
  list_variants();
  list_states();
  if (states_.size() > most_timed_states || states_.size() * variants_.size() > most_times) {
    throw Error(
        "a table takes at most {} states and {} times, and {} has {} variants in {} states; narrow them with "
        "-a, -b or --device",
        most_timed_states, most_times, cases_.front().sweep->benchmark, variants_.size(), states_.size());
  }
  for (size_t i = 0; i < cases_.size(); ++i) {
    if (cases_[i].goal.objective.is_time()) list_probes(i);
  }
  fill_times();
  for (size_t state = 0; state < first_probe_; ++state) {
    if (known(relative_time(states_[state].fastest, state))) continue;
    throw Error(
        "no variant of {} meets the requirements, not even base; loosen them, or measure more variants",
        title_of(states_[state].sweep->benchmark, states_[state].point()));
  }
}

void StateTimes::list_variants() {
  std::set<std::string_view> labels;
  for (const Case& one : cases_) {
    for (const auto& [label, attempts] : one.variants) labels.insert(label);
  }
  labels.erase(base_label);
  variants_.emplace_back(base_label);
  append(variants_, labels);
}

size_t StateTimes::number_of(std::string_view variant) const {
  if (variant == base_label) return 0;
  return static_cast<size_t>(std::lower_bound(variants_.begin() + 1, variants_.end(), variant) -
                             variants_.begin());
}

void StateTimes::list_states() {
  std::vector<const Subbench*> subbenches;
  for (size_t i = 0; i < cases_.size(); ++i) {
    if (devices_.empty() || devices_.back() != cases_[i].sweep) devices_.push_back(cases_[i].sweep);
    first_state_.push_back(states_.size());
    for (const Baseline::WeightedState& state : baselines_[i].states()) {
      states_.push_back({i, devices_.size() - 1, state.sweep, state.index});
      for (const Subbench& subbench : state.sweep->subbenches) {
        if (!contains(subbenches, &subbench)) subbenches.push_back(&subbench);
      }
    }
  }
  first_probe_ = states_.size();
  axes_ = axes_of(subbenches);
  for (TimedState& state : states_) {
    const Subbench& subbench = state.sweep->subbenches[state.sweep->states[state.index].subbench];
    state.position = position_of(axes_, subbench, state.point());
  }
}

// This stands in for -a, which names no value that `--refine` may choose.
bool StateTimes::lies_between_states(const TimedState& probe) const {
  const auto of_case =
      std::span(states_).subspan(first_state_[probe.in_case], baselines_[probe.in_case].states().size());
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    if (!axes_[axis].is_numeric()) continue;
    const std::set<Position, PositionOrder> line = {line_through(probe.position, axis)};
    std::set<double> values;
    for (const TimedState& state : of_case) {
      if (known(state.position[axis]) && line.contains(line_through(state.position, axis)))
        values.insert(state.position[axis]);
    }
    const double value = probe.position[axis];
    if (!values.empty() && *values.begin() < value && value < *values.rbegin()) return true;
  }
  return false;
}

void StateTimes::list_probes(size_t in_case) {
  const Case& one = cases_[in_case];
  std::map<std::string, std::optional<size_t>> probe_by_key;
  const Baseline unfiltered(one, every_state);
  for (const auto& state : unfiltered.states())
    probe_by_key[state.sweep->state_key(state.index)] = std::nullopt;
  const auto probe_at = [&](const Sweep& sweep, uint32_t index) {
    const auto [entry, is_new] = probe_by_key.try_emplace(sweep.state_key(index));
    if (!is_new || sweep.states[index].is_removed) return entry->second;
    TimedState probe{in_case, states_[first_state_[in_case]].device, &sweep, index};
    probe.position = position_of(axes_, sweep.subbenches[sweep.states[index].subbench], probe.point());
    if (lies_between_states(probe)) {
      entry->second = states_.size();
      states_.push_back(std::move(probe));
    }
    return entry->second;
  };
  const Eligibility eligibility(one);
  for (const auto& [label, attempts] : one.variants) {
    for (const auto& [sweep, trial] : attempts) {
      if (!trial->verifies || !eligibility.may_win(baselines_[in_case], attempts)) continue;
      for (const Measurement& measurement : trial->measurements) {
        if (const auto probe =
                known(measurement.base_time) ? probe_at(*sweep, measurement.state) : std::nullopt)
          tried_[{number_of(label), *probe}].push_back({0, 0, sweep, trial, &measurement});
      }
      for (const Skip& skip : trial->skips) {
        if (const auto probe = probe_at(*sweep, skip.state)) tried_.try_emplace({number_of(label), *probe});
      }
    }
  }
}

void StateTimes::fill_times() {
  std::vector<bool> base_ships(cases_.size());
  for (size_t i = 0; i < cases_.size(); ++i)
    base_ships[i] = Eligibility(cases_[i]).may_win(baselines_[i], cases_[i].attempts(base_label));
  times_.assign(variants_.size() * states_.size(), INFINITY);
  for (size_t state = 0; state < states_.size(); ++state) {
    const size_t in_case = states_[state].in_case;
    if (base_ships[in_case]) times_[state] = 1;
  }
  works_.resize(variants_.size() * cases_.size());
  const auto set = [&](size_t variant, size_t state, double speedup) {
    if (variant == 0 || !is_duration(speedup)) return;
    times_[variant * states_.size() + state] = static_cast<float>(1 / speedup);
    if (slowdown(variant, state) < 0) states_[state].fastest = variant;
  };
  for (size_t i = 0; i < cases_.size(); ++i) {
    const Eligibility eligibility(cases_[i]);
    for (const auto& [label, attempts] : cases_[i].variants) {
      if (!eligibility.may_win(baselines_[i], attempts)) continue;
      const size_t variant = number_of(label);
      works_[variant * cases_.size() + i] = true;
      for (const Speedup& one : baselines_[i].speedups(attempts))
        set(variant, first_state_[i] + one.state, one.speedup);
    }
  }
  for (const auto& [key, repeats] : tried_) {
    std::vector<double> speedups;
    for (const Baseline::Found& repeat : repeats)
      speedups.push_back(repeat.measurement->base_time / repeat.measurement->center);
    const auto is_allowed = [&](const Baseline::Found& repeat) {
      return meets(cases_.front().goal, *repeat.measurement);
    };
    if (!repeats.empty() && std::ranges::all_of(repeats, is_allowed))
      set(key.first, key.second, median(std::move(speedups)));
  }
}

std::span<const Baseline::Found> StateTimes::repeats_of(size_t variant, size_t state) const {
  if (state >= first_probe_) {
    const auto found = tried_.find({variant, state});
    return found == tried_.end() ? std::span<const Baseline::Found>() : found->second;
  }
  const size_t in_case = states_[state].in_case;
  const auto [entry, is_new] = repeats_.try_emplace({variant, in_case});
  if (is_new) entry->second = baselines_[in_case].measurements(cases_[in_case].attempts(variants_[variant]));
  const auto of_state =
      std::ranges::equal_range(entry->second, state - first_state_[in_case], {}, &Baseline::Found::state);
  return {of_state.begin(), of_state.end()};
}

double StateTimes::error_of_repeat(const Baseline::Found& repeat) const {
  constexpr double error_without_noise = 0.02;
  const Measurement& measurement = *repeat.measurement;
  const double floor = noise_floor_.value_or(assumed_noise_floor);
  if (known(repeat.trial->pairing_error)) return error_of_speedup(*repeat.trial, measurement, floor);
  const std::vector<float> times = repeat.sweep->samples(measurement).times;
  const bool shows_noise = times.size() > 1 || known(measurement.noise) || noise_floor_;
  spreads_.add(*repeat.sweep);
  return error_of_speedup(
      *repeat.trial, measurement,
      std::fmax(shows_noise ? floor : error_without_noise, spreads_.at(*repeat.sweep, measurement.state)),
      times);
}

// Only repeats show the noise of another objective than time, so a single measurement of it counts as exact.
double StateTimes::error_of(size_t variant, size_t state) const {
  const auto [entry, is_new] = errors_.try_emplace({variant, state});
  if (!is_new) return entry->second;
  const Objective& objective = cases_.front().goal.objective;
  const std::span<const Baseline::Found> repeats = repeats_of(variant, state);
  std::map<std::pair<const Sweep*, bool>, LevelsOfRepeats> alike;
  for (const Baseline::Found& repeat : repeats) {
    const bool is_paired = objective.is_time() && known(repeat.measurement->base_time);
    const double value = value_of(*repeat.measurement, objective.metric).value_or(unknown);
    if (!known(value)) continue;
    alike[{repeat.sweep, is_paired}].add(is_paired ? value / repeat.measurement->base_time : value,
                                         objective.is_time() ? error_of_repeat(repeat) : 0);
  }
  for (const auto& [card, levels] : alike)
    entry->second =
        std::hypot(entry->second, levels.error() * levels.repeats() / static_cast<double>(repeats.size()));
  return entry->second;
}

bool StateTimes::is_clearly_slower(size_t variant, size_t other, size_t state) const {
  const double difference = std::log(relative_time(variant, state) / relative_time(other, state));
  if (!known(difference) || difference <= 0) return difference > 0;
  // The faster one may be the luckiest of all variants, and this state the slower one's unluckiest.
  const double errors = std::max(3.0, (luck_of(variants_.size()) + luck_of(states_.size())) / std::sqrt(2));
  // The error of a variant that took turns with base includes base's share.
  const auto beside = [&](size_t one, size_t rival) {
    const auto has_paired = [](const Baseline::Found& repeat) { return known(repeat.trial->pairing_error); };
    return one == 0 && cases_.front().goal.objective.is_time() &&
                   std::ranges::all_of(repeats_of(rival, state), has_paired)
               ? 0
               : error_of(one, state);
  };
  return difference > errors * std::hypot(beside(variant, other), beside(other, variant));
}

}  // namespace tunedb::dispatch
