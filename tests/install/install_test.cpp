#include "support/standin.hpp"
#include "util/shell.hpp"

namespace tunedb::test {
namespace {

// The text of the page's blocks in one language.
Words blocks_in(const std::string& page, const std::string& language) {
  const std::string text = read_file(source_folder() / page);
  const std::string fence = "```" + language + '\n';
  Words blocks;
  for (size_t at = text.find(fence); at != std::string::npos; at = text.find(fence, at + 1)) {
    blocks.push_back(
        text.substr(at + fence.size(), text.find("```\n", at + fence.size()) - at - fence.size()));
  }
  return blocks;
}

// An installation that was moved after it was made.
const fs::path& installation() {
  static const TemporaryDirectory folder;
  static const fs::path prefix = folder / "moved";
  if (fs::exists(prefix)) return prefix;
  output_of({"cmake", "--install", program().parent_path().parent_path(), "--prefix", folder / "first"});
  fs::rename(folder / "first", prefix);
  return prefix;
}

std::string in_shell(const std::string& script, const fs::path& directory) {
  return output_of({"env", "PATH=" + (installation() / "bin").string() + ':' + environment("PATH"),
                    "TUNEDB_LOCK_DIR=" + directory.string(), "bash", "-ec", script},
                   directory);
}

}  // namespace

TEST_CASE("the tutorial's project builds against an installation, and with the harness fetched") {
  const TemporaryDirectory project;
  const std::string page = "docs/tutorial.md";
  write_file(project / "transpose.cpp", blocks_in(page, "cpp").at(0));
  const std::string lists = blocks_in(page, "cmake").at(0);
  write_file(project / "CMakeLists.txt", lists);
  CHECK_HAS(in_shell("cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release; tunedb -C build run --base-only "
                     "--largest-only",
                     project.path()),
            "&&&& PERF");

  const std::string fetching =
      replace_all(blocks_in(page, "cmake").at(1), "GIT_REPOSITORY ${TUNEDB_URL} GIT_TAG main",
                  "SOURCE_DIR \"" + source_folder().string() + '"');
  write_file(project / "CMakeLists.txt", replace_all(lists, "find_package(tunedb REQUIRED)", fetching));
  CHECK_HAS(in_shell("cmake -B fetched -G Ninja -DCMAKE_BUILD_TYPE=Release; tunedb -C fetched run "
                     "--base-only --largest-only",
                     project.path()),
            "&&&& PERF");
}

TEST_CASE("an installation configures and sweeps the bundled benchmarks from its own files") {
  const TemporaryDirectory folder;
  in_shell(
      "tunedb init sweep -- -DTUNEDB_CUDA=OFF; tunedb -C sweep run -R cpu.bench.histogram -a SampleT=I16 "
      "--largest-only --max-variants 2",
      folder.path());
  CHECK_HAS(read_file(folder / "sweep/CMakeCache.txt"),
            (installation() / "share/tunedb/bench_variants").string());
  CHECK(rows({"-C", folder / "sweep", "status"}).column("outcome") == Words{"ok", "ok", "ok"});
}

TEST_CASE("gpu-check fails when variants do") {
  const TemporaryDirectory folder;
  fs::create_directory(folder / "scripts");
  fs::copy(source_folder() / "scripts/gpu-check", folder / "scripts");
  fs::create_directory_symlink(installation() / "bin", folder / "bin");
  write_file(folder / "launcher",
             "#!/bin/sh\ncase $* in *.variant*) echo 'error: no variant'; exit 1 ;; esac\nexec \"$@\"\n");
  fs::permissions(folder / "launcher", fs::perms::owner_all);
  const Exit exit =
      run_process({.arguments = {folder / "scripts/gpu-check", "--rehearse"},
                   .directory = folder.path(),
                   .environment = {"CMAKE_CXX_COMPILER_LAUNCHER=" + (folder / "launcher").string(),
                                   "TUNEDB_LOCK_DIR=" + folder.path().string()}});
  CHECK(exit.code == 1);
  CHECK_HAS(exit.log, "build_failed");
  CHECK_HAS(exit.log, "FAILED: those variants do not work");
}

TEST_CASE("the man page, the completion and the manual say what --help does") {
  const Exit groff = run_process({.arguments = {"groff", "-man", "-Tascii", "-P-cbou", "-ww",
                                                installation() / "share/man/man1/tunedb.1"},
                                  .keep_stdout = true});
  CHECK(groff.log == "");
  CHECK_HAS(groff.output, "--retry-failed");
  CHECK_HAS(succeed({"run", "--help"}).out, "--retry-failed");
  const auto completed = [](const std::string& words) {
    return in_shell("source share/bash-completion/completions/tunedb; COMP_WORDS=(" + words +
                        "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _tunedb || true; echo \"${COMPREPLY[*]}\"",
                    installation());
  };
  CHECK(completed("tunedb -C x ana") == "analyze\n");
  CHECK(completed("tunedb run --retr") == "--retry-failed\n");
  CHECK(completed("tunedb best --emit h") == "header\n");
  const std::string place = "tunedb -C " + shell_quote(swept().build.string());
  CHECK(completed(place + " run -R sim.t") == "sim.tile\n");
  CHECK(completed(place + " verify --variant ipt_6") == "ipt_6.tpb_128 ipt_6.tpb_256\n");
  CHECK(completed("tunedb submit --shards 2 s") == "search\n");
  CHECK_MESSAGE((succeed({"manual"}).out == read_file(source_folder() / "docs/commands.md")),
                "run: tunedb manual > docs/commands.md");
}

}  // namespace tunedb::test
