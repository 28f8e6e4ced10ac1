#pragma once

#include <functional>
#include <stop_token>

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

}  // namespace tunedb
