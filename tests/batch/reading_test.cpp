// Reading sources and compilers' messages, without compiling.
#include "driver/targets/cmake/batch/batch_errors.hpp"
#include "driver/targets/cmake/source_text.hpp"
#include "support/program.hpp"

namespace tunedb::test {

TEST_CASE("comments, strings and continuations hide no directive and invent none") {
  const std::vector<SourceLine> lines = source_lines(
      "/* a\n#include <no> */ # define A \\\r\n 1'000 // it's\n"
      "auto text = R\"x(\n#include <no>)\" )x\", other = \"//\"; int b;\n#error don't\n#include <a/b.h>");
  REQUIRE(lines.size() == 4);
  CHECK(lines[0].tokens == Words{"#", "define", "A", "1'000"});
  CHECK(lines[1].tokens.back() == ";");
  CHECK_FALSE(lines[1].is_directive());
  CHECK(lines[3].directive() == "include");
  CHECK(lines[3].number == 7);
}

TEST_CASE("namespaces and free functions are found by their braces") {
  Declarations found;
  for (const SourceLine& line : source_lines(
           "namespace a::b { namespace { namespace hidden { int f(int x) { g(x); } } } }\nnamespace c = a;\n"
           "struct S { void member(); };\nMACRO(x).set_name(\"y\");\nauto v = h(1);\ntemplate <class T> T* "
           "k(T);\n"))
    found.add(line);
  CHECK(found.namespaces == std::set<std::string>{"a", "a::b"});
  CHECK(found.functions == std::set<std::string>{"f", "k"});
}

TEST_CASE("an error is laid on the one member that its own lines name") {
  const std::vector<MemberMacros> members = {
      {{"T", "128"}, {"V", "1"}}, {{"T", "256"}, {"V", "3"}}, {{"T", "512"}, {"V", "3"}}};
  const auto blamed = [&](std::string_view log) {
    std::vector<size_t> places;
    for (const auto& [place, text] : batch_errors_in(log, members).by_member) places.push_back(place);
    return places;
  };
  using Places = std::vector<size_t>;
  CHECK(blamed("/l.h: In instantiation of 'T<1>':\ntunedb_v1_/k.cpp:3:1:   required from here\n/l.h:2:3: "
               "error: no\n"
               "/l.h:4:3: error: again\n/l.h: In instantiation of 'T<2>':\ntunedb_v2_/k.cpp:3:1:   required "
               "from here\n"
               "/l.h:2:3: warning: hm\n") == Places{1});
  CHECK(blamed("/l.h(2): error: static assertion failed\n   instantiation of f<tunedb_v0_::T> at line 3 of "
               "tunedb_v2_/k.cu\n\n"
               "tunedb_v0_/k.cu(9): warning #177-D: unused\n") == Places{2});
  CHECK(
      blamed("/l.h:1:1: error: ambiguous\ntunedb_v0_/k.cpp:1:1: note: one\ntunedb_v1_/k.cpp:1:1: note: two\n")
          .empty());
  CHECK(blamed("ptxas error   : Entry function '_Z1kIN10tunedb_v1_1PEEvv' uses too much shared data\n") ==
        Places{1});

  const BatchErrors untagged = batch_errors_in(
      "ptxas error   : Entry function '_Z1kILi512ELi8EEvv' uses too much shared data\n", members);
  CHECK(untagged.by_member.empty());
  CHECK(untagged.suspects == std::set<size_t>{2});
}

}  // namespace tunedb::test
