#include "util/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "util/error.hpp"
#include "util/process.hpp"

namespace tunedb {
namespace {

thread_local double scope_deadline = INFINITY;

constexpr std::array<int, 4> signals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
std::atomic<bool> interrupted;

sigset_t only_sigcont() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCONT);
  return set;
}

}  // namespace

TimeLimitScope::TimeLimitScope(double deadline) : previous_(scope_deadline) {
  scope_deadline = std::min(scope_deadline, deadline);
}

TimeLimitScope::~TimeLimitScope() { scope_deadline = previous_; }

double time_limit() { return scope_deadline; }

void throw_if_time_is_up() {
  if (monotonic_seconds() >= scope_deadline) throw TimeIsUp();
}

InterruptScope::InterruptScope() {
  // A blocked SIGCONT still ends a pause, and stays pending for whichever thread asks first.
  const sigset_t blocked = only_sigcont();
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals[i], nullptr, &previous_[i]);
    const bool under_nohup = signals[i] == SIGHUP && previous_[i].sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signals[i], &action, nullptr);
  }
}

InterruptScope::~InterruptScope() {
  for (size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &previous_[i], nullptr);
  interrupted = false;
}

size_t pause_count() {
  static std::mutex mutex;
  static size_t pauses = 0;
  const std::scoped_lock lock(mutex);
  const sigset_t set = only_sigcont();
  const timespec no_wait{};
  return pauses += sigtimedwait(&set, nullptr, &no_wait) == SIGCONT ? 1 : 0;
}

bool is_interrupted() { return interrupted; }

void throw_if_interrupted() {
  if (interrupted) throw Interrupted();
  throw_if_time_is_up();
}

}  // namespace tunedb
