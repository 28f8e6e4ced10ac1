#include "driver/search/recorded_space.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "db/reader.hpp"
#include "report/units.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tunedb::cli {
namespace {

// A variant's time is base's, summed over the states, divided by its score.
RecordedSpace space_in_results(Context& context) {
  std::vector<RecordedVariant> recorded;
  std::vector<std::string> headings;
  Space space;
  const Query query = context.query();
  query.for_each_case([&](const Case& one) {
    if (one.variants.size() < 2) return;
    headings.push_back(heading_of(one));
    space = one.tried_space();
    const Baseline baseline(one, states_in(query.selection));
    double base_time = 0;
    for (const Speedup& state : baseline.speedups(one.attempts(base_label))) base_time += state.time;
    for (const VariantResult& standing : rank(one, baseline)) {
      if (standing.outcome == Outcome::dropped) continue;
      recorded.push_back({std::string(standing.variant),
                          standing.is_ranked() ? std::optional(base_time / standing.score) : std::nullopt});
    }
  });
  if (headings.size() == 1) return RecordedSpace::of(recorded, space);
  if (headings.empty()) throw Error("there are no variants to replay; measure some with `tunedb run`");
  throw Error("there are {} spaces, such as {} and {}; choose one with -R, -a, --revision and --device",
              headings.size(), headings[0], headings[1]);
}

void write_summary(const RecordedSpace& space, const std::vector<std::vector<RecordedVariant>>& traces,
                   uint64_t first_seed, Output& out) {
  double optimum = INFINITY;
  for (const auto& [variant, recorded] : *space.variants)
    optimum = std::min(optimum, recorded.time.value_or(INFINITY));
  out.columns({{"", "Seed", Style::count},
               {"", "Tried", Style::count},
               {"", "Within 1% after", Style::count},
               {"", "Best found"},
               {"", "Time", Style::time},
               {"", "Over the optimum", Style::change}});
  const auto time_of = [](const RecordedVariant& step) { return step.time.value_or(INFINITY); };
  for (size_t i = 0; i < traces.size(); ++i) {
    const auto& trace = traces[i];
    const auto near = std::ranges::find_if(
        trace, [&](const RecordedVariant& step) { return time_of(step) <= 1.01 * optimum; });
    const RecordedVariant best = trace.empty() ? RecordedVariant{} : std::ranges::min(trace, {}, time_of);
    out.row({count_cell(first_seed + i), count_cell(trace.size()),
             near == trace.end() ? "never" : count_cell(static_cast<size_t>(near - trace.begin()) + 1),
             best.label, time_of(best), time_of(best) / optimum - 1});
  }
  out.paragraph(fmt::format("The best of the {} takes {}. --format csv or json gives every step.",
                            count_of(space.variants->size(), "recorded variant"),
                            shown(optimum, Style::time)));
}

int replay_space(Context& context) {
  const Arguments& arguments = context.arguments;
  const StrategyMaker strategy = chosen_strategy(arguments);
  const ReplayOptions options{arguments.count("--seed", 0).value_or(0),
                              arguments.count("--max-variants").value_or(100),
                              arguments.count("--jobs", 1, 256).value_or(1)};
  std::vector<std::vector<RecordedVariant>> traces(arguments.count("--seeds", 1, 10'000).value_or(1));
  Output& out = context.output();
  const std::vector<std::string> files = context.files();
  const bool is_table = files.size() == 1 && !is_database(files.front());
  const RecordedSpace space = is_table ? RecordedSpace::read(files.front()) : space_in_results(context);
  parallel_for(traces.size(), [&](size_t i) {
    traces[i] = replay(space, strategy, {options.seed + i, options.max_variants, options.jobs});
  });
  if (out.is_for_people()) return write_summary(space, traces, options.seed, out), 0;
  out.columns({{"seed"}, {"step"}, {"variant"}, {"time"}, {"parameters"}});
  std::map<std::string_view, const Variant*> by_label;
  for (const auto& [variant, recorded] : *space.variants) by_label.emplace(recorded.label, &variant);
  for (size_t i = 0; i < traces.size(); ++i) {
    size_t step = 0;
    for (const RecordedVariant& tried : traces[i]) {
      out.row({count_cell(options.seed + i), count_cell(++step), tried.label, tried.time.value_or(unknown),
               space.names.values_of(*by_label.at(tried.label))});
    }
  }
  return 0;
}

}  // namespace

CommandSpec replay_command() {
  return {.name = "replay",
          .operands = "[SPACE.csv|FILE...]",
          .summary = "Run a search strategy against recorded times, building nothing",
          .flags = Flags{{"--strategy", "guided|random", "How to choose variants (default: guided)"},
                         {"--max-variants", "N", "For each seed (default: 100)"},
                         {"--seeds", "K", "How many searches (default: 1)"},
                         {"--seed", "N", "Of the first (default: 0)"},
                         {"-j,--jobs", "N", "Proposals under way at once (default: 1)"}} +
                   reading_flags(),
          .examples = {"tunedb replay space.csv --seeds 15 --max-variants 400",
                       "tunedb replay -R '.*histogram.even' -a SampleT=I8"},
          .run = replay_space};
}

}  // namespace tunedb::cli
