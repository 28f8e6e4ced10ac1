#include "util/git.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::string without_line_end(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

std::optional<GitRepository> GitRepository::containing(const fs::path& folder) {
  if (folder.empty() || !has_program("git")) return std::nullopt;
  const Exit exit = GitRepository(folder).run({"rev-parse", "--show-toplevel"});
  if (!exit.succeeded()) return std::nullopt;
  return GitRepository(without_line_end(exit.output));
}

std::optional<GitCommit> GitRepository::find(const std::string& name) const {
  // Git would take the first for an option, and the second for the exclusion of a commit.
  if (name.empty() || name.starts_with('-') || name.starts_with('^')) return std::nullopt;
  // The name is resolved before "^{commit}" is added, since ":/text" would take that as part of its text.
  const Exit object = run({"rev-parse", "--verify", "--quiet", name});
  if (!object.succeeded()) return std::nullopt;
  const Exit commit =
      run({"rev-parse", "--verify", "--quiet", without_line_end(object.output) + "^{commit}"});
  if (!commit.succeeded()) return std::nullopt;
  return log({"--max-count=1", without_line_end(commit.output)}).at(0);
}

GitCommit GitRepository::resolve(const std::string& name) const {
  if (const auto commit = find(name)) return *commit;
  throw Error("git knows no commit '{}' in {}; {}", one_line(name), root_.string(),
              is_shallow() ? "this clone is shallow, so run `git fetch --unshallow`"
                           : "give a branch, a tag or a hash, or fetch it first");
}

std::vector<GitCommit> GitRepository::descendants_between(const std::string& first,
                                                          const std::string& last) const {
  return log({"--ancestry-path", "--topo-order", resolve(first).hash + ".." + resolve(last).hash});
}

int64_t GitRepository::count_commits(const std::string& hash) const {
  return parse_integer(output({"rev-list", "--count", "--end-of-options", hash, "--"})).value_or(0);
}

bool GitRepository::has_edits(const fs::path& ignored) const {
  std::vector<std::string> arguments = {"status", "--porcelain", "--untracked-files=no",
                                        "--ignore-submodules=untracked", "--"};
  const fs::path inside = ignored.empty() ? ignored : fs::relative(fs::absolute(ignored), root_);
  if (!inside.empty() && *inside.begin() != "..") arguments.push_back(":(exclude,literal)" + inside.string());
  return !output(arguments).empty();
}

bool GitRepository::is_shallow() const { return output({"rev-parse", "--is-shallow-repository"}) == "true"; }

Command GitRepository::command(const std::vector<std::string>& arguments) const {
  // Within a hook, these variables name the hook's repository wherever git is started. Without optional
  // locks, `git status` leaves the index alone.
  Command result{.arguments = {"env", "--unset=GIT_DIR", "--unset=GIT_WORK_TREE", "--unset=GIT_INDEX_FILE",
                               "git", "--no-optional-locks", "-C", root_},
                 .keep_stdout = true};
  append(result.arguments, arguments);
  return result;
}

Exit GitRepository::run(const std::vector<std::string>& arguments) const {
  return run_process(command(arguments));
}

std::string GitRepository::output(const std::vector<std::string>& arguments) const {
  Exit exit = run(arguments);
  if (!exit.succeeded()) {
    throw Error("`git {}` failed in {} with {}: {}", one_line(join(arguments, " ")), root_.string(),
                exit.describe(), one_line(trim(exit.log)));
  }
  return without_line_end(std::move(exit.output));
}

std::vector<GitCommit> GitRepository::log(const std::vector<std::string>& selection) const {
  std::vector<std::string> arguments = {"log", "-z", "--no-show-signature", "--encoding=UTF-8",
                                        "--format=%H%x00%ct%x00%P%x00%s"};
  append(arguments, selection);
  arguments.emplace_back("--");
  const std::string text = output(arguments);
  const std::vector<std::string_view> fields = split(text, '\0');
  std::vector<GitCommit> commits;
  for (size_t at = 0; at + 3 < fields.size(); at += 4) {
    GitCommit& commit = commits.emplace_back(GitCommit{.hash = std::string(fields[at]),
                                                       .date = parse_integer(fields[at + 1]).value_or(0),
                                                       .subject = std::string(fields[at + 3])});
    for (const std::string_view parent : split(fields[at + 2], ' ')) {
      if (!parent.empty()) commit.parents.emplace_back(parent);
    }
  }
  return commits;
}

}  // namespace tunedb
