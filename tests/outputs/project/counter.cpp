// With the fault, every launch but the first is wrong.
// %RANGE% TUNE_FAULT fault 0:1:1
#include <tunedb/bench.hpp>

#if TUNE_BASE
#define TUNE_FAULT 0
#endif

void tunedb::bench::declare(Suite& suite) {
  suite.add("base", [](State& state) {
    const std::string_view kind = KIND;
    int sum = 0;
    int launches = 0;
    const auto launch = [&] { sum = (kind == "overwrites" ? 0 : sum) + 1 + (TUNE_FAULT && launches++ > 0); };
    const auto is_correct = [&] { return sum == 1; };
    if (kind == "resets") return state.measure(launch, is_correct, [&] { sum = 0; });
    state.measure(launch, is_correct);
  });
}
