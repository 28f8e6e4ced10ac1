#include "driver/targets/command/manifest.hpp"
#include "driver/targets/command/shell_line.hpp"
#include "programs/project.hpp"
#include "util/error.hpp"

// The programs here print simulated times.
namespace tunedb::test {
namespace {

std::string manifest_with(const std::string& keys) {
  return "[[benchmark]]\nname = \"demo\"\nmetrics.time = { regex = 'took (\\S+) ms', unit = \"ms\" }\n" +
         keys;
}

std::string refusal_of_manifest(const std::string& text) {
  try {
    parse_manifest(text, "tunedb.toml");
  } catch (const Error& error) {
    return error.what();
  }
  return "it was accepted";
}

}  // namespace

TEST_CASE("a manifest's variants share builds, are scored, verified and resumed") {
  const Project project("tunedb.toml", manifest_with(R"(
build = "echo {tile} >>builds.log; echo {tile} >{out}/tile"
run = "echo took $(( $(cat {out}/tile) * {size} / {threads} )) ms; echo error 0.{threads}"
parameters = { tile = [8, 2, 4], threads = "1:2:1" }
where = "tile * threads <= 8"
axes = { size = [1, 10] }
metrics.error = { regex = '^error (\S+)$' }
)"));
  CHECK(project.rows({"list"}).only().at("variants") == "5");
  project.ok({"run"});
  CHECK(sorted(project.lines("builds.log")) == Words{"2", "4", "8"});
  const JsonRows best = project.rows({"show"}).where("variant", "tile_2.threads_2");
  CHECK(best.where("axes.size", "10").only().number("median") == doctest::Approx(0.01));
  CHECK(best.front().number("metrics.error") == doctest::Approx(0.2));
  project.ok({"run"});
  CHECK(project.lines("builds.log").size() == 3);

  project.ok({"verify"});
  const JsonRow winner = project.rows({"best"}).only();
  CHECK(winner.at("variant") == "tile_2.threads_2");
  CHECK(winner.number("score") == doctest::Approx(8));
}

TEST_CASE("a value reaches a command as one word, in and out of quotes") {
  const TemporaryDirectory folder;
  for (const std::string value :
       {"a  b", "it's", "\"$(touch made)\"", "`touch made`", "*", "", "a\\", "x\ny", "{w}"}) {
    for (const char* line : {"printf '<%s>' {v}", "printf '<%s>' \"{v}\"", "printf '<%s>' '{v}'",
                             "printf %s \"$(printf '<%s>' {v})\"", "# It's a comment.\nprintf '<%s>' {v}"}) {
      const std::string filled = fill_placeholders(line, {{"v", value}, {"w", "other"}});
      CHECK(output_of({"sh", "-c", filled}, folder.path()) == '<' + value + '>');
    }
  }
  CHECK(fs::is_empty(folder.path()));
  CHECK(fill_placeholders("awk '{ print {n} }' ${n} {m}", {{"n", 3}}) == "awk '{ print 3 }' ${n} {m}");
}

TEST_CASE("a variant that fails to build, crashes, hangs or fails its check fails alone") {
  const Project project("tunedb.toml", manifest_with(R"(
build = "test {kind} != broken || { echo 'a.c:1: error: no such tile'; exit 1; }; echo {kind} >{out}/kind"
run = """case {kind} in crash) kill -SEGV $$;; hang) sleep 100;; mute) echo all done; exit;; esac
echo took 2 ms"""
check = "! grep wrong {out}/kind"
parameters = { kind = ["good", "broken", "crash", "hang", "mute", "wrong"] }
)"));
  project.ok({"run", "--run-timeout", "3"});
  const JsonRows trials = project.trials();
  const auto check = [&](const char* variant, const char* outcome, const char* cause) {
    const JsonRow trial = trials.where("variant", variant).only();
    CHECK(trial.at("outcome") == outcome);
    CHECK_HAS(trial.at("message"), cause);
  };
  check("base", "ok", "");
  check("kind_broken", "build_failed", "no such tile");
  check("kind_crash", "run_failed", "signal 11");
  check("kind_hang", "run_timeout", "no end");
  check("kind_mute", "run_failed", "matches nothing in the output 'all done'");
  check("kind_wrong", "run_failed", "its check failed");
}

TEST_CASE("one variant's output cannot pass the check of another that shares its build") {
  const Project project("tunedb.toml", manifest_with(R"(
build = "true"
run = "test {writes} = 0 || touch {out}/image; echo took 1 ms"
check = "test -e {out}/image"
parameters = { writes = [1, 0] }
)"));
  project.ok({"run"});
  CHECK(project.trials().where("variant", "writes_0").only().at("outcome") == "run_failed");
}

TEST_CASE("a time whose name or unit is mistaken does not pass in silence") {
  const std::string start = "[[benchmark]]\nname = 'demo'\nrun = 'echo took 970'\n";
  CHECK_HAS(refusal_of_manifest(start + "metrics.Time.regex = 'took (.*)'"), "in lower case");
  const Ran ran = Project("tunedb.toml", start + "metrics.time.regex = 'took (.*)'").ok({"run"});
  CHECK_HAS(ran.err, "give metrics.time a unit");
}

TEST_CASE("a misspelt placeholder is pointed out, and the shell's and awk's braces are not") {
  const auto warnings_for = [](const std::string& run) {
    const std::string keys =
        "parameters = { tile = [1, 2], n = [3] }\nrun = \"echo {tile} {n} " + run + "\"\n";
    return Project("tunedb.toml", manifest_with(keys)).ok({"list"}).err;
  };
  CHECK_HAS(warnings_for("{tiel}"), "tunedb.toml:5: {tiel} is no parameter or axis");
  CHECK_HAS(warnings_for("{nn}"), "the nearest is {n}");
  CHECK_HAS(warnings_for("{OUT}"), "the nearest is {out}");
  CHECK(warnings_for("${tiel} {out} | awk '{print}'").empty());
}

TEST_CASE("verify takes the leaders of the goal that it is given") {
  const Project project("tunedb.toml", manifest_with(R"(
run = "echo error $((9 - {ms})) took {ms} ms"
parameters = { ms = [4, 1, 3, 8] }
metrics.error.regex = 'error (\S+)'
)"));
  project.ok({"run"});
  const auto verified = [&](const Words& goal) {
    return project.rows(Words{"verify", "--top", "1"} + goal).only();
  };
  CHECK(verified({}).at("variant") == "ms_1");
  CHECK(verified({"--require", "error < 7"}).at("variant") == "ms_3");
  const JsonRow by_error = verified({"--objective", "error"});
  CHECK(by_error.at("variant") == "ms_8");
  CHECK(by_error.at("status") == "FAST");
}

TEST_CASE("without a regex the process is timed") {
  const Project project("tunedb.toml", "[[benchmark]]\nname = 'nap'\nrun = 'sleep 0.05'\n");
  project.ok({"run"});
  CHECK(project.rows({"show"}).only().number("median") >= 0.05);
}

TEST_CASE("an edit of a source or of base starts a revision, and a wider space does not") {
  const auto manifest = [](const char* values) {
    return manifest_with(
        fmt::format("sources = ['**/*.txt']\nrun = 'echo took {{x}} ms'\nparameters.x = {}", values));
  };
  const Project project("tunedb.toml", manifest("[1, 2]"));
  fs::create_directories(project.path() / "a/b");
  project.write("a/b/input.txt", "1");
  const auto revisions_after_run = [&] {
    project.ok({"run"});
    return count_distinct(project.rows({"show"}).column("revision"));
  };
  CHECK(revisions_after_run() == 1);
  project.write("tunedb.toml", manifest("[1, 2, 3]"));
  CHECK(revisions_after_run() == 1);
  CHECK(project.trials().size() == 3);
  project.write("a/b/input.txt", "2");
  CHECK(revisions_after_run() == 2);
  project.write("tunedb.toml", manifest("[3, 2, 1]"));
  CHECK(revisions_after_run() == 3);
}

TEST_CASE("an axis that the build names is a workload") {
  const Project project("tunedb.toml", manifest_with(R"(
build = "echo $(( {n} * {x} )) >{out}/time"
run = "echo took $(cat {out}/time) ms"
parameters.x = [2, 1]
axes.n = [3, 5]
)"));
  project.ok({"run"});
  const JsonRows shown = project.rows({"show"}).where("axes.n{ct}", "5");
  CHECK(shown.where("variant", "base").only().number("median") == doctest::Approx(0.010));
  CHECK(shown.where("variant", "x_1").only().number("median") == doctest::Approx(0.005));
}

TEST_CASE("builds in the manifest's folder never give a variant another's program") {
  const std::string make = "printf '#!/bin/sh\\\\necho took {x} ms' >program; chmod +x program; sleep 0.1";
  const auto project_with = [](const std::string& build, const char* run) {
    return manifest_with(fmt::format("build = \"{}\"\nrun = '{}'\nparameters.x = [1, 2, 3, 4]", build, run));
  };
  const Project copied("tunedb.toml", project_with(make + "; cp program {out}", "{out}/program"));
  CHECK_HAS(copied.ok({"run", "-j", "4", "--batch", "1"}).err, "one at a time");
  for (const int x : {2, 3, 4}) {
    CHECK(copied.rows({"show"}).where("variant", fmt::format("x_{}", x)).only().number("median") ==
          doctest::Approx(1e-3 * x));
  }
  check_refused(Project("tunedb.toml", project_with(make, "./program")).run({"run"}), 1,
                {"program", "{out}"});
  const Project stale("tunedb.toml",
                      project_with(": {x}; echo same >{out}/file", "cat {out}/file; echo took 1 ms"));
  check_refused(stale.run({"run"}), 1, {"-B"});
}

TEST_CASE("a benchmark for a GPU sees one card, and uses each that is chosen, even without CUDA's driver") {
  const Project project("tunedb.toml", manifest_with(R"(
device = "gpu"
run = "echo $CUDA_VISIBLE_DEVICES >>cards.log; sleep 0.02; echo took {x} ms"
parameters.x = "1:12:1"
)"));
  CHECK_HAS(project.ok({"run", "--devices", "all"}, {"CUDA_VISIBLE_DEVICES=62,61"}).err, "CCCL_BENCH_GPU");
  const Words seen = project.lines("cards.log");
  CHECK(std::set(seen.begin(), seen.end()) == std::set<std::string>{"61", "62"});
  CHECK(project.rows({"show"}).where("variant", "x_12").only().at("device") == "GPU");
}

TEST_CASE("a mistake in a manifest gets its line, its cause and the nearest key") {
  const std::string start = "[[benchmark]]\nname = 'a'\nrun = 'x {t}'\n";
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"biuld = 'x'", "no key 'biuld' in a benchmark; the nearest is 'build'"},
           {"device = 'GPU'", "the nearest is 'gpu'"},
           {"parameters = { t = [] }", "parameters.t: it has no values"},
           {"parameters = { t = [[1]] }", "a value must be"},
           {"parameters = { t = '8:1:1' }", "it ends before it starts"},
           {"base = { t = 1 }", "not a parameter"},
           {"where = ['t < 2']", "t"},
           {"metrics.time = { regex = 'took' }", "no group"},
           {"metrics.time = { regex = '(' }", "bad regular expression"},
           {"metrics.time = { regx = '(1)' }", "the nearest is 'regex'"},
           {"metrics.time = { regex = '(1)', unit = 'msec' }", "the nearest is 'ms'"},
           {"check = \"unfinished", "mend the TOML"}}) {
    const std::string refusal = refusal_of_manifest(start + line);
    CHECK_HAS(refusal, "tunedb.toml:4: ");
    CHECK_HAS(refusal, message);
  }
  CHECK_HAS(refusal_of_manifest("[benchmark]\nname = 'a'"), "two brackets");
  CHECK_HAS(refusal_of_manifest("[[benchmark]]\nname = 'a'"), "has no run");
  CHECK_HAS(refusal_of_manifest(start + start), "tunedb.toml:5: two benchmarks");
}

}  // namespace tunedb::test
