#include "driver/commits/bisection.hpp"

#include <algorithm>

#include <ranges>
#include "analysis/suspects.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A commit counts as slow from this share of the whole slowdown on. It is below a half, so that of two equal
// steps the first is found.
constexpr double share_that_is_slow = 0.4;
constexpr unsigned effort_when_undecided = 4;

std::string short_name(const GitCommit& commit) { return commit.hash.substr(0, 10); }

std::set<std::string> keys_of(const std::vector<StateChange>& states) {
  std::set<std::string> keys;
  for (const StateChange& state : states) keys.insert(state.key());
  return keys;
}

std::vector<StateChange> slower_among(std::vector<StateChange> states) {
  std::erase_if(states, [](const StateChange& state) { return state.status != Status::slow; });
  std::ranges::stable_sort(states, std::greater(), &StateChange::diff);
  return states;
}

// Runs one bisection for each slowdown that the earlier ones have not explained.
class Bisection {
public:
  Bisection(CommitComparer& comparer, const GitCommit& good, const std::vector<GitCommit>& commits,
            double margin)
      : comparer_(comparer), good_(good), commits_(commits), margin_(margin) {}

  std::vector<Culprit> run() {
    unexplained_ = confirm_slowdown();
    std::vector<Culprit> culprits;
    while (!unexplained_.empty()) {
      const StateChange worst = unexplained_.front();
      std::vector<Suspects> stages = {Suspects(good_, commits_)};
      try {
        narrow(worst, stages);
        culprits.push_back(confirm_culprit(worst, stages));
      } catch (const TimeIsUp&) {
        log::warn(
            "the time is up, so the figures are those of the whole slowdown; the same command goes on from "
            "here");
        culprits.push_back({good_, stages.back().commits(), {worst}});
        if (unexplained_.size() > 1)
          log::warn("{} not been traced", count_of(unexplained_.size() - 1, "other slower state") +
                                              (unexplained_.size() == 2 ? " has" : " have"));
        return culprits;
      }
      warn_if_partial(worst, culprits.back());
      const std::set<std::string> explained = keys_of(culprits.back().states);
      std::erase_if(unexplained_, [&](const StateChange& state) { return explained.contains(state.key()); });
    }
    comparer_.finish();
    return culprits;
  }

private:
  // States that are undecided at first get more time.
  std::vector<StateChange> decide(const GitCommit& ref, const GitCommit& cmp,
                                  const std::set<std::string>& keys, double margin) {
    std::vector<StateChange> states = comparer_.compare(ref, cmp, keys, margin);
    const auto is_undecided = [](const StateChange& state) { return state.status == Status::ambiguous; };
    if (std::ranges::none_of(states, is_undecided) || !slower_among(states).empty()) return states;
    const auto undecided = std::ranges::stable_partition(states, std::not_fn(is_undecided));
    const std::set<std::string> again = keys_of({undecided.begin(), undecided.end()});
    states.erase(undecided.begin(), undecided.end());
    log::note("{} is undecided; measuring it for longer", short_name(cmp));
    append(states, comparer_.compare(ref, cmp, again, margin, effort_when_undecided));
    return states;
  }

  std::vector<StateChange> confirm_slowdown() {
    const GitCommit& bad = commits_.front();
    const std::vector<StateChange> states = decide(good_, bad, {}, margin_);
    if (std::ranges::all_of(states, [](const StateChange& state) { return !state.failure.empty(); })) {
      comparer_.finish();
      throw Error("{}; name two commits that both build and run", states.front().failure);
    }
    for (const StateChange& state : states) {
      if (!state.failure.empty()) log::warn("{} is left out: {}", state.title(), state.failure);
      if (state.status == Status::ambiguous)
        log::warn("{} is left out, because it stays undecided; --margin sets the least change that counts",
                  state.title());
    }
    std::vector<StateChange> slower = slower_among(states);
    if (slower.empty()) {
      log::note("no state was found slower in {} than in {}", short_name(bad), short_name(good_));
    } else {
      log::note("{} of {} got slower, most of all {} ({})", slower.size(), count_of(states.size(), "state"),
                slower.front().title(), slower.front().shown_diff());
    }
    return slower;
  }

  // Adds a stage for each commit that is judged or passed over.
  void narrow(const StateChange& slowdown, std::vector<Suspects>& stages) {
    const double threshold =
        std::isinf(slowdown.diff) ? 1 : std::expm1(share_that_is_slow * std::log1p(slowdown.diff));
    while (const std::optional<GitCommit> commit = stages.back().next()) {
      Suspects suspects = stages.back();
      const StateChange state = decide(good_, *commit, {slowdown.key()}, threshold).front();
      std::string finding =
          fmt::format("{} ({})", state.status == Status::slow ? "slow" : "good", state.shown_diff());
      if (state.status == Status::slow) {
        suspects.mark_slow(*commit);
      } else if (state.status == Status::same || state.status == Status::fast) {
        suspects.mark_good(*commit);
      } else {
        suspects.pass_over(*commit);
        finding = "passed over: " + (state.failure.empty() ? "it stays undecided" : state.failure);
      }
      log::note("{} is {}; {} left", short_name(*commit), finding,
                count_of(suspects.commits().size(), "commit"));
      stages.push_back(std::move(suspects));
    }
  }

  // The last stage is believed only if its own two ends differ. Where they do not, the slowdown came in steps
  // that are each too small, or a verdict was wrong, so an earlier and wider stage is tried.
  Culprit confirm_culprit(const StateChange& slowdown, const std::vector<Suspects>& stages) {
    for (const Suspects& stage : std::views::reverse(stages)) {
      if (stage.commits().size() == commits_.size()) break;
      std::vector<StateChange> slower =
          slower_among(decide(stage.good_parent(), stage.commits().front(), keys_of(unexplained_), margin_));
      if (keys_of(slower).contains(slowdown.key()))
        return {stage.good_parent(), stage.commits(), std::move(slower)};
    }
    return {good_, commits_, unexplained_};
  }

  void warn_if_partial(const StateChange& whole, const Culprit& culprit) const {
    const StateChange& of_culprit = *std::ranges::find(culprit.states, whole.key(), &StateChange::key);
    if (!(std::log1p(whole.low) - std::log1p(of_culprit.high) > std::log1p(margin_))) return;
    const std::string last = short_name(culprit.commits.front());
    log::warn(
        "{} explains only {:.1f}% of the {:.1f}% of {}; for the rest, bisect the commits before and after it",
        culprit.commits.size() == 1 ? last : short_name(culprit.good) + ".." + last, 100 * of_culprit.diff,
        100 * whole.diff, whole.title());
  }

  CommitComparer& comparer_;
  const GitCommit& good_;
  const std::vector<GitCommit>& commits_;
  double margin_;
  std::vector<StateChange> unexplained_;  // The slower states that have no culprit yet, worst first.
};

}  // namespace

std::vector<Culprit> bisect(CommitComparer& comparer, const GitCommit& good,
                            const std::vector<GitCommit>& commits, double margin) {
  return Bisection(comparer, good, commits, margin).run();
}

}  // namespace tunedb
