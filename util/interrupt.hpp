#pragma once

#include <array>
#include <csignal>

namespace tunedb {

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
