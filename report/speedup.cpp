#include "report/reports.hpp"

#include <algorithm>

#include "analysis/standard_error.hpp"

namespace tunedb {
namespace {

std::string subbench_heading(const Case& one, const std::string& subbench) {
  return heading_of(title_of(one.sweep->benchmark + '.' + subbench, one.workload), *one.sweep);
}

std::vector<Column> speedup_columns(std::vector<Column> further) {
  std::vector<Column> columns = case_columns(std::move(further));
  columns.push_back({"parameters"});
  return columns;
}

Row speedup_row(const Case& one, std::string_view variant, Row cells) {
  Row row = case_row(one, std::move(cells));
  row.emplace_back(one.values_in(variant));
  return row;
}

// For each sub-benchmark, what is kept of each variant's speedups there, in the order of the variants'
// scores.
template <class Kept>
auto by_subbench(const Case& one, const Baseline& baseline,
                 const std::function<bool(const VariantResult&)>& is_shown,
                 const std::function<Kept(std::span<const Speedup>)>& keep) {
  struct Part {
    std::string name;
    std::vector<std::pair<std::string_view, Kept>> variants;
  };
  std::map<uint32_t, Part> parts;
  const auto subbench_of = [&](const Speedup& speedup) { return baseline.states()[speedup.state].subbench; };
  for (const VariantResult& standing : rank(one, baseline)) {
    if (!is_shown(standing)) continue;
    for_each_group<Speedup>(baseline.speedups(one.attempts(standing.variant)), subbench_of,
                            [&](std::span<const Speedup> group) {
                              Part& part = parts[subbench_of(group.front())];
                              if (part.variants.empty())
                                part.name = baseline.states()[group.front().state].subbench_name();
                              part.variants.emplace_back(standing.variant, keep(group));
                            });
  }
  return parts;
}

}  // namespace

void write_subbench_speedups(const Query& query, size_t top, Output& out) {
  out.columns(speedup_columns({{"subbench"},
                               {"variant", "Variant"},
                               {"speedup", "Speedup", Style::score},
                               {"min", "Min", Style::score},
                               {"max", "Max", Style::score}}));
  query.for_each_case([&](const Case& one) {
    const Baseline baseline(one, states_in(query.selection));
    const auto is_shown = [&](const VariantResult& s) {
      return s.is_ranked() && query.wants_variant(s.variant);
    };
    const auto scored = [&](std::span<const Speedup> group) { return baseline.score(group); };
    for (auto& [subbench, part] : by_subbench<Score>(one, baseline, is_shown, scored)) {
      auto& [name, scores] = part;
      std::ranges::stable_sort(scores, std::greater(), [](const auto& entry) { return entry.second.score; });
      out.heading(subbench_heading(one, name));
      for (const auto& [variant, score] : std::span(scores).first(std::min(top, scores.size()))) {
        out.precision(typical_error_of_speedup(one.attempts(variant)));
        out.row(speedup_row(one, variant, {name, std::string(variant), score.score, score.min, score.max}));
      }
      if (scores.size() > top)
        out.paragraph(fmt::format("The best {} of {}; --top shows more.", top, scores.size()));
    }
  });
}

void write_state_speedups(const Query& query, size_t top, Output& out) {
  out.columns(speedup_columns({{"subbench"},
                               {"variant", "Variant"},
                               {"axes"},
                               {"", "Axes", Style::axes},
                               {"time", "Time", Style::time},
                               {"base_time", "Base time", Style::time},
                               {"speedup", "Speedup", Style::score},
                               {"weight"}}));
  query.for_each_case([&](const Case& one) {
    const Baseline baseline(one, states_in(query.selection));
    size_t candidates = 0;
    const auto is_shown = [&](const VariantResult& s) {
      return query.wants_variant(s.variant) && !is_failure(s.outcome) && candidates++ < top;
    };
    const auto whole = [](std::span<const Speedup> group) { return std::vector(group.begin(), group.end()); };
    for (const auto& [subbench, part] : by_subbench<std::vector<Speedup>>(one, baseline, is_shown, whole)) {
      out.heading(subbench_heading(one, part.name));
      for (const auto& [variant, speedups] : part.variants) {
        out.precision(typical_error_of_speedup(one.attempts(variant)));
        for (const Speedup& speedup : speedups) {
          const Baseline::WeightedState& state = baseline.states()[speedup.state];
          out.row(speedup_row(
              one, variant,
              {state.subbench_name(), std::string(variant), state.point(), run_time_part(state.point()),
               speedup.time, speedup.base_time, speedup.speedup, state.weight}));
        }
      }
    }
    if (candidates > top) out.paragraph(fmt::format("The best {} of {}; --top shows more.", top, candidates));
  });
}

}  // namespace tunedb
