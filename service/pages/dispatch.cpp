#include <algorithm>

#include "query/commands.hpp"
#include "report/dispatch/rows.hpp"
#include "service/pages/case_key.hpp"
#include "service/pages/chart_data.hpp"
#include "service/pages/pages.hpp"
#include "util/log.hpp"
#include "util/ranges.hpp"

namespace tunedb::service {
namespace {

// What web/dispatch.js draws: the slowdown of base and of each chosen variant in each state.
nlohmann::json slowdowns_in_table(const dispatch::Table& table) {
  const dispatch::StateTimes& times = table.times;
  std::vector<size_t> variants = table.variants;
  if (!contains(variants, 0)) variants.push_back(0);
  nlohmann::json data;
  for (const size_t variant : variants) data["variants"].push_back(times.variants()[variant]);
  for (const size_t index : table.states) {
    if (index >= times.first_probe()) continue;
    const dispatch::TimedState& state = times.states()[index];
    const Case& one = times.cases()[state.in_case];
    const std::string name = name_of_state(*state.sweep, state.index);
    std::vector<std::string> parts = {describe(one.workload), name};
    if (times.devices().size() > 1) parts.insert(parts.begin(), state.sweep->device.name);
    std::erase(parts, "");
    std::vector<double> slowdowns = mapped(variants, [&](size_t v) { return times.slowdown(v, index); });
    data["states"].push_back({{"name", join(parts, ", ")},
                              {"link", key_of(one).with("state", name).link("benchmark")},
                              {"pick", std::ranges::find(variants, table.pick(index)) - variants.begin()},
                              {"best", times.variants()[state.fastest]},
                              {"slowdowns", slowdowns}});
  }
  return data;
}

}  // namespace

Page dispatch_page(Reader& results, const Parameters& parameters) {
  const Parameters asked =
      parameters.with("benchmark", parameters.get("benchmark", results.benchmarks().front()));
  query::Arguments limits;
  for (const std::string name : {"max-variants", "max-slowdown"}) {
    if (!asked.get(name).empty()) limits.values["--" + name] = {asked.get(name)};
  }
  const dispatch::TableOptions options = query::table_options(limits);
  Page page("Dispatch table of " + asked.get("benchmark"),
            "The fewest variants that serve all states, and the rule that picks one");
  page.form(
      {{"Limits",
        {{"max-slowdown", "Slowdown", "5%, unless variants are limited", {"1%", "2%", "5%", "10%", "20%"}},
         {"max-variants", "Variants", "any number", {"1", "2", "3", "4", "6", "10"}}}}},
      asked, "Show", {{{"benchmark", asked.get("benchmark")}, {"revision", asked.get("revision")}}});
  const Query chosen = query_in(results, asked);
  chosen.for_each_benchmark([&](const std::vector<Sweep>& sweeps) {
    const std::optional<dispatch::Table> table = query::table_of(chosen, sweeps, options);
    if (!table) return page.note("There is no table, because base has no results.");
    const log::Transcript warnings;
    dispatch::warn_of_weaknesses(*table, options);
    for (const std::string& warning : warnings.messages) page.note("Warning: " + warning + '.');
    Document rules;
    dispatch::write_rules(*table, rules);
    page.html(html_of(rules));
    page.heading("Slowdown in each state");
    page.html(view_of_data("dispatch", slowdowns_in_table(*table)));
  });
  return page;
}

}  // namespace tunedb::service
