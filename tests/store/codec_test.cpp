#include <algorithm>
#include <bit>
#include <random>

#include "db/sample_codec.hpp"
#include "support/program.hpp"
#include "util/error.hpp"

namespace tunedb::test {

TEST_CASE("what libfpzip writes comes back bit for bit, in order, with its clocks") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Samples samples;
    const size_t count = 1 + random() % (round % 20 == 0 ? 9000 : 300);
    for (size_t i = 0; i < count; ++i) {
      const float any_bits = std::bit_cast<float>(static_cast<uint32_t>(random() % 0x70000000));
      samples.times.push_back(round % 2 == 0 ? any_bits : 32e-9F * static_cast<float>(random() % 3 + round));
      if (round % 3 == 0) samples.clocks.push_back(1e9F + static_cast<float>(random() % 4) * 15e6F);
    }
    if (round % 5 == 0) std::ranges::sort(samples.times);
    const Samples back = unpack(pack(samples));
    REQUIRE(back.times == samples.times);
    REQUIRE(back.clocks == samples.clocks);
  }
}

TEST_CASE("a short, padded or foreign blob is refused") {
  const PackedSamples packed = pack({{1e-3F, 2e-3F, 3e-3F, 1e-3F}, {1, 1, 1, 1}});
  for (size_t length = 0; length < packed.times.size(); ++length)
    CHECK_THROWS_AS(decode_fpzip(packed.times.substr(0, length)), Error);
  CHECK_THROWS_WITH(decode_fpzip(packed.times + 'x'), doctest::Contains("followed by other bytes"));
  CHECK_THROWS_WITH(decode_fpzip("this is no fpzip stream at all"),
                    doctest::Contains("not in fpzip's format"));
  CHECK_THROWS_WITH(unpack({packed.times, "junk"}), doctest::Contains("clock frequencies"));
  CHECK_THROWS_WITH(unpack(pack({{1, -1}})), doctest::Contains("cannot be times"));
}

}  // namespace tunedb::test
