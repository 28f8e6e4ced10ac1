#pragma once

#include "driver/engine/turn_loop.hpp"
#include "driver/engine/workload_results.hpp"

namespace tunedb {

// A variant with its label, so that no label has to be parsed again.
struct Candidate {
  Variant variant;
  std::string label;
};

// The next run that a built variant needs. Without states, the variant is done.
struct DueRun {
  std::vector<State> states;
  Effort effort = Effort::full;

  bool operator==(const DueRun&) const = default;
};

// Decides what is measured in one workload, from the results so far. The scheduler asks it, and does the
// building, running and recording.
class Policy {
public:
  explicit Policy(const WorkloadResults& of_workload) : results(of_workload) {}
  virtual ~Policy() = default;

  // The states that base must be measured in on this card before anything else runs there.
  virtual std::vector<State> base_due(size_t card, const Sweep& sweep) = 0;
  // About how many variants it will still ask for, which sizes the batches.
  virtual double variants_left() const = 0;
  // A variant to build; none if there is none just now.
  virtual std::optional<Candidate> next_variant() = 0;
  // A variant's compile has ended, well or not.
  virtual void compiled(const Candidate& /*candidate*/, const BuildResult& /*build*/) {}
  virtual void built(const Candidate& /*candidate*/) {}
  virtual DueRun due(const Candidate& candidate) const = 0;
  // Sees the trials of a group before they are stored. It may mark them, and take out any that it has no use
  // for.
  virtual void review(const Sweep& sweep, std::vector<TrialRecord>& group) = 0;
  // Nothing more will be measured of the variant. If the machine failed it, the results hold no trace of it.
  virtual void finished(const Candidate& candidate) = 0;

  // A policy that wants verdicts has its variants take turns by plans of its own, one at a time, once all are
  // built and no compiler runs.
  virtual bool wants_turns(size_t /*card*/) const { return false; }
  virtual std::shared_ptr<TurnPlan> next_turns(size_t /*card*/) { return nullptr; }
  virtual void turns_given() {}

  const WorkloadResults& results;
};

}  // namespace tunedb
