#include "driver/commits/ab_run.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "driver/engine/build_queue.hpp"
#include "driver/engine/device_worker.hpp"
#include "driver/engine/target.hpp"
#include "driver/paired/paired_comparison.hpp"
#include "driver/targets/cmake/registry.hpp"
#include "model/counters.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Compares the machine code of two sides. Kernels are matched by their digests, since a variant's kernel has
// its selector in its name.
class CodeChanges {
public:
  // A variant is built for one workload, so a side that is one may lack kernels of the other.
  void add(const KernelDigests& ref, bool is_ref_whole, const KernelDigests& cmp, bool is_cmp_whole);
  // Whether both have the same kernels for a card; none if either has no machine code for it.
  std::optional<bool> is_same_on(int architecture) const;
  // A sentence for each architecture.
  std::vector<std::string> describe(const std::string& benchmark) const;

private:
  std::map<std::string, std::set<std::string>> changed_;  // The kernels' names, by architecture.
};

void CodeChanges::add(const KernelDigests& ref, bool is_ref_whole, const KernelDigests& cmp,
                      bool is_cmp_whole) {
  for (const auto& [architecture, of_ref] : ref) {
    if (!cmp.contains(architecture)) continue;
    std::set<std::string>& changed = changed_[architecture];
    const auto add_unmatched = [&](const auto& side, const auto& other) {
      std::set<std::string> digests;
      for (const auto& [name, code] : other) digests.insert(code);
      for (const auto& [name, code] : side) {
        // Two kernels that have swapped their code have changed too.
        if (other.contains(name) ? other.at(name) != code : !digests.contains(code)) changed.insert(name);
      }
    };
    if (!is_ref_whole || is_cmp_whole) add_unmatched(of_ref, cmp.at(architecture));
    if (!is_cmp_whole || is_ref_whole) add_unmatched(cmp.at(architecture), of_ref);
  }
}

// A card runs the newest code of its own major version that is not newer than itself.
std::optional<bool> CodeChanges::is_same_on(int architecture) const {
  for (int older = architecture; older > 0 && older / 10 == architecture / 10; --older) {
    for (const char* ending : {"a", ""}) {
      if (const auto found = changed_.find(fmt::format("sm_{}{}", older, ending)); found != changed_.end())
        return found->second.empty();
    }
  }
  return std::nullopt;
}

std::vector<std::string> CodeChanges::describe(const std::string& benchmark) const {
  constexpr size_t most_listed = 40;
  std::vector<std::string> lines;
  for (const auto& [architecture, names] : changed_) {
    lines.push_back(
        fmt::format("{} for {}: {}", benchmark, architecture,
                    names.empty() ? "the same machine code" : count_of(names.size(), "kernel") + " changed"));
    for (const std::string& name : names | std::views::take(most_listed))
      lines.push_back(fmt::format("{} changed: {}", architecture, one_line(KernelName(name).name, 400)));
  }
  return lines;
}

std::vector<std::string> benchmarks_of_either(const AbSide& ref, const AbSide& cmp,
                                              const Narrowing& narrowing) {
  std::vector<std::string> names = ref.benchmarks();
  for (const std::string& name : cmp.benchmarks()) {
    if (!contains(names, name)) names.push_back(name);
  }
  if (names.empty()) return {};
  names = narrowing.selection.benchmarks_among(names);
  if (narrowing.p0) std::erase_if(names, std::not_fn(is_p0_benchmark));
  return names;
}

// Builds a variant singly for each workload.
Jobs build_variant(TargetBenchmark& benchmark, const Candidate& candidate,
                   const std::vector<Workload>& workloads, const MeasuringOptions& options) {
  log::status_line(fmt::format("building {} {}", benchmark.description.benchmark, candidate.label));
  BuildQueue queue(benchmark.compiler(), options.jobs, [](const Jobs&) {});
  Jobs jobs;
  for (const Workload& workload : workloads) {
    jobs.push_back(std::make_shared<Job>(Job{nullptr, candidate, workload.point}));
    queue.add({jobs.back()}, options.build_timeout.value_or(INFINITY));
  }
  for (; queue.size() > 0; queue.start_waiting()) benchmark.events().wait(queue.is_blocked() ? 0.005 : 1);
  return jobs;
}

// Other processes get the card between two sets of turns.
void take_turns(std::span<PairedState> states, const PairedRules& rules, EventLoop& events,
                const std::function<void()>& after_each) {
  const PairedComparison comparison(states, rules);
  std::map<std::string, std::pair<Card, std::unique_ptr<DeviceWorker>>> workers;
  const std::shared_ptr<void> ends_turns(nullptr, [&](void*) { events.stop_all(); });
  while (comparison.is_open() && events.now() < rules.deadline) {
    const std::shared_ptr<TurnPlan> turns = comparison.next_turns();
    auto& [card, worker] = workers[turns->request.card.device.card];
    card = turns->request.card;
    if (!worker) worker = std::make_unique<DeviceWorker>(events, card, 0);
    worker->wait_for_claim();
    worker->give_turns(turns, [] {});
    while (worker->is_busy()) events.wait(1);
    after_each();
  }
}

// Pairs the states of two sides by their names, one benchmark after another.
class StatePairing {
public:
  explicit StatePairing(const AbPlan& plan) : plan_(plan) {}

  void add(const std::string& benchmark, const AbSide::Opened& ref, const AbSide::Opened& cmp) {
    first_of_benchmark_ = states.size();
    place_by_key_.clear();
    enter(benchmark, ref, plan_.ref_variant, &PairedState::ref);
    enter(benchmark, cmp, plan_.cmp_variant, &PairedState::cmp);
    for (PairedState& state : std::span(states).subspan(first_of_benchmark_)) {
      state.ref.variant = plan_.ref_variant;
      state.cmp.variant = plan_.cmp_variant;
      if (!ref.failure.empty()) state.ref.build_failure = ref.failure;
      if (!cmp.failure.empty()) state.cmp.build_failure = cmp.failure;
    }
    if (ref.benchmark && cmp.benchmark) compare_code(*ref.benchmark, *cmp.benchmark);
  }

  std::vector<PairedState> states;
  std::vector<std::string> remarks;

private:
  void compare_code(TargetBenchmark& ref, TargetBenchmark& cmp) {
    std::map<std::pair<const Artifact*, const Artifact*>, CodeChanges> by_programs;
    CodeChanges all;
    for (PairedState& state : std::span(states).subspan(first_of_benchmark_)) {
      if (state.ref.runner == nullptr || state.cmp.runner == nullptr) continue;
      const Artifact* const of_ref = state.ref.program.artifact.get();
      const Artifact* const of_cmp = state.cmp.program.artifact.get();
      const auto [entry, is_new] = by_programs.try_emplace({of_ref, of_cmp});
      if (is_new) {
        const KernelDigests before = ref.kernels_of(state.ref.program);
        const KernelDigests after = cmp.kernels_of(state.cmp.program);
        for (CodeChanges* changes : {&entry->second, &all})
          changes->add(before, of_ref == nullptr, after, of_cmp == nullptr);
      }
      state.has_same_code = entry->second.is_same_on(state.ref.card.device.architecture);
      const std::string& toolkit = cmp.description.toolkit;
      const std::string place =
          "Measured on " + state.ref.card.device.name + (state.has_same_code ? ", with CUDA " + toolkit : "");
      if (!contains(remarks, place)) remarks.push_back(place);
    }
    append(remarks, all.describe(ref.description.benchmark));
  }

  void enter(const std::string& name, const AbSide::Opened& opened, const std::string& label,
             ComparedProgram PairedState::* member) {
    if (!opened.benchmark) return;
    TargetBenchmark& benchmark = *opened.benchmark;
    const Sweep& description = benchmark.description;
    const std::optional<Variant> variant = description.space->variant(label);
    if (label != base_label && !variant) return;
    const std::vector<std::vector<Card>> models = choose_cards(benchmark.cards, plan_.options.devices);
    const Card& card = models.front().front();
    if (models.size() > 1 || models.front().size() > 1)
      log::warn("both sides take turns on one card, which is device {}", card.index);
    const std::vector<Workload> workloads = wanted_workloads(description);
    const Jobs builds =
        variant ? build_variant(benchmark, {*variant, label}, workloads, plan_.options) : Jobs();
    for (size_t i = 0; i < workloads.size(); ++i) {
      for (const State& state : workloads[i].states) {
        PairedState& paired = find_or_add(name, description.subbenches[state.subbench].name, state.point);
        paired.is_maximized =
            paired.is_maximized || plan_.rules.verdict.objective.is_maximized_in(description);
        ComparedProgram& side = paired.*member = {&benchmark.runner(), {}, state, card};
        if (variant) side.use(label, builds[i]->build);
      }
    }
  }

  std::vector<Workload> wanted_workloads(const Sweep& description) const {
    std::vector<Workload> workloads =
        plan_workloads(description.benchmark, description.subbenches, plan_.options.narrowing);
    if (!plan_.wants_state) return workloads;
    for (Workload& workload : workloads) {
      std::erase_if(workload.states, [&](const State& state) {
        return !plan_.wants_state(description.benchmark, description.subbenches[state.subbench].name,
                                  state.point);
      });
    }
    std::erase_if(workloads, [](const Workload& workload) { return workload.states.empty(); });
    return workloads;
  }

  PairedState& find_or_add(const std::string& benchmark, const std::string& subbench, const Point& point) {
    const auto [entry, is_new] = place_by_key_.emplace(state_key(subbench, point), states.size());
    if (is_new) states.push_back({benchmark, subbench, point});
    return states[entry->second];
  }

  const AbPlan& plan_;
  size_t first_of_benchmark_ = 0;
  std::map<std::string, size_t> place_by_key_;
};

}  // namespace

PairedResults compare_in_turns(AbSide& ref, AbSide& cmp, const AbPlan& plan) {
  const TimeLimitScope limit(plan.rules.deadline);
  std::vector<std::string> benchmarks = benchmarks_of_either(ref, cmp, plan.options.narrowing);
  if (plan.wants_benchmark) std::erase_if(benchmarks, std::not_fn(plan.wants_benchmark));
  ref.build_ahead(benchmarks);
  cmp.build_ahead(benchmarks);
  StatePairing pairing(plan);
  std::vector<size_t> ends;
  EventLoop* events = nullptr;
  for (const std::string& benchmark : benchmarks) {
    const AbSide::Opened& of_ref = ref.open(benchmark);
    const AbSide::Opened& of_cmp = cmp.open(benchmark);
    pairing.add(benchmark, of_ref, of_cmp);
    ends.push_back(pairing.states.size());
    for (const AbSide::Opened* opened : {&of_ref, &of_cmp}) {
      if (opened->benchmark) events = &opened->benchmark->events();
    }
  }
  try {
    if (events != nullptr)
      take_turns(pairing.states, plan.rules, *events, [&] {
        ref.require_isolation();
        cmp.require_isolation();
      });
  } catch (const TimeIsUp&) {
    log::note("the time is up");
  }
  log::status_line("");
  PairedResults results;
  results.remarks = std::move(pairing.remarks);
  size_t start = 0;
  for (const size_t end : ends) {
    results.add(std::span(pairing.states).subspan(start, end - start), plan.rules.objective());
    start = end;
  }
  return results;
}

}  // namespace tunedb
