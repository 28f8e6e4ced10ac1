#include "driver/policies/verify_policy.hpp"

#include <algorithm>

#include "driver/engine/scheduler.hpp"
#include "driver/paired/paired_results.hpp"
#include "util/log.hpp"

namespace tunedb {
namespace {

// A compiler that the machine has killed says nothing about the variant.
bool has_build_result(const Finalist& finalist) {
  return finalist.build && finalist.build->kind != BuildResult::Kind::killed && !finalist.states.empty();
}

}  // namespace

VerifyPolicy::VerifyPolicy(const PreparedBenchmark& prepared, const WorkloadResults& stored,
                           std::vector<Finalist> chosen, PairedRules rules)
    : Policy(stored), finalists(std::move(chosen)), prepared_(prepared), rules_(std::move(rules)) {
  for (const Finalist& finalist : finalists) {
    if (!finalist.build) unbuilt_.push_back(finalist.candidate);
  }
}

std::optional<Candidate> VerifyPolicy::next_variant() {
  if (unbuilt_.empty()) return std::nullopt;
  Candidate next = std::move(unbuilt_.back());
  unbuilt_.pop_back();
  log::status_line(fmt::format("building {} {} alone", prepared_.name(), next.label));
  return next;
}

void VerifyPolicy::compiled(const Candidate& candidate, const BuildResult& build) {
  for (Finalist& finalist : finalists) {
    if (finalist.candidate.label == candidate.label) finalist.build = build;
  }
}

// Only failed builds are recorded by the scheduler.
void VerifyPolicy::review(const Sweep& /*sweep*/, std::vector<TrialRecord>& group) {
  for (TrialRecord& record : group) record.trial.verifies = true;
}

bool VerifyPolicy::wants_turns(size_t card) const {
  if (is_in_turns_ || failed_cards_.contains(card)) return false;
  return card_ ? card == *card_ && !is_done() : std::ranges::any_of(finalists, has_build_result);
}

std::shared_ptr<TurnPlan> VerifyPolicy::next_turns(size_t card) {
  if (!card_) {
    card_ = card;
    for (const Finalist& finalist : finalists) {
      if (!has_build_result(finalist)) continue;
      for (const State& state : finalist.states) {
        states_.push_back(
            against_base(prepared_, card, state, finalist.candidate.label, *finalist.build, rules_));
        if (finalist.output) states_.back().cmp.failure = finalist.output->failure;
      }
    }
    comparison_.emplace(states_, rules_);
  }
  is_in_turns_ = true;
  return comparison_->next_turns();
}

void VerifyPolicy::turns_given() {
  is_in_turns_ = false;
  if (is_done() && on_done) on_done();
}

std::vector<PairedState> VerifyPolicy::states_of(const Finalist& finalist) const {
  std::vector<PairedState> states;
  std::ranges::copy_if(states_, std::back_inserter(states), [&](const PairedState& state) {
    return state.cmp.variant == finalist.candidate.label;
  });
  return states;
}

bool VerifyPolicy::try_another_card() {
  failed_cards_.insert(*std::exchange(card_, std::nullopt));
  comparison_.reset();
  states_.clear();
  return failed_cards_.size() < prepared_.cards.size();
}

void work_through(const PreparedBenchmark& prepared, std::span<VerifyPolicy* const> policies,
                  double deadline) {
  work_through(prepared, std::vector<Policy*>(policies.begin(), policies.end()),
               {.deadline = deadline, .builds_singly = true}, [] {});
  log::status_line("");
}

}  // namespace tunedb
