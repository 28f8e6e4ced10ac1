
#include "report/roofline.hpp"
#include "report/units.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::string missing_counters(const Roofline& roofline) {
  std::vector<std::string> names = mapped(roofline.missing, names_of);
  return join(names, ", ");
}

void write_kernel_rows(const RooflineGroup& group, Output& out) {
  using Kernel = const PlacedKernel&;
  const auto number = [](const char* key, const char* heading) {
    return Column{key, heading, Style::number};
  };
  const Columns<PlacedKernel> columns{
      {{{"kernel"}, [](Kernel k) { return k.counters.name; }},
       {{"", "Kernel"}, &PlacedKernel::label},
       {{"variant", "Variant"}, [](Kernel k) { return text_or_null(k.variant); }},
       {{"time", "Time", Style::time}, [](Kernel k) { return k.roofline.time; }},
       {number("gips", "GIPS"), [](Kernel k) { return k.roofline.gips; }},
       {number("gips_unpredicated", "Unpredicated"), [](Kernel k) { return k.roofline.gips_unpredicated; }},
       {number("l1_intensity", "L1 inst/txn"), [](Kernel k) { return k.roofline.l1.intensity; }},
       {number("l2_intensity", "L2 inst/txn"), [](Kernel k) { return k.roofline.l2.intensity; }},
       {number("dram_intensity", "DRAM inst/txn"), [](Kernel k) { return k.roofline.dram.intensity; }},
       {number("global_gips", "Global GIPS"), [](Kernel k) { return k.roofline.global.gips; }},
       {number("global_intensity", "Global inst/txn"), [](Kernel k) { return k.roofline.global.intensity; }},
       {number("shared_gips", "Shared GIPS"), [](Kernel k) { return k.roofline.shared.gips; }},
       {number("shared_intensity", "Shared inst/txn"), [](Kernel k) { return k.roofline.shared.intensity; }},
       {{"launches"}, [](Kernel k) { return count_cell(k.counters.launches); }},
       {{"gpu"}, [&](Kernel) { return text_or_null(group.ceilings.gpu); }},
       {{"bound"}, [](Kernel k) { return text_or_null(k.bound.resource); }},
       {{"bound_share"}, [](Kernel k) { return k.bound.share; }},
       {{"explanation"}, [](Kernel k) { return join(explain(k.roofline, k.bound), " "); }},
       {{"missing"}, [](Kernel k) { return missing_counters(k.roofline); }},
       {{"benchmark"}, [&](Kernel) { return text_or_null(group.benchmark); }},
       {{"subbench"}, [&](Kernel) { return text_or_null(group.subbench); }},
       {{"axes", "", Style::axes}, [&](Kernel) { return group.state; }},
       {{"revision"}, [&](Kernel) { return text_or_null(group.revision); }},
       {{"report"}, [](Kernel k) { return text_or_null(k.report); }}}};
  out.columns(columns.headings());
  for (const PlacedKernel& kernel : group.kernels) out.row(columns.row(kernel));
}

void write_ceilings(const Ceilings& ceilings, bool lower_ceilings, Output& out) {
  out.columns({{"", "Ceiling"}, {"", "Value"}, {"", "GTXN/s", Style::number}, {"", "Source"}});
  for (const FigureName& name : figure_names()) {
    const Figure& figure = ceilings.*name.figure;
    const bool is_lower = &figure == &ceilings.integer || &figure == &ceilings.load_store;
    if (!known(figure.value) || (is_lower && !lower_ceilings)) continue;
    out.row({std::string(name.title), std::string(trim(fmt::format("{:.5g} {}", figure.value, name.unit))),
             name.unit == "GB/s" ? ceilings.transaction_rate(figure) : unknown,
             (figure.is_estimate ? "estimate: " : "") + figure.source});
  }
}

// Kernels of one file lack the same counters, so each gap is told once.
void tell_of_gaps(const RooflineGroup& group) {
  std::map<std::string, std::vector<std::string>> kernels_by_gap;
  for (const PlacedKernel& kernel : group.kernels) {
    for (const std::string& assumption : kernel.roofline.assumptions)
      kernels_by_gap[assumption].push_back(kernel.label);
    if (kernel.roofline.missing.empty()) continue;
    const bool lacks_time = kernel.roofline.missing.front() == Counter::time;
    kernels_by_gap["missing counters: " + missing_counters(kernel.roofline) + "; add a file that has them" +
                   (lacks_time ? ", or give --time" : "")]
        .push_back(kernel.label);
  }
  for (const auto& [gap, kernels] : kernels_by_gap)
    log::warn("{}: {}", one_line(join(kernels, ", "), 120), gap);

  std::vector<std::string> lacking;
  for (const FigureName& name : figure_names()) {
    const bool is_needed = name.key == "issue" || name.key == "l1" || name.key == "l2" || name.key == "dram";
    if (is_needed && !known((group.ceilings.*name.figure).value)) lacking.emplace_back(name.key);
  }
  if (lacking.empty()) return;
  if (lacking == std::vector<std::string>{"l2"}) {
    log::warn("L2's bandwidth is not known for this GPU; give it in GB/s with --ceiling l2=NUMBER");
    return;
  }
  log::warn("the ceilings {} of {} are not known; give --gpu ({}), or --ceiling {}=NUMBER",
            join(lacking, ", "), group.ceilings.gpu.empty() ? "this GPU" : one_line(group.ceilings.gpu),
            join(gpu_names(), ", "), lacking.front());
}

}  // namespace

void write_rooflines(const std::vector<RooflineGroup>& groups, const RooflineOptions& options, Output& out) {
  for (const RooflineGroup& group : groups) {
    tell_of_gaps(group);
    out.heading(group.title);
    write_kernel_rows(group, out);
    if (!out.is_for_people()) continue;
    std::vector<std::string> reports;
    for (const PlacedKernel& kernel : group.kernels) {
      out.item(fmt::format("{}{}: {}", kernel.label, kernel.variant.empty() ? "" : ", " + kernel.variant,
                           join(explain(kernel.roofline, kernel.bound), " ")));
      if (!kernel.report.empty() && !contains(reports, kernel.report)) reports.push_back(kernel.report);
    }
    write_ceilings(group.ceilings, options.lower_ceilings, out);
    for (const PlacedKernel& kernel : group.kernels) {
      if (contains(kernel.label, " #")) out.item(fmt::format("{} is {}", kernel.label, kernel.counters.name));
    }
    for (const std::string& report : reports) out.item("Report: " + report);
  }
}

}  // namespace tunedb
