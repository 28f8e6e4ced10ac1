#include <algorithm>
#include <array>

#include "driver/search/allowed.hpp"
#include "query/commands.hpp"
#include "query/goal_flags.hpp"
#include "query/plot_flags.hpp"
#include "report/plots/plots.hpp"
#include "report/ranking.hpp"
#include "report/reports.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::query {
namespace {

void dump(Context& context, const Query& query) {
  const std::vector<std::string> files = context.files();
  fs::path folder = context.arguments.has("--output-dir")
                        ? context.path(context.arguments.text("--output-dir"))
                        : fs::path(files.front()).parent_path();
  if (folder.empty()) folder = ".";
  fs::create_directories(folder);
  log::note("wrote {} to {}", count_of(write_dump(query, files, folder), "file"), folder.string());
}

// A view that has no table. Its file is named after its flag, unless --plot names another.
struct ChartView {
  Flag flag;
  std::function<chart::Charts(const Case&, const Baseline&, const Regex& labels)> draw;
  std::string error_if_empty;
};

std::vector<ChartView> chart_views() {
  const auto of_all = [](auto draw) {
    return [draw](const Case& one, const Baseline& baseline, const Regex&) { return draw(one, baseline); };
  };
  const std::string no_match =
      "no variant with samples matches that pattern, from the start of its label; `tunedb analyze` lists "
      "labels";
  const std::string no_score =
      "no variant has a score; measure some with `tunedb run`, or see `tunedb status`";
  return {
      {{"--variants-pdf", "REGEX", "Draw the sample densities of base and these variants"},
       density_charts,
       no_match},
      {{"--variants-ratio", "REGEX", "Draw base's time over these variants', quantile by quantile"},
       ratio_charts,
       no_match},
      {{"--coverage-plot", "", "Draw each variant through its parameters, coloured by score"},
       of_all(coverage_charts),
       no_score},
      {{"--pair-plot", "", "Draw the best score for each pair of parameters"}, of_all(pair_charts), no_score},
      {{"--progress-plot", "", "Draw the best score against the variants tried"},
       of_all(progress_charts),
       no_score},
      {{"--build-time-plot", "", "Draw score against build time"},
       of_all(build_time_charts),
       "no variant has both a score and a build time; measure some with `tunedb run`"}};
}

Flags chart_view_flags() {
  Flags flags;
  for (const ChartView& view : chart_views()) flags.push_back(view.flag);
  return flags;
}

// Only times have samples.
constexpr std::array flags_of_samples = {"--alpha", "--variants-pdf", "--variants-ratio"};

Query query_to_rank(Context& context) {
  Query query = context.query_of_latest();
  if (std::ranges::none_of(flags_of_samples, [&](const char* flag) { return context.arguments.has(flag); }))
    return query;
  query.narrow = [narrow = query.narrow](Case& one) {
    narrow(one);
    one.goal.objective = {};
  };
  return query;
}

void draw_view(Context& context, const ChartView& view, double alpha) {
  Plots plots(context, view.flag.names.substr(2) + ".svg");
  const Regex labels(view.flag.value.empty() ? "" : context.arguments.text(view.flag.names));
  const Query query = query_to_rank(context);
  query.for_each_case([&](const Case& one) {
    const Baseline baseline(one, states_in(query.selection), alpha);
    plots.add(view.draw(one, baseline, labels));
    log::write(baseline.messages());
  });
  plots.write(view.error_if_empty);
}

void refuse_two_views(const Arguments& arguments) {
  for (const char* dumping : {"--offload", "--output-dir"}) {
    std::vector<std::string> views = {"--coverage", "--importance", "--list-benches", dumping};
    for (const char* whole : {"--coverage", "--list-benches", dumping}) {
      for (const char* narrowing : {"--where", "--objective", "--require"})
        arguments.refuse_together({whole, narrowing});
    }
    for (const std::string& table : views) arguments.refuse_together({table, "--plot"});
    views.emplace_back("--pareto");
    for (const Flag& flag : chart_view_flags()) views.push_back(flag.names);
    arguments.refuse_together(views);
  }
  for (const char* of_samples : flags_of_samples) {
    if (!objective_of(arguments).is_time()) arguments.refuse_together({of_samples, "--objective"});
  }
  for (const char* of_ranking : {"--alpha", "--objective", "--top"})
    arguments.refuse_together({of_ranking, "--pareto"});
}

ObjectivePair pareto_objectives(const std::string& text) {
  const std::vector<std::string_view> names = split(text, ',');
  if (names.size() == 2) {
    ObjectivePair objectives = {Objective::parse(names[0]), Objective::parse(names[1])};
    if (objectives[0].metric != objectives[1].metric) return objectives;
  }
  throw UsageError("--pareto cannot be '{}'; name two different metrics, as in time,error", one_line(text));
}

void show_pareto_fronts(Context& context) {
  const ObjectivePair objectives = pareto_objectives(context.arguments.text("--pareto"));
  Plots plots(context);
  const Query query = query_to_rank(context);
  require_known_metrics({objectives[0].metric, objectives[1].metric}, {&query.results}, query.selection);
  write_pareto_fronts(query, objectives, context.output());
  if (!plots.are_wanted()) return;
  query.for_each_case(
      [&](const Case& one) { plots.add(pareto_charts(one, states_in(query.selection), objectives)); });
  plots.write();
}

int analyze(Context& context) {
  const Arguments& arguments = context.arguments;
  refuse_two_views(arguments);
  const RankingOptions options{arguments.count("--top").value_or(RankingOptions{}.top),
                               arguments.fraction("--alpha").value_or(1)};
  for (const ChartView& view : chart_views()) {
    if (!arguments.has(view.flag.names)) continue;
    draw_view(context, view, options.alpha);
    return 0;
  }
  if (arguments.has("--pareto")) {
    show_pareto_fronts(context);
    return 0;
  }
  Plots plots(context);
  const bool dumps = arguments.has("--offload") || arguments.has("--output-dir");
  const Query query = dumps || arguments.has("--list-benches") ? context.query() : query_to_rank(context);
  if (dumps) {
    dump(context, query);
  } else if (arguments.has("--coverage")) {
    write_coverage(query, CoverageCounter(allowed_size), context.output());
  } else if (arguments.has("--importance")) {
    write_importance(query, context.output());
  } else if (arguments.has("--list-benches")) {
    write_benchmarks(query, context.output());
  } else {
    write_ranking(query, options, context.output());
    if (!plots.are_wanted()) return 0;
    query.for_each_case([&](const Case& one) {
      plots.add(
          leaderboard_charts(one, Baseline(one, states_in(query.selection), options.alpha), options.top));
    });
    plots.write();
  }
  return 0;
}

}  // namespace

CommandSpec analyze_command() {
  return {
      .name = "analyze",
      .operands = "[FILE...]",
      .summary = "Rank the variants of each workload",
      .flags =
          Flags{{"--top", "N", "How many to show for each workload (default: 7)"},
                {"--alpha", "A",
                 "Count a state as speedup 1 unless its samples differ from base's at this level"},
                {"--coverage", "", "Show how much of each space is measured"},
                {"--importance", "", "Show which parameters matter"},
                {"--pareto", "A,B", "Show only the variants that no other beats in both of these metrics"},
                {"-l,--list-benches", "", "Show which benchmarks, devices and revisions there are"},
                {"-o,--offload", "", "Write CCCL's dump, a JSON file for each state, beside the database"},
                {"--output-dir", "DIR", "Write the dump there instead"},
                where_flag()} +
          goal_flags() + chart_view_flags() + plot_flags() + reading_flags(),
      .examples = {"tunedb analyze --top 5", "tunedb analyze --alpha 0.05 h100.db a100.db",
                   "tunedb analyze --coverage", "tunedb analyze --pareto time,error --plot front.svg",
                   "tunedb analyze --variants-pdf ipt_19 -a T=I32 --plot densities.png"},
      .run = analyze};
}

}  // namespace tunedb::query
