#include "driver/engine/plan.hpp"
#include "driver/targets/cmake/recipe.hpp"
#include "driver/targets/nvbench/state_arguments.hpp"
#include "support/program.hpp"

namespace tunedb::test {
namespace {

const std::vector<Subbench> sorting = {{"base",
                                        {{"KeyT{ct}", AxisKind::type, false, {{"I16"}, {"I32"}}},
                                         {"Elements{io}", AxisKind::integer, true, {{"16"}, {"28"}}},
                                         {"Entropy", AxisKind::string, false, {{"1.000"}, {"0.201"}}}},
                                        true}};

std::string arguments_for(const Words& axes, bool p0 = false) {
  const auto workloads =
      plan_workloads("cub.bench.merge_sort.pairs", sorting, {Selection::parse("", {}, axes), false, p0});
  return join(state_arguments(sorting, workloads.at(0).states), " ");
}

}  // namespace

TEST_CASE("states are asked for in NVBench's own spelling") {
  CHECK(arguments_for({}) == "-b base -a KeyT{ct}=I16");
  CHECK(arguments_for({"Elements=65536", "Entropy=1"}) ==
        "-b base -a KeyT{ct}=I16 -a Elements{io}[pow2]=16 -a Entropy=1.000");
  CHECK(arguments_for({"KeyT=I32", "Elements=[1000,65536]"}) ==
        "-b base -a KeyT{ct}=I32 -a Elements{io}=1000 -b base -a KeyT{ct}=I32 -a Elements{io}[pow2]=16");
  CHECK(arguments_for({}, true) == "-b base -a KeyT{ct}=I32 -a Entropy=1.000");
}

TEST_CASE("states that form no box take several -b") {
  std::vector<State> states = plan_workloads("b", sorting, {}).at(0).states;
  states.pop_back();
  CHECK(join(state_arguments(sorting, states), " ") ==
        "-b base -a KeyT{ct}=I16 -a Elements{io}[pow2]=16 -b base -a KeyT{ct}=I16 -a Elements{io}[pow2]=28 "
        "-a Entropy=1.000");
}

TEST_CASE("a recipe is given its own header and outputs, and shares its libraries") {
  const Recipe recipe("t.variant",
                      "cc -o L/lib.dir/l.o -c l.c\n"
                      "ccache nvcc -I/src -O3 -include/b/t.variant.h -MT C/t.variant.dir/a.o -MF "
                      "C/t.variant.dir/a.o.d -c /src/a.cu -o C/t.variant.dir/a.o\n"
                      ": && c++ C/t.variant.dir/a.o -Wl,--dependency-file=C/t.variant.dir/link.d -o "
                      "bin/t.variant L/lib.a && :\n");
  CHECK(recipe.reads_header());
  CHECK(recipe.prerequisites() == Words{"cc -o L/lib.dir/l.o -c l.c"});
  CHECK(recipe.flags() == "nvcc -O3 -includet.variant.h -c a.cu");
  CHECK(recipe.script("/b", "/p") ==
        "(ccache nvcc -I/src -O3 -include/p/t.variant.h -MT /p/0-a.o -MF /p/0-a.o.d -c /src/a.cu -o "
        "/p/0-a.o) && "
        "(: && c++ /p/0-a.o -Wl,--dependency-file=/p/2-link.d -o /p/t.variant L/lib.a && :)");
  CHECK(Recipe("t.variant", "nvcc -x cu -dc a.cu -o C/t.variant.dir/a.o").compiles().at(0).source == "a.cu");
  CHECK_FALSE(Recipe("t.variant", "c++ @C/t.variant.rsp -o bin/t.variant").is_separable());
}

}  // namespace tunedb::test
