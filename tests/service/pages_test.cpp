#include <algorithm>

#include "browser.hpp"

namespace tunedb::test {
namespace {

const std::string leaderboard = "benchmark?benchmark=sim.tile&revision=first";
const std::string charts_are_drawn =
    "!document.querySelector('figure[aria-busy]') && document.images.length > 0 && "
    "[...document.images].every(image => image.naturalWidth > 100)";

void wait_for_charts(Browser& page) {
  page.evaluate("document.querySelector('figure').scrollIntoView()");
  page.wait_for("document.querySelector('figure img')?.naturalWidth > 100");
}

TEST_CASE("the overview leads to a leaderboard, a variant and a failure's log") {
  const Service service({"--db", three_revisions()});
  Browser& page = browser();
  page.open(service.url);
  const JsonRows winners = rows({"best", "--revision", "all", three_revisions()});
  CHECK(page.column(2, "Winner") == winners.column("variant"));
  CHECK_HAS(page.text(".tiles"), "Revisions\n3");

  page.follow("sim.tile");
  const JsonRows ranked =
      rows({"analyze", "--top", "99", "-R", "sim.tile", "--revision", "first", three_revisions()});
  CHECK(page.column(1, "Variant") ==
        ranked.where("workload", ranked.front().at("workload")).column("variant"));
  page.follow(ranked.back().at("workload"));
  const Words variants = ranked.where("workload", ranked.back().at("workload")).column("variant");
  CHECK(page.column(1, "Variant") == variants);
  wait_for_charts(page);

  page.follow("ipt_4.tpb_128");
  for (const std::string part :
       {"Speedup in each sub-benchmark", "Speedup in each state", "Distributions", "Command:"})
    CHECK_HAS(page.text("main"), part);
  wait_for_charts(page);

  page.follow("Overview");
  page.follow("ipt_8.tpb_256");
  CHECK_HAS(page.text("pre ~ pre"), "the tile is too large");
  page.follow("Speed of light");
  CHECK(page.column(1, "Mean").size() == rows({"sol", three_revisions()}).size());
  wait_for_charts(page);
  CHECK(page.errors() == "");
}

TEST_CASE("tables sort, filter and page, and the address brings the view back") {
  const TemporaryDirectory folder;
  swept().succeed({"run", "-R", "sim.wide", "--max-variants", "30", "--db", folder / "wide.db"});
  const Service service({"--db", folder / "wide.db"});
  Browser& page = browser();
  page.open(service.url + "benchmark?benchmark=sim.wide");
  Words all = page.column(1, "Variant");
  CHECK(all.size() == 25);
  page.click("#t1-next");
  CHECK(page.text(".count") == "26–31 of 31");
  all = all + page.column(1, "Variant");

  page.click("#t1-column1");
  const Words scores = page.column(1, "Score");
  CHECK(std::ranges::is_sorted(scores, {}, [](const std::string& score) { return std::stod(score); }));
  CHECK(page.text(".count") == "1–25 of 31");
  page.click("#t1-column1");
  CHECK(page.column(1, "Score").back() != scores.back());
  CHECK(page.column(1, "Variant").front() == all.front());

  const std::string part = all.front().substr(0, all.front().find('.') + 1);
  page.type("#t1-filter", part);
  std::erase_if(all, [&](const std::string& variant) { return !contains(variant, part); });
  CHECK(all.size() < 25);
  CHECK(page.column(1, "Variant") == all);
  page.open(page.url());
  CHECK(page.column(1, "Variant") == all);
  CHECK(page.evaluate("document.querySelector('[aria-sort=descending]').textContent") == "Score");
}

TEST_CASE("the pages work from the keyboard, and in the dark") {
  const Service service({"--db", three_revisions()});
  Browser& page = browser();
  page.open(service.url + leaderboard);
  page.press(Browser::tab);
  CHECK(page.text(":focus") == "Skip to the results");
  page.press(Browser::enter);
  for (int i = 0; i < 40 && page.evaluate("document.activeElement.id") != "t1-column0"; ++i)
    page.press(Browser::tab);
  page.press(Browser::enter);
  CHECK(page.column(1, "Variant").front() == "base");

  wait_for_charts(page);
  const std::string background = "getComputedStyle(document.body).backgroundColor";
  const nlohmann::json light = page.evaluate("(window.light = document.images[0].src, " + background + ")");
  page.devtools(
      "Emulation.setEmulatedMedia",
      nlohmann::json::parse(R"({"features": [{"name": "prefers-color-scheme", "value": "dark"}]})"));
  page.wait_for("document.images[0].src !== window.light");
  CHECK(page.evaluate(background) != light);
  page.devtools("Emulation.setEmulatedMedia", {{"features", nlohmann::json::array()}});
}

TEST_CASE("a comparison is chosen in the form, and copied as the command's Markdown") {
  const Service service({"--db", three_revisions()});
  Browser& page = browser();
  page.open(service.url + "compare");
  CHECK(page.evaluate("[...document.querySelectorAll('[name$=revision]')].map(e => e.value).join()") ==
        "slower,again");
  CHECK_HAS(page.text(".tiles"), "Slower\n0");
  page.click("[name=ref-revision] [value=first]");
  page.click("[name=cmp-revision] [value=slower]");
  page.click("form button");
  page.wait_for(
      "location.search === '?ref-revision=first&cmp-revision=slower' && document.getElementById('copy')");
  const Words verdicts = page.column(1, "Status");
  CHECK(std::ranges::count(verdicts, "SLOW") == std::ssize(verdicts));
  page.devtools("Browser.grantPermissions",
                {{"permissions", {"clipboardReadWrite", "clipboardSanitizedWrite"}}});
  page.click("#copy");
  page.wait_for("document.querySelector('.copy span').textContent === 'Copied'");
  CHECK(page.evaluate("navigator.clipboard.readText()").get<std::string>() ==
        succeed({"compare", "first", "slower", "--variant", "base", "--db", three_revisions()}).out);
  wait_for_charts(page);

  page.open(service.url + "variant?benchmark=sim.tile&variant=ipt_4.tpb_128");
  page.follow("Compare with base");
  CHECK(page.column(1, "Variant").front() == "ipt_4.tpb_128");
  page.open(service.url + "compare?cmp-variant=nothing");
  CHECK_HAS(page.text("main"), "Nothing to compare");
}

TEST_CASE("the form of a comparison shows each revision's commit") {
  const TemporaryDirectory folder;
  fs::copy_file(three_revisions(), folder / "results.db");
  sql(folder / "results.db", "UPDATE run SET git_commit = '0123456789abcdef', commit_subject = 'Unroll <b>'");
  const Service service({"--db", folder / "results.db"});
  Browser& page = browser();
  page.open(service.url + "compare");
  CHECK(page.evaluate("document.querySelector('[name=ref-revision] [value=first]').text") ==
        "first (0123456789 Unroll <b>)");
}

TEST_CASE("the history marks the real steps, and leads to their comparisons") {
  const Service service({"--db", three_revisions()});
  Browser& page = browser();
  page.open(service.url + leaderboard);
  page.follow("Its history");
  CHECK(page.column(1, "Revision") == Words{"again", "slower", "first"});
  CHECK(page.column(1, "Step") == Words{"", "slower", ""});
  CHECK(std::stod(page.column(1, "Since the first").front()) == doctest::Approx(10).epsilon(0.05));
  const std::string slow = page.column(1, "SLOW").at(1);
  page.follow("slower");
  CHECK_HAS(page.text(".tiles"), "Slower\n" + slow + '\n');
}

TEST_CASE("an empty database says how to begin, and the page then follows a sweep") {
  const TemporaryDirectory folder;
  const Service service({"--db", folder / "new.db"});
  Browser& page = browser();
  page.open(service.url + "?t1.filter=sim");
  CHECK_HAS(page.text("main"), "tunedb run");
  page.evaluate("window.isSamePage = true");
  Background sweep(swept().command({"run", "-R", "sim.wide", "--db", folder / "new.db"}, {"SIM_RUN_MS=200"}));
  page.wait_for("document.querySelector('table')");
  page.type("#t1-filter", ".wide");
  const int measured = std::stoi(page.column(1, "Measured").front());
  wait_until("more variants", [&] { return std::stoi(page.column(1, "Measured").front()) > measured; });
  CHECK_FALSE(sweep.has_ended());
  CHECK(page.evaluate("window.isSamePage && document.activeElement.value") == "sim.wide");
  CHECK(page.errors() == "");
}

TEST_CASE("names and logs stay text, in the pages and in a report") {
  const TemporaryDirectory folder;
  const fs::path database = folder / "odd.db";
  const std::string odd = "</textarea><b id=made>{{x}} &amp; \"`a`\" 100% \\E#?";
  fs::copy_file(three_revisions(), database);
  sql(database,
      fmt::format("UPDATE sweep SET benchmark = benchmark || '{0}', device = '{0}', revision = revision || "
                  "'{0}', last_run = NULL, ranges = NULL;"
                  "UPDATE subbench SET name = name || '{0}'; UPDATE trial_notes SET run_log = '{0}';"
                  "UPDATE trial SET variant = '{0}' WHERE variant = 'ipt_4.tpb_128'",
                  odd));
  const Service service({"--db", database});
  Browser& page = browser();
  const auto check_page = [&] {
    CHECK_HAS(page.text("main"), odd);
    CHECK(page.evaluate("document.getElementById('made')").is_null());
  };
  page.open(service.url);
  check_page();
  for (const std::string& link : Words{"sim.tile" + odd, odd, "Compare with base"}) {
    page.follow(link);
    check_page();
    wait_for_charts(page);
  }
  CHECK(page.errors() == "");
  succeed({"report", database, "-R", "sim.tile", "--output", folder / "odd.html"});
  page.open("file://" + (folder / "odd.html").string());
  check_page();
  page.wait_for(charts_are_drawn);
}

TEST_CASE("a report of two files works offline") {
  const TemporaryDirectory folder;
  const fs::path report = folder / "report.html";
  const fs::path slower = three_revisions().parent_path() / "slower.db";
  succeed({"import", slower, "--revision", "slower", "--db", folder / "after.db"});
  succeed({"report", swept().database, folder / "after.db", "--output", report});
  Browser& page = browser();
  page.open("file://" + report.string());
  CHECK(page.text("header nav") == "Overview\nComparison\nSpeed of light\nLeaderboards");
  CHECK(page.column(3, "Status").front() == "SLOW");
  page.wait_for(charts_are_drawn);
  page.click("#t1-column0");
  page.click("#t1-column0");
  CHECK(page.column(1, "Benchmark").front() == "sim.tile");
  CHECK(page.evaluate("document.querySelectorAll('section .plot canvas').length") >= 3);
  page.click("td a");
  CHECK_HAS(page.text(":target h3"), "sim.tile");
  CHECK(page.evaluate("performance.getEntriesByType('resource').length") == 0);
  CHECK(page.errors() == "");

  check_refused(tunedb({"report", slower}), 2, {"--output"});
  check_refused(tunedb({"report", slower, "--output", slower}), 1, {"being read"});
}

TEST_CASE("without gnuplot there are still pages and a report") {
  const TemporaryDirectory folder;
  const Words no_programs = {"PATH=" + folder.path().string()};
  const Service service({"--db", three_revisions()}, no_programs);
  const Reply reply = service.get(leaderboard);
  CHECK_HAS(reply.body, "ipt_4.tpb_128");
  CHECK_HAS(reply.body, "gnuplot-nox");
  CHECK_HAS(succeed({"report", three_revisions(), "--output", folder / "report.html"}, no_programs).err,
            "gnuplot");
  CHECK_HAS(read_file(folder / "report.html"), "ipt_4.tpb_128");
}

}  // namespace
}  // namespace tunedb::test
