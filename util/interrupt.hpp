#pragma once

#include <array>
#include <csignal>
#include <exception>

// What ends a wait early: a signal, or a time limit.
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

// While one lives, SIGINT, SIGTERM, SIGHUP and SIGPIPE are only noted, so that the program can stop in order.
class InterruptScope {
public:
  InterruptScope();
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

private:
  std::array<struct sigaction, 4> previous_{};
};

bool is_interrupted();
void throw_if_interrupted();

// It grows whenever this process has been suspended within an InterruptScope, as by Ctrl-Z, and has gone on.
size_t pause_count();

}  // namespace tunedb
