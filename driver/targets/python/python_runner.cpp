#include "driver/targets/python/python_runner.hpp"

#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {

// Base or a variant, in one worker for all its states.
class PythonRunner::WorkerSampler : public Sampler {
public:
  // A spare one prepares base's values in a worker that is meant for variants.
  WorkerSampler(PythonRunner& runner, const Runnable& program, SamplerRequest request, bool is_spare = false)
      : runner_(runner),
        parameters_(runner.benchmark_.values_of(
            program.artifact ? &static_cast<const PythonVariant&>(*program.artifact).variant : nullptr)),
        request_(std::move(request)),
        key_(request_.card.index, !program.artifact && !is_spare),
        is_spare_(is_spare) {}

  ~WorkerSampler() override {
    if (!held_.worker || !is_sound_ || !request_.may_reuse_process) return;
    if (!is_base() && !held_.worker->is_worth_reusing()) return;
    const std::scoped_lock lock(runner_.mutex_);
    runner_.idle_.emplace(key_, std::move(held_));
  }
  WorkerSampler(const WorkerSampler&) = delete;
  WorkerSampler& operator=(const WorkerSampler&) = delete;

  bool starts_a_process_for_each_turn() const override { return false; }
  double resident_bytes() const override { return held_.worker ? held_.worker->resident_bytes() : 0; }

  void set_up(const State& state) override {
    state_ = state;
    skip_reason_ = is_base() ? std::nullopt : runner_.benchmark_.reason_to_skip(parameters_, state.point);
    if (skip_reason_) return;
    is_traced_ = !is_spare_ && runner_.opened_.dependencies.is_trace_due(traced_run());
    arguments_ = parameters_;
    for (const Coordinate& coordinate : state.point)
      arguments_.emplace_back(unmarked(coordinate.axis), runner_.benchmark_.value_on_axis(coordinate));
    if (!held_.worker && request_.may_reuse_process && !is_spare_) take_idle_worker();
    prepare();
  }

  Turn take_turn(size_t samples, int core) override {
    while (!skip_reason_) {
      is_sound_ = false;
      if (std::optional<Turn> turn = turn_in_worker(samples, core)) {
        is_sound_ = true;
        return std::move(*turn);
      }
      held_ = {};
      prepare();
    }
    return {.skip_reason = skip_reason_};
  }

  std::string command() const override {
    std::vector<std::string> given;
    given.reserve(arguments_.size());
    for (const auto& [name, value] : arguments_) given.push_back(name + '=' + text_of(value));
    return runner_.benchmark_.name + '(' + join(given, ", ") + ')';
  }

private:
  bool is_base() const { return key_.second; }

  TracedRun traced_run() const { return {is_base() ? NamedValues() : parameters_, state_}; }

  // Has the worker traced during some untimed work, if that is due.
  void traced(const std::function<void()>& work) {
    if (!is_traced_) return work();
    const Trace trace(held_.worker->folder());
    const auto add = [&](const Exit& exit) {
      runner_.opened_.dependencies.add_runs(trace.accesses(), {traced_run()}, exit);
    };
    try {
      trace.of_process(held_.worker->process(), work);
    } catch (const TurnFailure& failure) {
      add({.code = 1, .timed_out = failure.timed_out});
      throw;
    }
    add({});
  }

  std::optional<Turn> turn_in_worker(size_t samples, int core) {
    const auto take = [&](size_t count) {
      return held_.worker->take_turn(count, core, request_.effort == Effort::paired,
                                     runner_.opened_.output_rules, request_.timeout);
    };
    std::optional<Turn> turn = Turn();
    if (is_traced_) traced([&] { turn = take(0); });
    if (!turn || turn->skip_reason) return turn;
    is_traced_ = false;
    const std::optional<Turn> timed = take(samples);
    if (!timed) return std::nullopt;
    turn->append(*timed);
    held_.has_samples = held_.has_samples || samples > 0;
    if (held_.worker->uses_gpu() && request_.card.device.is_cpu)
      throw MachineError(
          "{} uses a GPU, but base does not in its first state; give its decorator device=\"gpu\"",
          command());
    const std::scoped_lock lock(runner_.mutex_);
    if (is_base()) runner_.states_of_base_.insert(identity(state_.point));
    return turn;
  }

  void take_idle_worker() {
    {
      const std::scoped_lock lock(runner_.mutex_);
      if (auto idle = runner_.idle_.extract(key_)) held_ = std::move(idle.mapped());
    }
    // A stored measurement of base may be a repeat, which is of use only in another process.
    if (request_.is_base_alone && held_.has_samples) held_ = {};
    if (!is_base()) held_.arguments.reset();
  }

  void prepare() {
    is_sound_ = false;
    if (!held_.worker) held_.worker = runner_.new_worker_(request_.card);
    skip_reason_.reset();
    if (std::exchange(held_.arguments, std::nullopt) != arguments_) {
      const Preparation wanted{runner_.benchmark_.name, arguments_, is_base(),
                               request_.may_reuse_process && !is_base(),
                               digest(fmt::format("{} {}", runner_.number_, identity(state_.point)))};
      traced([&] {
        skip_reason_ = held_.worker->prepare(wanted, runner_.opened_.output_rules, request_.timeout);
      });
    }
    if (!skip_reason_) held_.arguments = arguments_;
    is_sound_ = true;
  }

  PythonRunner& runner_;
  NamedValues parameters_;
  SamplerRequest request_;
  IdleKey key_;
  bool is_spare_;
  State state_;
  bool is_traced_ = false;  // Whether its preparation and first launch in this state are traced.
  NamedValues arguments_;   // The parameters, and the present state's coordinates.
  PreparedWorker held_;
  bool is_sound_ = false;  // Whether the worker's last request ended well.
  std::optional<std::string> skip_reason_;
};

std::unique_ptr<Sampler> PythonRunner::start_sampler(const Runnable& program, const SamplerRequest& request) {
  return std::make_unique<WorkerSampler>(*this, program, request);
}

void PythonRunner::start_spare_worker(const SamplerRequest& request) {
  try {
    WorkerSampler(*this, {}, request, true).set_up(request.states.front());
  } catch (const TurnFailure&) {
    // Base's own worker shows the failure.
    return;
  }
}

bool PythonRunner::lacks_output_of_base(const State& state) {
  const std::scoped_lock lock(mutex_);
  return !states_of_base_.contains(identity(state.point));
}

void PythonRunner::end_idle_processes(const Card& card) {
  const std::scoped_lock lock(mutex_);
  for (const bool is_base : {false, true}) idle_.erase({card.index, is_base});
}

}  // namespace tunedb
