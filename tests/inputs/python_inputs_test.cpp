// What the results of a Python benchmark belong to. Its times are simulated.
#include "history/repository.hpp"
#include "inputs/observed_project.hpp"

namespace tunedb::test {
namespace {

const Words in_python_file = {"-f", "bench.py"};

// A benchmark whose launch returns `time`, an expression of `x`.
std::string python_file(const std::string& top, const std::string& time,
                        const std::string& values = "[1, 2, 3]") {
  return fmt::format(R"(import os, subprocess, tunedb
{}
@tunedb.benchmark(parameters={{"x": {}}})
def demo(x):
    print("x", file=open("runs.log", "a"))
    return lambda: {{"time": {}}}
)",
                     top, values, time);
}

}  // namespace

TEST_CASE("a file that Python reads is an input, whenever and however it is read") {
  const ObservedProject project;
  std::string text;
  SUBCASE("at the top") { text = python_file("BEST = int(open('3.txt').read())", "1 if x == BEST else 2"); }
  SUBCASE("by one variant's launch") {
    text = python_file("", "1 if x == int(open(f'{x}.txt').read()) else 2");
  }
  SUBCASE("by one variant's child process") {
    text = python_file("", "1 if x == int(subprocess.check_output(['cat', f'{x}.txt'])) else 2");
  }
  project.write("bench.py", text);
  for (const char* name : {"1.txt", "2.txt", "3.txt"}) project.write(name, "0");
  project.sweep(in_python_file);
  project.sweep(in_python_file);
  CHECK_FALSE(project.has_run());
  project.write("3.txt", "3");
  CHECK_HAS(project.sweep(in_python_file), "3.txt has changed");
  CHECK(project.winner() == "x_3");
}

TEST_CASE("a module is an input although its bytecode is cached, and a comment or a wider space is none") {
  const ObservedProject project;
  project.write("kernels.py", "BEST = 2\n");
  output_of({"/usr/bin/python3", "-m", "compileall", "kernels.py"}, project.path());
  const std::string time = "1 if x == kernels.BEST else 2";
  project.write("bench.py", python_file("import kernels", time));
  project.sweep(in_python_file);
  project.write("bench.py", python_file("import kernels  # A comment.", time, "[1, 2, 3, 4]"));
  const std::string messages = project.sweep(in_python_file);
  CHECK_HAS(messages, "1 new");
  CHECK_FALSE(contains(messages, "changed"));
  project.write("kernels.py", "BEST = 3  # Longer.\n");
  CHECK_HAS(project.sweep(in_python_file), "kernels.py has changed, so");
  CHECK(project.winner() == "x_3");
}

TEST_CASE("a Python worker is not traced while it takes samples") {
  const ObservedProject project;
  project.write("bench.py", python_file(R"(
def is_watched():
    return not {"TracerPid:\t0\n"} <= set(open("/proc/self/status")))",
                                        "1000 if is_watched() else x"));
  project.sweep(in_python_file);
  for (const JsonRow& row : project.rows({"show"})) CHECK(row.number("median") < 4);
}

TEST_CASE("code that tunedb emitted causes a spot check, and no revision") {
  const ObservedProject project;
  std::string top;
  Words emit;
  std::string file;
  SUBCASE("a module") {
    top = "import table";
    emit = {"dispatch", "--emit", "python"};
    file = "table.py";
  }
  SUBCASE("JSON") {
    top = "open('table.json').read()";
    emit = {"dispatch", "--emit", "json"};
    file = "table.json";
  }
  SUBCASE("a header") {
    top = "open('winner.h').read()";
    emit = {"best", "--emit", "header"};
    file = "winner.h";
  }
  project.write(file, "");
  project.write("bench.py", python_file(top, "1 / x"));
  for (int round = 0; round < 3; ++round) {
    project.sweep(in_python_file);
    project.write(file, project.ok(emit).out + std::string(round, '\n'));
  }
  CHECK(project.revisions() == 2);
}

TEST_CASE("ab stops if both commits import the checkout's package") {
  const ObservedProject project;
  const TestRepository repository(project.path());
  fs::create_directory(project.path() / "src");
  project.write("bench.py", python_file("import kernels", "kernels.SECONDS"));
  for (const char* text : {"SECONDS = 1", "SECONDS = 2"}) {
    project.write("src/kernels.py", text);
    repository.commit(text);
  }
  const Words compare = Words{"ab", "HEAD~1", "HEAD", "--fail-on", "slow"} + in_python_file;
  check_refused(project.run(compare, {"PYTHONPATH=" + (project.path() / "src").string()}), 1,
                {"src/kernels.py"});
  CHECK(project.run(compare, {"PYTHONPATH=src"}).code == 3);
}

}  // namespace tunedb::test
