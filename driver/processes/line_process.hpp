#pragma once

#include <optional>

#include "util/process.hpp"

namespace tunedb {

// Both ends of a socket, which no child inherits by accident.
struct SocketPair {
  SocketPair();

  Descriptor ours;
  Descriptor theirs;
};

// A child process that answers each line with a line. It is stopped between its answers if it has threads,
// since a pool such as OpenMP's spins for a while after its work, and would slow another process's turn. The
// waiting calls throw Interrupted or TimeIsUp.
class LineProcess {
public:
  // The lines pass through the child's descriptor 3.
  explicit LineProcess(Command command);
  // They pass through `channel` instead, to a process that joins the child's group.
  LineProcess(const Command& command, Descriptor channel);
  ~LineProcess();
  LineProcess(const LineProcess&) = delete;
  LineProcess& operator=(const LineProcess&) = delete;

  pid_t group() const { return group_; }
  // Names the process that answers, if that is not the child itself.
  void set_answering_process(pid_t pid) { answering_ = pid; }
  pid_t answering_process() const { return answering_; }
  double resident_bytes() const;

  // These return none if it ends, or is ended because the time-out has passed. Descriptors go along with the
  // line.
  std::optional<std::string> receive(double timeout);
  std::optional<std::string> ask(const std::string& line, double timeout,
                                 const std::vector<int>& descriptors = {});
  // Closes the channel, and waits until it has ended. After `patience` seconds, it is killed.
  const Exit& end(double patience = 0);

private:
  void start(const Command& command);

  ProcessPool pool_;
  Descriptor channel_;
  std::string unread_;
  pid_t group_ = 0;
  pid_t answering_ = 0;
  bool is_stopped_ = false;
  std::optional<Exit> exit_;
};

}  // namespace tunedb
