#include <numeric>

#include "charts/legibility.hpp"
#include "report/plots/plots.hpp"
#include "util/error.hpp"

namespace tunedb::test {
namespace {

SpeedOfLight invented_bandwidths(size_t series, size_t subbenches) {
  SpeedOfLight sol;
  for (size_t i = 0; i < series; ++i)
    sol.series.push_back({"file", "GPU", fmt::format("v3.2.0-{}-g1234567", i)});
  for (size_t subbench = 0; subbench < subbenches; ++subbench) {
    for (size_t i = 0; i < series; ++i) {
      const double mean = 0.5 + 0.09 * static_cast<double>(i);
      sol.bandwidths.push_back({fmt::format("cub.bench.radix_sort.pairs{}", subbench),
                                "base",
                                i,
                                {{{{"T{ct}", "I16"}}, mean - 0.04}, {{{"T{ct}", "I8"}}, mean + 0.04}},
                                mean,
                                mean / 0.5});
    }
  }
  return sol;
}

// Samples that lie evenly within 1% of their centre.
class EvenSamples : public Source {
public:
  Samples samples(const Sweep& /*sweep*/, const Measurement& measurement) const override {
    Samples made;
    for (int i = 0; i <= 100; ++i)
      made.times.push_back(static_cast<float>(measurement.center * (1 + (i * 37 % 101 - 50) * 2e-4)));
    return made;
  }
};

// Each variant has its speedup in every state, or fails if that is 0, and took a second longer to build than
// the one before.
struct InventedSweep {
  explicit InventedSweep(const std::vector<std::pair<std::string, double>>& variants, int sizes = 3) {
    Sweep& sweep =
        sweeps.emplace_back(Sweep{.benchmark = "bench", .device = {"GPU"}, .base_build_time = 2.5});
    sweep.source = std::make_shared<EvenSamples>();
    sweep.add_subbench({"sub"});
    sweep.add_workload({});
    for (int size = 0; size < sizes; ++size) {
      for (const char* bins : {"32", "128", "2048"})
        sweep.add_state(0, {{"Elements", std::to_string(10 + size), true}, {"Bins", bins}});
    }
    add("base", 1);
    for (const auto& [label, speedup] : variants) add(label, speedup);
    one = cases_of(sweeps, Selection{}).at(0);
  }

  void add(const std::string& label, double speedup) {
    Sweep& sweep = sweeps.front();
    const auto seconds = static_cast<double>(sweep.trials.size());
    Trial& trial = sweep.trials.emplace_back(
        Trial{label, 0, speedup > 0 ? Outcome::ok : Outcome::build_failed, 0, seconds});
    for (uint32_t state = 0; speedup > 0 && state < sweep.states.size(); ++state)
      trial.measurements.push_back({state, 101, 0, 1e-5 * (state + 1) / speedup});
  }

  Baseline baseline() const { return {one, every_state}; }
  Comparisons against(std::string_view variant) const {
    return compare(one.attempts("base"), one.attempts(variant), every_state, {});
  }

  std::vector<Sweep> sweeps;
  Case one;
};

const InventedSweep& four_variants() {
  static const InventedSweep sweep({{"x_2.y_1", 1.1}, {"x_1.y_1", 0.8}, {"x_1.y_2", 0}, {"x_2.y_2", 1.25}});
  return sweep;
}

std::string as_text(const std::vector<chart::XY>& points) {
  std::string text;
  for (const chart::XY& point : points) text += fmt::format("({:.4g} {:.4g})", point.x, point.y);
  return text;
}

TEST_CASE("bandwidths are legible with 1 and 6 series, and 3 and 150 sub-benchmarks") {
  for (const size_t series : {1, 6}) {
    for (const size_t subbenches : {3, 150}) {
      for (const SolOptions options : {SolOptions{}, SolOptions{.box = true}, SolOptions{.states = true}}) {
        const chart::Charts charts = bandwidth_charts(invented_bandwidths(series, subbenches), options);
        check_legible(charts);
        size_t bars = 0;
        for (const chart::Chart& page : charts) bars += page.panels[0].boxes.size();
        CHECK(bars == series * subbenches * (options.states ? 2 : 1));
      }
    }
  }
}

TEST_CASE("a bar has its mean, its whiskers and its share of the first") {
  const chart::Panel bars = bandwidth_charts(invented_bandwidths(2, 1), {}).at(0).panels.at(0);
  CHECK(bars.x.low == 0);
  CHECK(bars.x.high == 1);
  CHECK(bars.boxes[1].to.x == doctest::Approx(0.59));
  CHECK(bars.lines[0].points.front().x == doctest::Approx(0.46));
  CHECK(bars.lines[1].points.back().x == doctest::Approx(0.54));
  CHECK(bars.labels[0].text == "50.0%");
  CHECK(bars.labels[1].text == "59.0% (118.0% of first)");

  const chart::Box box =
      bandwidth_charts(invented_bandwidths(1, 1), {.box = true}).at(0).panels.at(0).boxes.at(0);
  CHECK(box.from.x == doctest::Approx(0.48));
  CHECK(box.to.x == doctest::Approx(0.52));

  const chart::Panel states =
      bandwidth_charts(invented_bandwidths(2, 1), {.states = true}).at(0).panels.at(0);
  CHECK(states.y.ticks->front().text == "T{ct}=I8");
  CHECK(states.labels[1].text == "63.0% (116.7% of first)");
}

TEST_CASE("too many charts are refused") {
  CHECK_THROWS_AS(bandwidth_charts(invented_bandwidths(1, 1001), {.states = true}), Error);
}

TEST_CASE("a difference is drawn with its interval and its verdict") {
  const Comparisons faster = four_variants().against("x_2.y_2");
  const chart::Panel panel = difference_charts(faster).at(0).panels.at(0);
  REQUIRE(panel.dots.size() == 9);
  CHECK(as_text(panel.dots[1].points) == "(-0.2 1)");
  CHECK(panel.dots[1].colour.role == chart::Colour::good);
  CHECK(panel.lines[1].points.front().x == faster.matched[0].verdict.low);
  CHECK(panel.lines[1].points.back().x == faster.matched[0].verdict.high);
  CHECK(difference_charts(four_variants().against("x_1.y_1")).at(0).panels[0].dots[0].colour.role ==
        chart::Colour::bad);
  CHECK(difference_charts(faster, 0.3).empty());
}

TEST_CASE("both sides are drawn along an axis") {
  const Comparisons faster = four_variants().against("x_2.y_2");
  const chart::Chart page = charts_along(faster, "Bins").at(0);
  REQUIRE(page.panels.size() == 3);
  CHECK(page.panels[0].title == "Elements=2^10");
  CHECK(page.panels[0].x.is_logarithmic);
  CHECK(as_text(page.panels[0].lines[0].points) == "(32 1e-05)(128 2e-05)(2048 3e-05)");
  CHECK(as_text(page.panels[0].lines[1].points) == "(32 8e-06)(128 1.6e-05)(2048 2.4e-05)");
  CHECK(page.legend[1].text == "x_2.y_2");
  CHECK(charts_along(faster, "Nothing").empty());
}

TEST_CASE("the leaderboard keeps base, whatever its place") {
  const InventedSweep& sweep = four_variants();
  const chart::Panel panel = leaderboard_charts(sweep.one, sweep.baseline(), 1).at(0).panels.at(0);
  REQUIRE(panel.y.ticks->size() == 2);
  CHECK(panel.y.ticks->at(0).text == "1. x_2.y_2");
  CHECK(panel.y.ticks->at(1).text == "3. base");
  CHECK(as_text(panel.dots[0].points) == "(1.25 0)");
}

TEST_CASE("the best score rises in the order of trying, and with build time") {
  const InventedSweep& sweep = four_variants();
  const chart::Chart progress = progress_charts(sweep.one, sweep.baseline()).at(0);
  CHECK(as_text(progress.panels[0].lines[1].points) == "(0 1)(1 1)(1 1.1)(4 1.1)(4 1.25)(4 1.25)");
  CHECK_HAS(progress.subtitle, "after 4 of 4 tried. 1 failed");
  const chart::Panel cost = build_time_charts(sweep.one, sweep.baseline()).at(0).panels.at(0);
  CHECK(as_text(cost.dots[0].points) == "(1 1.1)(2 0.8)(2.5 1)(4 1.25)");
}

TEST_CASE("parameters are coloured by score") {
  const InventedSweep sweep(
      {{"x_1.y_1.z_1", 0.5}, {"x_1.y_1.z_2", 1.5}, {"x_2.y_2.z_1", 1}, {"x_1.y_2.z_2", 0}});
  const std::vector<chart::Line> lines =
      coverage_charts(sweep.one, sweep.baseline()).at(0).panels.at(0).lines;
  CHECK(as_text(lines[0].points) == "(0 0)(1 1)(2 1)");
  CHECK(as_text(lines[2].points) == "(0 1)(1 1)(2 0)(3 0.5)");
  CHECK(lines[2].colour.which == 0.5);

  const chart::Chart pairs = pair_charts(sweep.one, sweep.baseline()).at(0);
  REQUIRE(pairs.panels.size() == 4);
  CHECK(pairs.panels[1].is_empty());
  const std::vector<chart::Box>& x_and_y = pairs.panels[0].boxes;
  REQUIRE(x_and_y.size() == 3);
  CHECK(as_text({x_and_y.back().from}) == "(-0.5 -0.5)");
  CHECK(x_and_y.back().colour == chart::ramp_colour(1));
}

TEST_CASE("variants are drawn beside base, in a grid over the axes") {
  const InventedSweep& sweep = four_variants();
  const chart::Chart ratios = ratio_charts(sweep.one, sweep.baseline(), Regex("x_2.y_2")).at(0);
  CHECK(ratios.columns == 3);
  REQUIRE(ratios.panels.size() == 9);
  for (const chart::XY& point : ratios.panels[4].lines[0].points) CHECK(point.y == doctest::Approx(1.25));
  CHECK(as_text(ratios.panels[4].lines[1].points) == "(0 1)(1 1)");

  const chart::Panel densities = density_charts(sweep.one, sweep.baseline(), Regex("x_2")).at(0).panels.at(0);
  REQUIRE(densities.dots.size() == 3);
  CHECK(densities.dots[0].points.at(0).x / 8e-6 == doctest::Approx(1).epsilon(0.01));
  CHECK(densities.dots[2].points.at(0).x / 1e-5 == doctest::Approx(1).epsilon(0.01));
  CHECK(density_charts(sweep.one, sweep.baseline(), Regex("y_2")).empty());
}

TEST_CASE("large sets of variants, parameters and states are legible") {
  std::vector<std::pair<std::string, double>> variants;
  for (int i = 0; i < 60; ++i) {
    std::string label = fmt::format("threads_{}", 128 + 32 * i);
    for (int p = 0; p < 8; ++p) label += fmt::format(".p{}_{}", p, i * (p + 1) % 13);
    variants.emplace_back(label, 0.7 + i * 0.01);
  }
  const InventedSweep sweep(variants, 20);
  const Baseline baseline = sweep.baseline();
  check_legible(leaderboard_charts(sweep.one, baseline, 100));
  for (const auto draw : {progress_charts, build_time_charts, coverage_charts, pair_charts})
    check_legible(draw(sweep.one, baseline));
  for (const auto draw : {density_charts, ratio_charts})
    check_legible(draw(sweep.one, baseline, Regex("threads_[12]\\d\\d\\.")));
  const Comparisons comparisons = sweep.against(variants[0].first);
  CHECK(difference_charts(comparisons).size() == 2);
  check_legible(difference_charts(comparisons));
  check_legible(charts_along(comparisons, "Elements"));
  check_legible(charts_along(comparisons, "Bins"));
}

TEST_CASE("samples get the panels that they can fill") {
  Samples samples = EvenSamples().samples({}, {.center = 1e-3});
  samples.times[7] = 1;
  samples.clocks.assign(samples.times.size(), 1.5e9F);
  const chart::Charts all = sample_charts("title", samples);
  check_legible(all);
  REQUIRE(all[0].panels.size() == 3);
  const std::vector<chart::Box>& bins = all[0].panels[0].boxes;
  CHECK(std::accumulate(bins.begin(), bins.end(), 0.0,
                        [](double sum, auto& bin) { return sum + bin.to.y; }) == 100);
  const chart::XY outlier = all[0].panels[1].dots[2].points.at(0);
  CHECK(outlier.x == 8);
  CHECK(outlier.y < 1.1e-3);
  CHECK(all[0].panels[2].dots[0].points[0].x == 1.5e9);

  samples.clocks.clear();
  CHECK(sample_charts("title", samples).at(0).panels.size() == 2);
  std::ranges::sort(samples.times);
  CHECK(sample_charts("title", samples).at(0).panels.size() == 1);
  check_legible(sample_charts("title", Samples{{1e-3F}}));
  CHECK(sample_charts("title", Samples{}).empty());
}

}  // namespace
}  // namespace tunedb::test
