#pragma once

#include <exception>

namespace tunedb {

// Unwinds the stack once the time of a TimeLimitScope is up.
class TimeIsUp : public std::exception {};

// While one lives, whatever waits for a child process or a lock throws TimeIsUp from the deadline on, just as
// it throws Interrupted after a signal.
class TimeLimitScope {
public:
  // `deadline` is on the clock of monotonic_seconds. The earlier one of an enclosing scope still holds.
  explicit TimeLimitScope(double deadline);
  ~TimeLimitScope();
  TimeLimitScope(const TimeLimitScope&) = delete;
  TimeLimitScope& operator=(const TimeLimitScope&) = delete;

private:
  double previous_;
};

// The deadline of this thread, which one that works for it must take over.
double time_limit();
void throw_if_time_is_up();

}  // namespace tunedb
