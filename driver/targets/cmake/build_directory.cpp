#include "driver/targets/cmake/build_directory.hpp"

#include <algorithm>

#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/cache_settings.hpp"
#include "model/samples.hpp"
#include "util/error.hpp"
#include "util/hash.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr std::string_view waiting_notice = "waiting for another tunedb to finish building";

fs::path made(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw Error("cannot make {}: {}; check its permissions and the free space", folder.string(),
                error.message());
  return folder;
}

fs::path configured(const fs::path& path) {
  if (fs::exists(path / "CMakeCache.txt")) return fs::canonical(path);
  throw Error("{} has no CMakeCache.txt; go to the top of a build directory, or name one with -C",
              fs::canonical(path).string());
}

// Holds a file lock for as long as it lives.
class Locked {
public:
  explicit Locked(FileLock& lock) : lock_(lock) { lock.lock(waiting_notice); }
  ~Locked() { lock_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

private:
  FileLock& lock_;
};

void clear_abandoned(const fs::path& scratch_root) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(scratch_root)) {
    const fs::path mark = entry.path() / "in-use";
    if (!fs::exists(mark, ignored) || FileLock(mark).is_surely_free()) fs::remove_all(entry.path(), ignored);
  }
}

}  // namespace

void NinjaQueryCache::record_in(const fs::path& folder) {
  fs::create_directories(folder);
  folder_ = folder;
}

void NinjaQueryCache::replay_from(const fs::path& folder) {
  are_replayed_ = fs::is_directory(folder);
  if (are_replayed_) folder_ = folder;
}

std::string NinjaQueryCache::answer(const std::string& question,
                                    const std::function<std::string()>& ask) const {
  if (folder_.empty()) return ask();
  const fs::path file = folder_ / digest(question);
  if (!are_replayed_) write_file(file, ask());
  if (!fs::exists(file)) throw Error("the build directory has changed since `tunedb submit`; submit again");
  return read_file(file);
}

BuildDirectory::BuildDirectory(const fs::path& path)
    : path_(configured(path)),
      uses_ninja_(fs::exists(path / "build.ninja")),
      lock_(made(path_ / ".tunedb") / "lock") {
  answers.replay_from(environment("TUNEDB_PREPARED"));
  if (cached_value(path_, "CMAKE_GENERATOR") == "Ninja Multi-Config")
    throw Error("{} has several configurations; configure a directory with -G Ninja", path_.string());
  // A project may choose its launcher in its own CMake code, where the cache does not show it.
  uses_sccache_ = contains(read_file(path_ / "CMakeCache.txt"), "sccache") || has_program("sccache");
  const std::string tool = cached_value(path_, "CMAKE_MAKE_PROGRAM");
  if (!tool.empty() && has_program(tool)) ninja_ = tool;
  // Locks do not reach across every network, so each machine looks only after its own.
  const fs::path scratch_root = made(path_ / ".tunedb" / host_name());
  const Locked locked(lock_);
  clear_abandoned(scratch_root);
  scratch_ = std::make_unique<TemporaryDirectory>(scratch_root);
  scratch_lock_ = std::make_unique<FileLock>(*scratch_ / "in-use");
  scratch_lock_->try_lock();
}

std::unique_ptr<TemporaryDirectory> BuildDirectory::new_folder() const {
  return std::make_unique<TemporaryDirectory>(scratch_->path());
}

Command BuildDirectory::command(std::vector<std::string> arguments, const fs::path& folder) const {
  Command command{std::move(arguments), path_, {"CCACHE_DISABLE=1", "SCCACHE_RECACHE=1"}};
  // nvcc does not quote the paths of its temporary files.
  if (!uses_sccache_ && folder.string().find_first_of(" '\"$`") == std::string::npos)
    command.environment.push_back("TMPDIR=" + folder.string());
  return command;
}

std::vector<std::string> BuildDirectory::build_arguments(const std::vector<std::string>& targets,
                                                         unsigned jobs) const {
  std::vector<std::string> arguments = {"cmake", "--build", ".", "-j", std::to_string(jobs), "--target"};
  if (uses_ninja_) arguments = {ninja_, "-k", "0", "-j", std::to_string(jobs)};
  append(arguments, targets);
  return arguments;
}

Exit BuildDirectory::build(const std::vector<std::string>& targets, unsigned jobs) {
  if (answers.are_replayed()) return {.code = 0};
  const Locked locked(lock_);
  const auto before = ninja_log();
  Command build_command = command(build_arguments(targets, jobs), scratch_->path());
  build_command.keep_stdout = true;
  // Ninja prints each compiler's messages together, and Make does only with one job.
  const bool reports = uses_ninja_ || jobs == 1;
  if (reports) ask_for_ptxas_report(build_command);
  if (reports && !uses_ninja_) keep_both_streams(build_command);
  Exit exit;
  ProcessPool pool;
  pool.start(build_command, [&](Exit ended) { exit = std::move(ended); });
  for (pool.wait(2); !pool.empty(); pool.wait(2)) {
    const auto is_new = [&](const auto& entry) {
      return !before.contains(entry.first) || before.at(entry.first) != entry.second;
    };
    log::status_line(fmt::format("building {}: {} done", one_line(targets.front(), 80),
                                 count_of(count_where(ninja_log(), is_new), "step")));
  }
  log::status_line("");
  if (reports) keep_ptxas_texts(exit.output);
  // Ninja puts a compiler's messages after its progress and the command line, which can be long.
  for (const std::string_view line : split(exit.output, '\n')) {
    if (!line.starts_with('[') && !is_of_ptxas_report(line) && line.size() < 1000 && exit.log.size() < 8192)
      exit.log.append(line).append("\n");
  }
  for (const auto& [output, line] : ninja_log()) {
    if (before.contains(output) && before.at(output) == line) continue;
    const auto cells = split(line, '\t');
    seconds_by_output_[output] =
        (parse_real(cells[1]).value_or(unknown) - parse_real(cells[0]).value_or(unknown)) / 1000;
  }
  return exit;
}

void BuildDirectory::keep_ptxas_texts(std::string_view output) {
  std::string* text = nullptr;
  for (const std::string_view line : split(output, '\n')) {
    if (contains(line, "Building ") && contains(line, " object ")) {
      text = &(ptxas_text_by_object_[std::string(line.substr(line.find(" object ")))] = "");
    } else if (text != nullptr && is_of_ptxas_report(line)) {
      text->append(line) += '\n';
    }
  }
}

std::vector<std::string> BuildDirectory::ptxas_texts(const std::string& target) const {
  std::vector<std::string> texts;
  for (const auto& [object, text] : ptxas_text_by_object_) {
    if (contains(object, "/" + target + ".dir/")) texts.push_back(text);
  }
  return texts;
}

// The latest line for each output: start, end, time of change, output, hash.
std::map<std::string, std::string> BuildDirectory::ninja_log() const {
  std::map<std::string, std::string> lines;
  if (!fs::exists(path_ / ".ninja_log")) return lines;
  const std::string text = read_file(path_ / ".ninja_log");
  for (const std::string_view line : split(text, '\n')) {
    const auto cells = split(line, '\t');
    if (cells.size() == 5) lines[std::string(cells[3])] = line;
  }
  return lines;
}

double BuildDirectory::build_time(const std::string& target) const {
  double compiling = 0;
  double linking = 0;
  for (const auto& [output, seconds] : seconds_by_output_) {
    if (contains(output, "/" + target + ".dir/")) compiling += seconds;
    if (fs::path(output).filename() == target) linking = seconds;
  }
  return compiling > 0 ? compiling + linking : unknown;
}

std::string BuildDirectory::ninja_tool(const std::vector<std::string>& arguments) {
  Command tool{.arguments = {ninja_, "-t"}, .directory = path_, .keep_stdout = true};
  append(tool.arguments, arguments);
  return answers.answer(join(arguments, " "), [&] {
    const Locked locked(lock_);
    Exit exit = run_process(tool);
    if (exit.succeeded()) return std::move(exit.output);
    throw Error("{}; configure the directory for tuning, as CCCL's cub-tune preset does",
                build_failure_cause(exit));
  });
}

Recipe BuildDirectory::recipe(const std::string& target) {
  return {target, ninja_tool({"commands", target})};
}

std::map<std::string, std::vector<fs::path>> BuildDirectory::inputs_of(
    const std::vector<std::string>& objects) {
  std::map<std::string, std::vector<fs::path>> inputs;
  if (objects.empty()) return inputs;
  std::vector<std::string> arguments = objects;
  arguments.insert(arguments.begin(), "deps");
  const std::string listing = ninja_tool(arguments);
  std::vector<fs::path>* files = nullptr;
  for (const std::string_view line : split(listing, '\n')) {
    if (line.starts_with("    ") && files != nullptr) {
      files->push_back(path_ / line.substr(4));
    } else if (!line.empty()) {
      files = &inputs[std::string(line.substr(0, line.rfind(": ")))];
    }
  }
  return inputs;
}

std::vector<std::string> BuildDirectory::variables_of(const std::string& output,
                                                      const std::vector<std::string>& names) const {
  const std::string manifest = read_file(path_ / "build.ninja");
  const size_t start = manifest.find("\nbuild " + replace_all(output, " ", "$ ") + ':');
  if (start == std::string::npos) return {};
  std::vector<std::string> lines;
  for (const std::string_view line :
       split(std::string_view(manifest).substr(start, manifest.find("\n\n", start) - start), '\n')) {
    if (std::ranges::any_of(names,
                            [&](const std::string& name) { return line.starts_with("  " + name + " ="); }))
      lines.emplace_back(line);
  }
  return lines;
}

fs::path BuildDirectory::folder_of(const std::string& target) const {
  const std::string folders = read_file(path_ / "CMakeFiles/TargetDirectories.txt");
  for (const std::string_view folder : split(folders, '\n')) {
    if (folder.ends_with("/" + target + ".dir")) return folder;
  }
  throw Error("there is no target {}; configure the directory for tuning, as CCCL's cub-tune preset does",
              target);
}

std::vector<fs::path> files_under(const fs::path& folder, std::string_view ending) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().string().ends_with(ending)) files.push_back(entry.path());
  }
  return files;
}

std::vector<fs::path> files_in_dependency_file(const fs::path& file, const fs::path& directory) {
  const std::string rule = replace_all(replace_all(read_file(file), "\\\n", " "), "\n", " ");
  std::vector<fs::path> files;
  for (const ShellWord& word : shell_words(std::string_view(rule).substr(rule.find(':') + 1)))
    files.push_back(directory / word.value);
  return files;
}

}  // namespace tunedb
