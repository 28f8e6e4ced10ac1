#include "model/tuning_comments.hpp"

#include "driver/targets/cmake/registry.hpp"
#include "support/standin.hpp"

namespace tunedb::test {

TEST_CASE("a tuning comment is read in every style of comment") {
  for (const std::string source : {"// %RANGE% TUNE_A a 8:32:8\n// %WHERE% a in (8, 16)\n",
                                   "\xef\xbb\xbf// %RANGE% TUNE_A a 8:32:8\r\n//%WHERE% a in (8, 16)",
                                   "/// %WHERE% a in (8, 16)\r\t//!\t%RANGE%\tTUNE_A  a\t8:32:8 // items\r",
                                   "/* %RANGE% TUNE_A a 8:32:8 */\n/** %WHERE% a in (8, 16) **/\n"}) {
    CAPTURE(source);
    const Space space = read_tuning_comments(source);
    CHECK(space.text() == "TUNE_A|a=8:32:8");
    CHECK(space.conditions == Words{"a in (8, 16)"});
    CHECK(strip_tuning_comments(source).empty());
  }
  const std::string block = "/* %RANGE% A a 1:2:1\n * %RANGE% B b float,int\n   %WHERE% a > 1 */\nint x;\n";
  CHECK(read_tuning_comments(block).text() == "A|a=1:2:1,B|b=float,int");
  CHECK(read_tuning_comments(block).conditions == Words{"a > 1"});
  CHECK(strip_tuning_comments(block) == "/*\n*/\nint x;\n");
}

TEST_CASE("prose, code and CCCL's disabled ranges are no tuning comments") {
  const std::string source =
      "// %//RANGE//% TUNE_A a 1:2:1\n// %//WHERE//% a > 1\n// Each %RANGE% declares a parameter.\n"
      "int rest = x % range % 2;  // 5% where it matters\n  % range % 3;\n";
  CHECK(read_tuning_comments(source) == Space{});
  CHECK(strip_tuning_comments(source) == source);
}

TEST_CASE("what only looks like a tuning comment is refused") {
  const std::map<std::string, std::string> causes = {
      {"int range;  // %RANGE% A a 1:2:1", "a line of its own"},
      {"/* %RANGE% A a 1:2:1 */ int x;", "a line of its own"},
      {"// // %RANGE% A a 1:2:1", "%//RANGE//%"},
      {"// tune: %RANGE% A a 1:2:1", "a line of its own"},
      {"//\xc2\xa0%RANGE% A a 1:2:1", "a line of its own"},
      {"// %range% A a 1:2:1", "%RANGE%"},
      {"// %RANGE A a 1:2:1", "%RANGE%"},
      {"// % WHERE % 1 > 2", "%WHERE%"},
      {"// %RANGE%", "first:last:step"},
      {"// %RANGE% A 1:2:1", "first:last:step"},
      {"// %RANGE% A a 7;24;1", "three numbers"},
      {"// %RANGE% A a 7:24:0", "step must be positive"},
      {"// %RANGE% A a 24:7:1", "ends before it starts"},
      {"// %RANGE% A a 1:2:1\n// %RANGE% B a 1:2:1", "used twice"},
      {"// %RANGE% A ipt 1:2:1\n// %WHERE% itp > 1", "itp"},
      {"// %WHERE%", "malformed '// %WHERE%'"}};
  for (const auto& entry : causes) {
    CAPTURE(entry.first);
    CHECK_THROWS_WITH(read_tuning_comments(entry.first), doctest::Contains(entry.second.c_str()));
  }
}

TEST_CASE("CMake hands the comments over, and a malformed one spoils only its benchmark") {
  const Standin standin;
  write_file(
      standin.sources / "odd.c",
      "\xef\xbb\xbf/// %RANGE% TUNE_SHIFT a 8:32:8\r\nint b[1 % 2; // \\\r\n/* %WHERE% a in (8, 16) */\r\n");
  standin.edit("tile.c", "%RANGE% TUNE_ITEMS", "%range% TUNE_ITEMS");
  CHECK(standin.rows({"list", "-R", "sim.odd"}).only().at("variants") == "2");
  check_refused(standin.run({"list", "-R", "sim.tile"}), 1, {"tile.c: malformed '// %range% TUNE_ITEMS"});

  const fs::path registry = standin.build / "cccl_meta_bench.csv";
  write_file(registry,
             replace_all(read_file(registry), "sim.odd,TUNE_SHIFT|a=8:32:8", "sim.odd,TUNE_SHIFT|a=8:8:8"));
  const Space edited = Registry(standin.build).space("sim.odd");
  CHECK(edited.text() == "TUNE_SHIFT|a=8:8:8");
  CHECK(edited.conditions == Words{"a in (8, 16)"});
}

}  // namespace tunedb::test
