#pragma once

#include "driver/engine/prepared_benchmark.hpp"

namespace tunedb {

// Notices when most variants disagree with base's output. The comparison is then more likely to be too strict
// than they all are to be wrong.
class WrongOutputs {
public:
  explicit WrongOutputs(const PreparedBenchmark& benchmark) : benchmark_(benchmark) {}

  void add(size_t card, const Trial& stored);
  void remove(const Trial& failure) {
    std::erase_if(disagreeing_, [&](const auto& one) { return one.second == &failure; });
  }
  // Once enough disagree, this takes their failures back and throws Error. At the end, fewer are enough.
  void stop_if_most_disagree(bool is_at_end);

private:
  const PreparedBenchmark& benchmark_;
  std::vector<std::pair<size_t, const Trial*>> disagreeing_;  // Each is given with its card.
  std::set<std::string> agreeing_;
};

}  // namespace tunedb
