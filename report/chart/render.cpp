#include "report/chart/render.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/chart/layout.hpp"
#include "report/chart/lettering.hpp"
#include "util/error.hpp"
#include "util/process.hpp"
#include "util/scratch_directory.hpp"
#include "util/text.hpp"

namespace tunedb::chart {
namespace {

// The colours of one theme.
struct Palette {
  std::array<uint32_t, Colour::series> roles;
  std::array<uint32_t, series_colours> series;
};

// After Okabe and Ito's colours, which people with any common colour blindness can tell apart.
constexpr Palette light_palette{
    {0x1f2328, 0x6e7781, 0xe3e6ea, 0xffffff, 0x0072b2, 0xd55e00, 0xe6b422},
    {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x6e7781, 0xc9bb1f}};
constexpr Palette dark_palette{
    {0xe6edf3, 0x9198a1, 0x2a313c, 0x0d1117, 0x56b4e9, 0xf0722a, 0xf0e442},
    {0x3d95d6, 0xe69f00, 0x1fb88c, 0xcc79a7, 0xa5daf7, 0xe8661a, 0x9198a1, 0xf0e442}};

// Viridis, whose lightness rises evenly. Its high end is the one that stands out from the paper.
uint32_t ramp_rgb(double place, Theme theme) {
  constexpr std::array<uint32_t, 9> stops{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                          0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  const double share = known(place) ? std::clamp(place, 0.0, 1.0) : 0;
  const double position = (theme == Theme::dark ? share : 1 - share) * (stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(position), stops.size() - 2);
  uint32_t rgb = 0;
  for (const int shift : {16, 8, 0}) {
    const auto channel = [&](size_t stop) { return static_cast<double>(stops.at(stop) >> shift & 0xff); };
    const double mixed = std::lerp(channel(below), channel(below + 1), position - static_cast<double>(below));
    rgb |= static_cast<uint32_t>(std::lround(mixed)) << shift;
  }
  return rgb;
}

// What makes a font, a line, a dash and a marker the same size on each of gnuplot's terminals.
struct Terminal {
  double zoom;
  double font;
  double line;
  double dash;
  double marker;
};

Terminal terminal_for(Format format) {
  if (format == Format::svg) return {1, 1, 1, 1, 1 / 9.0};
  if (format == Format::png) return {2, 1.5, 2, 3, 2 / 6.5};  // sharp on a dense screen
  return {1 / 72.0, 0.75, 2, 3, 1 / 6.5};
}

// Between double quotes gnuplot runs `commands` and reads escapes, so all punctuation is written in octal. An
// escape that starts with 0 takes four digits.
std::string gnuplot_string(std::string text, Format format) {
  // Its SVG terminal escapes markup, but for these two.
  if (format == Format::svg) text = replace_all(replace_all(text, "&#", "&#x26;#"), "]]>", "]]&#x3e;");
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    const bool is_plain = byte == ' ' || (byte < 0x80 && std::isalnum(byte) != 0);
    literal += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:04o}", byte);
  }
  return literal + '"';
}

// Writes the gnuplot script that draws one chart.
class ScriptWriter {
public:
  ScriptWriter(const Chart& chart, Format format, Theme theme)
      : page_(layout_of(chart)), format_(format), theme_(theme), terminal_(terminal_for(format)) {}

  std::string finish() && {
    write_terminal();
    say("set multiplot\nunset key\nset clip two\nset style fill solid noborder");
    for (const PlacedPanel& placed : page_.panels) write_panel(placed);
    write_page();
    say("unset multiplot");
    return std::move(script_);
  }

private:
  template <class... Args>
  void say(fmt::format_string<Args...> line, Args&&... args) {
    script_ += fmt::format(line, std::forward<Args>(args)...) + '\n';
  }

  std::string colour(const Colour& of) const {
    return fmt::format("rgb '#{:02x}{:06x}'", std::lround(255 * (1 - of.opacity)), rgb_of(of, theme_));
  }

  std::string fill(const Colour& with) const {
    return fmt::format("lc {} fs {} solid {} noborder", colour(with.faded(1)),
                       with.opacity < 1 ? "transparent" : "", with.opacity);
  }

  void write_terminal() {
    constexpr std::array names{"svg", "pngcairo", "pdfcairo"};
    say("set encoding utf8");
    say("set terminal {} size {},{} butt noenhanced font '{},12' fontscale {} linewidth {} dashlength {} "
        "background '#{:06x}'",
        names.at(static_cast<size_t>(format_)), page_.size.x * terminal_.zoom, page_.size.y * terminal_.zoom,
        font_family, terminal_.font, terminal_.line, terminal_.dash, rgb_of({Colour::paper}, theme_));
  }

  void write_scale(char axis, const FittedScale& fitted, bool has_grid) {
    say("unset logscale {0}\nset {0}range [{1}:{2}]", axis, fitted.low, fitted.high);
    if (fitted.is_logarithmic) say("set logscale {}", axis);
    std::vector<std::string> places =
        mapped(fitted.ticks, [](const Tick& tick) { return fmt::format("'' {}", tick.at); });
    if (places.empty()) return say("unset {}tics", axis);
    say("set {0}tics nomirror out scale 0 ({1})\nunset m{0}tics", axis, join(places, ", "));
    if (has_grid) say("set grid {}tics back lt 1 lw 1 lc {}", axis, colour({Colour::faint}));
  }

  // Marks of one style that follow each other become one element of the plot.
  void add_element(const std::string& style, const std::string& rows) {
    if (rows.empty()) return;
    if (elements_.empty() || elements_.back().first != style) elements_.emplace_back(style, "");
    elements_.back().second += rows + '\n';
  }

  template <class Holds>
  void add_marks(const std::vector<Box>& boxes, const std::vector<Area>& areas,
                 const std::vector<Line>& lines, const std::vector<Dots>& all_dots, Holds holds) {
    constexpr std::array<int, marker_shapes> point_types{7, 5, 9, 13, 11, 6, 4, 8, 12, 10, 2, 1, 3};
    const auto rows = [&](const std::vector<XY>& points) {
      std::string text;
      for (const XY& point : points) {
        if (holds(point)) text += fmt::format("{:.10g} {:.10g}\n", point.x, point.y);
      }
      return text;
    };
    for (const auto& [from, to, with] : boxes) {
      if (!holds(from) || !holds(to)) continue;
      add_element("using 1:3:1:2:3:4 with boxxyerror " + fill(with),
                  fmt::format("{:.10g} {:.10g} {:.10g} {:.10g}", from.x, to.x, from.y, to.y));
    }
    for (const Area& area : areas)
      add_element("with filledcurves closed " + fill(area.colour), rows(area.outline));
    for (const Line& line : lines) {
      add_element(fmt::format("with lines lw {} dt {} lc {}", line.width, line.is_dashed ? "(4,4)" : "solid",
                              colour(line.colour)),
                  rows(line.points));
    }
    for (const Dots& dots : all_dots) {
      add_element(
          fmt::format("with points pt {} ps {:.3f} lc {}", point_types.at(dots.marker % marker_shapes),
                      dots.size * terminal_.marker, colour(dots.colour)),
          rows(dots.points));
    }
  }

  void plot_elements() {
    std::vector<std::string> clauses;
    clauses.reserve(elements_.size());
    for (const auto& [style, rows] : elements_) clauses.push_back("'-' " + style);
    say("plot {}", clauses.empty() ? "NaN" : join(clauses, ", "));
    for (const auto& [style, rows] : elements_) say("{}e", rows);
    elements_.clear();
  }

  void write_panel(const PlacedPanel& placed) {
    const auto [left, bottom] = placed.corner;
    const auto [width, height] = page_.size;
    const Panel& panel = *placed.panel;
    say("set margins at screen {}, at screen {}, at screen {}, at screen {}", left / width,
        (left + placed.x.length) / width, 1 - bottom / height, 1 - (bottom - placed.y.length) / height);
    say("set border {} back lw 1 lc {}\nunset grid", panel.has_frame ? 3 : 0, colour({Colour::muted}));
    write_scale('x', placed.x, panel.x.has_grid);
    write_scale('y', placed.y, panel.y.has_grid);
    add_marks(panel.boxes, panel.areas, panel.lines, panel.dots,
              [&](const XY& point) { return placed.holds(point); });
    plot_elements();
  }

  // The legend and all text are one last plot, whose scales are the page's pixels.
  void write_page() {
    constexpr std::array alignments{"left", "center", "right"};
    say("unset logscale\nunset border\nunset tics\nunset grid");
    say("set margins at screen 0, at screen 1, at screen 0, at screen 1");
    say("set xrange [0:{}]\nset yrange [{}:0]", page_.size.x, page_.size.y);
    for (const Text& text : page_.texts) {
      say("set label {} at {:.1f},{:.1f} {} rotate by {:.0f} front noenhanced font '{}{},{}' tc {}",
          gnuplot_string(text.text, format_), text.at.x, text.at.y,
          alignments.at(static_cast<size_t>(text.align)), text.angle, font_family,
          text.font.is_bold ? " Bold" : "", text.font.size, colour(text.colour.faded(1)));
    }
    add_marks(page_.swatches, {}, page_.strokes, page_.markers, [](const XY&) { return true; });
    plot_elements();
  }

  Layout page_;
  Format format_;
  Theme theme_;
  Terminal terminal_;
  std::vector<std::pair<std::string, std::string>> elements_;  // a style and its rows of data
  std::string script_;
};

// Removes an attribute such as ` id="..."`.
void erase_attribute(std::string& line, std::string_view start) {
  const size_t at = line.find(start);
  if (at != std::string::npos) line.erase(at, line.find('"', at + start.size()) + 1 - at);
}

// gnuplot writes an element to a line. Its ids would clash with those of the next chart on a page, and its
// titles would show as tooltips.
std::string embeddable(std::string_view svg, size_t identity) {
  const std::string marker_id = fmt::format("m{:x}-", identity & 0xffffffff);
  const std::string family = fmt::format("font-family=\"{}", font_family);
  const std::string dot_id = marker_id + "dot";
  const std::string families = family + ", Verdana, sans-serif";
  std::string tidy;
  bool in_filter = false;
  for (const std::string_view given : split(svg, '\n')) {
    std::string line(trim(given));
    if (!line.starts_with("<text")) {
      in_filter = line.starts_with("<filter") || (in_filter && line.starts_with("<fe"));
      if (in_filter || line == "</filter>" || line.starts_with("<?xml") || line.starts_with("<desc>"))
        continue;
      if (const size_t title = line.find("<title>"); title != std::string::npos) line.erase(title);
      erase_attribute(line, " id=\"");
      line = replace_all(replace_all(line, "gpPt", marker_id), "gpDot", dot_id);
      line = replace_all(line, family, families);
    }
    const size_t last = tidy.size() < 2 ? 0 : tidy.rfind('\n', tidy.size() - 2) + 1;
    if (line == "</g>" && tidy.compare(last, 2, "<g") == 0 && tidy.find('<', last + 1) == std::string::npos) {
      tidy.erase(last);  // an empty group, of which there are hundreds
    } else if (!line.empty()) {
      tidy += line + (line == "<svg" ? ' ' : '\n');
    }
  }
  return tidy;
}

}  // namespace

uint32_t rgb_of(const Colour& colour, Theme theme) {
  const Palette& palette = theme == Theme::dark ? dark_palette : light_palette;
  if (colour.role == Colour::ramp) return ramp_rgb(colour.which, theme);
  if (colour.role != Colour::series) return palette.roles.at(colour.role);
  return palette.series.at(static_cast<size_t>(colour.which) % series_colours);
}

std::string gnuplot_script(const Chart& chart, Format format, Theme theme) {
  return ScriptWriter(chart, format, theme).finish();
}

std::optional<Format> format_of(const fs::path& file) {
  const std::string ending = lowercase(file.extension().string());
  if (ending == ".svg") return Format::svg;
  if (ending == ".png") return Format::png;
  if (ending == ".pdf") return Format::pdf;
  return std::nullopt;
}

bool has_gnuplot() { return has_program("gnuplot"); }

std::string render(const Chart& chart, Format format, Theme theme) {
  if (!has_gnuplot()) {
    throw Error(
        "charts need gnuplot, which is not on PATH; install it (Debian and Ubuntu: apt-get install "
        "gnuplot-nox fonts-dejavu-core)");
  }
  const ScratchDirectory folder;
  const std::string script = gnuplot_script(chart, format, theme);
  write_file(folder / "chart.gp", script);
  Exit ended = run_process({.arguments = {"gnuplot", "--default-settings", folder / "chart.gp"},
                            .timeout = 300,
                            .keep_stdout = true});
  if (!ended.succeeded() || ended.output.empty()) {
    throw Error("gnuplot failed with {}: {}; it must be version 5.2 or later, with Cairo for PNG and PDF",
                ended.describe(), one_line(trim(split(trim(ended.log), '\n').back())));
  }
  return format == Format::svg ? embeddable(ended.output, std::hash<std::string>()(script))
                               : std::move(ended.output);
}

}  // namespace tunedb::chart
