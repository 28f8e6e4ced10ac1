#include "report/chart/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/chart/lettering.hpp"

namespace tunedb::chart {
namespace {

constexpr double widest_row_name = 620;
constexpr double widest_column_name = 180;

// A number on a scale is written as value * factor, and then the suffix.
struct Notation {
  double factor = 1;
  const char* suffix = "";
};

Notation notation_for(Unit unit, double magnitude) {
  if (unit == Unit::percent || unit == Unit::change) return {100, "%"};
  if (unit == Unit::factor) return {1, "×"};
  if (unit == Unit::hertz) return {1e-6, " MHz"};
  if (unit != Unit::time) return {};
  if (magnitude > 0.999) return {1, " s"};
  return magnitude > 0.999e-3 ? Notation{1e3, " ms"} : Notation{1e6, " µs"};
}

// The least of 1, 2 and 5 times a power of ten that is no smaller.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  const double digits = least / power;
  return power * (digits < 1.001 ? 1 : digits < 2.001 ? 2 : digits < 5.001 ? 5 : 10);
}

std::vector<Tick> even_ticks(double low, double high, Unit unit, double count) {
  const double step = std::max(round_step((high - low) / count), unit == Unit::count ? 1.0 : 0.0);
  const Notation notation = notation_for(unit, std::max(-low, high));
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step * notation.factor) - 1e-6)));
  const double first = std::ceil(low / step - 1e-6);
  std::vector<Tick> ticks;
  for (int i = 0; i <= count + 1 && first + i <= high / step + 1e-6; ++i) {
    const double at = (first + i) * step;
    const double number = at * notation.factor;
    const bool is_long = decimals > 9 || std::abs(number) >= 1e9;
    ticks.push_back(
        {at, fmt::format("{}{}{}", unit == Unit::change && at > 0 ? "+" : "",
                         is_long ? fmt::format("{:.9g}", number) : fmt::format("{:.{}f}", number, decimals),
                         notation.suffix)});
  }
  return ticks;
}

std::vector<Tick> logarithmic_ticks(double low, double high, Unit unit, double count) {
  const double decades = std::log10(high) - std::log10(low);
  if (decades < 1) return even_ticks(low, high, unit, count);
  const auto stride = static_cast<int>(std::ceil(decades / (1.5 * count)));
  std::vector<Tick> ticks;
  for (auto power = static_cast<int>(std::floor(std::log10(low))); power <= std::log10(high) + 1e-6;
       ++power) {
    for (const int digit : {1, 2, 5}) {
      if (power % stride != 0 || (digit > 1 && decades > std::max(2.0, count / 2.5))) continue;
      const double at = digit * std::pow(10, power);
      const Notation notation = notation_for(unit, at);
      ticks.push_back({at, fmt::format("{:g}{}", at * notation.factor, notation.suffix)});
    }
  }
  return ticks;
}

// Keeps every tick, or every second, and so on, until their texts have room.
void thin_out(FittedScale& scale, bool is_horizontal) {
  const auto room = [&](const Tick& tick) {
    return is_horizontal ? width_of(tick.text, small_font) + 8 : small_font.size + 1;
  };
  const std::vector<Tick> all = scale.ticks;
  const auto collide = [&](const Tick& a, const Tick& b) {
    return std::abs(scale.pixel_of(a.at) - scale.pixel_of(b.at)) < (room(a) + room(b)) / 2;
  };
  for (size_t stride = 2; std::ranges::adjacent_find(scale.ticks, collide) != scale.ticks.end(); ++stride) {
    scale.ticks.clear();
    for (size_t i = 0; i < all.size(); i += stride) scale.ticks.push_back(all[i]);
  }
}

void fit_ends(FittedScale& fitted, const Panel& panel, const Scale& scale, double XY::* member) {
  const auto evened = [&](double value) { return scale.is_logarithmic ? std::log10(value) : value; };
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  const auto take = [&](double value) {
    if (!fitted.holds(value)) return;
    least = std::min(least, evened(value));
    most = std::max(most, evened(value));
  };
  const auto take_all = [&](const std::vector<XY>& points) {
    for (const XY& point : points) take(point.*member);
  };
  for (const Box& box : panel.boxes) take_all({box.from, box.to});
  for (const Area& area : panel.areas) take_all(area.outline);
  for (const Line& line : panel.lines) take_all(line.points);
  for (const Dots& dots : panel.dots) take_all(dots.points);
  for (const Label& label : panel.labels) take(label.at.*member);
  take(scale.low);
  take(scale.high);
  if (least > most) least = most = 0;
  const bool is_flat = most - least <= 1e-9 * std::abs(most);
  const double flat_margin = scale.is_logarithmic ? 0.3 : most == 0 ? 1 : 0.01 * std::abs(most);
  const double margin = is_flat ? flat_margin : (most - least) * std::max(0.03, 9 / fitted.length);
  const auto end = [&](double given, double found) {
    if (fitted.holds(given) && scale.low != scale.high) return given;
    return scale.is_logarithmic ? std::pow(10, found) : found;
  };
  fitted.low = end(scale.low, least - margin);
  fitted.high = end(scale.high, most + margin);
}

FittedScale fit_scale(const Panel& panel, bool is_horizontal, double length) {
  const Scale& scale = is_horizontal ? panel.x : panel.y;
  FittedScale fitted{.is_logarithmic = scale.is_logarithmic, .length = length};
  fit_ends(fitted, panel, scale, is_horizontal ? &XY::x : &XY::y);
  const auto [low, high] = std::minmax(fitted.low, fitted.high);
  const double count = std::max(4.0, length / (is_horizontal ? 60 : 40));
  fitted.ticks = scale.ticks            ? *scale.ticks
                 : scale.is_logarithmic ? logarithmic_ticks(low, high, scale.unit, count)
                                        : even_ticks(low, high, scale.unit, count);
  std::erase_if(fitted.ticks, [&](const Tick& tick) {
    return !fitted.holds(tick.at) || std::abs(fitted.pixel_of(tick.at) - length / 2) > length / 2 + 0.01;
  });
  std::ranges::sort(fitted.ticks, {}, &Tick::at);
  for (Tick& tick : fitted.ticks)
    tick.text = shortened(tick.text, small_font, is_horizontal ? widest_column_name : widest_row_name);
  thin_out(fitted, is_horizontal);
  return fitted;
}

}  // namespace

double FittedScale::pixel_of(double value) const {
  return length *
         (is_logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low));
}

double FittedScale::widest_tick() const {
  double widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, width_of(tick.text, small_font));
  return widest;
}

FittedScale fit_x(const Panel& panel, double length) { return fit_scale(panel, true, length); }
FittedScale fit_y(const Panel& panel, double length) { return fit_scale(panel, false, length); }

}  // namespace tunedb::chart
