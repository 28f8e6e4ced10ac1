#include "analysis/dispatch/rule.hpp"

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

void narrow(AxisCondition& condition, const AxisTest& test, bool passes) {
  if (test.texts.empty()) {
    condition.up_to = passes ? std::min(condition.up_to, test.limit) : condition.up_to;
    condition.above = passes ? condition.above : std::max(condition.above, test.limit);
  } else if (!condition.among.empty()) {
    std::erase_if(condition.among,
                  [&](double text) { return std::ranges::binary_search(test.texts, text) != passes; });
  } else if (passes) {
    condition.among = test.texts;
    condition.except.clear();
  } else {
    append(condition.except, test.texts);
  }
}

void list_rows(const Rule& rule, const std::map<size_t, AxisCondition>& by_axis, std::vector<RuleRow>& rows) {
  if (rule.branches.empty()) {
    RuleRow& row = rows.emplace_back(RuleRow{&rule});
    for (const auto& [axis, condition] : by_axis) row.conditions.push_back(condition);
    return;
  }
  for (const bool passes : {true, false}) {
    std::map<size_t, AxisCondition> narrower = by_axis;
    narrow(narrower.try_emplace(rule.test.axis, AxisCondition{rule.test.axis}).first->second, rule.test,
           passes);
    list_rows(rule.branches[passes ? 0 : 1], narrower, rows);
  }
}

}  // namespace

std::vector<RuleAxis> axes_of(std::span<const Subbench* const> subbenches) {
  std::vector<RuleAxis> axes;
  const auto add = [&](const std::string& marked, std::string name, RuleAxis::Kind kind) {
    while (contains(axes, name, &RuleAxis::name)) name += '_';
    axes.push_back({marked, std::move(name), kind});
  };
  for (const Subbench* subbench : subbenches) {
    for (const Axis& axis : subbench->axes) {
      if (!contains(axes, axis.name, &RuleAxis::marked))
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
    const auto coordinate = std::ranges::find(point, axes[i].marked, &Coordinate::axis);
    if (coordinate == point.end()) continue;
    position[i] = axes[i].is_numeric() ? exact_number(subbench, *coordinate)
                                       : index_of_text(axes[i], coordinate->plain_value());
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

bool AxisTest::passes(const Position& position) const {
  const double value = position[axis];
  return texts.empty() ? value <= limit : known(value) && std::ranges::binary_search(texts, value);
}

const Rule& Rule::leaf_for(const Position& position) const {
  return branches.empty() ? *this : branches[test.passes(position) ? 0 : 1].leaf_for(position);
}

bool Rule::decides(const Position& position) const {
  return branches.empty() ||
         (known(position[test.axis]) && branches[test.passes(position) ? 0 : 1].decides(position));
}

size_t Rule::leaves() const { return branches.empty() ? 1 : branches[0].leaves() + branches[1].leaves(); }

std::vector<RuleRow> rows_of(const Rule& rule) {
  std::vector<RuleRow> rows;
  list_rows(rule, {}, rows);
  return rows;
}

}  // namespace tunedb::dispatch
