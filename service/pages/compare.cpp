
#include <algorithm>
#include "analysis/case.hpp"
#include "db/live_results.hpp"
#include "report/compare_report.hpp"
#include "service/pages/case_key.hpp"
#include "service/pages/pages.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

FieldGroup side_fields(const std::string& title, const std::string& prefix, const Catalog& catalog) {
  Field revision{prefix + "revision", "Revision", "latest", catalog.revisions};
  for (const auto& [label, commit] : catalog.commits_of_revisions)
    revision.remarks[label] =
        fmt::format(" ({})", trim(commit.short_name() + ' ' + one_line(commit.subject, 40)));
  return {title,
          {std::move(revision),
           {prefix + "device", "Device", "each", catalog.devices},
           {prefix + "toolkit", "Toolkit", "latest", catalog.toolkits},
           {prefix + "variant", "Variant", "base", catalog.variants, true}}};
}

void add_comparison(Page& page, Reader& results, const Parameters& parameters) {
  Document document;
  CompareReport report({threshold_in(parameters)}, document);
  std::map<Status, size_t> counts;
  compare_as_asked(results, parameters, [&](const Comparisons& comparisons) {
    report.add(comparisons);
    for (const Comparison& pair : comparisons.matched) ++counts[pair.verdict.status];
  });
  report.summarize();
  const auto count = [&](Status status) { return group_digits(std::to_string(counts[status])); };
  page.tiles({{"Faster", count(Status::fast)},
              {"Slower", count(Status::slow)},
              {"Same", count(Status::same)},
              {"Undecided", count(Status::ambiguous)}});
  page.copy_button(document);
  page.html(html_of(document));
  page.charts({parameters.with("kind", "comparison")});
}

// If no side is named, they are the last two revisions of the benchmark and the device that were run last.
Parameters with_default_sides(Reader& results, const Parameters& given) {
  const auto names_a_side = [](const Parameters::Entry& entry) {
    return !entry.second.empty() && (entry.first.starts_with("ref-") || entry.first.starts_with("cmp-"));
  };
  if (std::ranges::any_of(given.entries, names_a_side)) return given;
  Parameters chosen = given;
  double last_run = -1;
  for (const std::string& benchmark : results.benchmarks()) {
    if (given.get("benchmark", benchmark) != benchmark) continue;
    const SharedSweeps sweeps = results.view(benchmark);
    const Sweep* const last = latest_sweep(*sweeps, [](const Sweep& /*sweep*/) { return true; });
    if (last == nullptr || last_run_of(*last) <= last_run) continue;
    const Sweep* const before = latest_sweep(*sweeps, [&](const Sweep& other) {
      return other.label != last->label && other.device.name == last->device.name;
    });
    if (before == nullptr) continue;
    last_run = last_run_of(*last);
    chosen = given.with("ref-revision", before->label).with("cmp-revision", last->label);
  }
  return chosen;
}

}  // namespace

double threshold_in(const Parameters& parameters) {
  const std::string given = parameters.get("threshold-diff", "0%");
  const auto percent = parse_real(given.substr(0, given.size() - 1));
  if (given.ends_with('%') && percent >= 0) return *percent / 100;
  throw UsageError("threshold-diff cannot be '{}'; give a percentage such as 5%", one_line(given));
}

void compare_as_asked(Reader& results, const Parameters& parameters,
                      const std::function<void(const Comparisons&)>& visit) {
  const auto side = [&](const std::string& prefix) {
    const auto given = [&](const char* part) { return parameters.get(prefix + part); };
    return Side{results,
                {given("revision"), given("device"), given("toolkit")},
                parameters.get(prefix + "variant", std::string(base_label))};
  };
  compare_sides(side("ref-"), side("cmp-"), selection_in(parameters), {}, visit);
}

Page compare_page(Reader& results, const Parameters& given) {
  const Parameters parameters = with_default_sides(results, given);
  const Catalog catalog(results);
  Page page("Compare", "Any two revisions, devices or variants, state by state", Page::Section::compare);
  page.form({side_fields("Reference", "ref-", catalog),
             side_fields("Compared with it", "cmp-", catalog),
             {"Only",
              {{"benchmark", "Benchmark", "all", catalog.benchmarks},
               {"subbench", "Sub-benchmark", "all", catalog.subbenches},
               {"threshold-diff", "Differences from", "any", {"1%", "2%", "5%", "10%"}}}}},
            parameters, "Compare");
  const auto differs = [&](const std::string& part) {
    return parameters.get("ref-" + part) != parameters.get("cmp-" + part);
  };
  if (!differs("revision") && !differs("device") && !differs("toolkit") && !differs("variant")) {
    page.note("Choose two sides that differ in revision, device, toolkit or variant.");
    return page;
  }
  try {
    add_comparison(page, results, parameters);
  } catch (const UnreadableError&) {
    throw;
  } catch (const Error& cause) {
    page.note(fmt::format("Nothing to compare: {}", cause.what()));
  }
  return page;
}

}  // namespace tunedb::service
