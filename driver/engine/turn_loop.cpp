#include "driver/engine/turn_loop.hpp"

#include <sched.h>

#include <algorithm>
#include <future>
#include <random>
#include <semaphore>

#include "db/sample_codec.hpp"
#include "driver/engine/process_per_turn.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/machine.hpp"
#include "util/parallel.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

// One program that only works alone may just be large. Two show that the card is crowded.
constexpr size_t cleared_suspects_that_show_crowding = 2;

// A program of the plan, with its sampler.
struct RunningProgram {
  TurnProgram& program;
  size_t index;
  std::unique_ptr<Sampler> sampler;
  bool is_alone = false;          // Whether its sampler gives it the card to itself.
  bool is_for_one_state = false;  // Whether its sampler ends with the present state.
  bool is_in_state = false;       // Whether it is set up, and has neither failed nor skipped the state.
  bool has_failed = false;        // Whether a failure has counted, in any state.
};

using RunningPrograms = std::vector<RunningProgram*>;

// One call of `give_turns`.
class TurnLoop {
public:
  TurnLoop(TurnPlan& plan, CardCapacity& capacity, const EventLoop& clock, const std::stop_token& stop)
      : plan_(plan), capacity_(capacity), clock_(clock), stop_(stop) {
    for (TurnProgram& program : plan.programs) {
      program.results.assign(program.states.size(), {});
      programs_.push_back({program, programs_.size()});
    }
  }

  void run() {
    if (!plan_.request.may_reuse_process || capacity_.processes == 1) end_idle_processes();
    for (; state_ < base().program.states.size() && clock_.now() < plan_.deadline; ++state_) {
      if (!takes_part(base())) continue;
      RunningPrograms variants;
      for (RunningProgram& one : std::span(programs_).subspan(1)) {
        if (takes_part(one)) variants.push_back(&one);
      }
      if (variants.empty() && programs_.size() > 1) continue;
      measure_state(std::move(variants));
      plan_.state_done(state_);
    }
  }

private:
  RunningProgram& base() { return programs_.front(); }
  StateTurns& result_of(const RunningProgram& one) const { return one.program.results[state_]; }
  bool takes_part(const RunningProgram& one) const {
    return one.program.states[state_] && !(one.has_failed && plan_.ends_at_failure);
  }

  void end_idle_processes() {
    for (const RunningProgram& one : programs_) one.program.runner->end_idle_processes(plan_.request.card);
  }

  void measure_state(RunningPrograms variants) {
    const auto is_suspect = [](const RunningProgram* one) { return one->program.is_suspect; };
    size_t survivors = SIZE_MAX;
    const auto suspects = std::ranges::stable_partition(variants, std::not_fn(is_suspect));
    RunningPrograms alone(suspects.begin(), suspects.end());
    variants.erase(suspects.begin(), suspects.end());
    const size_t earlier_suspects = alone.size();
    bool is_base_due = programs_.size() == 1;

    while ((!variants.empty() || is_base_due) && !is_suspect(&base())) {
      const RunningPrograms present = take_turns_together(variants);
      const RunningPrograms failed = make_suspects_of_failed(present);
      append(alone, failed);
      is_base_due = false;
      if (!failed.empty() && !base().is_alone)
        survivors = std::min(survivors, 1 + present.size() - failed.size());
    }
    append(alone, variants);
    if (!alone.empty() || is_suspect(&base())) {
      take_turns_alone(alone);
      settle_suspects(alone, alone.size() - earlier_suspects, survivors);
    }
    leave_state(base());
    base().has_failed = base().has_failed || result_of(base()).failure;
  }

  // Takes as many variants from `waiting` as fit beside base, gives them their turns, and returns them.
  RunningPrograms take_turns_together(RunningPrograms& waiting) {
    const bool is_alone = capacity_.processes == 1;
    const size_t count = is_alone ? waiting.size() : std::min(waiting.size(), room_beside_base());
    const RunningPrograms present(waiting.begin(), waiting.begin() + static_cast<ptrdiff_t>(count));
    waiting.erase(waiting.begin(), waiting.begin() + static_cast<ptrdiff_t>(count));
    for (RunningProgram& one : std::span(programs_).subspan(1)) {
      if (!contains(present, &one) && one.sampler && !one.sampler->starts_a_process_for_each_turn())
        one.sampler.reset();
    }
    take_rounds(present, is_alone);
    return present;
  }

  // Each process holds its own copy of the input, so base is set up first to show how many fit into memory.
  size_t room_beside_base() {
    const auto [bytes, is_new] = capacity_.bytes_by_state.try_emplace(base().program.states[state_]->key());
    if (is_new) {
      set_up({&base()}, false);
      if (base().is_in_state) bytes->second = base().sampler->resident_bytes();
    }
    const double fitting =
        bytes->second > 0 ? std::clamp(available_memory() / 2 / bytes->second, 1.0, 1e6) : 1e6;
    return std::min({plan_.variants_at_once, capacity_.processes - 1, static_cast<size_t>(fitting)});
  }

  // Forgets the turns of those that failed, and of all if base did, since they are to be measured again.
  RunningPrograms make_suspects_of_failed(const RunningPrograms& present) {
    const bool has_base_failed = result_of(base()).failure.has_value();
    RunningPrograms failed;
    for (RunningProgram* one : present) {
      if (!has_base_failed && !result_of(*one).failure) continue;
      one->program.is_suspect = result_of(*one).failure.has_value();
      if (one->program.is_suspect && result_of(*one).failure->is_wrong_output) has_seen_wrong_output_ = true;
      result_of(*one) = {};
      failed.push_back(one);
    }
    if (has_base_failed) {
      base().program.is_suspect = true;
      result_of(base()) = {};
    }
    return failed;
  }

  void take_turns_alone(const RunningPrograms& present) {
    for (RunningProgram& one : programs_) {
      one.sampler.reset();
      one.is_in_state = false;
    }
    end_idle_processes();
    take_rounds(present, true);
    // A variant that is here only because of base has not had its second try yet.
    RunningPrograms again;
    for (RunningProgram* one : present) {
      if (result_of(*one).failure && !std::exchange(one->program.is_suspect, true)) again.push_back(one);
    }
    if (again.empty() || result_of(base()).failure) return;
    for (RunningProgram* one : again) result_of(*one) = {};
    take_rounds(again, true);
  }

  // `survivors` is the fewest processes that worked side by side while the new suspects failed.
  void settle_suspects(const RunningPrograms& suspects, size_t new_suspects, size_t survivors) {
    const bool was_base_suspect = std::exchange(base().program.is_suspect, false);
    bool has_failure_counted = result_of(base()).failure.has_value();
    for (RunningProgram* one : suspects) {
      if (!result_of(*one).failure) continue;
      one->has_failed = has_failure_counted = true;
      one->program.is_suspect = false;
    }
    // Under MPS one program's fault reaches the others, which says nothing of how many fit.
    if (has_failure_counted || has_seen_wrong_output_ || survivors == SIZE_MAX || !keeps_processes_) return;
    capacity_.cleared_suspects += new_suspects;
    if (capacity_.cleared_suspects < cleared_suspects_that_show_crowding) return;
    capacity_.cleared_suspects = 0;
    capacity_.processes = was_base_suspect ? std::max<size_t>(1, (1 + new_suspects) / 2) : survivors;
    for (RunningProgram* one : suspects) one->program.is_suspect = false;
    log::note("programs that failed side by side on device {} work alone, so it now gets {} at a time",
              plan_.request.card.index,
              capacity_.processes == 1 ? "one process" : fmt::format("{} processes", capacity_.processes));
  }

  void start_sampler(RunningProgram& one, bool is_alone) {
    SamplerRequest request = plan_.request;
    const auto& states = one.program.states;
    // A suspect's process serves one state, so that a failure is that state's.
    const size_t end =
        is_alone && (capacity_.processes > 1 || one.program.is_suspect) ? state_ + 1 : states.size();
    for (size_t i = state_; i < end; ++i) {
      if (states[i]) request.states.push_back(*states[i]);
    }
    one.sampler.reset();
    one.sampler = is_alone ? start_sampler_alone(*one.program.runner, one.program.runnable, request)
                           : one.program.runner->start_sampler(one.program.runnable, request);
    one.is_alone = is_alone;
    one.is_for_one_state = end < states.size();
    keeps_processes_ = keeps_processes_ || !one.sampler->starts_a_process_for_each_turn();
  }

  // Setting up may compile, so all do it side by side, and none takes a turn until the last is ready.
  void set_up(RunningPrograms programs, bool is_alone) {
    std::erase_if(programs, [&](const RunningProgram* one) {
      return (one->is_in_state && one->is_alone == is_alone) || result_of(*one).failure ||
             result_of(*one).all.skip_reason;
    });
    for (RunningProgram* one : programs) {
      if (!one->sampler || one->is_alone != is_alone) start_sampler(*one, is_alone);
    }
    std::counting_semaphore<> cores(std::max(4U, usable_cores()));
    std::vector<std::future<void>> under_way;
    under_way.reserve(programs.size());
    for (RunningProgram* one : programs) {
      const bool is_trivial = result_of(*one).is_process_per_turn =
          one->sampler->starts_a_process_for_each_turn();
      one->is_in_state = true;
      under_way.push_back(std::async(
          is_trivial ? std::launch::deferred : std::launch::async, [&, one, deadline = time_limit()] {
            const TimeLimitScope limit(deadline);
            cores.acquire();
            const std::shared_ptr<void> releases(nullptr, [&](void*) { cores.release(); });
            result_of(*one).set_up_seconds +=
                attempt(*one, [&] { one->sampler->set_up(*one->program.states[state_]); });
          }));
    }
    for (std::future<void>& one : under_way) one.get();
  }

  void take_rounds(const RunningPrograms& present, bool is_alone) {
    RunningPrograms all = present;
    all.insert(all.begin(), &base());
    set_up(all, is_alone);
    // Before a wrong output counts, base shows in a new process that it agrees with itself.
    const bool is_base_first = (is_alone && has_seen_wrong_output_) ||
                               base().program.runner->lacks_output_of_base(*base().program.states[state_]);
    if (is_base_first && !present.empty() && base().is_in_state)
      take_turn(base(), plan_.samples_in_turn(result_of(base())));
    for (size_t number = 0; !result_of(base()).failure; ++number) {
      // Every second round reverses the one before, which cancels a steady drift.
      if (number % 2 == 0) std::ranges::shuffle(all, random_);
      if (number % 2 == 1) std::ranges::reverse(all);
      // A suspect will probably fail again, and then needs no turn of base.
      if (number == 0)
        std::ranges::stable_partition(all, [](const RunningProgram* one) { return one->program.is_suspect; });
      if (!take_round(all)) break;
    }
    for (RunningProgram* one : present) leave_state(*one);
    // Base's turn after a failure that counts shows that the card still works.
    const auto has_failed = [&](const RunningProgram* one) { return result_of(*one).failure.has_value(); };
    if (is_alone && base().is_in_state && std::ranges::any_of(present, has_failed))
      take_turn(base(), plan_.samples_in_turn(result_of(base())));
  }

  // Returns false, and does nothing, if none of them wants a turn.
  bool take_round(RunningPrograms round) {
    if (stop_.stop_requested()) throw Interrupted();
    const bool is_base_alone = programs_.size() == 1;
    std::erase_if(round, [&](const RunningProgram* one) {
      return !one->is_in_state ||
             ((one != &base() || is_base_alone) && !plan_.wants_turn(one->index, state_));
    });
    if (round.empty() || (round == RunningPrograms{&base()} && !is_base_alone)) return false;
    const size_t samples = plan_.samples_in_turn(result_of(base()));
    std::map<RunningProgram*, Turn> turns;
    // Base takes its turn beside a variant that skips the state, since leaving without a sample is a failure.
    const auto is_working_variant = [&](const RunningProgram* one) {
      return one != &base() && !result_of(*one).failure;
    };
    for (RunningProgram* one : round) {
      if (is_base_alone || std::ranges::any_of(round, is_working_variant))
        turns[one] = take_turn(*one, samples);
    }
    const Turn of_base = std::move(turns[&base()]);
    turns.erase(&base());
    for (const auto& [one, turn] : turns) {
      result_of(*one).paired.add(turn.times, of_base.times);
      result_of(*one).base_beside.append(of_base);
    }
    return true;
  }

  // Returns a turn without times if the program failed or skipped the state.
  Turn take_turn(RunningProgram& one, size_t samples) {
    StateTurns& result = result_of(one);
    Turn turn;
    // A turn in which tunedb was suspended, as by Ctrl-Z, may have the pause in its time.
    for (size_t pauses = SIZE_MAX; pauses != pause_count() && one.is_in_state;) {
      pauses = pause_count();
      turn = {};
      const double seconds = attempt(one, [&] { turn = one.sampler->take_turn(samples, core_); });
      if (pauses == pause_count()) result.turn_seconds += seconds;
    }
    result.all.append(turn);
    ++result.turns;
    if (turn.skip_reason) one.is_in_state = false;
    return turn;
  }

  void leave_state(RunningProgram& one) {
    StateTurns& result = result_of(one);
    if (one.is_in_state) attempt(one, [&] { result.all.append(one.sampler->leave_state()); });
    if (one.sampler) result.command = one.sampler->command();
    if (one.is_for_one_state) one.sampler.reset();
    one.is_in_state = false;
  }

  // Returns the seconds that the work took. A program that fails is ended at once, which frees what it held.
  double attempt(RunningProgram& one, const std::function<void()>& work) {
    const double start = clock_.now();
    try {
      work();
    } catch (const TurnFailure& failure) {
      result_of(one).failure = failure;
      result_of(one).command = one.sampler->command();
      one.sampler.reset();
      one.is_in_state = false;
    }
    return clock_.now() - start;
  }

  TurnPlan& plan_;
  CardCapacity& capacity_;
  const EventLoop& clock_;
  const std::stop_token& stop_;
  std::vector<RunningProgram> programs_;
  size_t state_ = 0;
  bool keeps_processes_ = false;  // Whether any of the programs can stay set up between its turns.
  bool has_seen_wrong_output_ = false;
  int core_ = plan_.request.card.device.is_cpu ? sched_getcpu() : -1;
  std::mt19937 random_{std::random_device()()};
};

}  // namespace

void give_turns(TurnPlan& plan, CardCapacity& capacity, const EventLoop& clock, const std::stop_token& stop) {
  TurnLoop(plan, capacity, clock, stop).run();
}

size_t samples_for_a_short_turn(double launch_seconds) {
  constexpr double turn_seconds = 0.5e-3;
  return static_cast<size_t>(std::clamp(turn_seconds / launch_seconds, 1.0, 40.0));
}

void add_measurement(TrialRecord& record, uint32_t state, Turn all) {
  all.times.resize(std::min(all.times.size(), most_samples));
  Measurement& measurement = record.trial.measurements.emplace_back(Measurement{.state = state});
  measurement.summarize(all.times);
  measurement.summarize_metrics(all.metrics);
  const double speed = all.summary.mean / measurement.mean;
  measurement.item_rate = speed * all.summary.item_rate;
  measurement.bytes_per_second = speed * all.summary.bytes_per_second;
  measurement.bandwidth = speed * all.summary.bandwidth;
  // A trial is as well checked as its least checked state.
  const auto rank = [](const std::string& checked) {
    return checked == "base" ? 2 : checked.empty() ? 0 : 1;
  };
  if (record.trial.measurements.size() == 1 || rank(all.checked) < rank(record.trial.checked)) {
    record.trial.checked = all.checked;
    record.trial.check_note = all.check_note;
  }
  record.maximized.merge(all.maximized);
  record.samples.push_back(pack({std::move(all.times)}));
}

}  // namespace tunedb
