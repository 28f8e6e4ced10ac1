#include "driver/engine/wrong_outputs.hpp"

namespace tunedb {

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
      "the "
      "outputs that count, with `outputs` in the manifest or in tunedb.Launch, or give --tolerance a larger "
      "number "
      "or none",
      wrong, wrong + agreeing_.size(), benchmark_.name(), example.variant, example.message);
}

}  // namespace tunedb
