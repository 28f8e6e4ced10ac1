#include "util/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "util/error.hpp"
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
  arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());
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

}  // namespace tunedb
