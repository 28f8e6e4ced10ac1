#include <unistd.h>

#include <csignal>
#include <iostream>

#include "cli/cli.hpp"
#include "driver/inputs/tracer.hpp"
#include "util/terminal.hpp"

int main(int argc, char** argv) {
  // A parent may leave SIGCHLD ignored, which would hide how every child ended, or leave signals blocked.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  if (argc > 1 && argv[1] == tunedb::tracer_flag) tunedb::run_tracer(argv + 2);
  return tunedb::cli::run({argv + 1, argv + argc}, std::cout, std::cerr,
                          {tunedb::terminal_at(STDOUT_FILENO), tunedb::terminal_at(STDERR_FILENO)});
}
