#include "driver/engine/device_worker.hpp"

#include <utility>

#include "driver/engine/turn_loop.hpp"
#include "util/log.hpp"

namespace tunedb {

bool DeviceWorker::claim() {
  is_blocked_ = !lock_.try_lock();
  if (is_blocked_) log::warn("device {} is in use by another tunedb; taking turns", card.index);
  return !is_blocked_;
}

void DeviceWorker::stop_claiming() {
  if (std::exchange(is_blocked_, false)) lock_.stop_waiting();
}

void DeviceWorker::release() {
  is_busy_ = false;
  lock_.unlock();
}

void DeviceWorker::run(Runner& runner, RunRequest request, std::function<void(RunReport)> on_done) {
  request.card = card;
  if (GroupRunner* const in_one_process = runner.group_runner()) {
    is_busy_ = true;
    return in_one_process->start(std::move(request), [this, on_done = std::move(on_done)](RunReport report) {
      release();
      on_done(std::move(report));
    });
  }
  const auto plan = std::make_shared<GroupTurns>(runner, request, best_speedups_);
  give_turns(plan, [&runner, plan, request = std::move(request), on_done = std::move(on_done)] {
    RunReport report = plan->report();
    runner.review(request, report);
    on_done(std::move(report));
  });
}

void DeviceWorker::give_turns(const std::shared_ptr<TurnPlan>& plan, std::function<void()> on_done) {
  is_busy_ = true;
  plan->request.card = card;
  for (const TurnProgram& program : plan->programs) {
    for (const std::optional<State>& state : program.states) {
      if (state) program.runner->before_turns(card, *state);
    }
  }
  // Beside a card's measurement, builds and the other cards go on. Beside a CPU's, nothing may.
  events_.start_work(
      !card.device.is_cpu,
      [this, plan](const std::stop_token& stop) { tunedb::give_turns(*plan, capacity_, events_, stop); },
      [this, plan, on_done = std::move(on_done)] {
        release();
        for (const TurnProgram& program : plan->programs) program.runner->require_same_sources();
        on_done();
      });
}

bool DeviceWorker::needs_health_check() const {
  constexpr size_t most_failures_in_a_row = 3;
  return suspects_.size() >= most_failures_in_a_row;
}

void DeviceWorker::confirm_failures() {
  for (const Suspect& failure : std::exchange(suspects_, {})) failure.job->finish();
}

std::vector<DeviceWorker::Suspect> DeviceWorker::retire() {
  is_retired_ = true;
  return std::exchange(suspects_, {});
}

}  // namespace tunedb
