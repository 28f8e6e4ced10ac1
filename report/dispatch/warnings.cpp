#include "report/dispatch/rows.hpp"

#include <algorithm>

#include "report/case_notes.hpp"
#include "report/units.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::dispatch {
namespace {

void warn_of_slowdown(const Table& table, const TableOptions& options) {
  const StateTimes& times = table.times;
  const auto slowdown = [&](size_t state) { return times.slowdown(table.pick(state), state); };
  const size_t worst = std::ranges::max(table.states, {}, slowdown);
  if (!options.tolerance() || slowdown(worst) <= *options.tolerance() + 1e-5) return;
  const TimedState& state = times.states()[worst];
  const bool is_clear = times.is_clearly_slower(table.pick(worst), state.fastest, worst);
  const char* const cause =
      is_clear && options.axes           ? "the rule may not tell it from other states; add an axis to --by"
      : is_clear && options.max_variants ? "that is the best that so few can do; raise --max-variants"
                                         : "the measurements are too noisy to make a branch for that; "
                                           "--refine or `tunedb run --repeat 5` makes them surer";
  log::warn("{}: {} is {} slower than {} at {} on {}; {}", table.benchmark(),
            times.variants()[table.pick(worst)], shown(slowdown(worst), Style::percent),
            times.variants()[state.fastest], state.point().empty() ? "its one state" : shown(state.point()),
            state.sweep->device.name, cause);
}

// A search that ranks by the score drops a variant on the strength of a few states.
void warn_of_variants_left_out(const Table& table, size_t in_case) {
  const Case& one = table.times.cases()[in_case];
  const Baseline& baseline = table.times.baseline(in_case);
  std::vector<VariantResult> unranked;
  size_t dropped_unseen = 0;
  for (const auto& [label, attempts] : one.variants) {
    const Trial& latest = *latest_of(attempts).trial;
    const bool may_lack_states = latest.measurements.size() < baseline.states().size() || latest.verifies;
    if (latest.outcome == Outcome::dropped) {
      dropped_unseen += may_lack_states ? 1 : 0;
    } else if (may_lack_states) {
      unranked.push_back(baseline.standing(attempts));
    }
  }
  std::erase_if(unranked, [](const VariantResult& standing) { return standing.is_ranked(); });
  const std::string title = title_of(table.benchmark(), one.workload);
  if (const std::string advice = describe_unfinished(one, baseline, unranked); !advice.empty())
    log::warn("{}: {}", title, advice);
  if (dropped_unseen > 0) {
    log::warn(
        "{}: a search dropped {} without trying every state, and one of those may be the best somewhere; "
        "`tunedb search --per-state` or `tunedb run` takes them up again",
        title, count_of(dropped_unseen, "variant"));
  }
}

}  // namespace

void warn_of_weaknesses(const Table& table, const TableOptions& options) {
  const StateTimes& times = table.times;
  for (const Sweep* sweep : times.devices()) {
    const Sweep& first = *times.devices().front();
    const bool has_sources = !sweep->fingerprint.empty() && !first.fingerprint.empty();
    if (sweep->label == first.label && (!has_sources || sweep->fingerprint == first.fingerprint)) continue;
    log::warn(
        "{} was last measured from other sources or flags on {} ({}) than on {} ({}); check that a variant "
        "means the same in both, or choose with --revision",
        table.benchmark(), sweep->device.name, sweep->label, first.device.name, first.label);
  }
  for (size_t i = 0; i < times.cases().size(); ++i) {
    warn_of_variants_left_out(table, i);
    for (const size_t variant : table.variants) {
      if (variant == 0 || !times.works_in(variant, i)) continue;
      const Case& one = times.cases()[i];
      warn_if_implausible(one, times.baseline(i),
                          times.baseline(i).standing(one.attempts(times.variants()[variant])));
    }
  }
  warn_of_slowdown(table, options);
  if (!table.is_proven_best)
    log::note(
        "{} has too many combinations of variants to try them all, so the table has the best that was found",
        table.benchmark());
}

}  // namespace tunedb::dispatch
