#include "driver/targets/python/python_runner.hpp"

#include "util/text.hpp"

namespace tunedb {

// Base or a variant, in one worker for all its states.
class PythonRunner::WorkerSampler : public Sampler {
public:
  WorkerSampler(PythonRunner& runner, const Runnable& program, SamplerRequest request)
      : runner_(runner),
        parameters_(runner.benchmark_.values_of(
            program.artifact ? &static_cast<const PythonVariant&>(*program.artifact).variant : nullptr)),
        request_(std::move(request)),
        key_(request_.card.index, !program.artifact) {}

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
    arguments_ = parameters_;
    for (const Coordinate& coordinate : state.point)
      arguments_.emplace_back(unmarked(coordinate.axis), runner_.benchmark_.value_on_axis(coordinate));
    if (!held_.worker && request_.may_reuse_process) take_idle_worker();
    prepare();
  }

  Turn take_turn(size_t samples, int core) override {
    while (!skip_reason_) {
      is_sound_ = false;
      if (std::optional<Turn> turn = held_.worker->take_turn(samples, core, request_.timeout)) {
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

  void take_idle_worker() {
    {
      const std::scoped_lock lock(runner_.mutex_);
      if (auto idle = runner_.idle_.extract(key_)) held_ = std::move(idle.mapped());
    }
    // A stored measurement of base may be a repeat, which is of use only in another process.
    if (request_.is_base_alone) held_ = {};
    if (!is_base()) held_.arguments.reset();
  }

  void prepare() {
    is_sound_ = false;
    if (!held_.worker) held_.worker = runner_.new_worker_(request_.card);
    skip_reason_.reset();
    if (std::exchange(held_.arguments, std::nullopt) != arguments_) {
      skip_reason_ = held_.worker->prepare(runner_.benchmark_.name, arguments_,
                                           request_.may_reuse_process && !is_base(), request_.timeout);
    }
    if (!skip_reason_) held_.arguments = arguments_;
    is_sound_ = true;
  }

  PythonRunner& runner_;
  NamedValues parameters_;
  SamplerRequest request_;
  IdleKey key_;
  NamedValues arguments_;  // The parameters, and the present state's coordinates.
  PreparedWorker held_;
  bool is_sound_ = false;  // Whether the worker's last request ended well.
  std::optional<std::string> skip_reason_;
};

std::unique_ptr<Sampler> PythonRunner::start_sampler(const Runnable& program, const SamplerRequest& request) {
  return std::make_unique<WorkerSampler>(*this, program, request);
}

void PythonRunner::end_idle_processes(const Card& card) {
  const std::scoped_lock lock(mutex_);
  for (const bool is_base : {false, true}) idle_.erase({card.index, is_base});
}

}  // namespace tunedb
