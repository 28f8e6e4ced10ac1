#include "driver/processes/line_process.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

#include "util/error.hpp"
#include "util/interrupt.hpp"

namespace tunedb {
namespace {

// The folder of a process's tasks has a link for each thread, and two more.
bool has_threads(pid_t pid) {
  struct stat tasks{};
  return stat(fmt::format("/proc/{}/task", pid).c_str(), &tasks) != 0 || tasks.st_nlink != 3;
}

void send_line(int socket, std::string line, const std::vector<int>& descriptors) {
  line += '\n';
  iovec text{line.data(), line.size()};
  const size_t bytes = descriptors.size() * sizeof(int);
  std::vector<char> control(CMSG_SPACE(bytes));
  msghdr message{.msg_iov = &text, .msg_iovlen = 1};
  if (!descriptors.empty()) {
    message.msg_control = control.data();
    message.msg_controllen = control.size();
    cmsghdr* const header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(bytes);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), descriptors.data(), bytes);
  }
  sendmsg(socket, &message, MSG_NOSIGNAL);
}

}  // namespace

SocketPair::SocketPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot make a socket: {}; lower -j and --batch", system_reason());
  ours = Descriptor(ends[0]);
  theirs = Descriptor(ends[1]);
}

LineProcess::LineProcess(Command command) {
  SocketPair socket;
  channel_ = std::move(socket.ours);
  command.channel = socket.theirs.get();
  start(command);
}

LineProcess::LineProcess(const Command& command, Descriptor channel) : channel_(std::move(channel)) {
  start(command);
}

void LineProcess::start(const Command& command) {
  group_ = answering_ = pool_.start(command, [this](Exit exit) { exit_ = std::move(exit); });
}

LineProcess::~LineProcess() {
  try {
    end();
  } catch (const std::exception&) {
    // The command is being interrupted, and the pool need not wait for a stopped process to heed SIGTERM.
    kill(-group_, SIGKILL);
  }
}

double LineProcess::resident_bytes() const {
  double size = 0;
  double resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", answering_)) >> size >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

std::optional<std::string> LineProcess::receive(double timeout) {
  // This often, the pool empties the pipes of a program that prints, and sees whether it has ended.
  constexpr int patience_ms = 20;
  double start = monotonic_seconds();
  for (size_t pauses = pause_count(); !exit_ && unread_.find('\n') == std::string::npos;) {
    throw_if_interrupted();
    pollfd watched{channel_.get(), POLLIN, 0};
    if (channel_ && poll(&watched, 1, patience_ms) > 0) {
      std::array<char, 16384> piece;
      const ssize_t got = read(channel_.get(), piece.data(), piece.size());
      if (got > 0) {
        unread_.append(piece.data(), static_cast<size_t>(got));
        continue;
      }
      channel_ = Descriptor();
    }
    pool_.wait(channel_ ? 0 : 1e-3 * patience_ms);
    const double now = monotonic_seconds();
    if (const size_t pauses_before = std::exchange(pauses, pause_count()); pauses != pauses_before)
      start = now;
    if (!exit_ && now - start > timeout) {
      end();
      exit_->timed_out = true;
      exit_->seconds = now - start;
    }
  }
  if (exit_) return std::nullopt;
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

std::optional<std::string> LineProcess::ask(const std::string& line, double timeout,
                                            const std::vector<int>& descriptors) {
  if (exit_) return std::nullopt;
  if (std::exchange(is_stopped_, false)) kill(-group_, SIGCONT);
  send_line(channel_.get(), line, descriptors);
  std::optional<std::string> answer = receive(timeout);
  is_stopped_ = answer && has_threads(answering_);
  if (is_stopped_) kill(-group_, SIGSTOP);
  return answer;
}

// A card is free only once the process is wholly gone, so this waits even after the kill.
const Exit& LineProcess::end(double patience) {
  if (exit_) return *exit_;
  channel_ = Descriptor();
  kill(-group_, SIGCONT);
  if (patience > 0) pool_.wait(patience);
  if (!exit_) kill(answering_, SIGKILL);
  while (!exit_) pool_.wait(1);
  return *exit_;
}

}  // namespace tunedb
