#pragma once

#include "driver/engine/policy.hpp"
#include "driver/engine/prepared_benchmark.hpp"
#include "driver/paired/paired_comparison.hpp"

namespace tunedb {

// A variant that is to take turns with base, and what its single build gave.
struct Finalist {
  Candidate candidate;
  std::vector<State> states;
  std::optional<BuildResult> build;     // If it is given, the variant is not built again.
  std::optional<OutputVerdict> output;  // A target may have checked its output beforehand.
};

// The policy of `verify` and `--refine`. It has some variants of one workload built singly, and lets them
// take turns with base, all on one card, until each state is decided.
class VerifyPolicy : public Policy {
public:
  VerifyPolicy(const PreparedBenchmark& prepared, const WorkloadResults& stored, std::vector<Finalist> chosen,
               PairedRules rules);

  // The card on which the turns were taken, and one finalist's states there; none before the first turn.
  size_t card() const { return card_.value_or(0); }
  std::vector<PairedState> states_of(const Finalist& finalist) const;
  bool is_done() const { return comparison_ && !comparison_->is_open(); }
  // Forgets the turns, and takes them again on another card. Returns false if there is none.
  bool try_another_card();

  std::vector<Finalist> finalists;
  std::function<void()> on_done;

  std::vector<State> base_due(size_t /*card*/, const Sweep& /*sweep*/) override { return {}; }
  double variants_left() const override { return static_cast<double>(unbuilt_.size()); }
  std::optional<Candidate> next_variant() override;
  void compiled(const Candidate& candidate, const BuildResult& build) override;
  DueRun due(const Candidate& /*candidate*/) const override { return {}; }
  void review(const Sweep& sweep, std::vector<TrialRecord>& group) override;
  void finished(const Candidate& /*candidate*/) override {}
  bool wants_turns(size_t card) const override;
  std::shared_ptr<TurnPlan> next_turns(size_t card) override;
  void turns_given() override;

private:
  const PreparedBenchmark& prepared_;
  PairedRules rules_;
  std::vector<Candidate> unbuilt_;
  std::optional<size_t> card_;
  std::set<size_t> failed_cards_;
  std::vector<PairedState> states_;
  std::optional<PairedComparison> comparison_;
  bool is_in_turns_ = false;
};

// Has the scheduler work through these policies until they are done, or the deadline or the command's time
// limit has come.
void work_through(const PreparedBenchmark& prepared, std::span<VerifyPolicy* const> policies,
                  double deadline);

}  // namespace tunedb
