#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "model/axis.hpp"
#include "model/sweep.hpp"
#include "model/value.hpp"
#include "util/ranges.hpp"
#include "util/terminal.hpp"

namespace tunedb {

// How people see a value. Programs get it in full: times in seconds, ratios as fractions.
enum class Style {
  text,
  status,  // A verdict or an outcome, which may be coloured.
  count,
  score,
  factor,
  time,
  duration,
  percent,
  progress,  // A percentage that a page also draws as a bar.
  change,
  item_rate,
  byte_rate,
  number,
  metric,
  axes
};

// One column of a table, as programs and people know it.
struct Column {
  std::string key;      // in JSON and CSV; empty if it is only for people
  std::string heading;  // empty if it is only for programs
  Style style = Style::text;
};

// A number as it is written, which may be of any size.
struct Digits {
  std::string text;
};

// A number that is not finite is unknown. A point has a column for each of its axes, and metrics have one
// each. Named values are a JSON object, in CSV too.
using Cell = std::variant<std::monostate, std::string, double, bool, Digits, Point, NamedValues, Metrics>;
using Row = std::vector<Cell>;

inline Cell count_cell(size_t count) { return Digits{std::to_string(count)}; }
inline Cell text_or_null(const std::string& text) { return text.empty() ? Cell{} : Cell{text}; }
// A number stays a number, and text stays text.
Cell value_cell(const Value& value);

// The columns of a table of such items, each with the function that gives its cell.
template <class Item>
struct Columns {
  std::vector<std::pair<Column, std::function<Cell(const Item&)>>> entries;

  std::vector<Column> headings() const {
    return mapped(entries, [](const auto& entry) { return entry.first; });
  }
  Row row(const Item& item) const {
    return mapped(entries, [&](const auto& entry) { return entry.second(item); });
  }
};

// Where a command's results go. Programs get only the rows, which therefore all have the same keys.
class Output {
public:
  virtual ~Output() = default;

  // Sets the columns of the rows that follow.
  virtual void columns(std::vector<Column> columns) = 0;
  // The relative standard error of the times, rates, scores and changes in the rows that follow, until the
  // next call of `columns`. People then see only the digits that it supports.
  virtual void precision(double /*error*/) {}
  virtual void row(Row cells) = 0;
  virtual void finish() = 0;

  virtual bool is_for_people() const { return false; }
  // Each of these ends the table before it.
  virtual void heading(const std::string& /*text*/) {}
  virtual void paragraph(const std::string& /*text*/) {}
  virtual void item(const std::string& /*text*/) {}
  virtual void verbatim(const std::string& /*text*/) {}
};

// On a terminal, verdicts are coloured, and a table that is too wide is laid out to fit.
std::unique_ptr<Output> markdown_output(std::ostream& stream, const Terminal& terminal = {});
std::unique_ptr<Output> json_output(std::ostream& stream);
std::unique_ptr<Output> csv_output(std::ostream& stream);

}  // namespace tunedb
