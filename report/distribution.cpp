#include "report/reports.hpp"

#include <algorithm>

#include "analysis/shape.hpp"
#include "report/measured.hpp"
#include "report/units.hpp"
#include "util/log.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::string drawing_of(const Histogram& histogram) {
  constexpr size_t longest_bar = 50;
  const size_t tallest = std::max<size_t>(1, std::ranges::max(histogram.counts));
  std::string text;
  const auto line = [&](const std::string& label, size_t count, size_t bar) {
    text += fmt::format("{:>12} | {}{}{}\n", label, std::string(bar, '#'), bar > 0 ? " " : "", count);
  };
  if (histogram.below > 0) line("far below", histogram.below, 0);
  for (size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    const size_t count = histogram.counts[bin];
    line(shown(histogram.center(bin), Style::time), count, (count * longest_bar + tallest - 1) / tallest);
  }
  if (histogram.above > 0) line("far above", histogram.above, 0);
  return text;
}

std::string describe_modes(const Shape& shape) {
  std::vector<std::string> modes = mapped(shape.modes, [](const Mode& mode) {
    return fmt::format("{} ({:.0f}%)", shown(mode.center, Style::time), 100 * mode.share);
  });
  std::string text = fmt::format("{}: {}.", count_of(modes.size(), "mode"), join(modes, ", "));
  if (known(shape.tick) && shape.apparent_modes > modes.size()) {
    text += fmt::format(" It may look like {}, but those are the steps of a {} timer.", shape.apparent_modes,
                        shown(shape.tick, Style::time));
  }
  return text;
}

void write_percentiles(const Shape& shape, Output& out) {
  std::vector<Column> columns = {{"", "Samples"}, {"", "Count", Style::count}};
  for (const int percent : shown_percents) {
    columns.push_back({"",
                       percent == 0     ? "Min"
                       : percent == 100 ? "Max"
                                        : fmt::format("P{}", percent),
                       Style::time});
  }
  out.columns(columns);
  const auto write = [&](const std::string& name, const SampleGroup& group) {
    Row row = {name, count_cell(group.count)};
    for (const Percentile& percentile : group.percentiles) row.emplace_back(percentile.time);
    out.row(row);
  };
  write("all", {shape.count, shape.percentiles});
  for (const ClockSplit& split : shape.clock_splits) {
    write(fmt::format("clock below P{}, {:.0f} MHz", split.percent, split.clock / 1e6), split.below);
    write(fmt::format("clock from P{}, {:.0f} MHz", split.percent, split.clock / 1e6), split.above);
  }
}

void write_detail(const std::string& title, const Shape& shape, Output& out) {
  out.heading(title);
  out.verbatim(drawing_of(shape.histogram));
  out.item(describe_modes(shape));
  out.item(known(shape.tick) ? "The timer ticks every " + shown(shape.tick, Style::time) + '.'
                             : "The times lie on no grid.");
  out.item(!known(shape.drift)
               ? "Drift is unknown: the samples are sorted, or too few."
               : fmt::format("Drift from the first fifth to the last: {}{}.",
                             shown(shape.drift, Style::change),
                             shape.is_drift_significant ? "" : ", which is within the noise"));
  out.item(known(shape.clock_correlation)
               ? fmt::format("Correlation of time with the SM clock: {:+.2f}.", shape.clock_correlation)
               : "The SM clock is constant, or not recorded.");
  write_percentiles(shape, out);
}

}  // namespace

void write_distributions(const Query& query, size_t most_in_detail, Output& out) {
  std::vector<Column> columns = measured_columns({{"samples", "Samples", Style::count},
                                                  {"median", "Median", Style::time},
                                                  {"tick", "Tick", Style::time},
                                                  {"modes", "Modes", Style::count},
                                                  {"drift", "Drift", Style::change},
                                                  {"clock_correlation", "With clock", Style::number}});
  columns.push_back({"parameters"});
  out.columns(std::move(columns));
  std::vector<std::pair<std::string, Shape>> details;
  size_t count = 0;
  size_t without_samples = 0;
  for_each_subbench(query, [&](const std::string& heading, const std::vector<Measured>& all) {
    std::vector<Shape> shapes(all.size());
    parallel_for(all.size(), [&](size_t i) { shapes[i] = shape_of(all[i].samples()); });
    if (std::ranges::any_of(shapes, [](const Shape& shape) { return shape.count > 0; })) out.heading(heading);
    for (size_t i = 0; i < all.size(); ++i) {
      const Shape& shape = shapes[i];
      without_samples += shape.count == 0 ? 1 : 0;
      if (shape.count == 0) continue;
      Row row = measured_row(all[i], {count_cell(shape.count), shape.median, shape.tick,
                                      count_cell(shape.modes.size()), shape.drift, shape.clock_correlation});
      row.emplace_back(all[i].sweep->values_in(all[i].trial->variant));
      out.row(std::move(row));
      if (++count > most_in_detail) continue;
      const std::string name = all[i].sweep->subbench_name(all[i].measurement->state);
      details.emplace_back(fmt::format("{}.{} {}: {}", all[i].sweep->benchmark, name, all[i].trial->variant,
                                       shown(all[i].point())),
                           shape);
    }
  });
  if (count == 0 && without_samples > 0)
    throw Error("there are no samples to show; write them with NVBench's --jsonbin");
  if (without_samples > 0) log::warn("left out {} without samples", count_of(without_samples, "state"));
  if (!out.is_for_people()) return;
  if (count > most_in_detail) {
    return out.paragraph(
        fmt::format("For histograms, choose at most {} of these with -b, -a and --variant, or add --all.",
                    most_in_detail));
  }
  for (const auto& [title, shape] : details) write_detail(title, shape, out);
}

}  // namespace tunedb
