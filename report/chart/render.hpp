#pragma once

#include <cstdint>
#include <filesystem>

#include "report/chart/chart.hpp"

// Drawing a chart with gnuplot. Several threads may do it at once.
namespace tunedb::chart {

// The background that a chart is drawn for.
enum class Theme { light, dark };

// 0xRRGGBB, whatever the opacity.
uint32_t rgb_of(const Colour& colour, Theme theme);

// The kinds of file that a chart can be written as.
enum class Format { svg, png, pdf };

// By its ending, in any case.
std::optional<Format> format_of(const std::filesystem::path& file);

bool has_gnuplot();
// A gnuplot program that holds its data, and draws the chart to standard output.
std::string gnuplot_script(const Chart& chart, Format format, Theme theme);

// The contents of a file. An SVG is one <svg> element that can also stand inside an HTML page, beside others.
// Throws Error, which says what to install if there is no gnuplot.
std::string render(const Chart& chart, Format format, Theme theme = Theme::light);

}  // namespace tunedb::chart
