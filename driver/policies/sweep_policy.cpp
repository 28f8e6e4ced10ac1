#include "driver/policies/sweep_policy.hpp"

#include <algorithm>

#include "analysis/metric_names.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A smaller gain is noise, and does not renew the patience.
constexpr double least_gain = 0.001;
// So many variants are measured in full whatever a race says. They train the predictor, and fill the ranking.
constexpr size_t fewest_complete_variants = 5;

// The seconds that it took to learn roughly how good a variant is. The samples beyond a race's are left out,
// since only good variants get them.
double seconds_to_try(const Attempts& attempts) {
  constexpr double samples_in_race = 8;
  const Trial& trial = *attempts.front().trial;
  const double samples = trial.measurements.empty() ? 0 : trial.measurements.front().count;
  return trial.build_time +
         std::fmax(0, trial.run_time) * samples_in_race / std::max(samples, samples_in_race);
}

}  // namespace

SweepPolicy::SweepPolicy(const WorkloadResults& workload, const Space& space, SweepRules rules, Source source)
    : Policy(workload),
      space_(space),
      rules_(std::move(rules)),
      source_(std::move(source)),
      eligibility_(workload.as_case(), rules_.conditions),
      base_variant_(space.base_variant()) {}

std::vector<State> SweepPolicy::base_due(size_t card, const Sweep& sweep) {
  if (cards_with_base_.contains(card)) return {};
  std::vector<State> lacking = results.base_lacks(sweep, rules_.repeats);
  if (!lacking.empty()) return lacking;
  cards_with_base_.insert(card);
  if (!predictor_) require_metrics_of_base();
  // Only now is it known which states a variant must have.
  if (!predictor_ && !results.baseline().states().empty()) {
    if (on_goal_checked) on_goal_checked();
    load_stored_results();
  }
  return {};
}

// A misspelt metric is better found now than after the whole search.
void SweepPolicy::require_metrics_of_base() const {
  const Case& all = results.as_case();
  const std::string title = title_of(all.sweep->benchmark, all.workload);
  MetricNameCheck names(all.goal.metrics());
  for (const auto& [variant, attempts] : all.variants) {
    for (const Attempt& attempt : attempts) names.see(*attempt.trial);
  }
  try {
    names.conclude("no result of " + title);
  } catch (const UsageError& cause) {
    // The name may be one that an earlier search left in the database.
    throw UsageError("{}; name one of those, or give `--require none` or `--objective time`", cause.what());
  }
  if (all.goal.objective.is_time()) return;
  const Baseline timed({all.sweep, all.workload, all.variants}, results.wanted_states());
  const size_t lacking = timed.states().size() - results.baseline().states().size();
  if (lacking == 0) return;
  throw Error(
      "base of {} has no number for {} in {}, so nothing can be scored there; leave those out with -b or -a",
      title, one_line(all.goal.objective.metric), count_of(lacking, "state"));
}

void SweepPolicy::load_stored_results() {
  const Attempts& base = results.as_case().attempts(base_label);
  predictor_.emplace(results.baseline(), eligibility_.may_win(results.baseline(), base), rules_.per_state);
  leaders_ = StateLeaders(results.baseline().states().size());
  scale_ = results.baseline().scale();
  if (base_variant_ && source_.strategy) tell_strategy(*base_variant_, 1, base);
  std::vector<const Attempts*> in_measured_order;
  for (const auto& [label, attempts] : results.as_case().variants) {
    if (label != base_label) in_measured_order.push_back(&attempts);
  }
  std::ranges::sort(in_measured_order, {},
                    [](const Attempts* attempts) { return attempts->front().trial->locator; });
  for (const Attempts* attempts : in_measured_order) {
    const VariantResult standing = results.baseline().standing(*attempts);
    const bool is_in_share = may_finish(standing.variant);
    // What is no longer declared uses none of the budget, but still shows the strategy where good variants
    // lie.
    if (!is_in_share && !eligibility_.is_declared(standing.variant)) {
      report_to_strategy(standing, *attempts);
      continue;
    }
    if (is_in_share) --source_.size;
    if (standing.outcome == Outcome::duplicate) {
      ++counts_.duplicates;
      continue;
    }
    ++variants_;
    if (is_in_share && is_unfinished(standing)) {
      unfinished_.push_back({*space_.variant(standing.variant), std::string(standing.variant)});
    } else {
      account_for(standing);
    }
  }
  resume_wrongly_dropped();
}

bool SweepPolicy::may_finish(std::string_view label) const {
  const std::optional<Variant> variant = space_.variant(label);
  // A label that is spelled otherwise now would be stored as another variant.
  return variant && variant != base_variant_ && source_.is_in_share(*variant) &&
         space_.label(*variant) == label;
}

// A contender may have been interrupted before its full measurement, or have lost to one that then failed.
void SweepPolicy::resume_wrongly_dropped() {
  for (auto after = dropped_.end(); after != dropped_.begin();) {
    const auto entry = std::prev(after);
    if (!rules_.per_state && std::log(entry->first) <= predictor_->log_best()) break;
    if (rules_.per_state &&
        !leaders_.may_lead(results.baseline(), results.as_case().attempts(entry->second.label))) {
      --after;
      continue;
    }
    unfinished_.push_back(std::move(dropped_.extract(entry).mapped()));
    --counts_.done;
    --counts_.dropped;
  }
}

bool SweepPolicy::is_unfinished(const VariantResult& standing) const {
  const bool had_wrong_output =
      !latest_of(results.as_case().attempts(standing.variant)).trial->check_note.empty();
  if (is_failure(standing.outcome) && !rules_.retries_failed &&
      !(rules_.has_given_tolerance && had_wrong_output))
    return false;
  if (standing.fit == Fit::breaks_requirement) return false;
  if (standing.outcome == Outcome::dropped && !rules_.completes_dropped) return false;
  if (standing.outcome == Outcome::ok && rules_.repeats == 1) return false;
  return is_failure(standing.outcome) || !results.variant_lacks(standing.variant, rules_.repeats).empty();
}

void SweepPolicy::account_for(const VariantResult& standing) {
  const Attempts& attempts = results.as_case().attempts(standing.variant);
  count_outcome(standing);
  ++since_gain_;
  if (eligibility_.may_win(results.baseline(), attempts)) {
    update_leaders(standing, attempts);
    train_predictor(standing, attempts);
  }
  if (standing.outcome == Outcome::dropped) remember_dropped(standing, estimated_score(standing, attempts));
  report_to_strategy(standing, attempts);
}

void SweepPolicy::count_outcome(const VariantResult& standing) {
  ++counts_.done;
  if (is_failure(standing.outcome)) {
    ++counts_.failed;
  } else if (standing.fit != Fit::meets) {
    ++counts_.ruled_out;
  } else if (standing.outcome == Outcome::dropped) {
    ++counts_.dropped;
  }
}

// A gain renews the patience.
void SweepPolicy::update_leaders(const VariantResult& standing, const Attempts& attempts) {
  // A variant that skips a state has no score, and may still be the best in another.
  if (rules_.per_state && leaders_.learn(results.baseline(), attempts)) since_gain_ = 0;
  if (!standing.is_ranked() || standing.score <= best_.score) return;
  if (!best_.is_ranked() || standing.score > best_.score * (1 + least_gain)) since_gain_ = 0;
  best_ = standing;
}

void SweepPolicy::train_predictor(const VariantResult& standing, const Attempts& attempts) {
  if (!rules_.races || !standing.is_ranked()) return;
  predictor_->learn(predictor_->partial_score(results.baseline(), attempts), standing.score);
  ++complete_;
}

// A variant that was dropped or breaks a requirement has no score, but still shows where good ones lie.
double SweepPolicy::estimated_score(const VariantResult& standing, const Attempts& attempts) const {
  const Baseline& baseline = results.baseline();
  if (standing.outcome == Outcome::dropped)
    return std::exp(predictor_->predict(predictor_->partial_score(baseline, attempts)).log_score);
  if (standing.outcome == Outcome::ok && standing.fit == Fit::breaks_requirement)
    return baseline.score(baseline.speedups(attempts)).score;
  return standing.score;
}

void SweepPolicy::remember_dropped(const VariantResult& standing, double score) {
  const bool could_return = standing.fit == Fit::meets && (known(score) || rules_.per_state);
  if (!rules_.races || !could_return || !may_finish(standing.variant)) return;
  dropped_.emplace(std::fmax(0, score),
                   Candidate{*space_.variant(standing.variant), std::string(standing.variant)});
}

void SweepPolicy::report_to_strategy(const VariantResult& standing, const Attempts& attempts) {
  const std::optional<Variant> variant = space_.variant(standing.variant);
  if (!source_.strategy || !variant || variant == base_variant_) return;
  tell_strategy(*variant, estimated_score(standing, attempts), attempts);
  source_.strategy->tell_seconds(*variant, seconds_to_try(attempts));
  while (const auto duplicate = duplicates_.extract(std::string(standing.variant)))
    tell_strategy(duplicate.mapped(), estimated_score(standing, attempts), attempts);
}

void SweepPolicy::tell_strategy(const Variant& variant, double score, const Attempts& attempts) {
  source_.strategy->tell(variant, known(score) ? std::optional(1 / score) : std::nullopt);
  if (known(score) && !results.as_case().goal.requirements.empty())
    source_.strategy->tell_slack(variant, results.baseline().compliance(attempts).slack);
  if (!rules_.per_state) return;
  const bool counts = !attempts.empty() && !is_failure(latest_of(attempts).trial->outcome) &&
                      results.baseline().compliance(attempts).fit == Fit::meets;
  source_.strategy->tell_states(variant,
                                log_speedups_by_state(results.baseline(), counts ? attempts : Attempts()));
}

// A metric's first value at or below zero changes every score, and so can a new extreme after that.
void SweepPolicy::rescore_if_scale_changed() {
  if (results.baseline().scale().agrees_with(scale_)) return;
  scale_ = results.baseline().scale();
  best_ = {};
  for (const auto& [label, attempts] : results.as_case().variants) {
    const VariantResult standing = results.baseline().standing(attempts);
    if (label == base_label || standing.outcome != Outcome::ok) continue;
    if (standing.is_ranked() && !(standing.score <= best_.score) && !under_way_.contains(label) &&
        eligibility_.may_win(results.baseline(), attempts))
      best_ = standing;
    const std::optional<Variant> variant = space_.variant(label);
    if (source_.strategy && variant) tell_strategy(*variant, estimated_score(standing, attempts), attempts);
  }
}

bool SweepPolicy::is_known(const Variant& variant) const {
  const std::string label = space_.label(variant);
  return variant == base_variant_ || under_way_.contains(label) || results.as_case().variants.contains(label);
}

bool SweepPolicy::settle_as_duplicate(const Variant& variant, const std::string& label) {
  const std::string key = source_.program_key ? source_.program_key(variant) : "";
  if (key.empty()) return false;
  if (!label_by_program_) {
    label_by_program_.emplace();
    for (const auto& [stored, attempts] : results.as_case().variants) {
      if (stored == base_label || latest_of(attempts).trial->outcome == Outcome::duplicate ||
          !eligibility_.is_declared(stored))
        continue;
      if (const auto codes = space_.variant(stored))
        label_by_program_->emplace(source_.program_key(*codes), stored);
    }
  }
  const auto [first, is_new] = label_by_program_->emplace(key, label);
  if (is_new) return false;
  source_.record_duplicate(label, first->second);
  ++counts_.duplicates;
  if (under_way_.contains(first->second)) {
    duplicates_.emplace(first->second, variant);
  } else if (const Attempts& attempts = results.as_case().attempts(first->second);
             source_.strategy && !attempts.empty()) {
    tell_strategy(variant, estimated_score(results.standing(first->second), attempts), attempts);
  }
  return true;
}

void SweepPolicy::suggest(const Variant& variant) {
  if (!is_known(variant)) suggested_.push_back(variant);
}

double SweepPolicy::variants_left() const {
  if (!predictor_) return 0;
  const auto budget = static_cast<double>(rules_.most_variants - std::min(rules_.most_variants, variants_));
  // The source's size is only an estimate, so the strategy is asked until it has no more.
  const double proposals = source_.strategy ? std::max(1.0, source_.size) : 0;
  return static_cast<double>(unfinished_.size()) +
         std::min(budget, proposals + static_cast<double>(suggested_.size()));
}

std::optional<Candidate> SweepPolicy::next_variant() {
  const auto take = [](auto& queue) {
    auto first = std::move(queue.front());
    queue.pop_front();
    return first;
  };
  if (!predictor_) return std::nullopt;
  if (!unfinished_.empty()) {
    under_way_.emplace(unfinished_.front().label, unfinished_.front().variant);
    return take(unfinished_);
  }
  while (variants_ < rules_.most_variants && since_gain_ + under_way_.size() < rules_.patience) {
    auto variant = !suggested_.empty() ? take(suggested_)
                   : source_.strategy  ? source_.strategy->ask()
                                       : std::nullopt;
    if (!variant) break;
    if (is_known(*variant)) continue;
    std::string label = space_.label(*variant);
    --source_.size;
    if (settle_as_duplicate(*variant, label)) continue;
    ++variants_;
    under_way_.emplace(label, *variant);
    return Candidate{std::move(*variant), std::move(label)};
  }
  return std::nullopt;
}

void SweepPolicy::built(const Candidate& candidate) {
  if (!rules_.races || results.as_case().variants.contains(candidate.label)) return;
  const bool may_race = predictor_->is_trained() || complete_ + training_.size() >= fewest_complete_variants;
  if (!training_.contains(candidate.label)) (may_race ? racing_ : training_).insert(candidate.label);
}

bool SweepPolicy::is_contender(const std::string& label) const {
  const size_t guaranteed = fewest_complete_variants - std::min(fewest_complete_variants, complete_);
  return race_.is_contender(label, *predictor_, guaranteed) ||
         (rules_.per_state && race_.is_contender_in_some_state(label, leaders_.log_best()));
}

DueRun SweepPolicy::due(const Candidate& candidate) const {
  DueRun run;
  if (racing_.contains(candidate.label)) {
    run.effort = Effort::brief;
    for (const uint32_t state : predictor_->states()) run.states.push_back(results.wanted(state));
  } else if (!race_.holds(candidate.label) || is_contender(candidate.label)) {
    run.states = results.variant_lacks(candidate.label, rules_.repeats);
    // A failure that is tried again must be run again, even where an earlier trial has the states.
    if (run.states.empty() && is_failure(results.standing(candidate.label).outcome))
      run.states = results.states_of_base();
  }
  return run;
}

void SweepPolicy::review(const Sweep& sweep, std::vector<TrialRecord>& group) {
  for (const TrialRecord& record : group) {
    racing_.erase(record.trial.variant);
    race_.remove(record.trial.variant);
  }
  if (std::ranges::none_of(group, [](const TrialRecord& record) { return record.trial.is_brief; })) return;
  race_.add(*predictor_, results.baseline(), sweep, group);
  // The strategy needs to know of the best variants first, and those have yet to wait for their full
  // measurement.
  for (const TrialRecord& record : group) {
    const std::string& label = record.trial.variant;
    if (source_.strategy && race_.holds(label))
      tell_strategy(under_way_.at(label), race_.estimated_score(label), {{&sweep, &record.trial}});
  }
}

void SweepPolicy::finished(const Candidate& candidate) {
  rescore_if_scale_changed();
  under_way_.erase(candidate.label);
  training_.erase(candidate.label);
  racing_.erase(candidate.label);
  race_.remove(candidate.label);
  if (!results.as_case().variants.contains(candidate.label)) return;
  const VariantResult standing = results.standing(candidate.label);
  account_for(standing);
  ++counts_.done_now;
  if (on_finished) on_finished(standing);
  if (under_way_.empty()) resume_wrongly_dropped();
}

}  // namespace tunedb
