#include "driver/processes/diagnosis.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "util/error.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

bool says_any(const Exit& exit, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return contains(exit.log, phrase); });
}

std::vector<std::string_view> lines_of(const Exit& exit) {
  std::vector<std::string_view> lines = split(exit.log, '\n');
  std::erase_if(lines, [](std::string_view line) { return trim(line).empty(); });
  return lines;
}

}  // namespace

std::string build_failure_cause(const Exit& exit) {
  if (exit.timed_out) return exit.describe();
  static const Regex error_line(R"((?i).*(\berror\b( #\w+|\s*:| at\b)|fatal\s*:|undefined reference))");
  const std::vector<std::string_view> lines = lines_of(exit);
  const auto is_error = [](std::string_view line) { return error_line.matches(line); };
  auto first = std::ranges::find_if(lines, is_error);
  if (first == lines.end()) return run_failure_cause(exit);
  // CMake gives the place, and then its message on indented lines, which may quote a compiler's error.
  if (first->starts_with("CMake Error") && first->ends_with(':')) {
    const auto end =
        std::find_if(first + 1, lines.end(), [](std::string_view line) { return !line.starts_with(' '); });
    if (const auto quoted = std::find_if(first + 1, end, is_error); quoted != end) {
      first = quoted;
    } else if (end != first + 1) {
      std::string message;
      for (auto line = first + 1; line != end; ++line) message.append(trim(*line)) += ' ';
      return one_line(trim(message), 400);
    }
  }
  // A kernel's mangled name would crowd out the cause, which ptxas puts after it.
  if (const size_t quote = first->find("'_Z");
      first->starts_with("ptxas") && quote != std::string_view::npos) {
    const size_t end = std::min(first->find('\'', quote + 1), first->size());
    return one_line(one_line(first->substr(0, end), quote + 60) + std::string(first->substr(end)));
  }
  // The folders in front would crowd out the cause.
  const size_t slash = first->substr(0, first->find_first_of(":(")).rfind('/');
  return one_line(trim(first->substr(slash + 1)));
}

std::string run_failure_cause(const Exit& exit) {
  std::vector<std::string_view> lines = lines_of(exit);
  // After a CUDA error, NVBench's last line names only the call. Its tables and progress name no cause.
  std::erase_if(lines, [](std::string_view line) {
    return std::ranges::any_of(std::array{"Command: ", "Run: ", "Pass: ", "|", "#", "```", "* "},
                               [&](const char* start) { return line.starts_with(start); });
  });
  return lines.empty() || exit.timed_out ? exit.describe()
                                         : exit.describe() + ": " + one_line(trim(lines.back()));
}

bool was_killed(const Exit& exit) {
  return !exit.timed_out &&
         std::ranges::any_of(std::array{SIGKILL, SIGTERM, SIGINT, SIGHUP},
                             [&](int signal) { return exit.signal == signal || exit.code == 128 + signal; });
}

bool was_compiler_killed(const Exit& exit) {
  if (exit.succeeded() || exit.timed_out) return false;
  return was_killed(exit) ||
         says_any(exit, {"Killed signal terminated", "Terminated signal terminated", "died due to signal 15",
                         "died due to signal 9", "terminated with signal 9", ": Killed", "Killed\n",
                         "virtual memory exhausted", "out of memory allocating", "Cannot allocate memory",
                         "Cannot fork", "LLVM ERROR: out of memory", "Catastrophic error: out of memory"});
}

bool found_no_device(const Exit& exit) {
  return says_any(exit, {"no CUDA-capable device", "cudaErrorNoDevice", "driver version is insufficient"});
}

bool lacks_device_memory(std::string_view reason) {
  return contains(reason, "bad_alloc") || contains(reason, "out of memory");
}

// Libraries have many words for it, so the places in which they keep their files are looked at too.
void throw_if_disk_is_full(const Exit& exit, const fs::path& folder) {
  const auto is_full = [](const fs::path& place) {
    constexpr uintmax_t least_free_bytes = 1 << 20;
    struct statvfs disk{};
    return access(place.c_str(), W_OK) == 0 && statvfs(place.c_str(), &disk) == 0 && disk.f_blocks > 0 &&
           (disk.f_bavail * disk.f_frsize < least_free_bytes || (disk.f_files > 0 && disk.f_favail == 0));
  };
  std::error_code ignored;
  const std::array<fs::path, 4> places = {folder, fs::temp_directory_path(ignored), environment("HOME"),
                                          environment("XDG_CACHE_HOME")};
  const auto* const full = std::ranges::find_if(places, is_full);
  if (full != places.end() || exit.signal == SIGXFSZ ||
      says_any(exit, {"No space left on device", "Disk quota exceeded", "File size limit exceeded"})) {
    throw MachineError("the disk that holds {} is full; free some space, and the same command goes on",
                       (full != places.end() ? *full : folder).string());
  }
}

BaseBuildError base_build_error(const Sweep& named, const Exit& exit, const fs::path& folder) {
  throw_if_disk_is_full(exit, folder);
  return {named,
          {.trial = {.variant = std::string(base_label),
                     .outcome = Outcome::build_failed,
                     .build_time = exit.seconds,
                     .message = build_failure_cause(exit)},
           .notes = {.build_log = exit.log}}};
}

}  // namespace tunedb
