#include "driver/policies/verify_run.hpp"

#include <algorithm>

#include "driver/engine/scheduler.hpp"
#include "driver/paired/measure_in_turns.hpp"
#include "driver/paired/paired_trials.hpp"
#include "driver/paired/single_builds.hpp"
#include "driver/search/allowed.hpp"
#include "util/log.hpp"

namespace tunedb {
namespace {

// A variant that is to be verified, and what its single build gave.
struct Finalist {
  std::string label;
  BuildResult build;
};

// Measures and records the finalists of one workload.
class WorkloadVerifier {
public:
  WorkloadVerifier(const PreparedBenchmark& prepared, const WorkloadResults& known_before,
                   std::vector<Finalist> finalists, VerifiedStates states)
      : prepared_(prepared),
        workload_(known_before.workload()),
        known_before_(known_before),
        finalists_(std::move(finalists)) {
    if (states == VerifiedStates::those_of_base) workload_.states = known_before.states_of_base();
  }

  // All turns are taken on one card: the first on which base works.
  std::optional<VerifiedWorkload> run(const PairedRules& rules) {
    std::string cause;
    for (card_ = 0; card_ < prepared_.cards.size(); ++card_) {
      measure(rules);
      cause = why_base_fails();
      if (cause.empty()) return record(rules);
    }
    log::error("base of {} failed: {}; no variant is blamed, so check the device, and run again",
               title_of(prepared_.name(), workload_.point), cause);
    return std::nullopt;
  }

private:
  void measure(const PairedRules& rules) {
    states_.assign(finalists_.size(), {});
    std::vector<PairedState> all;
    for (const auto& [label, build] : finalists_) {
      for (const State& state : workload_.states)
        all.push_back(against_base(prepared_, card_, state, label, build, rules));
    }
    measure_in_turns(all, rules, prepared_.target.events());
    for (size_t i = 0; i < all.size(); ++i) states_[i / workload_.states.size()].push_back(std::move(all[i]));
  }

  // Empty unless base fails everywhere, or in a state in which it has worked before.
  std::string why_base_fails() const {
    const std::vector<State> proven = known_before_.states_of_base();
    for (const std::vector<PairedState>& own : states_) {
      const bool fails_everywhere =
          std::ranges::all_of(own, [](const PairedState& s) { return s.ref.failure.has_value(); });
      for (const PairedState& state : own) {
        const auto is_same = [&](const State& s) {
          return s.subbench == state.ref.state.subbench && s.point == state.point;
        };
        if (state.ref.failure && (fails_everywhere || std::ranges::any_of(proven, is_same)))
          return state.ref.failure->what();
      }
    }
    return "";
  }

  VerifiedWorkload record(const PairedRules& rules) {
    VerifiedWorkload verified{prepared_.recorder.from_now_on(workload_)};
    for (const auto& [label, build] : finalists_) {
      verified.scores_before[label] =
          known_before_.as_case().variants.contains(label) ? known_before_.standing(label).score : unknown;
    }
    for (std::vector<PairedState>& own : states_) {
      std::erase_if(own, [&](const PairedState& state) {
        if (state.ref.failure)
          log::warn("a state of {} is left out, because base failed: {}", prepared_.name(),
                    state.ref.failure->what());
        return state.ref.failure.has_value();
      });
    }
    const auto& with_most_of_base =
        *std::ranges::max_element(states_, {}, [](const std::vector<PairedState>& own) {
          return std::ranges::count_if(own,
                                       [](const PairedState& state) { return !state.ref.processes.empty(); });
        });
    store_turns(prepared_, card_, verified.fresh, with_most_of_base,
                trials_of(with_most_of_base, &PairedState::ref, rules.repeats, true));
    for (size_t i = 0; i < finalists_.size(); ++i) {
      const std::string& label = finalists_[i].label;
      record_finalist(finalists_[i].build, label, states_[i], rules.repeats, verified.fresh);
      verified.verdicts[label].add(states_[i], rules.objective());
    }
    return verified;
  }

  void record_finalist(const BuildResult& build, const std::string& label, std::vector<PairedState>& states,
                       size_t repeats, const WorkloadResults& fresh) {
    std::erase_if(states, [](const PairedState& state) { return state.ref.skip_reason.has_value(); });
    std::vector<TrialRecord> records = trials_of(states, &PairedState::cmp, repeats, true);
    if (build.kind != BuildResult::Kind::built) {
      const bool timed_out = build.kind == BuildResult::Kind::timed_out;
      records = {{.trial = {.variant = label,
                            .outcome = timed_out ? Outcome::build_timeout : Outcome::build_failed,
                            .message = build.message}}};
    }
    if (records.empty()) return;
    records.front().trial.build_time = build.seconds;
    records.front().notes.build_log = build.log;
    const bool has_run = !is_failure(records.front().trial.outcome);
    const Trial& last = store_turns(prepared_, card_, fresh, states, std::move(records));
    // A time that is faster than memory allows becomes a failure only when it is stored.
    if (has_run && is_failure(last.outcome)) {
      for (PairedState& state : states) state.cmp.failure = TurnFailure(last.message);
    }
  }

  const PreparedBenchmark& prepared_;
  Workload workload_;
  const WorkloadResults& known_before_;
  std::vector<Finalist> finalists_;
  size_t card_ = 0;
  std::vector<std::vector<PairedState>> states_;  // For each finalist.
};

std::vector<WorkloadVerifier> build_finalists(
    const PreparedBenchmark& prepared,
    const std::function<std::vector<Variant>(const WorkloadResults&)>& choose, VerifiedStates states) {
  std::vector<BuildRequest> requests;
  for (const WorkloadResults& results : prepared.recorder.workloads()) {
    for (const Variant& variant : choose(results))
      requests.push_back({results.workload().point, {variant}, build_timeout_of(prepared)});
  }
  const std::vector<BuildResult> builds = build_singly(prepared.target, requests, prepared.options.jobs);
  std::vector<WorkloadVerifier> verifiers;
  for (const WorkloadResults& results : prepared.recorder.workloads()) {
    std::vector<Finalist> finalists;
    for (size_t i = 0; i < requests.size(); ++i) {
      if (requests[i].workload != results.workload().point) continue;
      const std::string label = prepared.space().label(requests[i].variants.front());
      if (builds[i].kind != BuildResult::Kind::starved) {
        finalists.push_back({label, builds[i]});
      } else {
        log::error("{} {}: its compiler was killed twice, probably for memory; the next run tries it again",
                   title_of(prepared.name(), requests[i].workload), label);
      }
    }
    if (!finalists.empty()) verifiers.emplace_back(prepared, results, std::move(finalists), states);
  }
  return verifiers;
}

}  // namespace

std::vector<Variant> leaders_of(const WorkloadResults& results, const Space& space, size_t count,
                                const std::vector<std::string>& conditions) {
  const Domain domain = allowed_variants(space, conditions);
  std::vector<std::pair<double, Variant>> scored;
  for (const VariantResult& standing : rank(results.as_case(), results.baseline())) {
    const auto variant = space.variant(standing.variant);
    const Attempts& attempts = results.as_case().attempts(standing.variant);
    const bool is_unfinished =
        standing.outcome == Outcome::partial && latest_of(attempts).trial->outcome == Outcome::ok;
    if (!variant || !(standing.is_ranked() || is_unfinished) || (domain.allows && !domain.allows(*variant)))
      continue;
    if (standing.fit != Fit::meets || results.baseline().impossible(attempts)) continue;
    const double score = results.baseline().score(results.baseline().speedups(attempts)).score;
    if (known(score)) scored.emplace_back(standing.is_ranked() ? score : -1 / score, *variant);
  }
  std::ranges::sort(scored, std::greater());
  std::vector<Variant> leaders;
  for (size_t i = 0; i < std::min(count, scored.size()); ++i) leaders.push_back(scored[i].second);
  return leaders;
}

std::list<VerifiedWorkload> run_verification(
    const PreparedBenchmark& prepared, PairedRules rules,
    const std::function<std::vector<Variant>(const WorkloadResults&)>& choose, VerifiedStates states) {
  std::vector<WorkloadVerifier> verifiers = build_finalists(prepared, choose, states);
  rules.parts_of_command *= verifiers.size();
  const double end = rules.deadline;
  rules.run_timeout = prepared.options.run_timeout;
  std::list<VerifiedWorkload> verified;
  for (size_t i = 0; i < verifiers.size(); ++i) {
    const double now = prepared.target.events().now();
    rules.deadline = now + (end - now) / static_cast<double>(verifiers.size() - i);
    if (auto result = verifiers[i].run(rules)) verified.push_back(std::move(*result));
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
