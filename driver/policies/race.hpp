#pragma once

#include "analysis/baseline.hpp"
#include "db/store.hpp"

// How a search decides, from a few samples, which variants deserve a full measurement.
namespace tunedb {

// Predicts a variant's score from a few samples in its most important states, by how those states and the
// whole score have gone together so far.
class EarlyStopPredictor {
public:
  // The logarithm of a score, and its standard error.
  struct Prediction {
    double log_score = 0;
    double error = 0;
  };

  // A base that is ruled out sets no standard for the variants.
  explicit EarlyStopPredictor(const Baseline& baseline, bool base_competes = true,
                              bool needs_all_states = false);

  // The baseline's states that a race measures. They are all of them if leaving some out would save little.
  const std::vector<uint32_t>& states() const { return states_; }
  // The score over those states; unknown if one is missing.
  double partial_score(const Baseline& baseline, const Attempts& attempts) const;

  void learn(double partial, double full);
  bool is_trained() const;
  Prediction predict(double partial) const;
  // The logarithm of the best full score that it has learned, base's included if that competes.
  double log_best() const { return leaders_.empty() ? -HUGE_VAL : leaders_.front().first; }

private:
  std::vector<uint32_t> states_;
  bool sees_all_states_ = false;  // The partial score is then the score, and there is nothing to learn.
  std::vector<std::pair<double, double>>
      leaders_;  // The logarithms of full and partial scores, the best first.
};

// The greatest speedup that a fully measured variant has reached in each state, base's included. In
// `search --per-state`, a variant needs to come near only one of these.
class StateLeaders {
public:
  explicit StateLeaders(size_t states) : log_best_(states) {}

  // Returns whether the variant is a real gain in some state.
  bool learn(const Baseline& baseline, const Attempts& attempts);
  // Whether it seems to be the fastest in some state, or has not been tried in all.
  bool may_lead(const Baseline& baseline, const Attempts& attempts) const;
  const std::vector<double>& log_best() const { return log_best_; }

private:
  std::vector<double> log_best_;
};

// The logarithm of a variant's speedup in each state of the baseline; unknown where it has none.
std::vector<double> log_speedups_by_state(const Baseline& baseline, const Attempts& attempts);

// Decides which variants deserve a full measurement, after a few samples of each. A variant is a contender
// for as long as it is not clearly behind the best complete variant, or behind another contender.
class Race {
public:
  // Every brief trial that can be judged is marked as dropped, which holds until a full measurement replaces
  // it. The others are taken out of the group, and their variants must be measured in full.
  void add(const EarlyStopPredictor& predictor, const Baseline& baseline, const Sweep& sweep,
           std::vector<TrialRecord>& group);
  void remove(const std::string& variant) { estimates_.erase(variant); }

  bool holds(const std::string& variant) const { return estimates_.contains(variant); }
  // The best `guaranteed` variants of the race are contenders in any case.
  bool is_contender(const std::string& variant, const EarlyStopPredictor& predictor, size_t guaranteed) const;
  // The same for a search that wants the best of each state, whose speedups are given as logarithms.
  bool is_contender_in_some_state(const std::string& variant, const std::vector<double>& log_best) const;
  const std::vector<double>& log_speedups(const std::string& variant) const {
    return estimates_.at(variant).log_speedups;
  }
  double estimated_score(const std::string& variant) const {
    return std::exp(estimates_.at(variant).log_score);
  }

private:
  // A variant's estimated score, and how far the true one may lie from it, both as logarithms.
  struct Estimate {
    double log_score = 0;
    double doubt = 0;
    bool is_ruled_out = false;         // It has broken a requirement, so it is no contender and outruns none.
    std::vector<double> log_speedups;  // It has one for each state of the baseline.
  };

  std::map<std::string, Estimate> estimates_;
};

}  // namespace tunedb
