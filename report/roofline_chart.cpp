#include "report/roofline.hpp"

#include <span>

namespace tunedb {
namespace {

// The filled and the hollow shapes.
constexpr size_t kernels_on_roofline = 10;
constexpr chart::XY roofline_size{720, 440};

// A level of memory as a chart shows it.
struct MemoryLevel {
  std::string name;
  Traffic Roofline::* traffic;
  Figure Ceilings::* roof;  // none for global loads and stores, which are under L1's
  size_t colour;
  double marker_size = 10;  // a streaming kernel has one intensity at several levels, which must all show
};

// What the chart of global or of shared memory holds.
struct RooflineKind {
  std::string name;
  std::string subject;
  std::vector<MemoryLevel> levels;  // the highest roof first
  std::vector<std::pair<double, std::string>> walls;
  bool shows_predication = false;
};

std::vector<RooflineKind> roofline_kinds() {
  return {{"global",
           "Global memory",
           {{"L1", &Roofline::l1, &Ceilings::l1, 0, 15},
            {"L2", &Roofline::l2, &Ceilings::l2, 1, 11.5},
            {"DRAM", &Roofline::dram, &Ceilings::dram, 2, 8},
            {"Global loads and stores", &Roofline::global, nullptr, 3}},
           {{1.0 / 32, "Stride 8"}, {0.25, "Stride 1"}, {1, "Stride 0"}},
           true},
          {"shared",
           "Shared memory",
           {{"Shared", &Roofline::shared, &Ceilings::shared, 4}},
           {{1.0 / 32, "32-way conflict"}, {1, "No conflict"}}}};
}

std::optional<chart::XY> roofline_point(const PlacedKernel& kernel, const MemoryLevel& level) {
  const Traffic& traffic = kernel.roofline.*level.traffic;
  if (traffic.intensity > 0 && traffic.gips > 0) return chart::XY{traffic.intensity, traffic.gips};
  return std::nullopt;
}

// Draws the pages of one kind for one group, all on the same scales.
class RooflinePainter {
public:
  RooflinePainter(const RooflineGroup& group, const RooflineKind& kind, bool lower_ceilings)
      : group_(group), gpu_(group.ceilings), kind_(kind), lower_ceilings_(lower_ceilings) {
    for (const PlacedKernel& kernel : group.kernels) fit(kernel);
    high_.y = std::fmax(high_.y, 2 * gpu_.issue.value);
    // Far enough beyond the last ridge for the ceilings' labels.
    for (const MemoryLevel& level : kind.levels)
      high_.x = std::fmax(high_.x, 30 * gpu_.issue.value / rate_of(level));
  }

  // A kernel has the same page and marker in both kinds of chart. Pages without a point are left out.
  chart::Charts pages() const {
    const std::span<const PlacedKernel> all = group_.kernels;
    chart::Charts charts = chart::pages_of(all.size(), kernels_on_roofline, [&](size_t first, size_t end) {
      return page(all.subspan(first, end - first));
    });
    std::erase_if(charts, [](const chart::Chart& one) { return one.panels.front().dots.empty(); });
    return charts.empty() ? chart::Charts{page({})} : charts;
  }

private:
  double rate_of(const MemoryLevel& level) const {
    return level.roof != nullptr ? gpu_.transaction_rate(gpu_.*level.roof) : unknown;
  }

  // Widens the scales for a kernel's points, with room for the walls' labels below.
  void fit(const PlacedKernel& kernel) {
    for (const MemoryLevel& level : kind_.levels) {
      const auto point = roofline_point(kernel, level);
      if (!point) continue;
      low_ = {std::min(low_.x, point->x / 2), std::min(low_.y, point->y / 10)};
      high_ = {std::max(high_.x, 2 * point->x),
               std::fmax(high_.y, 2 * std::fmax(point->y, kernel.roofline.gips_unpredicated))};
    }
  }

  static std::string figure_label(std::string_view name, double value, std::string_view unit,
                                  const Figure& figure) {
    return fmt::format("{} {:.4g} {}{}", name, value, unit, figure.is_estimate ? " (est.)" : "");
  }

  void draw_ceilings(chart::Panel& panel) const {
    const double top_rate = rate_of(kind_.levels.front());
    const auto draw = [&](const char* name, const Figure& ceiling, chart::Colour colour, double width) {
      const double start = std::fmax(low_.x, ceiling.value / top_rate);
      panel.lines.push_back({{{start, ceiling.value}, {high_.x, ceiling.value}},
                             colour,
                             width,
                             false,
                             figure_label(name, ceiling.value, "GIPS", ceiling),
                             1});
    };
    if (known(gpu_.issue.value)) draw("Issue", gpu_.issue, {chart::Colour::ink}, 2);
    if (lower_ceilings_ && known(gpu_.integer.value))
      draw("Integer", gpu_.integer, {chart::Colour::muted}, 1);
    if (lower_ceilings_ && known(gpu_.load_store.value))
      draw("Load/store", gpu_.load_store, {chart::Colour::muted}, 1);
  }

  void draw_roofs(chart::Panel& panel) const {
    for (const MemoryLevel& level : kind_.levels) {
      const double rate = rate_of(level);
      if (!known(rate)) continue;
      const double start = std::max(low_.x, low_.y / rate);
      const double end = std::min(high_.x, std::fmin(high_.y, gpu_.issue.value) / rate);
      const chart::Colour colour = chart::series_colour(level.colour);
      panel.lines.push_back({{{start, start * rate}, {end, end * rate}}, colour, 2});
      // L2's roof may lie close above DRAM's, so DRAM's label is on an unseen line below it.
      const double label_rate =
          level.roof == &Ceilings::dram ? rate / std::pow(high_.y / low_.y, 21 / roofline_size.y) : rate;
      panel.lines.push_back({{{start, start * label_rate}, {end, end * label_rate}},
                             colour.faded(0),
                             1,
                             false,
                             figure_label(level.name, rate, "GTXN/s", gpu_.*level.roof),
                             0.02});
    }
  }

  void draw_walls(chart::Panel& panel) const {
    const chart::Colour colour = chart::series_colour(kind_.levels.back().colour).faded(0.6);
    for (const auto& [intensity, name] : kind_.walls) {
      const double roof = std::fmin(intensity * rate_of(kind_.levels.front()), gpu_.issue.value);
      panel.lines.push_back({{{intensity, low_.y}, {intensity, std::fmin(high_.y, roof)}}, colour, 1});
      panel.labels.push_back(
          {{intensity, low_.y}, name, chart::Align::left, {4, 10}, {chart::Colour::muted}});
    }
  }

  // True if it has a line for its unpredicated rate.
  bool draw_kernel(const PlacedKernel& kernel, size_t marker, chart::Panel& panel) const {
    double left = unknown;
    double right = unknown;
    for (const MemoryLevel& level : kind_.levels) {
      const auto point = roofline_point(kernel, level);
      if (!point) continue;
      panel.dots.push_back({{*point}, chart::series_colour(level.colour), marker, level.marker_size});
      if (level.roof == nullptr) continue;
      left = std::fmin(left, point->x);
      right = std::fmax(right, point->x);
    }
    const double height = kernel.roofline.gips_unpredicated;
    if (!kind_.shows_predication || !known(left) || !(height > 0)) return false;
    panel.lines.push_back({{{left / 1.3, height}, {right * 1.3, height}}, {chart::Colour::muted}, 1, true});
    return true;
  }

  chart::Chart page(std::span<const PlacedKernel> kernels) const {
    chart::Panel panel{.x = {"Warp instructions per transaction", chart::Unit::plain, true, low_.x, high_.x},
                       .y = {"Warp instructions (GIPS)", chart::Unit::plain, true, low_.y, high_.y}};
    draw_walls(panel);
    draw_roofs(panel);
    draw_ceilings(panel);
    chart::Chart page{.name = kind_.name,
                      .title = kind_.subject,
                      .subtitle = group_.title + (kernels.empty() ? ". No kernel has a point here." : ""),
                      .panel_size = roofline_size};
    bool has_dashes = false;
    for (size_t i = 0; i < kernels.size(); ++i) {
      const PlacedKernel& kernel = kernels[i];
      const size_t dots_before = panel.dots.size();
      has_dashes = draw_kernel(kernel, i, panel) || has_dashes;
      if (panel.dots.size() == dots_before) continue;
      page.legend.push_back({kernel.variant.empty() ? kernel.label : kernel.label + ", " + kernel.variant,
                             {chart::Colour::ink},
                             chart::Key::dot,
                             i});
    }
    for (const MemoryLevel& level : kind_.levels) {
      if (kind_.levels.size() > 1)
        page.legend.push_back({level.name, chart::series_colour(level.colour), chart::Key::line});
    }
    if (has_dashes) page.legend.push_back({"Unpredicated", {chart::Colour::muted}, chart::Key::dashed_line});
    page.panels.push_back(std::move(panel));
    return page;
  }

  const RooflineGroup& group_;
  const Ceilings& gpu_;
  const RooflineKind& kind_;
  bool lower_ceilings_;
  chart::XY low_{0.002, 0.02};
  chart::XY high_{100, 100};
};

}  // namespace

chart::Charts roofline_charts(const std::vector<RooflineGroup>& groups, const RooflineOptions& options) {
  chart::Charts charts;
  for (const RooflineGroup& group : groups) {
    const std::string name = group.benchmark.empty()
                                 ? group.ceilings.gpu
                                 : cccl_state_name(group.benchmark, group.subbench, group.state);
    for (const RooflineKind& kind : roofline_kinds()) {
      for (chart::Chart& page : RooflinePainter(group, kind, options.lower_ceilings).pages()) {
        if (groups.size() > 1) page.name += '-' + name;
        charts.push_back(std::move(page));
      }
    }
  }
  return charts;
}

}  // namespace tunedb
