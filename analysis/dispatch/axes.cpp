#include "analysis/dispatch/axes.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace tunedb::dispatch {
namespace {

RuleAxis::Kind kind_of(const std::string& marked, std::span<const Subbench* const> subbenches) {
  std::map<double, std::string> spellings;
  bool is_whole = true;
  for (const Subbench* subbench : subbenches) {
    const Axis* const axis = subbench->axis(marked);
    for (size_t i = 0; axis != nullptr && i < axis->values.size(); ++i) {
      const double number = axis->at(i).number().value_or(unknown);
      const std::string text = axis->at(i).plain_value();
      if (!known(number) || spellings.try_emplace(number, text).first->second != text)
        return RuleAxis::Kind::text;
      is_whole = is_whole && axis->kind != AxisKind::real && parse_integer(text);
    }
  }
  return spellings.empty() ? RuleAxis::Kind::text : is_whole ? RuleAxis::Kind::whole : RuleAxis::Kind::real;
}

double index_of_text(RuleAxis& axis, const std::string& text) {
  const auto [entry, is_new] = axis.index_of_text.try_emplace(text, axis.texts.size());
  if (is_new) axis.texts.push_back(text);
  return static_cast<double>(entry->second);
}

// The text of a real has only five digits, and callers of a rule will pass all of them.
double exact_number(const Subbench& subbench, const Coordinate& coordinate) {
  const Axis* const axis = subbench.axis(coordinate.axis);
  const auto index = axis != nullptr && axis->kind == AxisKind::real ? axis->find(coordinate) : std::nullopt;
  const auto exact = index ? parse_real(axis->values[*index].exact) : std::nullopt;
  return exact.value_or(coordinate.number().value_or(unknown));
}

}  // namespace

std::vector<RuleAxis> axes_of(std::span<const Subbench* const> subbenches) {
  std::vector<RuleAxis> axes;
  const auto add = [&](const std::string& marked, std::string name, RuleAxis::Kind kind) {
    while (std::ranges::count(axes, name, &RuleAxis::name) > 0) name += '_';
    axes.push_back({marked, std::move(name), kind});
  };
  for (const Subbench* subbench : subbenches) {
    for (const Axis& axis : subbench->axes) {
      if (std::ranges::count(axes, axis.name, &RuleAxis::marked) == 0)
        add(axis.name, std::string(unmarked(axis.name)), kind_of(axis.name, subbenches));
    }
  }
  add("", std::string(subbench_axis), RuleAxis::Kind::text);
  return axes;
}

Position position_of(std::vector<RuleAxis>& axes, const Subbench& subbench, const Point& point) {
  Position position(axes.size(), unknown);
  position.back() = index_of_text(axes.back(), subbench.name);
  for (size_t i = 0; i + 1 < axes.size(); ++i) {
    const auto own = std::ranges::find(point, axes[i].marked, &Coordinate::axis);
    if (own == point.end()) continue;
    position[i] =
        axes[i].is_numeric() ? exact_number(subbench, *own) : index_of_text(axes[i], own->plain_value());
  }
  return position;
}

Position line_through(Position position, size_t axis) {
  position[axis] = unknown;
  return position;
}

bool PositionOrder::operator()(const Position& a, const Position& b) const {
  const auto missing_last = [](double value) { return std::fmin(value, INFINITY); };
  return std::ranges::lexicographical_compare(a, b, {}, missing_last, missing_last);
}

}  // namespace tunedb::dispatch
