#include <algorithm>
#include "analysis/standard_error.hpp"
#include "report/reports.hpp"
#include "report/status.hpp"
#include "report/units.hpp"
#include "service/pages/case_key.hpp"
#include "service/pages/pages.hpp"

namespace tunedb::service {
namespace {

void add_speedups(Page& page, const Case& one, const Baseline& baseline, const Parameters& key) {
  const Attempts& attempts = one.attempts(key.get("variant"));
  const double error = typical_error_of_speedup(attempts);
  KeptTable subbenches{{{"", "Sub-benchmark"},
                        {"", "Speedup", Style::score},
                        {"", "Min", Style::score},
                        {"", "Max", Style::score}}};
  KeptTable states{{{"", "Sub-benchmark"},
                    {"", "Axes", Style::axes},
                    {"", "Time", Style::time},
                    {"", "Base time", Style::time},
                    {"", "Speedup", Style::score}}};
  for_each_group<Speedup>(
      baseline.speedups(attempts),
      [&](const Speedup& speedup) { return baseline.states()[speedup.state].subbench; },
      [&](std::span<const Speedup> group) {
        const std::string& name = baseline.states()[group.front().state].subbench_name();
        const Score score = baseline.score(group);
        subbenches.add_row({name, score.score, score.min, score.max}, error);
        for (const Speedup& speedup : group)
          states.add_row({name, run_time_part(baseline.states()[speedup.state].point()), speedup.time,
                          speedup.base_time, speedup.speedup},
                         error);
      });
  if (baseline.standing(attempts).is_ranked()) {
    page.heading("Speedup in each sub-benchmark");
    page.html(html_of(subbenches));
  }
  if (states.rows.empty()) return;
  page.heading("Speedup in each state");
  page.html(html_of(states));
}

bool has_samples(const Attempts& attempts) {
  return std::ranges::any_of(attempts, [](const Attempt& attempt) {
    return std::ranges::any_of(attempt.trial->measurements, &Measurement::has_samples);
  });
}

void add_distributions(Page& page, const Query& query, const Parameters& key) {
  Document distributions;
  write_distributions(query, 0, distributions);
  // The paragraph at its end tells of flags.
  std::erase_if(distributions.blocks,
                [](const Document::Block& block) { return block.kind == Document::Kind::paragraph; });
  page.heading("Distributions");
  page.html(html_of(distributions));
  page.charts({key.with("kind", "distribution")});
}

void add_logs(Page& page, const Query& query) {
  Document status;
  write_status(query, status);
  std::erase_if(status.blocks,
                [](const Document::Block& block) { return block.kind == Document::Kind::heading; });
  page.heading("Build and run");
  page.html(html_of(status));
}

}  // namespace

Page variant_page(Reader& results, const Parameters& parameters) {
  const std::string variant = parameters.get("variant", std::string(base_label));
  ChosenCase chosen(results, parameters.with("variant", variant));
  const Parameters& key = chosen.key();
  const Attempts& attempts = chosen.get().attempts(variant);
  const Baseline baseline(chosen.get(), every_state);
  const VariantResult standing = baseline.standing(attempts);
  const double error = typical_error_of_speedup(attempts);
  Page page(variant, key.get("benchmark") + " on " + chosen.description());
  chosen.add_neighbours(page, "variant", {"device", "revision", "toolkit", "workload"});

  Parameters sides{{{"benchmark", key.get("benchmark")}, {"cmp-variant", variant}}};
  for (const std::string part : {"revision", "device", "toolkit"})
    sides = sides.with("ref-" + part, key.get(part)).with("cmp-" + part, key.get(part));
  std::vector<Link> links = {{"Leaderboard", key.with("variant", "").link("benchmark")}};
  if (variant != base_label && standing.is_ranked())
    links.push_back({"Compare with base", sides.link("compare")});
  if (standing.is_ranked()) links.push_back({"Its history", key.link("history")});
  page.links("See also", links);
  page.tiles({{"Outcome", std::string(name_of(standing.outcome))},
              {"Score", shown(standing.score, Style::score, error)},
              {"Least speedup", shown(standing.min, Style::score, error)},
              {"Most speedup", shown(standing.max, Style::score, error)},
              {"Build time", shown(attempts.front().trial->build_time, Style::duration)}});

  const Query query = chosen.query({variant});
  if (variant != base_label) add_speedups(page, chosen.get(), baseline, key);
  if (has_samples(attempts)) add_distributions(page, query, key);
  add_logs(page, query);
  return page;
}

}  // namespace tunedb::service
