#include "analysis/winner.hpp"

#include <algorithm>
#include <tuple>

#include "analysis/comparison.hpp"
#include "analysis/eligibility.hpp"
#include "analysis/standard_error.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

// A ranked variant, with the figures that it is judged by.
struct Contender {
  VariantResult standing;  // If it is verified, this is from the verification alone.
  bool is_verified = false;
  std::vector<Status> verdicts;  // What was last decided of each state; empty unless all have a verdict.
  double margin = 0;
};

// Holds the variants of one case against the rules.
class WinnerTest {
public:
  WinnerTest(const Case& one, const Baseline& baseline, const StateFilter& filter, const WinnerRules& rules)
      : case_(one),
        baseline_(baseline),
        filter_(filter),
        rules_(rules),
        verification_(one, baseline, filter) {
    rules_.verdict.objective = one.goal.objective;
  }

  log::Messages messages;

  Contender contender(const VariantResult& standing) const {
    const VariantResult confirmed = verification_.standing(standing.variant);
    Contender found{
        confirmed.is_ranked() ? confirmed : standing, confirmed.is_ranked(), {}, rules_.verdict.margin};
    if (found.is_verified && !rules_.judges_again) read_verdicts(found);
    return found;
  }

  static bool gains_enough(const Contender& c) {
    const bool is_fast_everywhere =
        !c.verdicts.empty() && std::ranges::count(c.verdicts, Status::fast) == std::ssize(c.verdicts);
    return std::min(c.standing.score, c.standing.geometric) > 1 + (is_fast_everywhere ? 0 : c.margin);
  }

  bool regresses(const Contender& c) const { return 1 / c.standing.min - 1 > rules_.max_regression; }

  bool is_fast_somewhere(const Contender& c) {
    if (!c.verdicts.empty()) return contains(c.verdicts, Status::fast);
    const auto is_fast_against = [&](const Attempts& reference) {
      return std::ranges::any_of(against(reference, c),
                                 [](const Comparison& pair) { return pair.verdict.status == Status::fast; });
    };
    const Attempts& base = evidence(c).attempts(base_label);
    // One more measurement of base, as a long sweep makes, says too little of the spread to overrule what the
    // first found.
    return is_fast_against(base) || (!c.is_verified && base.size() == 2 && is_fast_against({base.front()}));
  }

  Winner as_winner(const Contender& c) const {
    const Baseline& baseline = c.is_verified ? verification_.baseline() : baseline_;
    const Attempts& attempts = evidence(c).attempts(c.standing.variant);
    const Trial& latest = *latest_of(attempts).trial;
    return {c.standing,     c.is_verified,    baseline.mean_times(attempts), baseline.speedups(attempts),
            latest.checked, latest.check_note};
  }

  double error_of_confirmed_score(std::string_view variant) const {
    if (!case_.goal.objective.is_time()) return 0;
    const Attempts& repeats = verification_.results.attempts(variant);
    return typical_error_of_speedup(repeats) /
           std::sqrt(static_cast<double>(repeats.size() * baseline_.states().size()));
  }

  // The variant must be one that does not win.
  PassedOver explain(const VariantResult& standing) {
    using Cause = PassedOver::Cause;
    const Contender c = contender(standing);
    const auto because = [&](Cause cause, std::string_view undecided = {}) {
      return PassedOver{standing, c.standing, c.is_verified, cause, c.margin, undecided};
    };
    if (baseline_.impossible(case_.attempts(standing.variant))) return because(Cause::impossible);
    if (!gains_enough(c))
      return because(c.standing.score > 1 + c.margin ? Cause::uneven : Cause::within_margin);
    if (regresses(c)) return because(Cause::regresses);
    return because(Cause::not_fast, why_undecided(c));
  }

private:
  void read_verdicts(Contender& c) const {
    std::vector<const Baseline::Found*> latest(baseline_.states().size());
    const std::vector<Baseline::Found> all =
        verification_.baseline().measurements(evidence(c).attempts(c.standing.variant));
    const auto moment = [](const Baseline::Found* f) {
      return std::pair(f->trial->finished, f->trial->locator);
    };
    for (const Baseline::Found& found : all) {
      if (!found.measurement->verdict || found.trial->judged_by != case_.goal.objective.text_in(*found.sweep))
        continue;
      if (latest[found.state] == nullptr || moment(&found) > moment(latest[found.state]))
        latest[found.state] = &found;
    }
    if (contains(latest, nullptr)) return;
    c.verdicts.resize(latest.size());
    std::ranges::transform(latest, c.verdicts.begin(),
                           [](const Baseline::Found* f) { return *f->measurement->verdict; });
    if (const double margin = std::ranges::max(latest, {}, moment)->trial->margin; known(margin))
      c.margin = margin;
  }

  std::string_view why_undecided(const Contender& c) {
    if (!c.verdicts.empty())
      return contains(c.verdicts, Status::ambiguous) ? "its verification ended undecided" : "";
    const std::vector<Comparison> pairs = against(evidence(c).attempts(base_label), c);
    const auto best = std::ranges::min_element(
        pairs, {}, [](const Comparison& pair) { return std::fmin(pair.verdict.diff, INFINITY); });
    // The rest of a reason is advice for `compare`.
    return best == pairs.end() ? "" : best->verdict.reason.substr(0, best->verdict.reason.find(';'));
  }

  const Case& evidence(const Contender& c) const { return c.is_verified ? verification_.results : case_; }
  std::vector<Comparison> against(const Attempts& reference, const Contender& c) {
    std::vector<Comparison> pairs =
        compare(reference, evidence(c).attempts(c.standing.variant), filter_, rules_.verdict, spreads_)
            .matched;
    for (Comparison& pair : pairs) messages.merge(pair.messages);
    return pairs;
  }

  const Case& case_;
  const Baseline& baseline_;
  const StateFilter& filter_;
  WinnerRules rules_;
  Verification verification_;
  BaseSpreads spreads_;
};

}  // namespace

std::optional<Winner> winner_of(const Case& one, const StateFilter& filter, const WinnerRules& rules) {
  const Baseline baseline(one, filter);
  if (baseline.states().empty()) return std::nullopt;
  WinnerTest test(one, baseline, filter, rules);
  const Eligibility eligibility(one);
  const auto may_win = [&](std::string_view variant) {
    return eligibility.may_win(baseline, one.attempts(variant));
  };
  const bool must_beat_base = may_win(base_label);

  const std::vector<VariantResult> standings = rank(one, baseline);
  std::vector<Contender> contenders;
  for (const VariantResult& standing : standings) {
    if (!standing.is_ranked() || standing.variant == base_label) continue;
    Contender c = test.contender(standing);
    if ((!must_beat_base || WinnerTest::gains_enough(c)) && !test.regresses(c))
      contenders.push_back(std::move(c));
  }
  // A verification by another objective says nothing in a variant's favour.
  std::ranges::stable_sort(contenders, std::greater(), [&](const Contender& c) {
    return std::pair(c.is_verified && (one.goal.objective.is_time() || !c.verdicts.empty()),
                     c.standing.score);
  });
  const auto wins = [&](const Contender& c) {
    return may_win(c.standing.variant) && (!must_beat_base || test.is_fast_somewhere(c));
  };
  const auto best = std::ranges::find_if(contenders, wins);
  auto first = best;
  const bool is_listed = one.declaring_sweep().space && !one.declaring_sweep().space->listed.empty();
  for (auto tied = best; is_listed && tied != contenders.end() && tied->is_verified == best->is_verified &&
                         tied->standing.score * (1 + near_tie) > best->standing.score;
       ++tied) {
    if (tied->standing.variant < first->standing.variant && wins(*tied)) first = tied;
  }
  const bool base_wins = first == contenders.end();
  if (base_wins && !must_beat_base) return std::nullopt;

  Winner winner = test.as_winner(base_wins ? Contender{baseline.standing(one.attempts(base_label))} : *first);
  std::ranges::copy_if(standings, std::back_inserter(winner.unranked),
                       std::not_fn(&VariantResult::is_ranked));
  if (const VariantResult& top = standings.front(); base_wins && top.variant != base_label && top.score > 1)
    winner.passed_over = test.explain(top);
  const auto rival = std::ranges::find_if(
      contenders, [&](const Contender& c) { return !c.is_verified && may_win(c.standing.variant); });
  if (winner.is_verified && rival != contenders.end()) {
    // The best of many unverified scores is lucky, so a small lead means nothing.
    const double doubt =
        std::fmax(rules.verdict.margin, 2 * test.error_of_confirmed_score(winner.standing.variant));
    if (rival->standing.score > winner.standing.score * (1 + doubt))
      winner.unverified_rival = rival->standing.variant;
  }
  winner.messages = std::move(test.messages);
  return winner;
}

}  // namespace tunedb
