#include "driver/search/recorded_space.hpp"

#include <doctest/doctest.h>

#include "util/error.hpp"

namespace tunedb {
namespace {

RecordedSpace read_csv(std::string_view text) {
  const TemporaryDirectory folder;
  write_file(folder / "space.csv", text);
  return RecordedSpace::read(folder / "space.csv");
}

TEST_CASE("recorded space: allows the recorded combinations and knows their results") {
  const auto space = read_csv("ipt,tpb,time_ms,compile_ms\n7,128,1.5,900\n7,256,,800\n-9,128,2,700\n");
  CHECK(space.domain.size() == 4);
  CHECK(space.domain.holds({7, 256}));
  CHECK_FALSE(space.domain.holds({-9, 256}));
  CHECK(space.at({7, 128}) == RecordedVariant{"ipt_7.tpb_128", 0.0015});
  CHECK(space.at({7, 256}) == RecordedVariant{"ipt_7.tpb_256", std::nullopt});
}

TEST_CASE("recorded space: ranks reals by value and words by spelling, and keeps both as written") {
  const auto space = read_csv("f,load,n,time_ms\n10.5,ldg,016,1\n9.50,ca,32.0,2\n");
  CHECK(space.at({1, 1, 16}).label == "f_10.5.load_ldg.n_016");
  CHECK(space.at({0, 0, 32}).label == "f_9.50.load_ca.n_32.0");
}

TEST_CASE("recorded space: reads files as people save them") {
  const auto plain = read_csv("a,b,time_ms\n1,0.5,1.25\n2,0.5,\n");
  for (const std::string_view text : {
           "\xef\xbb\xbf\"a\",\"b\",\"time_ms\"\r\n\"1\",\"0.5\",\"1.25\"\r\n2,0.5,\"\"\r\n",
           "a,b,time_ms\r1,0.5,1.25\r2,0.5,",
           "My sweep\n\na, b, Time_MS\n\n 1, 0.5, 1.25\n,,\n2, 0.5, \n\n",
           "a;b;time_ms\n1;0,5;1,25\n2;0,5;\n",
           "a\tb\ttime_ms\n1\t0.5\t1.25\n2\t0.5\t\n",
           "a,b,time_ms,note\n2,0.5,,\"two,\nlines\"\na,b,time_ms,note\n1,0.5,1.25\n1,0.5,1.25\n",
       }) {
    CAPTURE(text);
    CHECK(*read_csv(text).variants == *plain.variants);
  }
}

TEST_CASE("recorded space: a fault is named with its line") {
  const std::vector<std::pair<std::string_view, const char*>> faults = {
      {"", "space.csv:1: no column is named time_ms"},
      {"a,time\n1,2\n", ":1: no column is named time_ms"},
      {std::string_view("a\0,\0", 4), "space.csv is not UTF-8"},
      {"time_ms,a\n1,2\n", ":1: no column comes before"},
      {"a,a,time_ms\n1,2,3\n", ":1: two columns are named 'a'"},
      {",a,time_ms\n1,2,3\n", ":1: column 1 has no name"},
      {"a,time_ms\n", "no variants follow"},
      {"a,time_ms\r\n\r\n1,fast\r\n", ":3: the time 'fast'"},
      {"a,time_ms\n1,0\n", ":2: the time '0'"},
      {"a,time_ms\n1,1,5\n", ":2: 3 cells under a header of 2"},
      {"a,b,time_ms\n1,2\n", ":2: 2 cells under a header of 3"},
      {"a,b,time_ms\n1,,2\n", ":2: 'b' has no value"},
      {"a,time_ms\n1,2\n\"2,3\n4,5\n", ":3: a quote"},
      {"a;time_ms\n1;2,5\n2;1.234\n", ":3: '1.234' has another decimal mark"},
      {"a,time_ms\n1,2\n1,3\n", ":3: a_1 has another time"},
  };
  for (const auto& fault : faults) {
    CHECK_THROWS_WITH_AS(read_csv(fault.first), doctest::Contains(fault.second), Error);
  }
}

TEST_CASE("recorded space: is made from labels") {
  const auto space =
      RecordedSpace::of({{"base", 1.0}, {"ipt_7.tpb_128", 0.5}, {"tpb_64.ipt_9", std::nullopt}});
  CHECK(space.variants->size() == 2);
  CHECK(space.at({7, 128}).time == 0.5);
  CHECK(space.at({9, 64}) == RecordedVariant{"tpb_64.ipt_9", std::nullopt});
  CHECK_THROWS_AS(RecordedSpace::of({{"base", 1.0}}), Error);
  CHECK_THROWS_AS(RecordedSpace::of({{"ipt_7", 1.0}, {"tpb_64", 1.0}}), Error);
  CHECK_THROWS_AS(RecordedSpace::of({{"ipt_7", 1.0}, {"ipt_7", 2.0}}), Error);
}

}  // namespace
}  // namespace tunedb
