#include "util/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <utility>

#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A compiler names the cause first and a benchmark last, so both ends of a log are kept.
constexpr size_t log_head_bytes = 2048;
constexpr size_t log_tail_bytes = 4096;
constexpr size_t most_output_bytes = size_t{256} << 20;
// Between SIGTERM, on which Ninja stops its own process groups, and SIGKILL.
constexpr double grace_seconds = 1;

// Takes at most a megabyte, so that a child that floods its output cannot starve the others.
void drain(Descriptor& pipe, std::string& text) {
  std::array<char, 65536> buffer;
  for (int turn = 0; pipe && turn < 16; ++turn) {
    const ssize_t got = read(pipe.get(), buffer.data(), buffer.size());
    if (got == 0) pipe = Descriptor();
    if (got <= 0) return;
    if (text.size() < most_output_bytes) text.append(buffer.data(), static_cast<size_t>(got));
  }
}

}  // namespace

void shorten_log(std::string& log) {
  constexpr std::string_view gap = "\n[...]\n";
  if (log.size() <= log_head_bytes + gap.size() + log_tail_bytes) return;
  log.replace(log_head_bytes, log.size() - log_head_bytes - log_tail_bytes, gap);
}

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string Exit::describe() const {
  if (timed_out) return "no end after " + format_duration(seconds);
  if (signal != 0) return fmt::format("signal {} ({})", signal, strsignal(signal));
  return fmt::format("exit code {}", code);
}

// A running child, with its pipes and what it has printed.
struct ProcessPool::Child {
  pid_t pid = 0;
  Descriptor log_pipe;
  Descriptor output_pipe;
  Descriptor exit_notice;  // readable once it has ended; absent before Linux 5.3
  double started = 0;
  double deadline = 0;
  double timeout = 0;
  std::string sign_of_progress;
  size_t pauses = pause_count();
  bool ended = false;
  Exit exit;
  Callback on_exit;

  void terminate(double now) {
    kill(-pid, exit.timed_out ? SIGKILL : SIGTERM);
    if (!exit.timed_out) exit.seconds = now - started;
    exit.timed_out = true;
    deadline = now + grace_seconds;
  }

  void read_output(double now) {
    const size_t unseen = exit.output.size() - std::min(exit.output.size(), sign_of_progress.size() - 1);
    drain(output_pipe, exit.output);
    if (!sign_of_progress.empty() && !exit.timed_out &&
        exit.output.find(sign_of_progress, unseen) != std::string::npos)
      deadline = now + timeout;
  }

  void advance(double now) {
    // Until it is reaped its group's id cannot be reused, so its stragglers can be killed safely.
    siginfo_t status{};
    ended = waitid(P_PID, static_cast<id_t>(pid), &status, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            status.si_pid != 0;
    if (ended) {
      kill(-pid, SIGKILL);
      rusage usage{};
      wait4(pid, nullptr, 0, &usage);
      exit.peak_memory = 1024.0 * static_cast<double>(usage.ru_maxrss);
      (status.si_code == CLD_EXITED ? exit.code : exit.signal) = status.si_status;
      if (!exit.timed_out) exit.seconds = now - started;
    }
    read_output(now);
    // The time for which we were suspended does not count against it.
    const size_t pauses_before = std::exchange(pauses, pause_count());
    if (pauses != pauses_before && !exit.timed_out) deadline = now + timeout;
    if (!ended && now >= deadline) terminate(now);
    drain(log_pipe, exit.log);
    shorten_log(exit.log);
  }
};

ProcessPool::ProcessPool() = default;
ProcessPool::~ProcessPool() { stop_all(); }
bool ProcessPool::empty() const { return children_.empty(); }

pid_t ProcessPool::start(const Command& command, Callback on_exit) {
  Pipe log;
  Pipe output;
  Child child;
  child.started = monotonic_seconds();
  child.deadline = child.started + command.timeout;
  child.timeout = command.timeout;
  child.sign_of_progress = command.sign_of_progress;
  fcntl(log.reader.get(), F_SETFL, O_NONBLOCK);
  fcntl(output.reader.get(), F_SETFL, O_NONBLOCK);
  // With a large pipe, a child that prints much does not wait for us to read.
  if (command.keep_stdout) fcntl(output.reader.get(), F_SETPIPE_SZ, 1 << 20);
  child.pid = reaper_.spawn(command, (command.keep_stdout ? output : log).writer.get(), log.writer.get());
  child.exit_notice = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, child.pid, 0)));
  child.log_pipe = std::move(log.reader);
  child.output_pipe = std::move(output.reader);
  child.on_exit = std::move(on_exit);
  return children_.emplace_back(std::move(child)).pid;
}

void ProcessPool::poll_children(double seconds) {
  std::vector<pollfd> watched;
  for (const Child& child : children_) {
    for (const Descriptor* source : {&child.log_pipe, &child.output_pipe, &child.exit_notice}) {
      watched.push_back({source->get(), POLLIN, 0});
    }
    seconds = std::min(seconds, child.deadline - monotonic_seconds());
    if (!child.exit_notice) seconds = std::min(seconds, child.log_pipe ? 0.05 : 0.001);
  }
  // The upper bound catches a signal that arrived just before the call.
  poll(watched.data(), watched.size(), static_cast<int>(std::clamp(seconds * 1000, 1.0, 200.0)));
  for (Child& child : children_) {
    child.advance(monotonic_seconds());
    if (child.ended) reaper_.release(child.pid);
  }
}

void ProcessPool::wait(double seconds) {
  const double until = monotonic_seconds() + seconds;
  std::vector<Child> ended;
  do {
    throw_if_interrupted();
    poll_children(until - monotonic_seconds());
    for (Child& child : children_) {
      if (child.ended) ended.push_back(std::move(child));
    }
    children_.remove_if([](const Child& child) { return child.ended; });
  } while (ended.empty() && monotonic_seconds() < until);
  for (Child& child : ended) {
    // A batch system signals every process of a job: such a death is not the child's own failure.
    if (!child.exit.succeeded()) throw_if_interrupted();
    child.on_exit(std::move(child.exit));
  }
}

void ProcessPool::cancel(pid_t child_id) {
  for (Child& child : children_) {
    if (child.pid != child_id) continue;
    child.terminate(monotonic_seconds());
    child.on_exit = [](const Exit&) {};
  }
}

void ProcessPool::stop_all() {
  for (Child& child : children_) child.terminate(monotonic_seconds());
  while (!children_.empty()) {
    poll_children(grace_seconds);
    children_.remove_if([](const Child& child) { return child.ended; });
  }
}

Exit run_process(const Command& command) {
  Exit result;
  ProcessPool pool;
  pool.start(command, [&](Exit exit) { result = std::move(exit); });
  while (!pool.empty()) pool.wait(1);
  return result;
}

}  // namespace tunedb
