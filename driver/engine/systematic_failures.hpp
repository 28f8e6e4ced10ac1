#pragma once

#include "driver/engine/prepared_benchmark.hpp"

// Failures of so many variants that the benchmark or the check is more likely at fault than they are.
namespace tunedb {

// Notices a benchmark whose variants cannot be built at all, so that a sweep does not go through its whole
// space to say so.
class RepeatedFailure {
public:
  explicit RepeatedFailure(const PreparedBenchmark& benchmark);

  void add_success() { has_built_any_ = true; }
  // Throws Error at the 16th failure in a row with one cause, unless some variant of these sources has built.
  void add_failure(const Trial& failure);

private:
  const PreparedBenchmark& benchmark_;
  bool has_built_any_ = false;
  std::string cause_;
  size_t in_a_row_ = 0;
};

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
