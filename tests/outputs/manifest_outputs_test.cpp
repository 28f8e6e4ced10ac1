// The outputs of a manifest's commands. Times are simulated.
#include <cmath>

#include "driver/engine/output_comparison.hpp"
#include "programs/project.hpp"

namespace tunedb::test {
namespace {

// The variant x_2 is right and twice as fast as base, and x_1 would be faster still.
Project manifest_with(const std::string& run, const std::string& keys) {
  return {
      "tunedb.toml",
      fmt::format(
          "[[benchmark]]\nname = 'p'\nrun = \'\'\'{}; echo took {{x}}\'\'\'\n{}\nparameters.x = [4, 2, 1]\n"
          "metrics.time = {{ regex = 'took (\\S+)', unit = 'ms' }}\n",
          run, keys)};
}

template <class Number>
std::string bytes_of(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

}  // namespace

TEST_CASE("no planted variant of a manifest wins") {
  // The command, its further keys, how the winner is checked, and what the wrong variant is told.
  const std::vector<std::array<std::string, 4>> traps = {
      {"[ {x} = 1 ] || echo 42 >result", "check = 'grep -q 42 result'", "own", "did not write result"},
      {"seq $((9 - 4 / {x} / 4)) | dd of=y conv=notrunc status=none", "check = 'seq 9 | cmp - y'", "own",
       "its check failed"},
      {"[ {x} = 1 ] || echo 42 >result", "outputs = ['result']", "base", "did not write result"},
      {"[ {x} = 1 ] || echo 42 >{out}/y", "outputs = ['{out}/y']", "base", "it was not written"},
      {"echo sum $((7 + 1 / {x}))", "outputs = ['-']", "base", "in line 1 it has '8' for '7'"},
      {"echo 1.0000{x} $((1 / {x})).5", "outputs = '-'", "base", "it has '1.5' for '0.5'"},
      {"[ {x} = 1 ] || sort -o {out}/y {out}/y", "build = 'seq 3 -1 1 >{out}/y'\ncheck = 'sort -c {out}/y'",
       "own", "its check failed"},
      {"! sort -C y; [ {x} = 1 ] || sort -o y y", "prepare = 'seq 3 -1 1 >y'\noutputs = ['y']", "base",
       "'3' for '1'"},
      {"echo >>{out}/n; [ {x} = 1 -a $(wc -l <{out}/n) -gt 2 ] && echo 0 || echo 9", "outputs = ['-']",
       "base", "'0' for '9'"}};
  for (const auto& trap : traps) {
    CAPTURE(trap[0]);
    const Project project = manifest_with(trap[0], trap[1]);
    // An earlier run by hand has left the right result.
    project.write("y", "1\n2\n3\n4\n5\n6\n7\n8\n9\n");
    project.ok({"search"});
    const JsonRow winner = project.rows({"best"}).only();
    CHECK(winner.at("variant") == "x_2");
    CHECK(winner.at("checked") == trap[2]);
    CHECK_HAS(project.rows({"status"}).where("variant", "x_1").only().at("message"), trap[3]);
  }
}

TEST_CASE("an output that differs from run to run, or is empty, is reported as not checked") {
  for (const auto& [run, cause] :
       {std::pair("date +%N >{out}/y", "differs from run to run"), std::pair(": >{out}/y", "blank")}) {
    const Project project = manifest_with(run, "outputs = ['{out}/y']");
    project.ok({"search"});
    const JsonRow winner = project.rows({"best"}).only();
    CHECK(winner.at("variant") == "x_1");
    CHECK_HAS(winner.at("unchecked"), cause);
  }
}

TEST_CASE("a folder among the outputs is refused") {
  const Project project = manifest_with("mkdir -p results; echo 1 >results/y", "outputs = ['results']");
  check_refused(project.run({"search"}), 1, {"names the folder results; list the files in it"});
}

TEST_CASE("a result on the line of the time is compared") {
  const Project project("tunedb.toml", R"toml([[benchmark]]
name = "sum"
run = "echo start; echo sum=$((9 + {k} / 3)) took $((6 / {k})) ms"
parameters = { k = [1, 2, 3] }
outputs = ["-"]
metrics.time = { regex = 'took (\S+) ms', unit = "ms" }
)toml");
  CHECK_HAS(project.ok({"search"}).out, "k_2 wins");
}

TEST_CASE("prepare runs before every run, and is not timed") {
  const Project project("tunedb.toml",
                        "[[benchmark]]\nname = 'p'\nprepare = 'sleep 0.3; touch ready'\nrun = 'rm ready'\n");
  project.ok({"run"});
  CHECK(project.rows({"show"}).only().number("median") < 0.3);
}

TEST_CASE("floats in a file may differ by their type's tolerance, and integers may not") {
  const auto difference = [](const auto& a, const auto& b, std::optional<double> tolerance = {}) {
    return difference_from_base(bytes_of(a), bytes_of(b), OutputType::unstated, tolerance);
  };
  CHECK(difference(std::vector{1.1F, 0.F, -3.3F}, std::vector{1.1001F, 1e-5F, -3.3F}).empty());
  CHECK(difference(std::vector{1.1F, 0.F, -3.3F}, std::vector{1.1F, 0.1F, -3.3F}) ==
        "at element 1 it has 0.1 for 0");
  CHECK(difference(std::vector{1.1F, 0.F, -3.3F}, std::vector{1.1F, 0.1F, -3.3F}, 0.1).empty());
  CHECK(difference(std::vector{1.1F, 0.F}, std::vector{1.1F, NAN}) == "at element 1 it has nan for 0");
  CHECK(difference(std::vector{1 / 3., 0., std::sqrt(3.)}, std::vector{1 / 3. + 1e-12, 0., std::sqrt(3.)})
            .empty());
  CHECK_FALSE(
      difference(std::vector{1 / 3., 0., std::sqrt(3.)}, std::vector{1 / 3. + 1e-5, 0., std::sqrt(3.)})
          .empty());
  CHECK(difference(std::vector{1000., 5.}, std::vector{1001., 5.}) == "at element 0 it has 1001 for 1000");
  CHECK(difference(std::vector{1.1F, 2.2F, 3.3F, 9.9F}, std::vector{1.1F, 2.2001F, 3.3F, 9.9F}).empty());
  CHECK(difference(std::vector{-1e9F, 1.1F, -1e9F, 0.F}, std::vector{-1e9F, 0.F, -1e9F, 0.F}) ==
        "at element 1 it has 0 for 1.1");
  CHECK(difference(std::vector{100'000, 5}, std::vector{100'001, 5}) == "at byte 0 it has 161 for 160");
  CHECK(difference(std::vector{1, 5}, std::vector{1}) == "it has 4 bytes for 8");
}

}  // namespace tunedb::test
