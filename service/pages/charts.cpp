#include "service/pages/pages.hpp"

#include "report/chart/render.hpp"
#include "report/plots/plots.hpp"
#include "service/pages/case_key.hpp"
#include "service/pages/page.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

constexpr size_t most_charts_at_once = 12;

chart::Charts distribution_charts(ChosenCase& chosen, const Baseline& baseline, const std::string& variant) {
  chart::Charts charts;
  if (variant == base_label) {
    for_each_subbench(chosen.query({variant}),
                      [&](const std::string& title, const std::vector<Measured>& all) {
                        chart::append(charts, sample_charts(title, all));
                      });
    return charts;
  }
  const Regex label(pattern_for(variant));
  charts = density_charts(chosen.get(), baseline, label);
  chart::append(charts, ratio_charts(chosen.get(), baseline, label));
  return charts;
}

chart::Charts charts_as_asked(Reader& results, const Parameters& parameters) {
  const std::string kind = parameters.get("kind");
  chart::Charts charts;
  if (kind == "sol") {
    charts = bandwidth_charts(speed_of_light(query_in(results, parameters), {}), {});
  } else if (kind == "comparison") {
    compare_as_asked(results, parameters, [&](const Comparisons& comparisons) {
      chart::append(charts, difference_charts(comparisons, threshold_in(parameters)));
    });
  } else if (kind == "scores" || kind == "space" || kind == "distribution") {
    ChosenCase chosen(results, parameters);
    const Case& one = chosen.get();
    const Baseline baseline(one, every_state);
    if (kind == "distribution") return distribution_charts(chosen, baseline, parameters.get("variant"));
    if (kind == "scores") charts = leaderboard_charts(one, baseline, charted_variants);
    chart::append(charts, (kind == "scores" ? progress_charts : build_time_charts)(one, baseline));
    if (kind == "space") chart::append(charts, pair_charts(one, baseline));
  } else {
    throw UsageError("there is no chart '{}'; the pages ask for those that there are", one_line(kind));
  }
  return charts;
}

// As images, whatever an SVG holds is neither run nor mixed up with the page.
std::string pictures_in(const chart::Charts& charts, chart::Theme theme, bool with_dark) {
  TemplateData filling;
  std::vector<TemplateData>& pictures = filling.lists["pictures"];
  pictures.resize(std::min(charts.size(), most_charts_at_once));
  parallel_for(pictures.size(), [&](size_t i) {
    const auto drawn = [&](chart::Theme in) {
      return url_encoded(chart::render(charts[i], chart::Format::svg, in));
    };
    pictures[i].texts = {{"title", charts[i].title},
                         {"svg", drawn(theme)},
                         {"dark", with_dark ? drawn(chart::Theme::dark) : ""}};
  });
  if (charts.size() > pictures.size())
    filling.texts["left_out"] = count_of(charts.size() - pictures.size(), "more chart");
  return filled("pictures", filling);
}

}  // namespace

std::string chart_html(Reader& results, const Parameters& parameters) {
  return pictures_in(charts_as_asked(results, parameters),
                     parameters.get("theme") == "dark" ? chart::Theme::dark : chart::Theme::light, false);
}

std::string pictures_of(const chart::Charts& charts) {
  return "<figure>" + pictures_in(charts, chart::Theme::light, true) + "</figure>";
}

}  // namespace tunedb::service
