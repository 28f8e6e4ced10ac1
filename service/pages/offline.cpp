
#include "report/chart/render.hpp"
#include "report/compare_report.hpp"
#include "report/plots/plots.hpp"
#include "report/reports.hpp"
#include "service/pages/case_key.hpp"
#include "service/pages/pages.hpp"
#include "util/hash.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

std::string anchor_of(const Parameters& key) { return "case-" + digest(key.link("")).substr(0, 12); }

bool has_leaderboard(const Case& one) { return one.variants.size() > 1; }

// Puts the parts of `tunedb report` together.
class OfflineReport {
public:
  OfflineReport(const Query& query, const std::string& subtitle)
      : query_(query), page_("Tuning report", subtitle) {
    if (!chart::has_gnuplot())
      log::warn("the report has no pictures without gnuplot; install gnuplot-nox for them");
    const OverviewLinks links{
        .to_case = [](const Case& one) { return has_leaderboard(one) ? '#' + anchor_of(key_of(one)) : ""; },
        .to_variant = [](const Parameters& /*key*/,
                         const std::string& /*variant*/) { return std::string(); }};
    add_overview(page_, query, links, [] {});
  }

  void add_comparison(const Side& ref, const Side& cmp, const std::string& title) {
    begin("Comparison", "comparison");
    page_.note(title);
    Document document;
    CompareReport report({}, document);
    chart::Charts charts;
    try {
      compare_sides(ref, cmp, query_.selection, {}, [&](const Comparisons& comparisons) {
        report.add(comparisons);
        chart::append(charts, difference_charts(comparisons));
      });
    } catch (const Error& cause) {
      log::warn("{}", cause.what());
      return page_.note(fmt::format("Nothing to compare: {}", cause.what()));
    }
    report.summarize();
    page_.copy_button(document);
    page_.html(html_of(document));
    draw(charts);
  }

  void add_speed_of_light() {
    const SolOptions options{.box = true};
    std::optional<SpeedOfLight> sol;
    try {
      sol = speed_of_light(query_, options);
    } catch (const Error&) {
      return;  // CPU benchmarks have no peak
    }
    Document document;
    write_sol(*sol, options, document);
    begin("Speed of light", "sol");
    draw(bandwidth_charts(*sol, {}));
    page_.html(html_of(document));
  }

  void add_leaderboards(size_t top) {
    constexpr size_t most_with_charts = 32;
    size_t count = 0;
    query_.for_each_case([&](const Case& one) {
      if (!has_leaderboard(one)) return;
      if (++count == 1) begin("Leaderboards", "leaderboards");
      page_.html(
          fmt::format("<section id={}><h3>{}</h3>", anchor_of(key_of(one)), html_escaped(heading_of(one))));
      add_leaderboard(page_, one, states_in(query_.selection), top, "");
      page_.html("</section>");
      if (count <= most_with_charts)
        draw(leaderboard_charts(one, Baseline(one, states_in(query_.selection)),
                                std::min(top, charted_variants)));
    });
    if (count > most_with_charts)
      page_.note(
          fmt::format("Only the first {} have pictures; choose others with -R and -a.", most_with_charts));
  }

  std::string html() const { return page_.standalone(contents_); }

private:
  void begin(const std::string& title, const std::string& id) {
    page_.heading(title, id);
    contents_.push_back({title, '#' + id});
  }

  void draw(const chart::Charts& charts) {
    if (chart::has_gnuplot() && !charts.empty()) page_.html(pictures_of(charts));
  }

  const Query& query_;
  Page page_;
  std::vector<Link> contents_ = {{"Overview", "#main"}};
};

}  // namespace

std::string offline_report(const Query& query, const std::vector<std::string>& files,
                           const std::optional<std::pair<Side, Side>>& sides, size_t top) {
  OfflineReport report(query, join(files, ", "));
  if (sides) report.add_comparison(sides->first, sides->second, files.back() + " against " + files.front());
  report.add_speed_of_light();
  report.add_leaderboards(top);
  return report.html();
}

}  // namespace tunedb::service
