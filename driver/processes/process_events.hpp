#pragma once

#include <deque>
#include <list>
#include <memory>
#include <stop_token>

#include "driver/engine/runner.hpp"
#include "util/process.hpp"

namespace tunedb {

// The event loop of a target whose builds and runs are child processes.
class ProcessEvents : public EventLoop {
public:
  ProcessEvents();
  ~ProcessEvents() override;

  double now() const override { return monotonic_seconds(); }
  bool is_idle() const override;
  void wait(double seconds) override;
  void start_work(bool may_overlap, std::function<void(const std::stop_token&)> work,
                  std::function<void()> on_done) override;
  void stop_all() override;

  // Has `wait` do this work, during which nothing else is attended to.
  void post(std::function<void()> work) { posted_.push_back(std::move(work)); }

  ProcessPool pool;

private:
  struct Thread;

  std::deque<std::function<void()>> posted_;
  std::list<Thread> threads_;
};

}  // namespace tunedb
