#pragma once

#include <atomic>
#include <mutex>

#include "db/stored_dependencies.hpp"
#include "driver/inputs/file_contents.hpp"
#include "driver/inputs/file_roles.hpp"
#include "driver/inputs/trace.hpp"

namespace tunedb {

// What has changed, by a name for messages, each with its present digest.
using Changes = std::map<std::string, std::string>;

// Gathers what one benchmark's results depend on, from what its target knows and from traces of its builds
// and runs, and compares that with what a stored revision depended on. Any thread may use it, once it is set
// up.
class DependencyTracker {
public:
  // `folder` holds the benchmark's manifest, Python file or sources.
  explicit DependencyTracker(const fs::path& folder);

  // These are as in FileRoles.
  const fs::path& folder() const { return roles_.folder(); }
  fs::path path_of(const std::string& name) const { return roles_.path_of(name); }
  std::string name_of(const fs::path& path) const { return roles_.name_of(path, false); }
  void ignore(std::function<bool(const fs::path&)> is_ignored) { roles_.ignore(std::move(is_ignored)); }
  void add_to_checkout(const fs::path& other) { roles_.add_to_checkout(other); }
  bool is_users_file(const fs::path& file);
  bool is_users_file_in_checkout(const fs::path& file);

  // The names are for messages, as in "the build command".
  void add_setting(const std::string& name, std::string_view value);
  void add_condition(const std::string& name, std::string_view value);
  // Adds one setting for all these variables. `salt` is text that differs from project to project.
  void add_variables(const std::set<std::string>& names, const std::string& salt);
  // Adds the arguments after `--`, without the flags that only say how many samples to take.
  void add_arguments(const std::vector<std::string>& arguments);
  // Adds a file that the user lists as an input.
  void add_declared_file(const fs::path& file, bool is_named_relatively);
  // Adds a file that settings stand for. It is no input itself, but must not be edited during a measurement.
  void add_file_of_settings(const fs::path& file);
  // Adds a file that the build tool reports. If it is the user's, a setting must stand for it.
  void add_file_of_build(const fs::path& file, bool is_installed);

  // Whether builds and runs can be traced, as far as is known.
  bool can_trace() const { return can_trace_; }
  void stop_tracing() { can_trace_ = false; }
  // See TraceSchedule.
  bool is_trace_due(const TracedRun& run) { return can_trace_ && schedule_.is_due(run); }
  // These two take what a trace holds. One that holds nothing ends all tracing.
  void add_build(const std::optional<FileAccesses>& accesses) { add_trace(accesses, true); }
  void add_runs(const std::optional<FileAccesses>& accesses, const std::vector<TracedRun>& runs,
                const Exit& exit);
  // Says that base was traced to a good end in this state.
  void add_traced_state(const std::string& state);

  // A digest of all settings, which a revision must have to be continued.
  Dependency digest_of_settings() const;
  // A digest of the inputs that were known at the first call. It does not depend on where the checkout lies.
  std::string fingerprint();
  // The inputs that differ from the stored ones, or that the fingerprint covers and those lack.
  Changes changed_inputs(const Dependencies& stored);
  Changes changed_surroundings(const Dependencies& stored);
  // Learns which of the stored files need not be read again. No input is read before the first call.
  void take_shortcuts(const Dependencies& stored);
  // Goes on with a revision whose inputs are unchanged. Its surroundings are taken as they are now.
  void continue_revision(const Dependencies& stored);

  // Throws Error if an input has been edited since it was first seen.
  void require_unchanged(const std::string& benchmark);
  // All that is to be stored, or only what is new since the last call.
  Dependencies take_for_storing(bool only_new);
  // Every file that is known to have been read, whatever its role.
  std::set<fs::path> files_read();

private:
  // A dependency's kind and name.
  using Key = std::pair<std::string, std::string>;

  // Returns the inputs that were read.
  std::set<std::string> add_trace(const std::optional<FileAccesses>& accesses, bool is_build);
  void add_written(const std::string& name, bool is_edited);
  void add_links_in(const fs::path& path, bool is_relative);
  void add_listing(const FileAccess& listing, const FileAccesses& all);
  // Returns whether it is an input.
  bool add_users_file(const std::string& name, bool is_read);
  void add(const std::string& kind, const std::string& name);
  bool is_written(const std::string& name) const;
  std::string present_digest(const std::string& kind, const std::string& name);

  mutable std::mutex mutex_;
  FileRoles roles_;
  FileContents contents_;
  TraceSchedule schedule_;
  std::atomic<bool> can_trace_ = true;
  bool has_shortcuts_ = false;
  std::map<Key, std::string> digests_;
  std::map<Key, std::string> stored_;  // What `take_for_storing` has given out.
  std::map<std::string, std::string> conditions_;
  std::map<fs::path, std::string> files_of_settings_;
  std::set<fs::path> files_read_;
  std::set<Key> in_fingerprint_;
  std::string fingerprint_;
};

// The arguments that can change what a benchmark does: all but NVBench's and Google Benchmark's flags for
// sampling.
std::vector<std::string> without_sampling_flags(const std::vector<std::string>& arguments);

}  // namespace tunedb
