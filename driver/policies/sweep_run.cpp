#include "driver/policies/sweep_run.hpp"

#include <algorithm>
#include <list>

#include "driver/engine/scheduler.hpp"
#include "driver/search/allowed.hpp"
#include "util/hash.hpp"
#include "util/log.hpp"
#include "util/process.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A sweep measures every variant whatever the goal, so its fastest may be one that the goal rules out.
bool has_best_to_show(const SweepPolicy& policy) {
  const Case& one = policy.results.as_case();
  return policy.best().is_ranked() && (one.stored_goal().is_plain() || !one.goal.is_plain());
}

bool has_leader(const SweepPolicy& policy) { return policy.best().score > policy.results.score_to_beat(); }

// Tells how a benchmark's sweep is going.
class Progress {
public:
  Progress(std::string benchmark, const std::list<SweepPolicy>& policies, double total)
      : benchmark_(std::move(benchmark)), policies_(policies), total_(total) {}

  // The status line of a terminal.
  void draw(double deadline) const;
  // A line for each workload that has variants.
  std::vector<std::string> summary() const;

private:
  std::string benchmark_;
  const std::list<SweepPolicy>& policies_;
  double total_;
  double start_ = monotonic_seconds();
};

void Progress::draw(double deadline) const {
  if (!log::has_status_line()) return;
  SweepPolicy::Counts sum;
  VariantResult best;
  for (const SweepPolicy& policy : policies_) {
    sum.done += policy.counts().done;
    sum.failed += policy.counts().failed;
    sum.done_now += policy.counts().done_now;
    if (has_best_to_show(policy) && !(policy.best().score <= best.score)) best = policy.best();
  }
  const double now = monotonic_seconds();
  const double total = std::max(total_, static_cast<double>(sum.done));
  const double left = std::fmin(deadline - now, (total - static_cast<double>(sum.done)) * (now - start_) /
                                                    static_cast<double>(sum.done_now));
  std::string line =
      fmt::format("{}/{}, {} failed", sum.done,
                  total < 1e9 ? fmt::format("{:.0f}", total) : fmt::format("{:.2g}", total), sum.failed);
  if (known(left)) line += ", " + format_duration(std::max(0.0, std::round(left))) + " left";
  if (best.is_ranked()) line += fmt::format(", best {:.3f} {}", best.score, best.variant);
  log::status_line(line + "  " + benchmark_);
}

std::vector<std::string> Progress::summary() const {
  std::vector<std::string> lines;
  for (const SweepPolicy& policy : policies_) {
    const SweepPolicy::Counts& counts = policy.counts();
    if (counts.done == 0) continue;
    std::string line = fmt::format("{}: {}, {} new", title_of(benchmark_, policy.results.workload().point),
                                   count_of(counts.done, "variant"), counts.done_now);
    if (counts.failed > 0) line += fmt::format(", {} failed", counts.failed);
    if (counts.ruled_out > 0) line += fmt::format(", {} ruled out", counts.ruled_out);
    if (counts.dropped > 0) line += fmt::format(", {} dropped", counts.dropped);
    if (has_best_to_show(policy))
      line += fmt::format("; best {} at {:.3f}", policy.best().variant, policy.best().score);
    lines.push_back(line);
  }
  return lines;
}

constexpr size_t most_hints = 8;
// How often a workload tries the best of another that is searched beside it.
constexpr size_t variants_between_exchanges = 10;

// A coordinate that differs counts 1, or less if it is a number within a factor of 64.
double distance_between(const Point& one, const Point& other) {
  double distance = 0;
  for (const Coordinate& coordinate : one) {
    const auto theirs = std::ranges::find(other, coordinate.axis, &Coordinate::axis);
    if (theirs != other.end() && *theirs == coordinate) continue;
    const double ratio = theirs == other.end()
                             ? unknown
                             : coordinate.number().value_or(unknown) / theirs->number().value_or(unknown);
    distance += std::fmin(1, std::abs(std::log2(ratio)) / 6);
  }
  return distance;
}

// The winners of other workloads, devices and revisions, the nearest to this workload first.
std::vector<Variant> hints_for(const PreparedBenchmark& prepared, const Point& workload,
                               const std::vector<Case>& cases,
                               const std::vector<std::vector<VariantResult>>& winners) {
  std::vector<std::tuple<size_t, double, double, Variant>> found;
  for (size_t i = 0; i < cases.size(); ++i) {
    for (size_t place = 0; place < winners[i].size(); ++place) {
      if (const auto variant = prepared.space().variant(winners[i][place].variant)) {
        found.emplace_back(place, distance_between(workload, cases[i].workload), -winners[i][place].score,
                           *variant);
      }
    }
  }
  std::ranges::sort(found);
  std::vector<Variant> hints;
  for (const auto& [place, distance, score, variant] : found) {
    if (hints.size() < most_hints && !contains(hints, variant)) hints.push_back(variant);
  }
  return hints;
}

std::vector<VariantResult> two_best_of(const Case& one) {
  std::vector<VariantResult> standings = rank(one, Baseline(one, every_state));
  std::erase_if(standings, [](const VariantResult& s) { return !s.is_ranked() || s.variant == base_label; });
  standings.resize(std::min<size_t>(standings.size(), 2));
  return standings;
}

Domain domain_of(const Space& space, const SweepPlan& plan) {
  Domain domain = allowed_variants(space, plan.conditions);
  if (plan.allows) {
    domain.allows = [declared = domain.allows, &plan](const Variant& variant) {
      return (!declared || declared(variant)) && plan.allows(variant);
    };
  }
  return domain;
}

double count_besides_base(const Domain& domain, const Space& space) {
  const std::optional<Variant> base = space.base_variant();
  return count_variants(domain) - (base && domain.holds(*base) ? 1 : 0);
}

// A shard's share of `count` things.
size_t share_of(size_t count, const Shard& shard) {
  return count / shard.count + (shard.index < count % shard.count ? 1 : 0);
}

// Lets a strategy propose only so many, whether or not they turn out to be stored.
class FirstOfOrder : public Strategy {
public:
  FirstOfOrder(Shuffle order, size_t count) : order_(std::move(order)), left_(count) {}
  std::optional<Variant> ask() override { return left_ == 0 ? std::nullopt : (--left_, order_.next()); }
  void tell(const Variant& /*variant*/, std::optional<double> /*cost*/) override {}

private:
  Shuffle order_;
  size_t left_;
};

// Sweeps or searches all the workloads of one benchmark.
class SweepRun {
public:
  SweepRun(const PreparedBenchmark& prepared, const SweepPlan& plan)
      : prepared_(prepared), plan_(plan), domain_(domain_of(prepared.space(), plan)) {
    if (plan.strategy != nullptr && domain_.allows && !Shuffle(domain_, plan.seed).next()) {
      throw Error("no variant of {} was found that satisfies {}; loosen that", prepared.name(),
                  join(plan.conditions.empty() ? prepared.space().conditions : plan.conditions, " and "));
    }
    if (!plan.is_search) return;
    cases_ = cases_of(prepared.recorder.sweeps(), {});
    for (Case& one : cases_) one.goal = prepared.options.goal;
    std::ranges::transform(cases_, std::back_inserter(winners_), two_best_of);
  }

  SweepPolicy& add(const WorkloadResults& results) {
    // Each workload's odd variants fall to another shard.
    const Shard shard{(plan_.shard.index + policies_.size()) % plan_.shard.count, plan_.shard.count};
    SweepRules rules = plan_.rules;
    rules.conditions = plan_.conditions;
    // A race knows only the noise of times, and what it dropped for being slow may be the best by another
    // metric.
    if (!prepared_.options.goal.objective.is_time()) {
      rules.races = false;
      rules.completes_dropped = true;
    }
    std::unique_ptr<Strategy> strategy;
    const double size = variants_per_workload() / static_cast<double>(shard.count);
    if (plan_.strategy != nullptr && shard.count > 1 && !plan_.is_search) {
      // The shards together take the same first variants of the order as one process would.
      strategy = std::make_unique<FirstOfOrder>(Shuffle(domain_, plan_.seed, shard),
                                                share_of(rules.most_variants, shard));
      rules.most_variants = SIZE_MAX;
    } else if (plan_.strategy != nullptr) {
      StrategySetup setup{domain_, plan_.seed, shard,
                          hints_for(prepared_, results.workload().point, cases_, winners_)};
      strategy = rules.per_state
                     ? per_state_strategy(plan_.strategy, std::move(setup), results.workload().states.size())
                     : plan_.strategy(std::move(setup));
      if (shard.count > 1 && rules.most_variants != SIZE_MAX)
        rules.most_variants = sharded_budget(results, shard);
    }
    SweepPolicy::Source source{std::move(strategy), shard.count > 1 ? size : domain_size_, share_test(shard)};
    // A variant that the user names is measured in any case.
    if (plan_.strategy != nullptr) look_for_duplicates(results.workload().point, source);
    SweepPolicy& policy = policies_.emplace_back(results, prepared_.space(), rules, std::move(source));
    for (size_t i = 0; i < plan_.variants.size(); ++i) {
      if (shard.takes(i)) policy.suggest(plan_.variants[i]);
    }
    return policy;
  }

  void exchange_winners(SweepPolicy& policy) {
    if (!plan_.is_search || plan_.shard.count > 1 || policy.counts().done % variants_between_exchanges != 0)
      return;
    const VariantResult* best = nullptr;
    for (const SweepPolicy& other : policies_) {
      const VariantResult& leader = other.best();
      if (!(leader.score > 1) || policy.results.as_case().variants.contains(leader.variant)) continue;
      if (best == nullptr || leader.score > best->score) best = &leader;
    }
    const auto variant = best != nullptr ? prepared_.space().variant(best->variant) : std::nullopt;
    if (variant && domain_.holds(*variant)) policy.suggest(*variant);
  }

  double variants_per_workload() const {
    if (plan_.strategy == nullptr) return static_cast<double>(plan_.variants.size());
    return std::min(domain_size_, static_cast<double>(plan_.rules.most_variants));
  }

  std::list<SweepPolicy>& policies() { return policies_; }

private:
  void look_for_duplicates(const Point& workload, SweepPolicy::Source& source) const {
    source.program_key = [this, workload](const Variant& variant) {
      return prepared_.target.program_key(workload, variant);
    };
    source.record_duplicate = [this, workload](const std::string& label, const std::string& original) {
      TrialRecord record{{.variant = label,
                          .outcome = Outcome::duplicate,
                          .message = "it has the policy of " + original + ", and shares its result"}};
      prepared_.recorder.place(0, workload, {}, record.trial);
      prepared_.recorder.record(0, {std::move(record)});
    };
  }

  // What a shard started from counts against all shards together, and what it measured against itself.
  size_t sharded_budget(const WorkloadResults& results, const Shard& shard) const {
    size_t inherited = 0;
    for (const auto& [variant, attempts] : results.as_case().variants) {
      const auto& [sweep, trial] = attempts.front();
      inherited += variant != base_label && !sweep->source->notes(*trial).origin.empty() ? 1 : 0;
    }
    return inherited +
           share_of(plan_.rules.most_variants - std::min(inherited, plan_.rules.most_variants), shard);
  }

  // Tells which variants fall to a shard.
  std::function<bool(const Variant&)> share_test(const Shard& shard) const {
    if (plan_.strategy == nullptr) {
      return [this, shard](const Variant& variant) {
        const auto named = std::ranges::find(plan_.variants, variant);
        return named != plan_.variants.end() &&
               shard.takes(static_cast<uint64_t>(named - plan_.variants.begin()));
      };
    }
    if (shard.count == 1) return [this](const Variant& variant) { return domain_.holds(variant); };
    return [this, shard](const Variant& variant) {
      return domain_.holds(variant) && shard.takes(place_in_order(variant));
    };
  }

  // Far down the order, or in a search, any fixed number will do.
  uint64_t place_in_order(const Variant& variant) const {
    constexpr uint64_t farthest = 200'000;
    if (places_.empty() && !plan_.is_search) {
      Shuffle order(domain_, plan_.seed);
      for (auto next = order.next(); next && places_.size() < farthest; next = order.next())
        places_.emplace(*next, places_.size());
    }
    const auto found = places_.find(variant);
    return found != places_.end() ? found->second : hash64(prepared_.space().label(variant), 0);
  }

  const PreparedBenchmark& prepared_;
  const SweepPlan& plan_;
  Domain domain_;
  double domain_size_ = plan_.strategy != nullptr ? count_besides_base(domain_, prepared_.space()) : 0;
  std::vector<Case> cases_;
  std::vector<std::vector<VariantResult>> winners_;
  std::list<SweepPolicy> policies_;
  mutable std::map<Variant, uint64_t> places_;
};

// The part of a search's seconds that is kept for verifying. Base's run time lacks the start of a process
// that was kept, and a verification starts many, so a short search keeps at least a quarter.
double seconds_for_verifying(const PreparedBenchmark& prepared, size_t runs, double budget) {
  constexpr double least_seconds_of_a_long_search = 10;
  if (runs == 0) return 0;
  const std::list<WorkloadResults>& workloads = prepared.recorder.workloads();
  double seconds = 0;
  for (const WorkloadResults& results : workloads)
    seconds += std::fmax(0, results.base_run_time()) * static_cast<double>(runs);
  const double builds = std::ceil(3 * static_cast<double>(workloads.size()) / prepared.options.jobs);
  seconds = seconds / static_cast<double>(std::min(prepared.cards.size(), workloads.size())) +
            std::fmax(0, prepared.recorder.base_build_time()) * builds;
  return std::min(budget / 2, std::max(seconds, std::min(budget / 4, least_seconds_of_a_long_search)));
}

}  // namespace

std::vector<std::string> run_sweep(
    const PreparedBenchmark& prepared, const SweepPlan& plan,
    const std::function<void(const WorkloadResults&, const VariantResult&)>& on_variant) {
  SweepRun run(prepared, plan);
  std::vector<Policy*> policies;
  for (const WorkloadResults& results : prepared.recorder.workloads()) {
    SweepPolicy& policy = run.add(results);
    policy.on_finished = [&](const VariantResult& standing) {
      on_variant(results, standing);
      run.exchange_winners(policy);
    };
    if (plan.is_search) policy.on_goal_checked = [&] { prepared.recorder.remember_goal(); };
    policies.push_back(&policy);
  }
  SchedulerLimits limits{plan.deadline, plan.is_search};
  const EventLoop& clock = prepared.target.events();
  const double start = clock.now();
  const double total = run.variants_per_workload() * static_cast<double>(policies.size()) /
                       static_cast<double>(plan.shard.count);
  const Progress progress(prepared.name(), run.policies(), total);
  work_through(prepared, policies, limits, [&] {
    limits.deadline =
        plan.deadline - seconds_for_verifying(prepared, plan.measurements_kept_back, plan.deadline - start);
    // While there is nothing to verify, the search may use that time too.
    if (clock.now() >= limits.deadline && std::ranges::none_of(run.policies(), has_leader))
      limits.deadline = plan.deadline;
    progress.draw(limits.deadline);
  });
  log::status_line("");
  std::vector<std::string> summary = progress.summary();
  if (clock.now() >= limits.deadline)
    summary.push_back(fmt::format("the time for {} is up; the same command goes on", prepared.name()));
  return summary;
}

}  // namespace tunedb
