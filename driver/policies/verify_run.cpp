#include "driver/policies/verify_run.hpp"

#include <algorithm>
#include <tuple>

#include "analysis/eligibility.hpp"
#include "driver/policies/verify_policy.hpp"
#include "util/log.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

// Verifies the finalists of one workload, and records what they have measured.
class WorkloadVerifier {
public:
  WorkloadVerifier(const PreparedBenchmark& prepared, const WorkloadResults& stored, const Workload& workload,
                   std::vector<Finalist> finalists, const PairedRules& rules)
      : policy(prepared, stored, std::move(finalists), rules),
        prepared_(prepared),
        rules_(rules),
        title_(title_of(prepared.name(), workload.point)),
        proven_states_(stored.states_of_base()),
        verified_{prepared.recorder.from_now_on(workload)} {
    for (const Finalist& finalist : policy.finalists) {
      const std::string& label = finalist.candidate.label;
      verified_.scores_before[label] =
          stored.as_case().variants.contains(label) ? stored.standing(label).score : unknown;
    }
    policy.on_done = [this] { conclude(); };
    check_outputs(workload);
  }

  // Returns none if nothing was verified. What the deadline has cut short is stored now, as far as it is
  // whole.
  std::optional<VerifiedWorkload> finish() {
    if (!is_concluded_) record();
    return verified_.verdicts.empty() ? std::nullopt : std::optional(std::move(verified_));
  }

  VerifyPolicy policy;

private:
  void check_outputs(const Workload& workload) {
    std::vector<Variant> variants =
        mapped(policy.finalists, [](const Finalist& one) { return one.candidate.variant; });
    std::vector<OutputVerdict> verdicts =
        prepared_.target.check_outputs(workload, variants, prepared_.cards.front());
    for (size_t i = 0; i < verdicts.size(); ++i) policy.finalists[i].output = std::move(verdicts[i]);
  }

  void conclude() {
    const std::string cause = why_base_fails();
    if (!cause.empty() && policy.try_another_card()) return;
    is_concluded_ = true;
    if (cause.empty()) return record();
    log::error("base of {} failed: {}; no variant is blamed, so check the device, and run again", title_,
               cause);
  }

  // It is empty unless base fails everywhere, or in a state in which it has worked before.
  std::string why_base_fails() const {
    for (const Finalist& finalist : policy.finalists) {
      const std::vector<PairedState> states = policy.states_of(finalist);
      const bool fails_everywhere =
          std::ranges::all_of(states, [](const PairedState& s) { return s.ref.failure.has_value(); });
      for (const PairedState& state : states) {
        if (state.ref.failure && (fails_everywhere || contains(proven_states_, state.ref.state)))
          return state.ref.failure->what();
      }
    }
    return "";
  }

  // A verification that is stored is not made again, so one that ran out of time must have decided something.
  bool is_worth_storing(const std::vector<PairedState>& states) const {
    const auto is_open = [&](const PairedState& state) { return wants_more_pairs(state, rules_); };
    const auto lacks_repeats = [&](const PairedState& state) {
      return is_open(state) && state.time_changes.size() < rules_.repeats;
    };
    if (std::ranges::any_of(states, [](const PairedState& state) { return state.cmp.failure.has_value(); }))
      return true;
    return !states.empty() && std::ranges::none_of(states, lacks_repeats) &&
           !std::ranges::all_of(states, is_open);
  }

  void record() {
    std::vector<std::pair<const Finalist*, std::vector<PairedState>>> measured;
    for (const Finalist& finalist : policy.finalists) {
      std::vector<PairedState> states = policy.states_of(finalist);
      std::erase_if(states, [&](const PairedState& state) {
        if (state.ref.failure)
          log::warn("a state of {} is left out, because base failed: {}", title_, state.ref.failure->what());
        return state.ref.failure.has_value();
      });
      if (is_worth_storing(states)) {
        measured.emplace_back(&finalist, std::move(states));
      } else if (!policy.is_done()) {
        log::warn("the time was up before {} {} was verified; the same command goes on", title_,
                  finalist.candidate.label);
      }
    }
    if (measured.empty()) return;
    const std::vector<PairedState>& with_most_of_base =
        std::ranges::max_element(measured, {}, [](const auto& one) {
          return std::ranges::count_if(one.second,
                                       [](const PairedState& state) { return !state.ref.processes.empty(); });
        })->second;
    store_turns(prepared_, policy.card(), verified_.fresh, with_most_of_base,
                trials_of(with_most_of_base, &PairedState::ref, rules_));
    for (auto& [finalist, states] : measured) {
      record_finalist(*finalist, states);
      verified_.verdicts[finalist->candidate.label].add(states, rules_.objective());
    }
  }

  void record_finalist(const Finalist& finalist, std::vector<PairedState>& states) {
    std::erase_if(states, [](const PairedState& state) { return state.ref.skip_reason.has_value(); });
    std::vector<TrialRecord> records = trials_of(states, &PairedState::cmp, rules_);
    if (records.empty()) return;
    records.front().trial.build_time = finalist.build->seconds;
    records.front().notes.build_log = finalist.build->log;
    for (TrialRecord& record : records) {
      if (is_failure(record.trial.outcome)) continue;
      if (finalist.output) {
        record.trial.checked = finalist.output->checked;
        record.trial.check_note = finalist.output->check_note;
      }
      if (prepared_.options.tolerance) record.trial.check_note += note_of_tolerance_flag;
    }
    const bool has_run = !is_failure(records.front().trial.outcome);
    const Trial& last = store_turns(prepared_, policy.card(), verified_.fresh, states, std::move(records));
    // A time that is faster than memory allows becomes a failure only when it is stored.
    if (has_run && is_failure(last.outcome)) {
      for (PairedState& state : states) state.cmp.failure = TurnFailure(last.message);
    }
  }

  const PreparedBenchmark& prepared_;
  const PairedRules& rules_;
  std::string title_;
  std::vector<State> proven_states_;
  VerifiedWorkload verified_;
  bool is_concluded_ = false;
};

}  // namespace

std::vector<Variant> leaders_in(const WorkloadResults& results, size_t count,
                                const std::vector<std::string>& conditions) {
  const Case& one = results.as_case();
  const Baseline& baseline = results.baseline();
  const Space space = one.space().value_or(Space());
  const Eligibility eligibility(one, conditions);
  // Whether it is ranked, whether its geometric mean beats base, as a winner's must, and its score.
  using Merit = std::tuple<bool, bool, double>;
  std::vector<std::pair<Merit, Variant>> found;
  for (const auto& [label, attempts] : one.variants) {
    const std::optional<Variant> variant = space.variant(label);
    if (!variant || !eligibility.may_win(baseline, attempts)) continue;
    const bool is_ranked = baseline.standing(attempts).is_ranked();
    const bool has_skipped_a_state = !is_ranked && latest_of(attempts).trial->outcome != Outcome::ok;
    const Score score = baseline.score(baseline.speedups(attempts));
    if (known(score.score) && !has_skipped_a_state)
      found.emplace_back(Merit(is_ranked, score.geometric > 1, score.score), *variant);
  }
  std::ranges::sort(found, std::greater());
  std::vector<Variant> leaders(std::min(count, found.size()));
  for (size_t i = 0; i < leaders.size(); ++i) leaders[i] = found[i].second;
  // Among listed variants, a near-tie goes to the first label, so that one must be verified too.
  if (space.listed.empty() || leaders.empty()) return leaders;
  Variant first = leaders.front();
  for (size_t i = 0;
       i < found.size() && std::get<2>(found[i].first) * (1 + near_tie) > std::get<2>(found.front().first);
       ++i) {
    if (space.label(found[i].second) < space.label(first)) first = found[i].second;
  }
  if (!contains(leaders, first)) leaders.back() = first;
  return leaders;
}

std::list<VerifiedWorkload> run_verification(
    const PreparedBenchmark& prepared, PairedRules rules,
    const std::function<std::vector<Variant>(const WorkloadResults&)>& choose, VerifiedStates states) {
  std::vector<std::tuple<const WorkloadResults*, Workload, std::vector<Finalist>>> chosen;
  for (const WorkloadResults& results : prepared.recorder.workloads()) {
    Workload workload = results.workload();
    if (states == VerifiedStates::those_of_base) workload.states = results.states_of_base();
    std::vector<Finalist> finalists;
    for (const Variant& variant : choose(results))
      finalists.push_back({{variant, prepared.space().label(variant)}, workload.states});
    if (!finalists.empty()) chosen.emplace_back(&results, std::move(workload), std::move(finalists));
  }
  rules.parts_of_command *= chosen.size();
  rules.run_timeout = prepared.options.run_timeout;
  rules.verdict.objective = prepared.options.goal.objective;

  std::list<WorkloadVerifier> verifiers;
  std::vector<VerifyPolicy*> policies;
  policies.reserve(chosen.size());
  for (auto& [results, workload, finalists] : chosen)
    policies.push_back(
        &verifiers.emplace_back(prepared, *results, workload, std::move(finalists), rules).policy);
  if (!policies.empty()) work_through(prepared, policies, rules.deadline);
  std::list<VerifiedWorkload> verified;
  for (WorkloadVerifier& verifier : verifiers) {
    if (auto result = verifier.finish()) verified.push_back(std::move(*result));
  }
  return verified;
}

std::string VerifiedWorkload::describe(const VariantResult& confirmed) const {
  const Case& results = fresh.as_case();
  const std::string name =
      fmt::format("{} {}", title_of(results.sweep->benchmark, results.workload), confirmed.variant);
  if (confirmed.fit != Fit::meets) return name + ": not confirmed, but ruled out by its metrics";
  if (!confirmed.is_ranked())
    return fmt::format("{}: not confirmed, but {}", name, name_of(confirmed.outcome));
  const double earlier = scores_before.find(confirmed.variant)->second;
  return fmt::format("{}: confirmed score {:.3f}, min {:.3f}{}", name, confirmed.score, confirmed.min,
                     known(earlier) ? fmt::format("; it scored {:.3f} before", earlier) : "");
}

}  // namespace tunedb
