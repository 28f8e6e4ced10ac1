#include <set>

#include "driver/search/allowed.hpp"
#include "driver/search/domain.hpp"
#include "driver/targets/cmake/registry.hpp"
#include "support/program.hpp"

namespace tunedb::test {

TEST_CASE("labels hold negative values, digits and underscores") {
  const Space space = Space::parse("A|bif=-8:8:4,B|l2w=0:100:100,C|items_per=1:2:1");
  CHECK(space.label({-8, 100, 2}) == "bif_-8.l2w_100.items_per_2");
  CHECK(space.variant("items_per_2.bif_-8.l2w_100") == Variant{-8, 100, 2});
  CHECK_FALSE(space.variant("bif_-8.l2w_100"));
  CHECK(space.exact_size() == "20");
}

TEST_CASE("a space beyond 2^64 is counted and drawn from") {
  const Space space = Space::parse("A|a=1:10000000:1,B|b=1:10000000:1,C|c=1:30000000:1");
  CHECK(space.exact_size() == "3000000000000000000000");
  Shuffle order(Domain::of(space), 0);
  std::set<Variant> drawn;
  for (int i = 0; i < 100; ++i) drawn.insert(*order.next());
  CHECK(drawn.size() == 100);
}

TEST_CASE("shards take each allowed variant once, and evenly") {
  const Domain domain = allowed_variants(Space::parse("A|a=1:13:1,B|b=1:7:1"), {"b <= a"});
  REQUIRE(count_variants(domain) == 70);
  std::multiset<Variant> all;
  for (uint64_t index = 0; index < 3; ++index) {
    const size_t before = all.size();
    for (Shuffle order(domain, 5, {index, 3}); const auto variant = order.next();) all.insert(*variant);
    CHECK(all.size() - before == (index == 0 ? 24 : 23));
  }
  CHECK(std::set(all.begin(), all.end()).size() == 70);
  CHECK(Shuffle(domain, 5).next() != Shuffle(domain, 6).next());
}

TEST_CASE("conditions read the spellings of C, Python and SQL") {
  const Space space = Space::parse("TUNE_ITEMS|ipt=1:9:1,B|tpb=1:999:1");
  const auto holds = [&](const char* text) { return parse_condition(text, space)({6, 256}); };
  for (const char* text :
       {"ipt * tpb <= 1536 and ipt > 5", "ipt == 1 || tpb = 256", "ipt <> 1 AND NOT tpb < 9", "!(ipt == 1)",
        "tpb & (tpb - 1) == 0", "ipt / 4 == 1", "ipt / 4.0 == 1.5", "1 << 3 > ipt", "ipt in (2, 6)",
        "TUNE_ITEMS % 4 == 2", "-ipt + 2 * 3 == 0", "ipt - 2 - 1 == 3", "ipt == 6 or 1 / 0 == 1"}) {
    CHECK_MESSAGE(holds(text), std::string(text));
  }
  for (const char* text :
       {"ipt == 1 || tpb == 1", "ipt > 5 && tpb < 9", "not ipt == 6", "ipt / 0 != 1", "ipt in [1]"}) {
    CHECK_MESSAGE(!holds(text), std::string(text));
  }
  for (const char* text : {"1 < ipt < 5", "ipt", "ipt * 2", "ipt <", "(ipt < 3", "ipt *** 2 < 9",
                           "2 ^ ipt < 9", "ipt < 3;", "", "ipt < '3'"}) {
    CHECK_THROWS_AS_MESSAGE(holds(text), UsageError, std::string(text));
  }
  CHECK_THROWS_WITH(holds("itp < 3"), doctest::Contains("the nearest of ipt, tpb is ipt"));
}

TEST_CASE("a registry reads the same after an editor or a spreadsheet") {
  const TemporaryDirectory folder;
  for (const char* text :
       {"ctk_version,13\ncccl_revision,v1\na.b,X|x=1:2:1,Y|y=0:4:2\nplain\n",
        "\xef\xbb\xbf"
        "ctk_version,13,\r\ncub_revision,v1,\r\n\r\n\"a.b\", X|x=1:2:1 ,Y|y=0:4:2\r\nplain,,"}) {
    write_file(folder / "cccl_meta_bench.csv", text);
    const Registry registry(folder.path());
    CHECK(registry.toolkit + registry.revision == "13v1");
    CHECK(registry.benchmarks() == Words{"a.b", "plain"});
    CHECK(registry.space("a.b").text() == "X|x=1:2:1,Y|y=0:4:2");
  }
}

TEST_CASE("a malformed range spoils only its own benchmark") {
  const TemporaryDirectory folder;
  for (const char* range :
       {"X|x=1:2", "X|x=1:2:0", "X|x=3:2:1", "x=1:2:1", "X|x=a:b:c", "X|x=1:2:1,Y|x=1:2:1"}) {
    write_file(folder / "cccl_meta_bench.csv",
               fmt::format("ctk_version,13\ncccl_revision,v1\ngood\nbad,{}\n", range));
    const Registry registry(folder.path());
    CHECK(registry.space("good").parameters.empty());
    CHECK_THROWS_WITH(registry.space("bad"), doctest::Contains("cccl_meta_bench.csv:4: bad has a bad range"));
  }
}

TEST_CASE("-P0 is CCCL's short list") {
  for (const char* name : {"cub.bench.radix_sort.pairs", "cub.bench.select.unique", "thrust.bench.sort.keys"})
    CHECK(is_p0_benchmark(name));
  for (const char* name :
       {"cub.bench.histogram.even", "cub.bench.reduce.sum2", "thrust.segmented_sort", "x.scan.P2"})
    CHECK_FALSE(is_p0_benchmark(name));
}

}  // namespace tunedb::test
