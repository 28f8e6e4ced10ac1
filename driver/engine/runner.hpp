#pragma once

#include <functional>
#include <stop_token>

#include "db/store.hpp"
#include "driver/engine/cards.hpp"
#include "driver/engine/compiler.hpp"
#include "driver/engine/sampler.hpp"

namespace tunedb {

// The clock, and the waiting for builds and runs to end. A target's callbacks are all made from `wait`, on
// the engine's thread. A simulated loop lets the engine be tested without processes.
class EventLoop {
public:
  virtual ~EventLoop() = default;
  // Seconds on a clock that never goes back.
  virtual double now() const = 0;
  virtual bool is_idle() const = 0;
  // Returns once some work has ended, or after `seconds`. Throws Interrupted.
  virtual void wait(double seconds) = 0;
  // Does `work`, on a thread of its own if other events `may_overlap` it. Afterwards `wait` calls `on_done`,
  // or throws what `work` threw.
  virtual void start_work(bool may_overlap, std::function<void(const std::stop_token&)> work,
                          std::function<void()> on_done) = 0;
  // Ends all work without calling back.
  virtual void stop_all() = 0;
};

// How many samples a variant is to get.
enum class Effort {
  full,    // As many as its score needs.
  brief,   // A handful, which tell whether it deserves more.
  paired,  // Those of one pair of new processes, of which a verdict needs several.
};

// Base alone, or a group of variants, to be measured in the same states on one card.
struct RunRequest {
  Card card;
  std::vector<Runnable> members;
  std::vector<State> states;  // Their `subbench` is an index into the declared ones.
  Effort effort = Effort::full;
  double timeout = INFINITY;     // The limit for each member.
  bool may_lack_memory = false;  // A state that lacks device memory is then skipped, and fails nothing.
  // Base's latest time in each state on this card; unknown where it has none.
  std::vector<double> base_times;
  bool base_wanders = false;  // Base should then take its turns as often as the runner can manage.
};

// What became of one member of a request. The states of its record are indices into the request's.
struct RunResult {
  enum class Trouble {
    none,
    killed,      // The machine ended its process, which says nothing about the variant.
    unfaithful,  // Its batch does not behave as single builds do, so it must be built again alone.
  };

  TrialRecord record;
  Trouble trouble = Trouble::none;
  bool has_failed_twice = false;  // The second time, it had the card to itself.
};

// The end of a request.
struct RunReport {
  std::vector<RunResult> results;  // One for each member, unless base failed.
  // If base took turns with the members, this holds its time in each state.
  std::vector<double> base_times;
  // If base failed in its turn, this holds the cause. The card is then to blame, and there are no results.
  std::string base_failure;
};

// Measures a whole request in one process of the benchmark's, which orders the turns itself. That suits
// programs whose start costs more than their samples, as CUDA's does. A member that crashes or hangs fails
// alone.
class GroupRunner {
public:
  virtual ~GroupRunner() = default;
  // Whether two variants can be members of one request.
  virtual bool can_group(const Runnable& one, const Runnable& other) const = 0;
  // Whether base takes turns within a request that holds this variant. If not, the engine runs it in between.
  virtual bool includes_base(const Runnable& variant) const = 0;
  virtual void start(RunRequest request, std::function<void(RunReport)> on_done) = 0;
};

// What a sampler is started for. It is set up in `states`, in that order.
struct SamplerRequest {
  Card card;
  std::vector<State> states;
  Effort effort = Effort::full;
  double timeout = INFINITY;     // The limit for setting up, and for each turn.
  bool may_lack_memory = false;  // As in a RunRequest.
  bool is_base_alone = false;    // It is a stored measurement of base, and not base's turns beside variants.
  bool may_reuse_process = false;
};

// Starts base and built variants for the loop that gives the turns.
class Runner {
public:
  virtual ~Runner() = default;

  // Whether the times are those of the CPU, or may be, so that nothing must be compiled during a run.
  virtual bool is_disturbed_by_builds() const = 0;
  // If there is one, it measures the groups of sweeps and races, and the samplers serve only verdicts.
  virtual GroupRunner* group_runner() { return nullptr; }

  // The loop may have a thread of its own. These three are called on the engine's thread, before and after
  // it.
  virtual void before_turns(const Card& /*card*/, const State& /*state*/) {}
  // Throws Error if the sources were edited since the benchmark was opened.
  virtual void require_same_sources() = 0;
  virtual void review(const RunRequest& /*request*/, RunReport& /*report*/) {}

  virtual std::unique_ptr<Sampler> start_sampler(const Runnable& program, const SamplerRequest& request) = 0;
  // Whether base must take a turn in this state before any variant, since their outputs are compared with
  // its.
  virtual bool lacks_output_of_base(const State& /*state*/) { return false; }
  // How many variants of a sweep are worth setting up beside base.
  virtual size_t variants_at_once() const { return SIZE_MAX; }
  // Ends the processes that it keeps on a card for later samplers.
  virtual void end_idle_processes(const Card& /*card*/) {}
};

}  // namespace tunedb
