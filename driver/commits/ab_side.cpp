#include "driver/commits/ab_side.hpp"

#include <algorithm>

#include "driver/targets/cmake/cccl/selective_target.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::optional<TargetPlace> place_named(const std::string& word, const RevisionSettings& settings) {
  const fs::path path = settings.directory / word;
  if (word.empty() || !fs::exists(path)) return std::nullopt;
  if (!fs::is_directory(path)) {
    const bool holds_benchmarks = path.extension() == ".toml" || path.extension() == ".py";
    return holds_benchmarks ? std::optional(TargetPlace(path.parent_path(), path)) : std::nullopt;
  }
  if (!settings.file.empty()) {
    const fs::path file = path / fs::proximate(settings.directory / settings.file, settings.directory);
    return fs::exists(file) ? std::optional(TargetPlace(path, file)) : std::nullopt;
  }
  if (fs::exists(path / "CMakeCache.txt") || fs::exists(path / "tunedb.toml")) return TargetPlace(path);
  return std::nullopt;
}

GitCommit commit_named(const std::string& word, const RevisionSettings& settings) {
  const std::optional<GitRepository> repository = settings.repository();
  if (repository && (repository->find(word) || !fs::exists(settings.directory / word)))
    return repository->resolve(word);
  if (fs::exists(settings.directory / word)) {
    throw Error("{} is no build directory and has no {}; to compare stored results, use `tunedb compare`",
                one_line(word), settings.file.empty() ? "tunedb.toml" : settings.file.string());
  }
  throw Error(
      "'{}' is no folder, and no git checkout holds the benchmarks' sources; name a folder, or go to a build "
      "directory of a checkout with -C",
      one_line(word));
}

// A commit that has other files than the checkout may have other benchmarks.
bool can_share_build_directory(const RevisionSettings& settings, const GitRepository& checkout,
                               const GitCommit& commit) {
  if (!settings.setup.empty() || !settings.place().file().empty()) return false;
  const std::string changed = checkout.output({"diff", "--name-only", "-z", commit.hash, "--"});
  const std::vector<std::string_view> names = split(changed, '\0');
  return SelectiveTarget::suits(settings.directory, {names.begin(), names.end()}) &&
         checkout
             .output({"diff", "--name-only", "--no-renames", "--diff-filter=AD", commit.hash, "--",
                      "*/bench/*.cu"})
             .empty();
}

}  // namespace

AbSide::AbSide(std::string name, const TargetPlace& place, const MeasuringOptions& options)
    : name_(std::move(name)) {
  if (!place.file().empty() || !SelectiveTarget::suits(place.directory())) {
    open_place(place, options);
    return;
  }
  listed_ = place.list();
  target_ = std::make_unique<SelectiveTarget>(place.directory(), options);
}

AbSide::AbSide(const RevisionSettings& settings, const GitCommit& commit, const MeasuringOptions& options)
    : name_(commit.hash.substr(0, 10)),
      checkout_(settings.repository()),
      folder_(std::make_unique<RevisionFolder>(settings, commit)) {
  failure_ = failure_of([&] {
               if (can_share_build_directory(settings, *checkout_, commit)) {
                 listed_ = settings.place().list();
                 target_ = std::make_unique<SelectiveTarget>(
                     settings.directory, options, PrivateBase{"", checkout_->root(), folder_->worktree()});
               } else {
                 open_place(folder_->set_up(), options);
               }
             }).value_or("");
  if (!failure_.empty()) listed_.reset();
}

void AbSide::open_place(const TargetPlace& place, const MeasuringOptions& options) {
  listed_ = place.list();
  target_ = place.open(options);
}

std::vector<std::string> AbSide::benchmarks() const {
  return listed_ ? listed_->benchmarks() : std::vector<std::string>{};
}

bool AbSide::has(const std::string& benchmark) const { return contains(benchmarks(), benchmark); }

void AbSide::build_ahead(std::vector<std::string> names) {
  std::erase_if(names, [&](const std::string& name) { return opened_.contains(name) || !has(name); });
  if (names.size() > 1) target_->build_ahead(names);
}

const AbSide::Opened& AbSide::open(const std::string& benchmark) {
  if (const auto found = opened_.find(benchmark); found != opened_.end()) return found->second;
  Opened opened{.failure = failure_};
  try {
    if (has(benchmark)) opened.benchmark = target_->open(benchmark);
  } catch (const BaseBuildError& error) {
    opened.failure = error.failure->trial.message;
  } catch (const UsageError&) {
    throw;
  } catch (const MachineError&) {
    throw;
  } catch (const Error& error) {
    opened.failure = error.what();
  }
  return opened_[benchmark] = std::move(opened);
}

void AbSide::require_isolation() const {
  if (!checkout_) return;
  const fs::path root = fs::canonical(checkout_->root());
  std::set<std::string> read;
  for (const auto& [name, opened] : opened_) {
    if (!opened.benchmark) continue;
    for (const fs::path& file : opened.benchmark->dependencies.files_read()) {
      if (is_within(file, root) && !contains(file.native(), "/.tunedb/revisions/"))
        read.insert(file.lexically_normal().lexically_relative(root));
    }
  }
  if (read.empty()) return;
  const std::string tracked = checkout_->output({"ls-files", "-z", "--recurse-submodules"});
  for (const std::string_view file : split(tracked, '\0')) {
    if (!read.contains(std::string(file))) continue;
    throw Error(
        "commit {} reads {}, which is your checkout's copy and not its own; have the benchmark find it by a "
        "relative path, as with PYTHONPATH=src in place of an editable install",
        name_, one_line((root / file).string(), 400));
  }
}

std::map<std::string, std::string> AbSide::unbuilt_benchmarks() const {
  std::map<std::string, std::string> unbuilt;
  for (const auto& [name, opened] : opened_) {
    if (!opened.failure.empty()) unbuilt.emplace(name, opened.failure);
  }
  return unbuilt;
}

RevisionLocks reserve_sides(const std::vector<std::string>& words, const RevisionSettings& settings) {
  std::vector<GitCommit> commits;
  for (const std::string& word : words) {
    if (!place_named(word, settings)) commits.push_back(commit_named(word, settings));
  }
  return lock_revisions(settings, commits);
}

std::unique_ptr<AbSide> open_side(const std::string& word, const RevisionSettings& settings,
                                  const MeasuringOptions& options) {
  if (const auto place = place_named(word, settings)) return std::make_unique<AbSide>(word, *place, options);
  return std::make_unique<AbSide>(settings, commit_named(word, settings), options);
}

}  // namespace tunedb
