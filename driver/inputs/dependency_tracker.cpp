#include "driver/inputs/dependency_tracker.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "driver/inputs/dependency_kinds.hpp"
#include "driver/inputs/environment.hpp"
#include "util/error.hpp"
#include "util/hash.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

namespace kind = dependency_kind;

constexpr const char* all_settings = "all settings";
constexpr const char* checkout_place = "the place of the checkout";

// It is long enough to notice a change, and too short to give a secret away.
std::string short_digest(std::string_view text) { return digest(text).substr(0, 12); }

// A package's files have the same size and date on every node, which is not so of their times of change.
std::string status_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "missing";
  if (!S_ISREG(status.st_mode)) return "present";
  return short_digest(fmt::format("{} {} {}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
}

// The pattern is `*`, or `*` and an extension, where a lone dot stands for none.
std::string names_matching(const fs::path& pattern) {
  const std::string wanted = pattern.filename().string().substr(1);
  std::set<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(pattern.parent_path(), absent)) {
    const std::string extension = entry.path().has_extension() ? entry.path().extension() : ".";
    const std::string name = entry.path().filename();
    if ((wanted.empty() || extension == wanted) && !name.starts_with('.') && !is_written_by_measuring(entry))
      names.insert(name);
  }
  return short_digest(join({names.begin(), names.end()}, "/"));
}

bool has_dependency(const Dependencies& all, const std::string& of_kind, const std::string& name) {
  const auto next = all.lower_bound({of_kind, name, ""});
  return next != all.end() && next->kind == of_kind && next->name == name;
}

bool is_written_in(const Dependencies& all, const std::string& name) {
  return has_dependency(all, kind::written, name) || has_dependency(all, kind::edited, name);
}

bool is_input(const std::string& of_kind) {
  return of_kind == kind::setting || of_kind == kind::file || of_kind == kind::link;
}

bool is_surrounding(const std::string& of_kind) {
  return of_kind == kind::condition || of_kind == kind::status || of_kind == kind::folder ||
         of_kind == kind::edited;
}

bool is_write(const FileAccess& access) {
  return access.use == FileUse::written || access.use == FileUse::appended;
}

// Whether a path or a folder above it is among these.
bool is_at_or_below(fs::path path, const std::set<fs::path>& all) {
  while (path.has_relative_path() && !all.contains(path)) path = path.parent_path();
  return path.has_relative_path();
}

}  // namespace

DependencyTracker::DependencyTracker(const fs::path& folder) : roles_(folder) {
  conditions_[checkout_place] = short_digest(roles_.folder().native());
}

void DependencyTracker::add_setting(const std::string& name, std::string_view value) {
  const std::scoped_lock lock(mutex_);
  digests_[{kind::setting, name}] = short_digest(value);
}

void DependencyTracker::add_condition(const std::string& name, std::string_view value) {
  const std::scoped_lock lock(mutex_);
  digests_[{kind::condition, name}] = conditions_[name] = short_digest(value);
}

void DependencyTracker::add_variables(const std::set<std::string>& names, const std::string& salt) {
  std::vector<std::string> present;
  for (const std::string& name : names) {
    if (!lasting_environment({name}).empty()) present.push_back('$' + name);
  }
  if (!present.empty()) add_setting(join(present, " or "), salt + lasting_environment(names));
}

void DependencyTracker::add_arguments(const std::vector<std::string>& arguments) {
  add_setting("the arguments after --", shell_command(without_sampling_flags(arguments)));
}

void DependencyTracker::add_declared_file(const fs::path& file, bool is_named_relatively) {
  const std::scoped_lock lock(mutex_);
  const fs::path path = fs::absolute(file).lexically_normal();
  if (!files_of_settings_.contains(path) && !roles_.is_ignored_by_target(path))
    add_users_file(roles_.name_of(path, is_named_relatively), true);
  files_read_.insert(path);
}

bool DependencyTracker::is_users_file(const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  return roles_.role_of(file) == FileRole::users;
}

bool DependencyTracker::is_users_file_in_checkout(const fs::path& file) {
  return is_within(file, roles_.checkout()) && is_users_file(file);
}

void DependencyTracker::add_file_of_settings(const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  files_of_settings_[file] = contents_.digest_of(file);
}

void DependencyTracker::add_file_of_build(const fs::path& file, bool is_installed) {
  const std::scoped_lock lock(mutex_);
  files_read_.insert(file);
  if (is_installed) add(kind::status, roles_.name_of(file, false));
}

void DependencyTracker::add_runs(const std::optional<FileAccesses>& accesses,
                                 const std::vector<TracedRun>& runs, const Exit& exit) {
  const std::set<std::string> inputs = add_trace(accesses, false);
  for (const TracedRun& run : runs) schedule_.add(run, inputs, exit);
}

void DependencyTracker::add_traced_state(const std::string& state) {
  const std::scoped_lock lock(mutex_);
  if (can_trace_) digests_[{kind::traced, state}] = "";
}

std::set<std::string> DependencyTracker::add_trace(const std::optional<FileAccesses>& accesses,
                                                   bool is_build) {
  if (!accesses) {
    stop_tracing();
    return {};
  }
  std::set<std::string> inputs;
  std::set<fs::path> written;
  std::set<fs::path> read_first;
  for (const FileAccess& access : *accesses) {
    if (is_write(access)) written.insert(access.path);
    if (access.use == FileUse::read && !written.contains(access.path)) read_first.insert(access.path);
  }

  const std::scoped_lock lock(mutex_);
  for (const FileAccess& access : *accesses) {
    const bool is_read = access.use == FileUse::read;
    fs::path path = access.path;
    // What /proc and /dev link to depends on the process that asks.
    if (is_within(path, "/proc") || (is_within(path, "/dev") && !is_within(path, "/dev/shm"))) continue;
    FileRole role = roles_.role_of(path);
    if (is_read) {
      std::error_code gone;
      const fs::path real = fs::canonical(path, gone);
      if (gone) continue;
      files_read_.insert({path, real});
      // A link that is not the user's may still lead to a file that is.
      if (real != path && roles_.role_of(real) == FileRole::users &&
          (role != FileRole::users || written.contains(path) || is_written(roles_.name_of(path, false)))) {
        path = real;
        role = FileRole::users;
      }
    }
    if (role == FileRole::ignored || files_of_settings_.contains(path)) continue;
    const std::string name = roles_.name_of(path, access.is_relative);
    if (is_at_or_below(path, written)) {
      if (is_write(access)) add_written(name, is_build && read_first.contains(path));
    } else if (role == FileRole::installed) {
      if (is_read) add(kind::status, name);
    } else if (access.use == FileUse::listed) {
      add_listing(access, *accesses);
    } else {
      if (!is_read) add_links_in(path, access.is_relative);
      if (add_users_file(name, is_read)) inputs.insert(name);
    }
  }
  return inputs;
}

// A build that edits a source in place, as `sed -i` does, hides the user's edits of it among its own. So the
// state in which the last build left the file is kept.
void DependencyTracker::add_written(const std::string& name, bool is_edited) {
  const bool was_seen = digests_.erase({kind::file, name}) + digests_.erase({kind::status, name}) > 0;
  if (was_seen || status_of(roles_.path_of(name)) != "missing")
    add(is_edited ? kind::edited : kind::written, name);
}

// A file that is opened through a link is read through it again. But after `cd LINK` or `realpath`, the trace
// shows only the file behind the link.
void DependencyTracker::add_links_in(const fs::path& path, bool is_relative) {
  for (fs::path part = path; part.has_relative_path() && !is_within(roles_.folder(), part);
       part = part.parent_path()) {
    std::error_code absent;
    const std::string name = roles_.name_of(part, is_relative);
    if (fs::is_symlink(part, absent) && !is_written(name)) add(kind::link, name);
  }
}

// A new file counts only if it is of a type that was read from the folder, so that a new log does not.
void DependencyTracker::add_listing(const FileAccess& listing, const FileAccesses& all) {
  std::set<std::string> extensions;
  bool is_written_to = false;
  for (const FileAccess& access : all) {
    if (!is_within(access.path, listing.path) || access.path.parent_path() != listing.path) continue;
    if (access.use == FileUse::read)
      extensions.insert(access.path.has_extension() ? access.path.extension() : ".");
    is_written_to = is_written_to || is_write(access);
  }
  if (extensions.size() > 1) extensions.erase(".");
  if (extensions.empty() && !is_written_to) extensions.insert("");
  for (const std::string& extension : extensions)
    add(kind::folder, roles_.name_of(listing.path / ('*' + extension), listing.is_relative));
}

bool DependencyTracker::add_users_file(const std::string& name, bool is_read) {
  if (is_written(name)) return false;
  if (digests_.contains({kind::file, name})) return is_read;
  const fs::path path = roles_.path_of(name);
  if (!is_read || (access(path.c_str(), R_OK) == 0 && is_emitted_code(read_head(path, emitted_head_bytes)))) {
    if (status_of(path) != "present") add(kind::status, name);
    return false;
  }
  digests_.erase({kind::status, name});
  add(kind::file, name);
  // A copy of the checkout may have its own copy of this file, which only a new trace can tell.
  if (name.starts_with('/') && roles_.is_near(path)) add(kind::condition, checkout_place);
  return true;
}

void DependencyTracker::add(const std::string& of_kind, const std::string& name) {
  if (!digests_.contains({of_kind, name})) digests_[{of_kind, name}] = present_digest(of_kind, name);
}

bool DependencyTracker::is_written(const std::string& name) const {
  return digests_.contains({kind::written, name}) || digests_.contains({kind::edited, name});
}

std::string DependencyTracker::present_digest(const std::string& of_kind, const std::string& name) {
  if (of_kind == kind::setting) return digests_.contains({of_kind, name}) ? digests_.at({of_kind, name}) : "";
  if (of_kind == kind::condition) return conditions_.contains(name) ? conditions_.at(name) : "";
  const fs::path path = roles_.path_of(name);
  if (of_kind == kind::file) return has_shortcuts_ ? contents_.digest_of(path) : "";
  if (of_kind == kind::status || of_kind == kind::edited) return status_of(path);
  if (of_kind == kind::folder) return names_matching(path);
  if (of_kind != kind::link) return "";
  std::error_code absent;
  return short_digest(roles_.name_of(fs::canonical(path, absent), false));
}

Dependency DependencyTracker::digest_of_settings() const {
  const std::scoped_lock lock(mutex_);
  std::string all;
  for (const auto& [key, value] : digests_) {
    if (key.first == kind::setting) all.append(key.second).append(value) += '\n';
  }
  return {kind::setting, all_settings, digest(all)};
}

std::string DependencyTracker::fingerprint() {
  const std::scoped_lock lock(mutex_);
  if (!fingerprint_.empty()) return fingerprint_;
  std::set<std::string> lines;
  for (const auto& [key, value] : digests_) {
    if (!is_input(key.first)) continue;
    in_fingerprint_.insert(key);
    lines.insert((key.second.starts_with('/') ? fs::path(key.second).filename().string() : key.second) + ' ' +
                 value);
  }
  return fingerprint_ = digest(join({lines.begin(), lines.end()}, "\n"));
}

Changes DependencyTracker::changed_inputs(const Dependencies& stored) {
  const std::scoped_lock lock(mutex_);
  Changes changes;
  const auto is_product = [&](const Key& key) {
    return key.first != kind::setting && (is_written(key.second) || is_written_in(stored, key.second));
  };
  for (const auto& [of_kind, name, before] : stored) {
    if (!is_input(of_kind) || name == all_settings || is_product({of_kind, name})) continue;
    if (const std::string now = present_digest(of_kind, name); now != before) changes[name] = now;
  }
  // Which files base reads can be compared only in a state in which it was traced before.
  const bool is_same_state = std::ranges::all_of(digests_, [&](const auto& entry) {
    return entry.first.first != kind::traced || has_dependency(stored, kind::traced, entry.first.second);
  });
  for (const auto& [key, now] : digests_) {
    const auto& [of_kind, name] = key;
    if (!is_input(of_kind) || has_dependency(stored, of_kind, name) || is_product(key)) continue;
    if (!fingerprint_.empty() && !in_fingerprint_.contains(key)) continue;
    // `make` only looks at a source until it has reason to read it.
    const bool was_examined = has_dependency(stored, kind::status, name);
    const bool is_change =
        of_kind == kind::setting ||
        (was_examined ? !stored.contains({kind::status, name, status_of(roles_.path_of(name))})
                      : is_same_state);
    if (is_change) changes[name] = now;
  }
  return changes;
}

Changes DependencyTracker::changed_surroundings(const Dependencies& stored) {
  const std::scoped_lock lock(mutex_);
  Changes changes;
  for (const auto& [of_kind, name, before] : stored) {
    if (!is_surrounding(of_kind)) continue;
    if (of_kind == kind::status && (has_dependency(stored, kind::file, name) || is_written_in(stored, name)))
      continue;
    if (const std::string now = present_digest(of_kind, name); !stored.contains({of_kind, name, now}))
      changes[name] = now;
  }
  return changes;
}

void DependencyTracker::take_shortcuts(const Dependencies& stored) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [of_kind, name, shortcut] : stored) {
    if (of_kind == kind::shortcut) contents_.add_shortcut(roles_.path_of(name), shortcut);
  }
  if (std::exchange(has_shortcuts_, true)) return;
  for (auto& [key, value] : digests_) {
    if (key.first == kind::file) value = present_digest(key.first, key.second);
  }
}

void DependencyTracker::continue_revision(const Dependencies& stored) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [of_kind, name, before] : stored) {
    if (of_kind == kind::written || of_kind == kind::edited) {
      digests_.erase({kind::file, name});
      add(of_kind, name);
    } else if (of_kind == kind::file || of_kind == kind::link) {
      if (!is_written(name) && !is_written_in(stored, name)) digests_.emplace(Key{of_kind, name}, before);
    } else if (is_surrounding(of_kind) || of_kind == kind::traced) {
      add(of_kind, name);
    }
  }
}

void DependencyTracker::require_unchanged(const std::string& benchmark) {
  const std::scoped_lock lock(mutex_);
  const auto require = [&](const fs::path& file, const std::string& before) {
    if (contents_.digest_of(file) == before) return;
    throw Error(
        "{} changed while {} was measured; run again for a new revision, or undo the edit to go on with this "
        "one",
        file.string(), benchmark);
  };
  for (const auto& [file, before] : files_of_settings_) require(file, before);
  for (const auto& [key, before] : digests_) {
    if (key.first == kind::file && has_shortcuts_) require(roles_.path_of(key.second), before);
  }
}

Dependencies DependencyTracker::take_for_storing(bool only_new) {
  const std::scoped_lock lock(mutex_);
  Dependencies taken;
  const auto take = [&](const Key& key, const std::string& value) {
    const auto [entry, is_new] = stored_.try_emplace(key, value);
    if (std::exchange(entry->second, value) != value || is_new || !only_new)
      taken.insert({key.first, key.second, value});
  };
  for (auto& [key, value] : digests_) {
    if (key.first == kind::edited) value = present_digest(key.first, key.second);
    take(key, value);
    if (key.first != kind::file) continue;
    if (const std::string shortcut = contents_.shortcut_for(roles_.path_of(key.second)); !shortcut.empty())
      take({kind::shortcut, key.second}, shortcut);
  }
  return taken;
}

std::set<fs::path> DependencyTracker::files_read() {
  const std::scoped_lock lock(mutex_);
  return files_read_;
}

std::vector<std::string> without_sampling_flags(const std::vector<std::string>& arguments) {
  constexpr std::array with_value = {"--stopping-criterion", "--min-samples",
                                     "--min-time",           "--max-noise",
                                     "--max-angle",          "--min-r2",
                                     "--target-samples",     "--timeout",
                                     "--throttle-threshold", "--throttle-recovery-delay"};
  constexpr std::array alone = {"--no-batch", "--benchmark_min_time", "--benchmark_min_warmup_time",
                                "--benchmark_repetitions"};
  std::vector<std::string> kept;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (contains(with_value, arguments[i])) {
      ++i;
    } else if (!contains(alone, arguments[i].substr(0, arguments[i].find('=')))) {
      kept.push_back(arguments[i]);
    }
  }
  return kept;
}

}  // namespace tunedb
