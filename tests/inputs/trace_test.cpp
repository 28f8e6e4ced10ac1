// The tracer, on real processes.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "driver/inputs/file_roles.hpp"
#include "driver/inputs/trace.hpp"
#include "support/program.hpp"

namespace tunedb::test {
namespace {

// A folder in which shell lines are traced.
class TracedFolder {
public:
  Exit run(const std::string& line, double timeout = 60) {
    const Trace trace(fs::temp_directory_path());
    Command command = trace.of({.arguments = {"sh", "-c", line}, .directory = path, .timeout = timeout});
    // The tracer is the running program, which here is the test.
    command.arguments.front() = program();
    Exit exit = run_process(command);
    accesses_ = trace.accesses().value();
    return exit;
  }

  // The names of the folder's files that the last line used in this way.
  Words names(FileUse use) const {
    std::set<std::string> found;
    for (const FileAccess& access : accesses_) {
      if (access.use == use && is_within(access.path, path))
        found.insert(access.path.lexically_relative(path));
    }
    return {found.begin(), found.end()};
  }

private:
  TemporaryDirectory folder_;
  FileAccesses accesses_;

public:
  const fs::path path = fs::canonical(folder_.path());
};

}  // namespace

TEST_CASE("a trace tells what a command and its children read, run and write") {
  TracedFolder folder;
  fs::create_directory(folder.path / "sub");
  for (const char* name : {"a b\n.txt", "sub/deep", "touched", "updated", "linked", "unused"})
    write_file(folder.path / name, "1");
  write_file(folder.path / "script", "#!/bin/sh\ncd sub && cat ../sub/deep\n");
  fs::permissions(folder.path / "script", fs::perms::owner_all);
  CHECK(folder
            .run("cat a*.txt; nice ./script; touch touched; echo 2 1<>updated; echo >new; mv new moved; "
                 "ln linked link; echo >>log; test ! -e absent")
            .succeeded());
  CHECK(folder.names(FileUse::read) == Words{"a b\n.txt", "linked", "script", "sub/deep", "touched"});
  CHECK(folder.names(FileUse::written) == Words{"link", "moved", "new", "updated"});
  CHECK(folder.names(FileUse::appended) == Words{"log"});
  CHECK(folder.names(FileUse::listed) == Words{"."});
  CHECK(std::ranges::count(folder.names(FileUse::examined), "absent") == 1);
}

TEST_CASE("a traced command ends as it would untraced") {
  TracedFolder folder;
  const Exit failed = folder.run("echo why; exit 7");
  CHECK(failed.code == 7);
  CHECK(failed.log == "why\n");
  CHECK(folder.run("kill -SEGV $$").signal == SIGSEGV);
  CHECK(folder.run("(sleep 0.1; kill -CONT $$) & kill -STOP $$; wait; exit 3").code == 3);
  CHECK(folder.run("sleep 600", 2).timed_out);
}

TEST_CASE("a daemon that a traced command starts can still open files after the command has ended") {
  TracedFolder folder;
  write_file(folder.path / "source", "text");
  CHECK(folder
            .run("setsid sh -c 'touch started; for i in $(seq 600); do [ -e go ] && break; sleep 0.05; done; "
                 "cp source part; mv part copy' >/dev/null 2>&1 & until [ -e started ]; do sleep 0.01; done")
            .succeeded());
  write_file(folder.path / "go", "");
  output_of({"timeout", "60", "sh", "-c", "until [ -e copy ]; do sleep 0.01; done"}, folder.path);
  CHECK(read_file(folder.path / "copy") == "text");
}

TEST_CASE("a file's place tells whose it is") {
  const TemporaryDirectory top;
  const fs::path home = fs::canonical(top.path());
  for (const char* folder : {"project/.git", "project/bench", "project/env", "conda/conda-meta"})
    fs::create_directories(home / folder);
  write_file(home / "project/env/pyvenv.cfg", "");
  FileRoles roles(home / "project/bench");
  for (const char* file : {"project/src/a.cu", "data/input.bin"})
    CHECK(roles.role_of(home / file) == FileRole::users);
  for (const char* file : {"project/env/bin/tool", "conda/lib/libz.so", ".local/lib/site-packages/a.py"})
    CHECK(roles.role_of(home / file) == FileRole::installed);
  for (const char* file : {".triton/cache/a", "project/.git/index", "project/bench/cccl_meta_bench.db"})
    CHECK(roles.role_of(home / file) == FileRole::ignored);
  CHECK(roles.name_of(home / "project/src/a.cu", false) == "../src/a.cu");
  CHECK(roles.name_of(home / "data/input.bin", false) == (home / "data/input.bin").string());

  FileRoles in_container("/usr/src/app");
  CHECK(in_container.role_of("/usr/src/app/kernel.cu") == FileRole::users);
  CHECK(in_container.role_of("/usr/include/stdio.h") == FileRole::installed);
}

TEST_CASE("each value is traced once, until a variant reads a file that base does not") {
  TraceSchedule schedule;
  const auto variant = [](int64_t a, int64_t b, uint32_t state) {
    return TracedRun{{{"a", a}, {"b", b}}, {state}};
  };
  CHECK(schedule.is_due({{}, {0}}));
  CHECK(schedule.is_due({{}, {1}}));
  CHECK_FALSE(schedule.is_due({{}, {0}}));
  schedule.add({}, {"input"}, {});
  CHECK(schedule.is_due(variant(1, 1, 0)));
  CHECK(schedule.is_due(variant(2, 2, 0)));
  schedule.add(variant(1, 1, 0), {"input"}, {});
  CHECK_FALSE(schedule.is_due(variant(1, 2, 0)));
  schedule.add(variant(2, 2, 0), {}, {.code = 1});
  CHECK(schedule.is_due(variant(1, 2, 0)));
  CHECK_FALSE(schedule.is_due(variant(1, 1, 1)));
  schedule.add(variant(1, 2, 0), {"input", "table"}, {});
  CHECK(schedule.is_due(variant(1, 1, 1)));
  CHECK_FALSE(schedule.is_due(variant(1, 1, 0)));
}

}  // namespace tunedb::test
