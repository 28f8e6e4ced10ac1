#include <fmt/core.h>

#include <algorithm>

#include "report/terminal_table.hpp"
#include "report/units.hpp"
#include "support/standin.hpp"
#include "util/shell.hpp"
#include "util/unicode.hpp"

namespace tunedb::test {
namespace {

std::string on_terminal_of(int columns, const Words& arguments) {
  const std::string line =
      fmt::format("stty cols {}; NO_COLOR=1 {}", columns, shell_command(Words{program()} + arguments));
  return replace_all(output_of({"script", "-qec", line, "/dev/null"}), "\r", "");
}

}  // namespace

TEST_CASE("a figure ends at its first uncertain digit") {
  CHECK(shown(79.374e-6, Style::time, 0.05) == "79 us");
  CHECK(shown(79.374e-6, Style::time, 0.004) == "79.4 us");
  CHECK(shown(1.2344e-3, Style::time, 0.5) == "1.2 ms");
  CHECK(shown(79.374e-6, Style::time) == "79.374 us");
  CHECK(shown(0.4321e-9, Style::time, 0.05) == "0.43 ns");
  CHECK(shown(1.056937, Style::score, 0.0015) == "1.057");
  CHECK(shown(1.056937, Style::score, 0.03) == "1.06");
  CHECK(shown(-0.0004, Style::change, 0.005) == "+0.0%");
  CHECK(shown_interval(0.1234, 0.4321) == "+12% to +43%");
}

TEST_CASE("a table fits a terminal of any width, and loses no cell") {
  const Words compare = {"compare", "base", "ipt_4.tpb_128", "-R", "sim.tile", "-b",
                         "even",    "--db", swept().database};
  const std::string whole = succeed(compare).out;
  CHECK(on_terminal_of(400, compare) == whole);
  for (const int columns : {40, 60, 80, 100}) {
    const std::string fitted = on_terminal_of(columns, compare);
    for (const std::string_view line : split(fitted, '\n')) {
      const bool is_prose = line.starts_with("## ") || line.starts_with("- ");
      CHECK_MESSAGE((is_prose || std::ssize(line) <= columns), line);
    }
    for (const std::string_view line : split(whole, '\n')) {
      if (!line.starts_with("| ipt")) continue;
      for (const std::string_view cell : split(line, '|')) CHECK_HAS(fitted, trim(cell));
    }
  }
}

TEST_CASE("long text is wrapped between characters, not bytes") {
  const GridColumn column{.heading = "Text", .texts = {"äääääääääääää b"}};
  CHECK(table_fitted_to({.columns = 8}, {column}) == "Text\n--------\nääääääää\näääää b\n");
}

TEST_CASE("a Chinese character takes two columns, and an accent none") {
  CHECK(width_on_terminal("行列 e\u0301\xff") == 7);
  const GridColumn column{.heading = "Text", .texts = {"矩阵乘法の速さ"}};
  CHECK(table_fitted_to({.columns = 7}, {column}) == "Text\n-------\n矩阵乘\n法の速\nさ\n");
  CHECK_HAS(table_fitted_to({.columns = 1}, {column}), "矩");
}

TEST_CASE("run keeps CCCL's lines for pipes and for CCCL's build directories, and else ranks") {
  const Standin standin;
  const Words run = {"-C", standin.build, "run", "-R", "sim.tile", "-a", "T=I8", "--max-variants", "1"};
  CHECK_HAS(succeed(run).out, "&&&& PERF");
  const std::string greeting = on_terminal_of(120, run);
  CHECK_HAS(greeting, "| Variant");
  CHECK_FALSE(contains(greeting, "&&&&"));
  CHECK_FALSE(contains(greeting, "ctk:"));
  // This file is what tells tunedb's own build directories from CCCL's.
  fs::remove(standin.build / "tunedb_comments.txt");
  CHECK_HAS(on_terminal_of(120, run), "&&&& RUNNING");
}

}  // namespace tunedb::test
