#pragma once

#include "analysis/dispatch/rule.hpp"
#include "analysis/dispatch/table.hpp"
#include "report/chart/chart.hpp"
#include "report/output.hpp"

namespace tunedb::dispatch {

// One comparison of a row's condition, ready to be written in any language.
struct Term {
  enum class Kind { above, up_to, among, except };

  size_t axis = 0;
  Kind kind = Kind::above;
  std::string number;              // It is the limit of `above` and `up_to`.
  std::vector<std::string> texts;  // These are the values of `among` and `except`.

  bool is_numeric() const { return texts.empty(); }
  const char* sign() const {
    return kind == Kind::above ? ">" : kind == Kind::up_to ? "<=" : kind == Kind::among ? "==" : "!=";
  }
};

// All of them must hold.
std::vector<Term> terms_of(const RuleRow& row, const std::vector<RuleAxis>& axes);
// "T == I8 and Elements <= 1480000", or "always".
std::string describe(const RuleRow& row, const std::vector<RuleAxis>& axes);
// A value of a numeric axis, with all its digits.
std::string number_on(const RuleAxis& axis, double value);

// A row for each leaf of each device's rule. People also get the rules for other devices, the measured values
// around each limit, and a summary.
void write_rules(const Table& table, Output& out);
// A row for each state, with what the rule picks there.
void write_states(const Table& table, Output& out);

// A sentence that says whether a variant's output was checked, for a comment in emitted code.
std::string check_of(const Table& table, size_t variant);
// The values of a variant's parameters; there are none if base does not declare its own.
NamedValues parameters_of(const Table& table, size_t variant);

// Warns of all that makes a table less than the user asked for, or less sure than it looks.
void warn_of_weaknesses(const Table& table, const TableOptions& options);

// Each variant's time over the best, with the rule's picks and limits. It is drawn along the numeric axis
// that the rules test most, with a panel for each device and each value of the other axes. Without a numeric
// axis, one panel has a column for each state.
chart::Charts charts_of(const Table& table);

}  // namespace tunedb::dispatch
