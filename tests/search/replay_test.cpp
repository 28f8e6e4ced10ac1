#include "driver/search/recorded_space.hpp"

#include <doctest/doctest.h>

#include "util/error.hpp"
#include "util/parallel.hpp"

namespace tunedb {
namespace {

// Forty variants, of which every seventh fails.
RecordedSpace small_space() {
  std::vector<RecordedVariant> recorded;
  recorded.reserve(40);
  for (int i = 0; i < 40; ++i) {
    recorded.push_back(
        {fmt::format("a_{}.b_{}", i / 6, i % 6), i % 7 == 0 ? std::nullopt : std::optional(1.0 + i)});
  }
  return RecordedSpace::of(recorded);
}

// Proposes b = 0, 1, 2 ... and notes the calls.
class Scribe : public Strategy {
public:
  explicit Scribe(std::string& calls) : calls_(calls) {}
  std::optional<Variant> ask() override {
    calls_ += '?';
    return Variant{0, next_++};
  }
  void tell(const Variant& variant, std::optional<double> cost) override {
    calls_ += fmt::format("{}{}", variant[1], cost ? "" : "!");
  }

private:
  std::string& calls_;
  int64_t next_ = 0;
};

TEST_CASE("replay: keeps j proposals in flight and tells the oldest first") {
  std::string calls;
  const auto scribe = [&](const StrategySetup&) { return std::make_unique<Scribe>(calls); };
  const auto steps = replay(small_space(), scribe, {.max_variants = 5, .jobs = 3});
  CHECK(calls == "???0!?1?2");
  REQUIRE(steps.size() == 5);
  CHECK(steps[0] == RecordedVariant{"a_0.b_0", std::nullopt});
  CHECK(steps[4] == RecordedVariant{"a_0.b_4", 5.0});
}

TEST_CASE("replay: ends with the space, and gives the same steps on any thread") {
  const RecordedSpace space = small_space();
  const auto run = [&](size_t seed) { return replay(space, guided_strategy, {seed, 100, 2}); };
  std::vector<std::vector<RecordedVariant>> steps(4);
  parallel_for(steps.size(), [&](size_t seed) { steps[seed] = run(seed); });
  for (size_t seed = 0; seed < steps.size(); ++seed) {
    CHECK(steps[seed].size() == 40);
    CHECK(steps[seed] == run(seed));
  }
}

TEST_CASE("replay: finds a few recorded variants among very many combinations") {
  std::vector<RecordedVariant> recorded(100);
  for (size_t i = 0; i < recorded.size(); ++i)
    recorded[i] = {fmt::format("a_{0}.b_{0}.c_{0}.d_{0}.e_{0}", i), 1.0};
  CHECK(replay(RecordedSpace::of(recorded), guided_strategy, {.max_variants = 1000}).size() ==
        recorded.size());
}

}  // namespace
}  // namespace tunedb
