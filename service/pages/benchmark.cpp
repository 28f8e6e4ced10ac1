#include <algorithm>
#include "analysis/standard_error.hpp"
#include "driver/search/allowed.hpp"
#include "report/best.hpp"
#include "report/case_notes.hpp"
#include "report/ranking.hpp"
#include "report/status.hpp"
#include "report/units.hpp"
#include "report/winner_text.hpp"
#include "service/pages/case_key.hpp"
#include "service/pages/pages.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

void add_case_tiles(Page& page, const ChosenCase& chosen) {
  const Case& one = chosen.get();
  const Coverage coverage = CoverageCounter(allowed_size).of(one, every_state);
  const auto winner = winner_of(one, every_state, {});
  const std::string variant(winner ? winner->standing.variant : "");
  page.tiles({{winner && winner->is_verified ? "Winner, verified" : "Winner", variant,
               chosen.key().with("variant", variant).link("variant")},
              {"Score", winner ? shown(winner->standing.score, Style::score,
                                       typical_error_of_speedup(one.attempts(variant)))
                               : ""},
              {"Measured", shown(count_cell(coverage.measured), Style::count)},
              {"Failed", shown(count_cell(coverage.failed), Style::count)},
              {"Variants in all", shown(coverage.total, Style::count)},
              {"Coverage", shown(coverage.share, Style::percent)}});
  const Baseline baseline(one, every_state);
  page.note(winner_sentence(one, baseline, winner));
  if (const std::string goal = describe_goal(one, baseline); !goal.empty()) page.note(goal);
  if (winner) {
    const std::string doubt = warn_if_implausible(one, baseline, winner->standing);
    if (!doubt.empty()) page.note("The winner is " + doubt + ". Check its output before you ship it.");
    if (!winner->unverified_rival.empty())
      page.note(fmt::format("{} scores higher, but has not been verified.", winner->unverified_rival));
  }
  const auto& space = one.space();
  if (!winner || variant == base_label || !space || !space->variant(variant)) return;
  try {
    Document header;
    header.verbatim(header_of(one, winner->standing, every_state));
    page.html(html_of(header));
  } catch (const Error& refusal) {
    page.note(fmt::format("There is no header: {}.", refusal.what()));
  }
}

// Offers the states to choose from, and gives the filter of the one that the parameter `state` names.
StateFilter add_choice_of_state(Page& page, const ChosenCase& chosen, const std::string& wanted) {
  const Baseline whole(chosen.get(), every_state);
  std::vector<std::string> names = mapped(whole.states(), [](const Baseline::WeightedState& state) {
    return name_of_state(*state.sweep, state.index);
  });
  if (names.size() > 1)
    page.form({{"", {{"state", "State", "all, weighted", names}}}}, chosen.key().with("state", wanted),
              "Show", chosen.key());
  if (wanted.empty()) return every_state;
  if (!contains(names, wanted))
    throw Error("base has no state '{}' here; choose one on the leaderboard", one_line(wanted));
  return [wanted](const Sweep& sweep, uint32_t state) { return name_of_state(sweep, state) == wanted; };
}

void add_unranked(Page& page, const ChosenCase& chosen, const Baseline& baseline,
                  const std::vector<VariantResult>& results) {
  KeptTable table{{{"", "Variant"}, {"", "Outcome", Style::status}, {"", "Message"}}};
  for (const VariantResult& result : results) {
    if (result.outcome == Outcome::ok && result.fit == Fit::meets) continue;
    const std::string label(result.variant);
    const Attempts& attempts = chosen.get().attempts(label);
    table.add_row({label, std::string(name_of(result.outcome)),
                   result.fit == Fit::meets ? message_of(result, attempts)
                                            : describe_breach(baseline, baseline.compliance(attempts))},
                  unknown, {chosen.key().with("variant", label).link("variant")});
  }
  if (table.rows.empty()) return;
  page.heading("Not ranked");
  page.html(html_of(table));
}

}  // namespace

Page benchmark_page(Reader& results, const Parameters& parameters) {
  const ChosenCase chosen(results, parameters.with("variant", ""));
  const Parameters& key = chosen.key();
  const Parameters benchmark = Parameters{}.with("benchmark", key.get("benchmark"));
  Page page(key.get("benchmark"), chosen.description());
  chosen.add_neighbours(page, "benchmark", {"device", "revision", "toolkit", "workload"});
  page.links("See also",
             {{"Dispatch table", benchmark.with("revision", key.get("revision")).link("dispatch")},
              {"Its history", benchmark.with("device", key.get("device")).link("history")},
              {"Its bandwidth", benchmark.link("sol")},
              {"Its last change", benchmark.link("compare")}});
  add_case_tiles(page, chosen);

  page.heading("Leaderboard");
  const StateFilter filter = add_choice_of_state(page, chosen, parameters.get("state"));
  const std::vector<VariantResult> all =
      add_leaderboard(page, chosen.get(), filter, SIZE_MAX, key.link("variant") + "&variant=");
  add_unranked(page, chosen, Baseline(chosen.get(), filter), all);
  if (std::ranges::count_if(all, &VariantResult::is_ranked) > 1) {
    page.heading("Pictures of all states");
    page.charts({key.with("kind", "scores"), key.with("kind", "space")});
  }
  return page;
}

}  // namespace tunedb::service
