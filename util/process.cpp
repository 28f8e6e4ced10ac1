#include "util/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <utility>

#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Its input ends when we do. SIGTERM comes first, on which Ninja stops its own process groups.
constexpr const char* reaper_script = R"sh(
groups=' '
while read -r sign group; do
  case $sign in
    +) groups="$groups-$group " ;;
    -) case $groups in *" -$group "*) groups="${groups%% -$group *} ${groups#* -$group }" ;; esac ;;
  esac
done
[ "$groups" = ' ' ] && exit
kill -s TERM -- $groups; sleep 0.5; kill -s KILL -- $groups
)sh";

// A child signs in itself, so there is no moment at which killing us would leave it unknown.
constexpr const char* sign_in_script = R"sh(echo + $$ >&0; exec "$@" </dev/null)sh";

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  std::ranges::transform(strings, pointers.begin(),
                         [](const auto& s) { return const_cast<char*>(s.c_str()); });
  return pointers;
}

std::vector<std::string> environment_with(std::vector<std::string> settings) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto same_name = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::ranges::none_of(settings, same_name)) settings.emplace_back(*entry);
  }
  return settings;
}

// Runs `script` with the command's arguments, and with `streams` as its input, output and errors.
pid_t spawn_shell(const char* script, const Command& command, const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams.at(stream), stream);
  if (command.channel >= 0) posix_spawn_file_actions_adddup2(&actions, command.channel, 3);
  if (!command.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // A child behaves alike whichever signals we or our parent ignore. Only the effect of `nohup` is passed on.
  sigset_t defaults;
  sigfillset(&defaults);
  sigdelset(&defaults, SIGHUP);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  std::vector<std::string> arguments = {"sh", "-c", script, "tunedb"};
  append(arguments, command.arguments);
  const std::vector<std::string> settings = environment_with(command.environment);
  pid_t pid = 0;
  const int error = posix_spawn(&pid, "/bin/sh", &actions, &attributes, pointers_to(arguments).data(),
                                pointers_to(settings).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw Error("cannot start a process: {}; lower -j, or free some memory", std::strerror(error));
  return pid;
}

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

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: {}; lower -j", system_reason());
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

fs::path find_program(const std::string& name) {
  const std::string path = environment("PATH");
  for (const std::string_view folder : split(path, ':')) {
    if (fs::path file = fs::path(folder) / name; access(file.c_str(), X_OK) == 0) return file;
  }
  return {};
}

bool has_program(const std::string& name) {
  return contains(name, "/") ? access(name.c_str(), X_OK) == 0 : !find_program(name).empty();
}

ChildReaper::ChildReaper() {
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  pid_ = spawn_shell(reaper_script, {}, {news_.reader.get(), nowhere.get(), nowhere.get()});
}

ChildReaper::~ChildReaper() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

pid_t ChildReaper::spawn(const Command& command, int out, int err) {
  if (!has_program(command.arguments.front())) {
    throw Error("cannot start {}; check that it is installed and on PATH", command.arguments.front());
  }
  return spawn_shell(sign_in_script, command, {news_.writer.get(), out, err});
}

void ChildReaper::release(pid_t group) {
  const std::string line = fmt::format("- {}\n", group);
  [[maybe_unused]] const ssize_t written = write(news_.writer.get(), line.data(), line.size());
}

void shorten_log(std::string& log) {
  constexpr std::string_view gap = "\n[...]\n";
  if (log.size() <= log_head_bytes + gap.size() + log_tail_bytes) return;
  log.replace(log_head_bytes, log.size() - log_head_bytes - log_tail_bytes, gap);
}

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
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
