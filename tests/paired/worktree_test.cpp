#include "driver/commits/revision_folder.hpp"
#include "programs/project.hpp"

namespace tunedb::test {
namespace {

// A checkout with two commits of a manifest that prints a simulated time.
struct TwoCommits {
  const Project project{"tunedb.toml", R"([[benchmark]]
name = "demo"
run = "echo took 1"
metrics.time = { regex = 'took (\S+)', unit = "ms" }
)"};

  TwoCommits() {
    git({"init", "--quiet"});
    git({"add", "."});
    for (const char* subject : {"First", "Second"})
      git({"commit", "--quiet", "--allow-empty", "-m", subject});
  }

  std::string git(const Words& arguments) const {
    return output_of(Words{"git", "-c", "user.name=Test", "-c", "user.email=test@example.org"} + arguments,
                     project.path());
  }
};

}  // namespace

TEST_CASE_FIXTURE(TwoCommits, "two commands that name the same commits in opposite order both end") {
  ProcessPool pool;
  size_t succeeded = 0;
  for (const Words& sides : {Words{"HEAD~1", "HEAD"}, Words{"HEAD", "HEAD~1"}}) {
    Command command = tunedb_command(Words{"-C", project.path(), "ab", "--setup", "sleep 1"} + sides);
    command.timeout = 120;
    pool.start(command, [&](const Exit& exit) { succeeded += exit.succeeded() ? 1 : 0; });
  }
  while (!pool.empty()) pool.wait(1);
  CHECK(succeeded == 2);
}

TEST_CASE_FIXTURE(TwoCommits, "open commits are let go before another is waited for") {
  const RevisionSettings settings{project.path()};
  const GitCommit head = settings.repository()->resolve("HEAD");
  int releases = 0;
  lock_revisions(settings, {head}, [&] { ++releases; });
  CHECK(releases == 0);
  std::optional<FileLock> of_another_command;
  for (const auto& file : fs::directory_iterator(project.path() / ".tunedb/revisions")) {
    if (file.path().extension() == ".lock") of_another_command.emplace(file.path());
  }
  REQUIRE(of_another_command.value().try_lock());
  lock_revisions(settings, {head}, [&] {
    ++releases;
    of_another_command.reset();
  });
  CHECK(releases == 1);
}

TEST_CASE_FIXTURE(TwoCommits, "git forgets tunedb's worktrees that were deleted, but not the user's") {
  git({"worktree", "add", "--quiet", "--detach", "away"});
  fs::remove_all(project.path() / "away");
  for (const char* subject : {"Third", "Fourth", "Fifth"}) {
    fs::remove_all(project.path() / ".tunedb");
    git({"commit", "--quiet", "--allow-empty", "-m", subject});
    project.ok({"ab", "HEAD~1", "HEAD"});
  }
  const std::string listed = git({"worktree", "list"});
  CHECK(std::ranges::count(listed, '\n') == 4);
  CHECK_HAS(listed, "/away");
}

}  // namespace tunedb::test
