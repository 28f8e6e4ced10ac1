#include <csignal>

#include "driver/targets/command/shell_line.hpp"
#include "programs/project.hpp"

// The programs here print simulated times.
namespace tunedb::test {
namespace {

Exit script_run(const std::string& script) {
  return run_process({.arguments = shell_arguments(script), .keep_stdout = true});
}

// The command that starts tunedb with every signal ignored and blocked.
Command with_signals_off(Command command) {
  command.arguments.insert(command.arguments.begin(), {"env", "--ignore-signal", "--block-signal"});
  return command;
}

}  // namespace

TEST_CASE("a command that fails inside a pipe fails its script, wherever the pipe stands") {
  for (const std::string pipe : {"sh -c 'exit 7' | cat", "true | sh -c 'exit 7' | cat"}) {
    for (const char* script :
         {"{v}", "{v} && echo on", "{v}; echo on", "({v}) && echo on", "x=$({v}) && echo on",
          "for i in 1 2; do {v}; done", "f() { {v}; }; f", "trap 'true' EXIT; {v} # end"}) {
      CAPTURE(std::string(script));
      const Exit exit = script_run(replace_all(script, "{v}", pipe));
      CHECK(exit.code == 7);
      CHECK(exit.output.empty());
    }
  }
  CHECK(script_run("sh -c 'kill -SEGV $$' | cat").code == 128 + SIGSEGV);
  CHECK(script_run("trap 'echo tidy' EXIT; false | cat").output == "tidy\n");
}

TEST_CASE("otherwise a script with a pipe does what sh does") {
  for (const char* script :
       {"yes | head -n 1", "yes | head -n 1 && echo on", "set -eu; x=$(yes | cat | head -n 1); echo $x",
        "true | false; echo $?", "true | false", "echo a | cat; exit 3", "{ false || true; } | cat",
        "echo 'a\\nb' {a,b} $0 $# | cat", "f() { echo a | cat; return 4; }; f; echo $?"}) {
    CAPTURE(std::string(script));
    const Exit plain = run_process({.arguments = {"sh", "-c", script}, .keep_stdout = true});
    const Exit watched = script_run(script);
    CHECK(watched.code == plain.code);
    CHECK(watched.output == plain.output);
    CHECK(watched.log == plain.log);
  }
  for (const char* script : {"a || b", "grep 'a|b' \"c|d\" \\|", "a # b | c", "cat <<E\na | b\nE"})
    CHECK(shell_arguments(script) == Words{"sh", "-c", script});
}

TEST_CASE("a variant that dies in front of a pipe has failed") {
  const Project project("tunedb.toml", R"([[benchmark]]
name = "logged"
run = "sh -c 'echo took {x}; [ {x} != 1 ] || kill -SEGV $$' | tee last.log"
parameters = { x = [2, 1] }
metrics.time = { regex = 'took (\S+)' }
)");
  CHECK_FALSE(contains(project.ok({"run"}).out, "&&&&"));
  const JsonRow failed = project.trials().where("variant", "x_1").only();
  CHECK(failed.at("outcome") == "run_failed");
  CHECK_HAS(failed.at("message"), "139");
}

TEST_CASE("a value stays whole in a here-document") {
  const TemporaryDirectory folder;
  const std::vector<std::pair<std::string, std::string>> scripts_and_outputs = {
      {"cat <<E\n#define A {v} // it's \"{v}\"\n{v}\nE\nprintf %s {v}", "#define A @ // it's \"@\"\n@\n@"},
      {"cat <<'E' | cat\n$HOME `a` \\{v} ä€\\\n{v}\nE", "$HOME `a` \\@ ä€\\\n@\n"},
      {"cat <<-\"THE END\"; cat << E\n\t{v} $x\n\tTHE END\n$(printf %s {v})|\nE\n", "@ $x\n@|\n"},
      {"x=$(cat <<\\E\n({v}\nE\n); printf %s \"$x\" $((1 << 2)) {v}\n", "(@4@"}};
  for (const std::string value :
       {"8", "E", "unsigned  int", "it's", "$(touch made)", "a\\", "x\nE\ntouch made"}) {
    for (const auto& [script, output] : scripts_and_outputs) {
      CAPTURE(script);
      CHECK(output_of(shell_arguments(fill_placeholders(script, {{"v", value}})), folder.path()) ==
            replace_all(output, "@", value));
    }
  }
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("the signals that a parent ignores or blocks change nothing") {
  const Project project("tunedb.toml", R"([[benchmark]]
name = "demo"
run = "yes took {x} | head -n 3"
check = "[ {x} != 2 ] || kill -USR1 $$"
parameters = { x = [3, 2, 1] }
metrics.time = { regex = 'took (\S+)' }
)");
  CHECK(run_process(with_signals_off(tunedb_command({"-C", project.path(), "run"}))).succeeded());
  CHECK(project.trials().where("variant", "x_1").only().at("outcome") == "ok");
  CHECK_HAS(project.trials().where("variant", "x_2").only().at("message"), "signal 10");
}

}  // namespace tunedb::test
