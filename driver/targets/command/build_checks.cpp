#include "driver/targets/command/build_checks.hpp"

#include <algorithm>
#include <utility>

#include "driver/targets/command/shell_line.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {

std::string digest_of_folder(const fs::path& folder) {
  std::set<std::string> digests;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) digests.insert(digest_of_file(entry));
  }
  return join({digests.begin(), digests.end()}, " ");
}

// Without a trace, these may be what the build writes and the run reads.
FileAccesses BuildChecks::files_that_run_names() const {
  FileAccesses files;
  for (const ShellWord& word : shell_words(benchmark_.run)) {
    std::error_code absent;
    const fs::path file = dependencies_.path_of(word.value);
    if (fs::is_regular_file(file, absent) && !names_placeholder(benchmark_.run, "out"))
      files.insert(files.end(), {{FileUse::written, file}, {FileUse::read, file}});
  }
  return files;
}

void BuildChecks::review_build(const std::string& line, const FileAccesses& accesses) {
  const bool is_traced = dependencies_.can_trace();
  std::set<fs::path> written;
  std::set<fs::path> read;
  for (const FileAccess& access : is_traced ? accesses : files_that_run_names()) {
    if (access.use == FileUse::read) read.insert(access.path);
    if (access.use == FileUse::written && dependencies_.is_users_file_in_checkout(access.path))
      written.insert(access.path);
  }
  const std::scoped_lock lock(mutex_);
  for (const fs::path& file : written) {
    const Product now{line, digest_of_file(file)};
    const auto [before, is_new] = products_.try_emplace(file, now);
    if (is_new ? read_by_runs_.contains(file)
               : before->second.line != line && before->second.digest != now.digest)
      replaced_.insert(file);
    if (!is_traced) read_by_runs_.insert(file);
  }
  refuse_replaced_files();

  // A file that no later step reads, such as a log, does no harm.
  const auto shared =
      std::ranges::find_if(written, [&](const fs::path& file) { return read.contains(file); });
  const bool was_in_place = builds_in_place_.value_or(false);
  builds_in_place_ = was_in_place || !is_traced || shared != written.end();
  if (was_in_place || !*builds_in_place_ || benchmark_.space.parameters.empty()) return;
  log::note("the build of {} {}, so variants are built one at a time", benchmark_.name,
            is_traced ? fmt::format("makes {} outside {{out}}", dependencies_.name_of(*shared))
                      : "cannot be traced here");
}

void BuildChecks::review_run(const FileAccesses& accesses) {
  const std::scoped_lock lock(mutex_);
  for (const FileAccess& access : accesses) {
    if (access.use == FileUse::read) read_by_runs_.insert(access.path);
  }
  refuse_replaced_files();
}

void BuildChecks::refuse_replaced_files() const {
  for (const fs::path& file : replaced_) {
    if (!read_by_runs_.contains(file)) continue;
    throw Error(
        "the builds of {0} overwrite {1}, which its runs read, so every variant would get the last one "
        "built; build into {{out}}, or add `&& cp {1} {{out}}`, and have run use the copy in {{out}}",
        benchmark_.name, dependencies_.name_of(file));
  }
}

Command BuildChecks::in_turn_with_others(Command command) const {
  // With --close, a daemon that the build starts does not keep the lock.
  if (builds_in_place())
    command.arguments.insert(command.arguments.begin(), {"flock", "--close", benchmark_.folder});
  return command;
}

void BuildChecks::note_files_of_base(const Point& workload, const fs::path& out) {
  if (!has_reviewed_files_) digests_of_base_[identity(workload)] = digest_of_folder(out);
}

// For each parameter that only the build names, base with a few other values of that one, and then with the
// last of those for all parameters together.
std::vector<NamedValues> BuildChecks::values_unlike_base() const {
  constexpr uint64_t most_values = 8;
  const NamedValues base = benchmark_.values_of(nullptr);
  std::vector<NamedValues> all = {base};
  for (size_t i = 0; i < base.size(); ++i) {
    const Parameter& parameter = benchmark_.space.parameters[i];
    if (!names_placeholder(benchmark_.build, parameter.label) ||
        names_placeholder(benchmark_.run, parameter.label))
      continue;
    const uint64_t count = std::min(parameter.size(), most_values);
    for (uint64_t k = 0; k < count; ++k) {
      const Value value = parameter.value(
          parameter.at(k + 1 == count ? parameter.size() - 1 : k * (parameter.size() / count)));
      if (text_of(value) == text_of(base[i].second)) continue;
      all.emplace_back(base)[i].second = value;
      all.front()[i].second = value;
    }
  }
  std::erase(all, base);
  return all;
}

void BuildChecks::review_files_of_variant(const Point& workload, const NamedValues& values,
                                          const fs::path& out, const Rebuild& rebuild) {
  if (std::exchange(has_reviewed_files_, true)) return;
  const std::string& of_base = digests_of_base_[identity(workload)];
  if (of_base.empty() || digest_of_folder(out) != of_base) return;
  const std::vector<NamedValues> others = values_unlike_base();
  const auto makes_other_files = [&](const NamedValues& other) {
    return other != values && rebuild(other) != of_base;
  };
  if (others.empty() || std::ranges::any_of(others, makes_other_files)) return;
  throw Error(
      "the variants of {} are all built into exactly the files that base is, so the parameters do not reach "
      "the program; make rebuilds after a change of flags only with -B",
      benchmark_.name);
}

}  // namespace tunedb
