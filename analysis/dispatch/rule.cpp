#include "analysis/dispatch/rule.hpp"

#include <algorithm>

namespace tunedb::dispatch {
namespace {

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
    condition.except.insert(condition.except.end(), test.texts.begin(), test.texts.end());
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
