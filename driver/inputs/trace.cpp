#include "driver/inputs/trace.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace tunedb {
namespace {

// Links are kept, so that one which is pointed elsewhere is noticed. Only ".." must follow them.
fs::path without_dots(std::string_view path) {
  if (const size_t last = path.rfind("/../"); last != std::string_view::npos) {
    std::error_code absent;
    const fs::path start = fs::canonical(path.substr(0, last + 3), absent);
    if (!absent) return without_dots(start.string().append(path.substr(last + 3)));
  }
  const fs::path normal = fs::path(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

// Python runs a module's cached bytecode, such as __pycache__/kernels.cpython-311.pyc, in place of its
// source.
fs::path with_source_for_bytecode(const fs::path& file) {
  if (file.extension() != ".pyc" || file.parent_path().filename() != "__pycache__") return file;
  const std::string name = file.filename();
  return file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py");
}

std::string key_of_value(const NamedValues::value_type& named) {
  return named.first + '=' + text_of(named.second);
}

std::string key_of_run(const TracedRun& run) {
  std::string key = run.state.key();
  for (const auto& named : run.parameters) (key += '\n') += key_of_value(named);
  return key;
}

}  // namespace

std::vector<std::string> Trace::tracer_arguments(const char* mode) const {
  return {own_program(), std::string(tracer_flag), fs::absolute(log()), mode};
}

Command Trace::of(Command command) const {
  const std::vector<std::string> tracer = tracer_arguments("run");
  command.arguments.insert(command.arguments.begin(), tracer.begin(), tracer.end());
  return command;
}

void Trace::of_process(pid_t process, const std::function<void()>& work) const {
  Command tracer{tracer_arguments("attach")};
  tracer.arguments.push_back(std::to_string(process));
  ProcessPool pool;
  pool.start(tracer, [](const Exit&) {});
  while (!pool.empty() && (!fs::exists(log()) || fs::is_empty(log()))) pool.wait(0.001);
  work();
  // The kernel lets a process go when its tracer ends, and the pool waits for that.
}

std::optional<FileAccesses> Trace::accesses() const {
  const std::string records = fs::exists(log()) ? read_file(log()) : "";
  FileAccesses all;
  bool has_worked = false;
  for (const std::string_view record : split(records, '\0')) {
    has_worked = has_worked || record.starts_with(static_cast<char>(FileUse::none));
    const size_t start = record.find('/');
    if (start == std::string_view::npos) continue;
    FileAccess access{static_cast<FileUse>(record[0]), without_dots(record.substr(start)), record[1] == '.'};
    if (access.use == FileUse::updated || access.use == FileUse::overwritten) {
      const bool is_unchanged = version_of_file(access.path) == record.substr(2, start - 2);
      access.keeps_old_bytes = access.use == FileUse::overwritten;
      access.use = is_unchanged ? FileUse::read : FileUse::written;
    }
    if (access.use == FileUse::read) access.path = with_source_for_bytecode(access.path);
    all.push_back(std::move(access));
  }
  return has_worked ? std::optional(std::move(all)) : std::nullopt;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const std::string& start = folder.native();
  return !start.empty() && path.native().starts_with(start) &&
         (path.native().size() == start.size() || start.ends_with('/') || path.native()[start.size()] == '/');
}

bool TraceSchedule::is_due(const TracedRun& run) {
  const std::scoped_lock lock(mutex_);
  const auto is_new = [&](const auto& named) { return !traced_values_.contains(key_of_value(named)); };
  const bool is_wanted =
      run.parameters.empty() || traces_every_run_ || std::ranges::any_of(run.parameters, is_new);
  if (!is_wanted || !traced_runs_.insert(key_of_run(run)).second) return false;
  for (const auto& named : run.parameters) traced_values_.insert(key_of_value(named));
  return true;
}

void TraceSchedule::add(const TracedRun& run, const std::set<std::string>& files, const Exit& exit) {
  const std::scoped_lock lock(mutex_);
  if (run.parameters.empty()) files_of_base_.insert(files.begin(), files.end());
  traces_every_run_ = traces_every_run_ || !std::ranges::includes(files_of_base_, files);
  if (exit.succeeded()) return;
  for (const auto& named : run.parameters) traced_values_.erase(key_of_value(named));
  if (!exit.timed_out && failed_runs_.insert(key_of_run(run)).second) traced_runs_.erase(key_of_run(run));
}

}  // namespace tunedb
