#include "driver/engine/systematic_failures.hpp"

#include <algorithm>

#include "driver/engine/recorder.hpp"

namespace tunedb {
namespace {

constexpr size_t most_equal_failures = 16;

bool was_built(const Trial& trial) {
  return !trial.is_base() && trial.outcome != Outcome::build_failed &&
         trial.outcome != Outcome::build_timeout;
}

}  // namespace

RepeatedFailure::RepeatedFailure(const PreparedBenchmark& benchmark) : benchmark_(benchmark) {
  has_built_any_ = std::ranges::any_of(benchmark.recorder.sweeps(), [&](const Sweep& sweep) {
    return are_comparable(sweep, benchmark.recorder.sweep(0)) && std::ranges::any_of(sweep.trials, was_built);
  });
}

void RepeatedFailure::add_failure(const Trial& failure) {
  if (has_built_any_) return;
  const std::string cause = without_digits(failure.message);
  in_a_row_ = cause == cause_ ? in_a_row_ + 1 : 1;
  cause_ = cause;
  if (in_a_row_ < most_equal_failures) return;
  throw Error(
      "base of {} builds, but no variant has, and {} in a row failed with: {}; `tunedb status --variant {}` "
      "shows a log, and the same command goes on with the next variants",
      benchmark_.name(), most_equal_failures, failure.message, failure.variant);
}

void WrongOutputs::add(size_t card, const Trial& stored) {
  if (is_failure(stored.outcome) && !stored.check_note.empty()) disagreeing_.emplace_back(card, &stored);
  if (stored.checked == "base") agreeing_.insert(stored.variant);
}

void WrongOutputs::stop_if_most_disagree(bool is_at_end) {
  // Where a third of all variants are wrong, so large a lead arises by chance in under 1% of sweeps.
  constexpr size_t lead_that_stops = 7;
  constexpr size_t fewest_at_end = 3;
  const size_t wrong = disagreeing_.size();
  if (is_at_end ? wrong < fewest_at_end || !agreeing_.empty() : wrong < agreeing_.size() + lead_that_stops)
    return;
  const Trial example = *disagreeing_.front().second;
  for (const auto& [card, failure] : disagreeing_) benchmark_.recorder.retract(card, *failure);
  throw Error(
      "{} of {} variants of {} disagree with base, so none is blamed; for {}, {}. If they are right, name "
      "the outputs that count, with `outputs` in the manifest or in tunedb.Launch, or give --tolerance a "
      "larger number or none",
      wrong, wrong + agreeing_.size(), benchmark_.name(), example.variant, example.message);
}

}  // namespace tunedb
