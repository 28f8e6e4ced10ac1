#include "synthetic.hpp"

namespace tunedb::test {
namespace {

// The rows of a table for the sizes 16 and 256, where base takes 1 and two variants take these times.
Words rows_for(const std::vector<double>& at_small, const std::vector<double>& at_large) {
  const TemporaryDirectory folder;
  SyntheticSweep{{whole_axis("m", {16, 256})},
                 {int64_t{1}, int64_t{2}},
                 [&](size_t variant, const Point& point) {
                   return variant == 0 ? 1 : (point[0].value == "16" ? at_small : at_large)[variant - 1];
                 }}
      .store_in(folder / "results.db");
  Words found;
  for (const JsonRow& row : rows({"dispatch", folder / "results.db"}))
    found.push_back(row.at("when") + ": " + row.at("variant"));
  return found;
}

}  // namespace

TEST_CASE("no variant is stretched to where it would be slower than base") {
  const Words base_between = {"m <= 16: v_1", "m > 16 and m <= 255: base", "m > 255: v_2"};
  CHECK(rows_for({0.5, unknown}, {2, 0.5}) == base_between);
  CHECK(rows_for({0.5, 2}, {unknown, 0.5}) == base_between);
  CHECK(rows_for({0.5, unknown}, {unknown, 0.5}) == base_between);
  CHECK(rows_for({0.5, 8}, {8, 0.5}) == base_between);
  // These beat base all the way to their limit.
  CHECK(rows_for({0.5, unknown}, {0.9, 0.5}) == Words{"m <= 255: v_1", "m > 255: v_2"});
  CHECK(rows_for({0.25, 2}, {2, 0.25}).size() == 2);
}

}  // namespace tunedb::test
