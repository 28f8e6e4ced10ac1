#pragma once

#include <deque>
#include <set>

#include "analysis/eligibility.hpp"
#include "driver/engine/policy.hpp"
#include "driver/policies/race.hpp"
#include "driver/search/strategy.hpp"

namespace tunedb {

// What `run` and `search` ask of each workload.
struct SweepRules {
  unsigned repeats = 1;
  bool retries_failed = false;
  bool has_given_tolerance = false;  // Variants whose output was wrong may then be right.
  bool races = false;  // A new variant is measured in full only if a few samples leave it a chance.
  bool completes_dropped = true;
  bool per_state = false;           // The best variant of each state is wanted, and not only the best score.
  size_t most_variants = SIZE_MAX;  // Stored ones count too.
  size_t patience = SIZE_MAX;
  std::vector<std::string> conditions;  // These hold besides the space's.
};

// The policy of `run` and `search`: base, then what is unfinished, then what a strategy proposes.
class SweepPolicy : public Policy {
public:
  // How many variants have come to an end. The first three include those that were stored before.
  struct Counts {
    size_t done = 0;
    size_t failed = 0;
    size_t dropped = 0;
    size_t done_now = 0;
    size_t duplicates = 0;  // These are in no other count.
    size_t ruled_out = 0;   // These break a requirement or lack a metric, and do not count as dropped.
  };

  // Where the variants come from.
  struct Source {
    std::unique_ptr<Strategy> strategy;  // Without one, only suggested variants are new.
    double size = 0;                     // About how many the strategy can propose in all.
    // Tells which of the stored variants are this policy's to finish.
    std::function<bool(const Variant&)> is_in_share;
    // Variants with the same key are one program, and only the first is built. An empty key equals none.
    std::function<std::string(const Variant&)> program_key;
    std::function<void(const std::string& label, const std::string& original)> record_duplicate;
  };

  SweepPolicy(const WorkloadResults& workload, const Space& space, SweepRules rules, Source source);

  // Has a variant measured ahead of the strategy's proposals, unless it is known here.
  void suggest(const Variant& variant);
  const Counts& counts() const { return counts_; }
  // The best of the variants; it is unranked if none has a score yet.
  const VariantResult& best() const { return best_; }
  std::function<void(const VariantResult&)> on_finished;
  // It is called once base has shown that it has the metrics which the goal names.
  std::function<void()> on_goal_checked;

  std::vector<State> base_due(size_t card, const Sweep& sweep) override;
  double variants_left() const override;
  std::optional<Candidate> next_variant() override;
  void built(const Candidate& candidate) override;
  DueRun due(const Candidate& candidate) const override;
  void review(const Sweep& sweep, std::vector<TrialRecord>& group) override;
  void finished(const Candidate& candidate) override;

private:
  void require_metrics_of_base() const;
  void load_stored_results();
  void resume_wrongly_dropped();
  bool is_unfinished(const VariantResult& standing) const;
  bool may_finish(std::string_view label) const;
  bool is_contender(const std::string& label) const;
  bool is_known(const Variant& variant) const;
  // Records a variant that is the same program as an earlier one, and says whether it was.
  bool settle_as_duplicate(const Variant& variant, const std::string& label);
  // The steps of taking in a variant that has come to an end.
  void account_for(const VariantResult& standing);
  void count_outcome(const VariantResult& standing);
  void update_leaders(const VariantResult& standing, const Attempts& attempts);
  void train_predictor(const VariantResult& standing, const Attempts& attempts);
  double estimated_score(const VariantResult& standing, const Attempts& attempts) const;
  void remember_dropped(const VariantResult& standing, double score);
  void report_to_strategy(const VariantResult& standing, const Attempts& attempts);
  void tell_strategy(const Variant& variant, double score, const Attempts& attempts);
  void rescore_if_scale_changed();

  const Space& space_;
  SweepRules rules_;
  Source source_;
  Eligibility eligibility_;
  std::optional<Variant> base_variant_;          // It is never measured, because base stands for it.
  std::optional<EarlyStopPredictor> predictor_;  // It is there once the stored results are loaded.
  StateLeaders leaders_{0};                      // Only a search for the best of each state keeps these.
  std::set<size_t> cards_with_base_;
  std::deque<Candidate> unfinished_;
  std::deque<Variant> suggested_;
  std::map<std::string, Variant> under_way_;
  std::set<std::string> training_;  // These are measured in full without a race, to train the predictor.
  std::set<std::string> racing_;    // These wait for their few samples.
  Race race_;
  // The variants that were dropped, by their estimated scores.
  std::multimap<double, Candidate> dropped_;
  std::optional<std::map<std::string, std::string>>
      label_by_program_;                            // It is filled when it is first needed.
  std::multimap<std::string, Variant> duplicates_;  // By the label of an original that is still under way.
  size_t variants_ = 0;
  size_t complete_ = 0;
  size_t since_gain_ = 0;
  Counts counts_;
  VariantResult best_;
  MetricScale scale_;  // That of the scores which the strategy and `best_` hold.
};

}  // namespace tunedb
