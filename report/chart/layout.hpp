#pragma once

#include "report/chart/chart.hpp"
#include "report/chart/lettering.hpp"

// Where everything goes on the page, in pixels from its top left corner.
namespace tunedb::chart {

// A scale with its ends and its ticks settled.
struct FittedScale {
  double low = 0;
  double high = 1;
  bool is_logarithmic = false;
  double length = 0;  // in pixels
  std::vector<Tick> ticks;

  bool holds(double value) const { return known(value) && (!is_logarithmic || value > 0); }
  // From the low end.
  double pixel_of(double value) const;
  double widest_tick() const;
};

FittedScale fit_x(const Panel& panel, double length);
FittedScale fit_y(const Panel& panel, double length);

// One line of text. `at` is on its middle line.
struct Text {
  XY at;
  std::string text;
  Font font;
  Align align = Align::left;
  Colour colour;
  double angle = 0;  // in degrees, anticlockwise
};

// A panel with its scales fitted and its place on the page.
struct PlacedPanel {
  const Panel* panel;
  FittedScale x;
  FittedScale y;
  XY corner;  // the bottom left one

  bool holds(const XY& point) const { return x.holds(point.x) && y.holds(point.y); }
  XY pixel_of(const XY& point) const {
    return {corner.x + x.pixel_of(point.x), corner.y - y.pixel_of(point.y)};
  }
};

// It points into its chart.
struct Layout {
  XY size;
  std::vector<PlacedPanel> panels;
  std::vector<Text> texts;  // all that there are
  // The symbols of the legend, and what lies behind labels.
  std::vector<Box> swatches;
  std::vector<Line> strokes;
  std::vector<Dots> markers;
};

Layout layout_of(const Chart& chart);

}  // namespace tunedb::chart
