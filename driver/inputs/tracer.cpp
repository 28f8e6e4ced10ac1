#include "driver/inputs/tracer.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <functional>
#include <unordered_set>
#include <vector>

#include "util/process.hpp"

namespace tunedb {
namespace {

#if defined(__x86_64__)
constexpr uint32_t native_architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t native_architecture = AUDIT_ARCH_AARCH64;
#else
constexpr uint32_t native_architecture = 0;  // No call matches, so tracing counts as forbidden.
#endif

// The headers of glibc 2.28 lack these numbers, which are the same on every architecture.
constexpr long call_openat2 = 437;
constexpr long call_faccessat2 = 439;
constexpr long get_syscall_info = 0x420e;

// What PTRACE_GET_SYSCALL_INFO, of Linux 5.3, tells of a call that is about to be made.
struct PendingCall {
  static constexpr uint8_t at_entry = 1;
  static constexpr uint8_t at_filter = 3;

  uint8_t stop = 0;
  uint32_t architecture = 0;
  uint64_t instruction_pointer = 0;
  uint64_t stack_pointer = 0;
  uint64_t number = 0;
  std::array<uint64_t, 6> arguments{};
};

// A system call that names a file. One that makes a hard link reads one file and writes another.
struct FileCall {
  long number;
  size_t path;      // Which argument is the path.
  bool has_folder;  // Whether the argument before it is the descriptor of the folder that it starts from.
  FileUse use;      // It is `none` if the flags after the path tell.
};

const std::vector<FileCall>& file_calls() {
  using enum FileUse;
  static const std::vector<FileCall> calls = {
      {SYS_openat, 1, true, none},         {call_openat2, 1, true, none},
      {SYS_execve, 0, false, read},        {SYS_execveat, 1, true, read},
      {SYS_newfstatat, 1, true, examined}, {SYS_statx, 1, true, examined},
      {SYS_faccessat, 1, true, examined},  {call_faccessat2, 1, true, examined},
      {SYS_readlinkat, 1, true, examined}, {SYS_chdir, 0, false, examined},
      {SYS_renameat, 3, true, written},    {SYS_renameat2, 3, true, written},
      {SYS_linkat, 3, true, written},      {SYS_symlinkat, 2, true, written},
      {SYS_linkat, 1, true, read},
#ifdef SYS_open
      {SYS_open, 0, false, none},          {SYS_creat, 0, false, written},
      {SYS_stat, 0, false, examined},      {SYS_lstat, 0, false, examined},
      {SYS_access, 0, false, examined},    {SYS_readlink, 0, false, examined},
      {SYS_rename, 1, false, written},     {SYS_link, 1, false, written},
      {SYS_symlink, 1, false, written},    {SYS_link, 0, false, read},
#endif
  };
  return calls;
}

long trace_request(long request, pid_t process, uintptr_t address = 0, uintptr_t data = 0) {
  return syscall(SYS_ptrace, request, static_cast<long>(process), address, data);
}

// Has this process and its children stop for the tracer at the calls that name files, and at no others.
void stop_at_file_calls() {
  std::vector<sock_filter> filter = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, native_architecture, 1, 0),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                     BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const FileCall& call : file_calls()) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<uint32_t>(call.number), 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE));
  }
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog program{static_cast<uint16_t>(filter.size()), filter.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

// Copies as much of another process's memory as is mapped. The kernel stops only between pieces, so the first
// piece ends where a page may.
std::string memory_at(pid_t process, uint64_t address) {
  constexpr size_t page = 4096;
  std::string bytes(page, '\0');
  const size_t first = page - address % page;
  const iovec local{bytes.data(), page};
  // NOLINTBEGIN(performance-no-int-to-ptr)
  const std::array<iovec, 2> remote = {iovec{reinterpret_cast<void*>(address), first},
                                       iovec{reinterpret_cast<void*>(address + first), page - first}};
  // NOLINTEND(performance-no-int-to-ptr)
  process_vm_readv(process, &local, 1, remote.data(), remote.size(), 0);
  return bytes;
}

FileUse use_by_flags(uint64_t flags) {
  if ((flags & O_PATH) != 0 || (flags & O_TMPFILE) == O_TMPFILE) return FileUse::examined;
  if ((flags & O_ACCMODE) == O_RDONLY) return FileUse::read;
  if ((flags & O_TRUNC) != 0 || ((flags & O_EXCL) != 0 && (flags & O_CREAT) != 0)) return FileUse::written;
  if ((flags & O_APPEND) != 0) return FileUse::appended;
  return (flags & (O_ACCMODE | O_CREAT)) == (O_WRONLY | O_CREAT) ? FileUse::overwritten : FileUse::updated;
}

// Writes each use of a file once, before the call that makes it goes on.
class TraceLog {
public:
  explicit TraceLog(const char* path) : file_(open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {}

  int descriptor() const { return file_.get(); }

  void add_pending_call(pid_t process) {
    PendingCall pending;
    if (trace_request(get_syscall_info, process, sizeof pending, reinterpret_cast<uintptr_t>(&pending)) <=
            0 ||
        (pending.stop != PendingCall::at_entry && pending.stop != PendingCall::at_filter) ||
        pending.architecture != native_architecture)
      return;
    for (const FileCall& call : file_calls()) {
      if (call.number == static_cast<long>(pending.number)) add_path(process, pending, call);
    }
  }

  // After a script was executed, this is its interpreter, which no call names.
  void add_executable(pid_t process) {
    if (const std::string file = link_of(process, "exe"); !file.empty()) add(FileUse::read, file, false);
  }

  // Tells the process that started the tracer that it may go on.
  void add_blank_record() { write_record(""); }

private:
  void add_path(pid_t process, const PendingCall& pending, const FileCall& call) {
    std::string name = memory_at(process, pending.arguments[call.path]);
    name.resize(std::strlen(name.c_str()));
    if (name.empty()) return;
    add(FileUse::none, "", false);

    uint64_t flags = pending.arguments[call.path + 1];
    if (call.number == call_openat2) std::memcpy(&flags, memory_at(process, flags).data(), sizeof flags);
    const FileUse use = call.use != FileUse::none ? call.use : use_by_flags(flags);
    if (name.front() == '/') return add(use, name, false);
    const int folder = call.has_folder ? static_cast<int>(pending.arguments[call.path - 1]) : AT_FDCWD;
    const std::string start = link_of(process, folder == AT_FDCWD ? "cwd" : fmt::format("fd/{}", folder));
    if (start.starts_with('/')) add(use, start + '/' + name, true);
  }

  static std::string link_of(pid_t process, const std::string& name) {
    std::error_code gone;
    return fs::read_symlink(fmt::format("/proc/{}/{}", process, name), gone);
  }

  void add(FileUse use, const std::string& path, bool is_relative) {
    if (!seen_.insert(static_cast<char>(use) + path).second) return;
    std::string version;
    if (use == FileUse::read || use == FileUse::updated || use == FileUse::overwritten) {
      std::error_code absent;
      const fs::file_status status = fs::status(path, absent);
      if (fs::is_directory(status)) {
        use = FileUse::listed;
      } else if (use != FileUse::read) {
        version = version_of_file(path);
      } else if (!fs::is_regular_file(status)) {
        // The file may yet be made and read.
        seen_.erase(static_cast<char>(use) + path);
        return add(FileUse::examined, path, is_relative);
      }
    }
    write_record(fmt::format("{}{}{}{}", static_cast<char>(use), is_relative ? '.' : '!', version, path));
  }

  // A log with a gap, as on a full disk, is emptied, so that it is not taken for a whole one.
  void write_record(const std::string& record) {
    const auto size = static_cast<ssize_t>(record.size() + 1);
    if (write(file_.get(), record.c_str(), record.size() + 1) == size) return;
    [[maybe_unused]] const int emptied = ftruncate(file_.get(), 0);
    file_ = Descriptor();
  }

  Descriptor file_;
  std::unordered_set<std::string> seen_;
};

constexpr uintptr_t follow_children = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                                      PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;

// Lets the traced processes go on with `resume` whenever they stop, until none is left.
void follow_processes(TraceLog& log, long resume, const std::function<void(pid_t, int)>& on_exit) {
  for (;;) {
    int status = 0;
    const pid_t process = waitpid(-1, &status, __WALL);
    if (process < 0 && errno == EINTR) continue;
    if (process < 0) return;
    if (!WIFSTOPPED(status)) {
      on_exit(process, status);
      continue;
    }
    const int event = status >> 16;
    const int signal = WSTOPSIG(status);
    const bool is_call = event == PTRACE_EVENT_SECCOMP || signal == (SIGTRAP | 0x80);
    if (is_call) log.add_pending_call(process);
    if (event == PTRACE_EVENT_EXEC) log.add_executable(process);
    // A process that a signal has stopped stays so until it gets SIGCONT.
    const bool stays_stopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    trace_request(stays_stopped ? long{PTRACE_LISTEN} : resume, process, 0,
                  event == 0 && !is_call ? static_cast<uintptr_t>(signal) : 0);
  }
}

// A filter cannot be taken off again, so a process that will be timed later is stopped at every call.
[[noreturn]] void attach_to(const char* process, TraceLog log) {
  std::error_code gone;
  for (const fs::directory_entry& task :
       fs::directory_iterator(fmt::format("/proc/{}/task", process), gone)) {
    const pid_t thread = std::stoi(task.path().filename());
    if (trace_request(PTRACE_SEIZE, thread, 0, follow_children) == 0) trace_request(PTRACE_INTERRUPT, thread);
  }
  log.add_blank_record();
  follow_processes(log, PTRACE_SYSCALL, [](pid_t, int) {});
  _exit(0);
}

// Starts the command as a child, and writes its status to `report` when it ends. A daemon that it starts
// cannot open files without a tracer, so this process leaves the command's group, and stays for as long as
// any of them does.
[[noreturn]] void start_and_follow(char** command, TraceLog log, const Descriptor& report) {
  Pipe go_ahead;
  const pid_t child = fork();
  if (child < 0) _exit(1);
  if (child == 0) {
    go_ahead.writer = Descriptor();
    if (char is_traced = 0; read(go_ahead.reader.get(), &is_traced, 1) == 1) stop_at_file_calls();
    execvp(command[0], command);
    fmt::print(stderr, "cannot start {}: {}\n", command[0], system_reason());
    _exit(127);
  }
  setsid();
  if (trace_request(PTRACE_SEIZE, child, 0, follow_children | PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL) ==
      0) {
    [[maybe_unused]] const ssize_t sent = write(go_ahead.writer.get(), "y", 1);
  }
  constexpr int most_inherited_descriptors = 64;
  for (int descriptor = 0; descriptor < most_inherited_descriptors; ++descriptor) {
    if (descriptor != report.get() && descriptor != log.descriptor()) close(descriptor);
  }
  std::signal(SIGPIPE, SIG_IGN);
  follow_processes(log, PTRACE_CONT, [&](pid_t process, int status) {
    if (process != child) return;
    [[maybe_unused]] const ssize_t sent = write(report.get(), &status, sizeof status);
  });
  _exit(0);
}

[[noreturn]] void end_with_status(int status) {
  if (WIFSIGNALED(status)) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

}  // namespace

std::string version_of_file(const fs::path& file) {
  // `touch` changes only a file's times, so they decide only where reading the file would take long.
  constexpr uintmax_t most_bytes_to_read = uintmax_t{16} << 20;
  std::error_code absent;
  const uintmax_t size = fs::file_size(file, absent);
  if (absent) return "";
  return size > most_bytes_to_read ? std::to_string(change_time(file)) : '=' + digest_of_file(file);
}

void run_tracer(char** arguments) {
  constexpr int tracer_failed = 125;
  constexpr int moment_ms = 20;
  if (arguments[0] == nullptr || arguments[1] == nullptr || arguments[2] == nullptr) _exit(tracer_failed);
  if (arguments[1] == std::string_view("attach")) attach_to(arguments[2], TraceLog(arguments[0]));

  Pipe report;
  const pid_t tracer = fork();
  if (tracer == 0) start_and_follow(arguments + 2, TraceLog(arguments[0]), report.writer);
  report.writer = Descriptor();
  // The command gets this signal too, and may need a moment to end its own children.
  std::signal(SIGTERM, SIG_IGN);
  int status = 0;
  if (read(report.reader.get(), &status, sizeof status) != sizeof status) _exit(tracer_failed);
  if (pollfd ended{report.reader.get(), POLLIN, 0}; poll(&ended, 1, moment_ms) > 0)
    waitpid(tracer, nullptr, 0);
  end_with_status(status);
}

}  // namespace tunedb
