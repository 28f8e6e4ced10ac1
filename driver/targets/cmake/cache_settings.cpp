#include "driver/targets/cmake/cache_settings.hpp"

#include <algorithm>
#include "driver/processes/diagnosis.hpp"
#include "util/error.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A line of CMakeCache.txt, which reads NAME:TYPE=VALUE.
struct CacheLine {
  std::string name;
  std::string type;
  std::string value;
};

std::vector<CacheLine> cache_lines(const fs::path& directory) {
  const std::string cache =
      fs::exists(directory / "CMakeCache.txt") ? read_file(directory / "CMakeCache.txt") : "";
  std::vector<CacheLine> lines;
  for (const std::string_view text : split(cache, '\n')) {
    if (text.starts_with('#') || text.starts_with("//")) continue;
    const std::string line(text);
    const size_t colon = line.find(':', line.starts_with('"') ? line.find('"', 1) : 0);
    if (const size_t equals = line.find('=', colon); equals != std::string::npos)
      lines.push_back(
          {line.substr(0, colon), line.substr(colon + 1, equals - colon - 1), line.substr(equals + 1)});
  }
  return lines;
}

// The part of `text` that continues a path after `folder`; none if the text does not start with that folder.
std::optional<std::string> path_below(std::string_view text, const std::string& folder) {
  constexpr std::string_view path_ends = " ;,:\"'";
  if (folder.empty() || !text.starts_with(folder)) return std::nullopt;
  text.remove_prefix(folder.size());
  const std::string below(text.substr(0, text.find_first_of(path_ends)));
  return below.empty() || below.starts_with('/') ? std::optional(below) : std::nullopt;
}

// Points a setting's paths at the new build directory and at the copy of the checkout. Those that name what
// the user has put there stay as they are, such as a generated toolchain file or an untracked library.
std::string with_moved_paths(const std::string& setting, const std::string& old_build,
                             const std::string& new_build, const MovedCheckout& checkout) {
  const std::string head = setting.substr(0, setting.find('='));
  const bool is_an_input = head.ends_with(":FILEPATH") || head.ends_with(":UNINITIALIZED");
  const bool holds_flags = setting.substr(head.size()).starts_with("=-");
  std::string moved;
  // Flags are pasted into a shell line, where a folder with a space in its name needs quotes.
  const auto append_folder = [&](const std::string& folder) {
    const bool is_quoted =
        std::ranges::count(moved, '"') % 2 == 1 || std::ranges::count(moved, '\'') % 2 == 1;
    moved += holds_flags && !is_quoted ? shell_quote(folder) : folder;
  };
  for (std::string_view rest = setting; !rest.empty();) {
    const std::string old_sources = checkout.from;
    const auto in_sources = path_below(rest, old_sources);
    const bool is_tracked = in_sources && fs::exists(checkout.to.string() + *in_sources);
    const auto in_build = path_below(rest, old_build);
    // Either folder may lie within the other, and a build may be made in the checkout's own top folder.
    if (in_build && !(is_tracked && old_sources.size() >= old_build.size())) {
      append_folder(is_an_input && fs::exists(old_build + *in_build) ? old_build : new_build);
      rest.remove_prefix(old_build.size());
    } else if (is_tracked) {
      append_folder(checkout.to);
      rest.remove_prefix(old_sources.size());
    } else {
      moved += rest.front();
      rest.remove_prefix(1);
    }
  }
  return moved;
}

}  // namespace

std::string cached_value(const fs::path& directory, std::string_view name) {
  const std::vector<CacheLine> lines = cache_lines(directory);
  const auto found = std::ranges::find(lines, name, &CacheLine::name);
  return found == lines.end() ? "" : found->value;
}

std::vector<std::string> cache_settings(const fs::path& directory) {
  std::vector<std::string> arguments = {"-G", cached_value(directory, "CMAKE_GENERATOR")};
  for (const auto& [name, type, value] : cache_lines(directory)) {
    if (type != "INTERNAL" && type != "STATIC")
      arguments.push_back(fmt::format("-D{}:{}={}", name, type, value));
  }
  return arguments;
}

void configure_like(const fs::path& model, const fs::path& directory, const fs::path& sources,
                    const MovedCheckout& checkout) {
  // The project may need a later CMake than the one on PATH.
  const std::string cmake = cached_value(model, "CMAKE_COMMAND");
  const std::string old_build = cached_value(model, "CMAKE_CACHEFILE_DIR");
  // CMake keeps the name by which it was given the sources, which may lead through a link.
  MovedCheckout as_named{cached_value(model, "CMAKE_HOME_DIRECTORY"), checkout.to};
  while (as_named.from.has_relative_path() && fs::weakly_canonical(as_named.from) != checkout.from)
    as_named.from = as_named.from.parent_path();
  Command command{{!cmake.empty() && has_program(cmake) ? cmake : "cmake", "--no-warn-unused-cli", "-S",
                   sources, "-B", directory}};
  for (const std::string& setting : cache_settings(model)) {
    command.arguments.push_back(with_moved_paths(setting, old_build, directory,
                                                 as_named.from.has_relative_path() ? as_named : checkout));
  }
  const Exit exit = run_process(command);
  if (exit.succeeded()) return;
  throw_if_disk_is_full(exit, directory.parent_path());
  throw Error("CMake cannot configure it: {}", build_failure_cause(exit));
}

}  // namespace tunedb
