#include "driver/targets/cmake/turn_runner.hpp"

#include <algorithm>
#include <random>

#include "analysis/paired_turns.hpp"
#include "driver/engine/base_turns.hpp"
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/samplers.hpp"
#include "driver/targets/cmake/turn_taker.hpp"
#include "driver/targets/nvbench/state_arguments.hpp"
#include "util/memory.hpp"

namespace tunedb {
namespace {

// Unless the user chooses a criterion, a full measurement is 16 turns of 4 samples, and a brief one 4 turns
// of 2.
constexpr size_t samples_in_full_turns = 64;
constexpr size_t full_turn = 4;
constexpr size_t samples_in_brief_turns = 8;
constexpr size_t brief_turn = 2;

// One process of a group, with the turns that it has taken.
struct Participant {
  std::unique_ptr<TemporaryDirectory> folder;
  Invocation invocation;
  std::unique_ptr<TurnTaker> process;
  std::map<size_t, PairedTurns> turns;  // By the number of the state, in the order in which it ran them.

  bool is_in_state() const { return process->phase() == TurnTaker::Phase::in_state; }
};

// The processes of one request. The first is base.
class TurnGroup {
public:
  TurnGroup(const RunContext& context, const RunRequest& request) : context_(context), request_(request) {
    add({});
    for (const Runnable& member : request.members) {
      if (member.artifact) add(member);
    }
  }

  ~TurnGroup() { pool_.stop_all(); }
  TurnGroup(const TurnGroup&) = delete;
  TurnGroup& operator=(const TurnGroup&) = delete;

  RunReport run() {
    while (measure_next_state()) {
    }
    for (const Participant& own : participants_) own.process->write_results();
    RunResult base = harvest(participants_.front());
    context_.builder.require_same_sources();
    if (participants_.size() == 1) return {.results = {std::move(base)}};
    if (is_failure(base.record.trial.outcome)) return {.base_failure = base.record.trial.message};
    RunReport report{.base_times = times_by_state(base.record.trial, request_.states.size())};
    for (size_t i = 1; i < participants_.size(); ++i) report.results.push_back(harvest(participants_[i]));
    return report;
  }

private:
  void add(const Runnable& member) {
    std::vector<std::string> arguments = context_.arguments;
    if (request_.effort == Effort::brief) {
      arguments = with_few_samples(arguments, samples_in_brief_turns);
    } else if (request_.members.front().artifact && !sets_criterion(arguments)) {
      arguments.insert(arguments.end(), {"--target-samples", std::to_string(samples_in_full_turns)});
    }
    arguments.emplace_back("--take-turns");
    Participant& own = participants_.emplace_back(context_.directory.new_folder());
    own.invocation = {context_.executable_of(member),
                      own.folder->path(),
                      request_.card,
                      arguments,
                      &context_.declared,
                      request_.states,
                      request_.may_lack_memory};
    Command command = own.invocation.command();
    command.environment.push_back("TUNEDB_BATCH_MEMBER=" + member_tag(member.place));
    own.process = std::make_unique<TurnTaker>(pool_, command, request_.timeout);
  }

  // Returns false once no process has a state left.
  bool measure_next_state() {
    const auto is_before_state = [](const Participant& p) {
      return p.process->phase() == TurnTaker::Phase::before_state;
    };
    const auto first = std::ranges::find_if(participants_, is_before_state);
    if (first == participants_.end()) return false;
    std::vector<Participant*> waiting;
    for (auto other = first + 1; other != participants_.end(); ++other) {
      if (is_before_state(*other) && other->process->state() == first->process->state())
        waiting.push_back(&*other);
    }
    first->process->set_up();
    // Every process holds its own copy of the state's input, so only as many are set up at once as fit.
    const double fitting = available_memory() / 2 / std::max(1.0, first->process->resident_bytes());
    const auto at_once = static_cast<size_t>(std::clamp(fitting, 1.0, 1e6));
    size_t next = 0;
    do {
      std::vector<Participant*> others;
      for (; next < waiting.size() && others.size() < at_once; ++next)
        others.emplace_back(waiting[next])->process->set_up();
      take_rounds(*first, others);
      for (Participant* other : others) other->process->leave_state();
    } while (next < waiting.size());
    first->process->leave_state();
    return true;
  }

  // `first` is base, unless base has no such state. It goes on for as long as any of the others does.
  void take_rounds(Participant& first, const std::vector<Participant*>& others) {
    const size_t samples = request_.effort == Effort::brief ? brief_turn : full_turn;
    const auto wants_more = [](const Participant* p) {
      return p->is_in_state() && !p->process->has_enough_samples();
    };
    for (;;) {
      std::vector<Participant*> round;
      std::ranges::copy_if(others, std::back_inserter(round), wants_more);
      if (round.empty() && !wants_more(&first)) return;
      if (first.is_in_state()) round.push_back(&first);
      std::ranges::shuffle(round, random_);
      std::map<Participant*, double> times;
      for (Participant* own : round) times[own] = own->process->take_turn(samples, first.process->core());
      const auto base = times.find(&participants_.front());
      if (base == times.end()) continue;
      for (const auto& [own, time] : times) own->turns[own->process->state_number()].add(time, base->second);
    }
  }

  RunResult harvest(Participant& own) {
    const Exit& exit = own.process->wait_for_end();
    const std::optional<ResultFile> file = own.invocation.results_after(exit, context_.declared);
    TrialRecord record = file ? own.invocation.harvest(exit, *file) : own.invocation.harvest(exit);
    Trial& trial = record.trial;
    if (is_failure(trial.outcome)) throw_if_disk_is_full(exit, own.folder->path());
    if (&own != &participants_.front() && file && !is_failure(trial.outcome)) {
      std::vector<const PairedTurns*> turns;
      for (const Measurement& measurement : trial.measurements) {
        const State& state = request_.states[measurement.state];
        turns.push_back(
            &own.turns[file->places_of(context_.declared[state.subbench].name, state.point).front()]);
      }
      pair_with_base(trial, turns);
    }
    const RunResult::Trouble trouble = trouble_in(trial, exit);
    return {std::move(record), trouble};
  }

  const RunContext& context_;
  const RunRequest& request_;
  ProcessPool pool_;
  std::vector<Participant> participants_;
  std::mt19937 random_{std::random_device()()};
};

}  // namespace

void TurnRunner::start(RunRequest request, std::function<void(RunReport)> on_done) {
  // Nothing else may run beside a CPU benchmark, so the event loop loses nothing by waiting for it.
  context_.events.post([this, request = std::move(request), on_done = std::move(on_done)] {
    RunReport report = TurnGroup(context_, request).run();
    trust_.review(request, report);
    on_done(std::move(report));
  });
}

std::unique_ptr<Sampler> TurnRunner::start_sampler(const Runnable& member, const State& state,
                                                   const Card& card, double timeout) {
  Invocation invocation = context_.invocation_of(member, card, {state});
  return can_run_alone(context_.declared, state)
             ? start_waiting_sampler(context_, std::move(invocation), timeout)
             : start_process_sampler(context_, std::move(invocation), timeout);
}

}  // namespace tunedb
