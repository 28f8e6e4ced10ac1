#include "driver/targets/command/command_inputs.hpp"

#include <algorithm>

#include "driver/processes/compiler_environment.hpp"
#include "driver/targets/command/build_checks.hpp"
#include "driver/targets/declared/source_files.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::vector<ShellWord> words_of_line(std::string& line) {
  std::ranges::replace_if(line, [](char c) { return contains("\n;|()", {&c, 1}); }, ' ');
  return shell_words(line);
}

// The file that the shell starts for a line's first word; empty if there is none.
fs::path program_of(std::string line, const fs::path& folder) {
  const std::vector<ShellWord> words = words_of_line(line);
  const auto first =
      std::ranges::find_if(words, [](const ShellWord& word) { return !contains(word.value, "="); });
  if (first == words.end()) return {};
  return contains(first->value, "/") ? (folder / first->value).lexically_normal()
                                     : find_program(first->value);
}

void add_named_sources(std::string line, const fs::path& folder, std::set<fs::path>& files) {
  bool is_written = false;
  for (const ShellWord& word : words_of_line(line)) {
    const fs::path file = (folder / (word.value == "make" ? "Makefile" : word.value)).lexically_normal();
    if (!is_written && is_named_as_source(file)) files.insert(file);
    is_written = word.spelling.ends_with('>') || word.value == "-o";
  }
}

}  // namespace

std::set<fs::path> input_files_of(const CommandBenchmark& benchmark) {
  std::set<fs::path> files = files_matching(benchmark.sources, benchmark.folder);
  // What `run` starts after a build is usually that build's product.
  files.insert(program_of(benchmark.build.empty() ? benchmark.run : benchmark.build, benchmark.folder));
  if (benchmark.sources.empty()) {
    for (const std::string& line : {benchmark.build, benchmark.run, benchmark.check})
      add_named_sources(line, benchmark.folder, files);
  }
  std::error_code absent;
  std::erase_if(files, [&](const fs::path& file) { return !fs::is_regular_file(file, absent); });
  if (benchmark.sources.empty() && !benchmark.build.empty()) {
    log::note("{} lists no sources, so an edit of a file that its commands do not name goes unnoticed",
              benchmark.name);
  }
  return files;
}

std::string settings_of(const CommandBenchmark& benchmark) {
  std::vector<std::string> parts = {benchmark.build, benchmark.run, benchmark.check,
                                    std::to_string(static_cast<int>(benchmark.protocol))};
  for (const MetricPattern& metric : benchmark.metrics)
    parts.push_back(fmt::format("{} {} {}", metric.name, metric.scale, metric.pattern));
  if (!benchmark.build.empty()) {
    parts.push_back(compiler_environment());
    for (const char* name : {"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"})
      parts.push_back(environment(name));
  }
  return shell_command(parts);
}

}  // namespace tunedb
