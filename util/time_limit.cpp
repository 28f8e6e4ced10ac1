#include "util/time_limit.hpp"

#include <algorithm>
#include <cmath>

#include "util/process.hpp"

namespace tunedb {
namespace {

thread_local double scope_deadline = INFINITY;

}  // namespace

TimeLimitScope::TimeLimitScope(double deadline) : previous_(scope_deadline) {
  scope_deadline = std::min(scope_deadline, deadline);
}

TimeLimitScope::~TimeLimitScope() { scope_deadline = previous_; }

double time_limit() { return scope_deadline; }

void throw_if_time_is_up() {
  if (monotonic_seconds() >= scope_deadline) throw TimeIsUp();
}

}  // namespace tunedb
