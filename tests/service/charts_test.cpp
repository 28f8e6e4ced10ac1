#include <algorithm>

#include "browser.hpp"

// The charts that answer the mouse and the keyboard. The timings are simulated.
namespace tunedb::test {
namespace {

// Five variants in two states. Variant 3 is the fastest at size 1 and variant 1 at size 2; the error falls
// with x.
const fs::path& database_with_metrics() {
  static const TemporaryDirectory folder;
  static const fs::path database = [] {
    write_file(folder / "tunedb.toml", R"([[benchmark]]
name = "demo"
run = "echo took $(( {size} == 1 ? 10 + 5 * ({x} - 3) * ({x} - 3) : 10 * {x} )) ms; echo error $(( 10 - {x} )) {kind}"
parameters = { x = "1:5:1", kind = ["a"] }
base = { x = 6 }
axes.size = [1, 2]
metrics.time = { regex = 'took (\S+) ms', unit = "ms" }
metrics.error = { regex = 'error (\S+)' }
)");
    succeed({"-C", folder.path(), "run"});
    succeed({"-C", folder.path(), "note", "1", "the first sweep"});
    return folder / "cccl_meta_bench.db";
  }();
  return database;
}

void focus_on(Browser& page, const std::string& id) {
  page.evaluate("document.getElementById('" + id + "').focus()");
}

void wait_for_variant_page(Browser& page, const std::string& label) {
  page.wait_for("document.querySelector('h1')?.textContent === '" + label + "'");
}

TEST_CASE("the leaderboard has parameters, metrics and times, in all states or in one") {
  const Service service({"--db", database_with_metrics()});
  Browser& page = browser();
  page.open(service.url + "benchmark");
  CHECK(page.column(1, "x") == Words{"2", "1", "3", "4", "5", "6"});
  CHECK(page.column(1, "error") == Words{"8", "9", "7", "6", "5", "4"});
  CHECK(page.column(1, "Mean time").front() == "17.50 ms");
  page.click("[name=state] [value='size=1']");
  page.click("form button");
  page.wait_for("location.search.includes('state=') && document.getElementById('t1-column0')");
  CHECK(page.column(1, "x").front() == "3");
  CHECK(page.column(1, "Time").front() == "10.00 ms");
  CHECK(page.column(1, "Score").front() == "5.500");
  CHECK(service.get("benchmark?state=size%3D3").status == 404);
  page.follow("Runs");
  CHECK(page.column(1, "Note") == Words{"the first sweep"});
  CHECK(page.errors() == "");
}

TEST_CASE("parallel coordinates answer hovering, dragging and clicking") {
  const Service service({"--db", database_with_metrics()});
  Browser& page = browser();
  page.open(service.url + "benchmark");
  // The first axis is x, with 1 at the bottom and 6 at the top.
  const std::string axis = "#t1-parallel .brush .background";
  page.hover(axis, 0, 2);
  page.drag(116);
  CHECK(page.column(1, "x") == Words{"2", "1", "3"});
  page.hover(axis, 0, -60);
  page.drag(0);
  CHECK(page.column(1, "x").size() == 6);

  page.hover(axis, 14, 104);
  CHECK_HAS(page.text(".tip"), "x_1.kind_a\nScore: 3.317");
  page.drag(0);
  wait_for_variant_page(page, "x_1.kind_a");
  CHECK(page.errors() == "");
}

TEST_CASE("the Pareto front is that of analyze, and the keyboard reaches it and the importances") {
  const Service service({"--db", database_with_metrics()});
  Browser& page = browser();
  page.open(service.url + "benchmark");
  CHECK(page.evaluate("document.getElementById('t1-x').value") == "error");
  focus_on(page, "t1-scatter");
  Words front;
  for (int i = 0; i < 6; ++i) {
    page.press(Browser::right);
    const std::string tip = page.text(".tip");
    if (contains(tip, "on the front")) front.insert(front.begin(), tip.substr(0, tip.find('\n')));
  }
  CHECK(front == rows({"analyze", database_with_metrics(), "--pareto", "time,error"}).column("variant"));
  CHECK(front.size() == 5);

  focus_on(page, "t1-importance");
  page.press(Browser::right);
  CHECK_HAS(page.text(".tip"), "Values tried: 5");
  page.press(Browser::enter);
  CHECK(page.evaluate("document.getElementById('t1-x').value") == "x");
  focus_on(page, "t1-parallel");
  page.press(Browser::end);
  page.press(Browser::enter);
  wait_for_variant_page(page, "base");
}

TEST_CASE("the dispatch table shows the command's rule, and a cell leads to its state") {
  const Service service({"--db", database_with_metrics()});
  Browser& page = browser();
  page.open(service.url + "benchmark");
  page.follow("Dispatch table");
  CHECK(page.column(1, "Variant") == rows({"dispatch", database_with_metrics()}).column("variant"));
  page.hover("#dispatch-grid .share");
  CHECK_HAS(page.text(".tip"), "size=1\nx_3.kind_a takes 0.0%");
  page.drag(0);
  page.wait_for("document.querySelector('[name=state]')?.value === 'size=1'");
  page.open(service.url + "dispatch?max-variants=1");
  CHECK(page.column(1, "When") == Words{"always"});
  CHECK(service.get("dispatch?max-variants=none").status == 400);
}

TEST_CASE("a regression shows on the overview and in the history's chart, which lead to its comparison") {
  const Service service({"--db", three_revisions()});
  Browser& page = browser();
  page.open(service.url);
  CHECK(page.column(1, "Since") == Words{"slower"});
  CHECK(std::stod(page.column(1, "Worst change").front()) == doctest::Approx(10).epsilon(0.1));
  CHECK(page.column(1, "Now") == Words{"slower"});
  page.follow("slower");
  CHECK_HAS(page.url(), "ref-revision=first&cmp-revision=slower");

  page.follow("History");
  page.hover("#history-1");
  CHECK_HAS(page.text(".tip"), "a step of +");
  page.drag(0);
  page.wait_for("location.search.includes('ref-revision=first&cmp-revision=slower')");
  CHECK(page.errors() == "");
}

TEST_CASE("no page is wider than a phone") {
  const Service service({"--db", three_revisions()});
  Browser& page = browser();
  page.devtools("Emulation.setDeviceMetricsOverride",
                {{"width", 375}, {"height", 700}, {"deviceScaleFactor", 1}, {"mobile", false}});
  for (const std::string path :
       {"", "benchmark?benchmark=sim.tile&revision=first", "dispatch?benchmark=sim.tile&revision=first",
        "variant?benchmark=sim.tile&variant=ipt_4.tpb_128", "history", "compare", "sol", "runs"}) {
    page.open(service.url + path);
    CHECK_MESSAGE(page.evaluate("document.documentElement.scrollWidth") <= 375, path);
    CHECK(page.errors() == "");
  }
  page.devtools("Emulation.clearDeviceMetricsOverride", nlohmann::json::object());
}

}  // namespace
}  // namespace tunedb::test
