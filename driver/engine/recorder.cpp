#include "driver/engine/recorder.hpp"

#include <algorithm>
#include <set>

#include "analysis/case.hpp"
#include "db/forgotten.hpp"
#include "driver/engine/plan.hpp"
#include "util/process.hpp"

namespace tunedb {
namespace {

bool has_axes_of(const Subbench& subbench, const Point& state) {
  return state.size() == subbench.axes.size() &&
         std::ranges::all_of(state, [&](const Coordinate& c) { return subbench.axis(c.axis) != nullptr; });
}

bool declares(const Subbench& subbench, const Point& state) {
  const auto is_same = [&](const Point& listed) { return identity(listed) == identity(state); };
  if (!subbench.listed_states.empty()) return std::ranges::any_of(subbench.listed_states, is_same);
  return subbench.declared && has_axes_of(subbench, state) &&
         std::ranges::all_of(state,
                             [&](const Coordinate& c) { return subbench.axis(c.axis)->find(c).has_value(); });
}

// Marks the states that a stored sweep once declared and that `declared` lacks. A state counts again once it
// is declared again, or is among the `wanted` ones, as -a can make it. Call this before the sweep takes the
// new declaration.
void mark_removed_states(Sweep& sweep, const std::vector<Subbench>& declared,
                         const std::vector<Workload>& wanted) {
  if (sweep.subbenches == declared && std::ranges::none_of(sweep.states, &State::is_removed)) return;
  std::set<std::string> wanted_keys;
  for (const Workload& workload : wanted) {
    for (const State& state : workload.states)
      wanted_keys.insert(state_key(declared[state.subbench].name, state.point));
  }
  for (State& state : sweep.states) {
    const Subbench& before = sweep.subbenches[state.subbench];
    // A sub-benchmark may be listed only on request, as those of --batch-times are.
    const auto now = std::ranges::find(declared, before.name, &Subbench::name);
    if (now == declared.end()) continue;
    if (wanted_keys.contains(state_key(before.name, state.point)) || declares(*now, state.point)) {
      state.is_removed = false;
    } else if (declares(before, state.point) || !has_axes_of(*now, state.point)) {
      state.is_removed = true;
    }
  }
}

constexpr std::string_view no_device = "none";

bool is_same_revision(const Sweep& a, const Sweep& b, const std::string& model) {
  return a.toolkit == b.toolkit && a.revision == b.revision && a.device.name == model;
}

// A driver or arguments that are not recorded are taken to be the present ones.
bool is_same_setting(const Sweep& stored, const Sweep& current, const Device& device) {
  const bool is_same_driver =
      stored.device.driver == device.driver || stored.device.driver.empty() || device.driver.empty();
  return is_same_driver && (!stored.arguments || stored.arguments == current.arguments);
}

}  // namespace

StoredGoal goal_among(const std::vector<Sweep>& stored, const Sweep& description) {
  const Sweep* const latest = latest_sweep(stored, [](const Sweep& one) { return one.last_run > 0; });
  return latest != nullptr ? latest->goal.with_declaration(description.goal.declared) : description.goal;
}

SweepRecorder::SweepRecorder(Store& store, TargetBenchmark& benchmark, std::vector<Sweep> stored,
                             const std::vector<Card>& cards, const std::vector<Workload>& workloads,
                             const std::optional<GoalText>& goal_flags)
    : store_(store),
      dependencies_(benchmark.dependencies),
      declared_(benchmark.description.subbenches),
      sweeps_(std::move(stored)) {
  for (Sweep& sweep : sweeps_) {
    if (sweep.device.name != no_device) continue;
    for (const Trial& failure : sweep.trials) store.retract(failure);
    sweep.trials.clear();
  }
  Sweep current = benchmark.description;
  current.goal = goal_among(sweeps_, current);
  stored_goal_ = current.goal.with_flags(goal_flags.value_or(GoalText{}));
  if (goal_flags) goal_ = goal_from(stored_goal_);
  for (const Card& card : cards) sweep_of_card_.push_back(find_or_add(current, card.device));
  label_revisions(sweeps_);
  // What is declared now holds for what other cards measured too.
  store.transaction([&] {
    for (Sweep& one : sweeps_) {
      if (!are_comparable(one, sweep(0))) continue;
      mark_removed_states(one, declared_, workloads);
      for (const Subbench& subbench : declared_) one.add_subbench(subbench);
      one.space = current.space;
      one.goal = current.goal;
      one.has_cccl_score = current.has_cccl_score;
      store.save(one);
      // This marks results from elsewhere as checked.
      update_dependencies(store, one.id, {dependencies_.digest_of_settings()});
    }
    store_dependencies(false);
  });

  std::vector<Case> cases = cases_of(sweeps_, {});
  std::erase_if(cases, [&](const Case& one) { return !are_comparable(*one.sweep, sweep(0)); });
  for (const Workload& workload : workloads) {
    const auto found = std::ranges::find_if(
        cases, [&](const Case& one) { return std::ranges::is_permutation(one.workload, workload.point); });
    Case earlier{&sweep(0), workload.point, {}, goal_};
    if (found != cases.end()) earlier.variants = std::move(found->variants);
    workloads_.emplace_back(workload, declared_, std::move(earlier), store.commit_of_run());
  }
}

void SweepRecorder::remember_goal() {
  for (Sweep& one : sweeps_) {
    if (!are_comparable(one, sweep(0)) || one.goal == stored_goal_) continue;
    one.goal = stored_goal_;
    store_.save(one);
  }
}

size_t SweepRecorder::find_or_add(const Sweep& current, const Device& device) {
  const auto with_sources = [&](const std::string& fingerprint, const std::string& card) {
    return std::ranges::find_if(sweeps_, [&](const Sweep& s) {
      return is_same_revision(s, current, device.name) && s.fingerprint == fingerprint &&
             s.device.card == card && is_same_setting(s, current, device);
    });
  };
  const auto has_other_sources = [&](const Sweep& s) {
    return is_same_revision(s, current, device.name) && !s.fingerprint.empty() &&
           s.fingerprint != current.fingerprint;
  };
  auto on_card = with_sources(current.fingerprint, device.card);
  // CCCL's scripts record neither sources nor card, so what they began is taken to be ours.
  if (on_card == sweeps_.end() && std::ranges::none_of(sweeps_, has_other_sources))
    on_card = with_sources("", "");
  if (on_card == sweeps_.end()) on_card = sweeps_.insert(on_card, current);
  if (on_card->fingerprint.empty() || known(current.base_build_time))
    on_card->base_build_time = current.base_build_time;
  on_card->fingerprint = current.fingerprint;
  on_card->arguments = current.arguments;
  on_card->last_run = wall_clock();
  on_card->device = device;
  on_card->maximized.insert(current.maximized.begin(), current.maximized.end());
  on_card->source = store_.source();
  return static_cast<size_t>(on_card - sweeps_.begin());
}

const WorkloadResults& SweepRecorder::from_now_on(const Workload& workload) {
  return fresh_workloads_.emplace_back(workload, declared_, Case{&sweep(0), workload.point, {}, goal_});
}

void SweepRecorder::for_each_results_of(const Point& workload,
                                        const std::function<void(WorkloadResults&)>& visit) {
  for (auto* lists : {&workloads_, &fresh_workloads_}) {
    for (WorkloadResults& results : *lists) {
      if (std::ranges::is_permutation(results.workload().point, workload)) visit(results);
    }
  }
}

void SweepRecorder::place(size_t card, const Point& workload, const std::vector<State>& states,
                          Trial& trial) {
  Sweep& of_card = sweeps_[sweep_of_card_[card]];
  trial.workload = of_card.add_workload(workload);
  const auto renumber = [&](auto& result) {
    const State& state = states[result.state];
    result.state = of_card.add_state(of_card.add_subbench({declared_[state.subbench].name}), state.point);
  };
  std::ranges::for_each(trial.measurements, renumber);
  std::ranges::for_each(trial.skips, renumber);
}

std::vector<const Trial*> SweepRecorder::record(size_t card, std::vector<TrialRecord> records) {
  if (records.empty()) return {};
  Sweep& of_card = sweeps_[sweep_of_card_[card]];
  const double finished = wall_clock();
  dependencies_.require_unchanged(of_card.benchmark);
  std::vector<Trial> stored;
  store_.transaction([&] {
    store_dependencies();
    for (TrialRecord& record : records) {
      const size_t known_directions = of_card.maximized.size();
      of_card.maximized.merge(record.maximized);
      if (of_card.maximized.size() > known_directions) store_.save(of_card);
      record.trial.finished = finished;
      stored.push_back(store_.add(of_card, std::move(record)));
    }
  });
  std::vector<const Trial*> kept;
  for (Trial& one : stored) {
    const Trial& trial = of_card.trials.emplace_back(std::move(one));
    for_each_results_of(of_card.workloads[trial.workload],
                        [&](WorkloadResults& results) { results.add(of_card, trial); });
    kept.push_back(&trial);
  }
  new_trials_ += kept.size();
  return kept;
}

void SweepRecorder::retract(size_t card, const Trial& failure) {
  Sweep& of_card = sweeps_[sweep_of_card_[card]];
  store_.retract(failure);
  for_each_results_of(of_card.workloads[failure.workload],
                      [&](WorkloadResults& results) { results.remove(failure); });
  of_card.trials.remove_if([&](const Trial& trial) { return &trial == &failure; });
}

size_t SweepRecorder::withdraw_batches() {
  size_t count = 0;
  store_.transaction([&] {
    Forgotten forgotten(store_);
    for (const Sweep& one : sweeps_) {
      for (const Trial& trial : one.trials) {
        if (!are_comparable(one, sweep(0)) || trial.batch == 1 || trial.outcome == Outcome::build_failed)
          continue;
        forgotten.remove(one, trial);
        ++count;
      }
    }
  });
  return count;
}

void SweepRecorder::store_dependencies(bool only_new) {
  const Dependencies seen = dependencies_.take_for_storing(only_new);
  for (const size_t index : sweep_of_card_) update_dependencies(store_, sweeps_[index].id, seen);
}

void SweepRecorder::set_base_build_time(double seconds) {
  for (const size_t index : sweep_of_card_) {
    if (sweeps_[index].base_build_time == seconds) continue;
    sweeps_[index].base_build_time = seconds;
    store_.save(sweeps_[index]);
  }
}

void record_failed_base_build(Store& store, const BaseBuildError& error, const std::string& revision) {
  Sweep current = *error.description;
  if (!revision.empty()) current.revision = revision;
  current.device.name = no_device;
  for (const Sweep& earlier : store.read(current.benchmark)) {
    if (is_same_revision(earlier, current, current.device.name)) current.id = earlier.id;
  }
  TrialRecord record = *error.failure;
  record.trial.workload = current.add_workload({});
  record.trial.finished = wall_clock();
  store.transaction([&] {
    store.save(current);
    store.add(current, std::move(record));
  });
}

}  // namespace tunedb
