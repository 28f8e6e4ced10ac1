#include "report/grid.hpp"

#include <algorithm>

#include "model/samples.hpp"
#include "report/units.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

GridColumn blank_column(std::string heading, Style style, size_t rows, size_t source) {
  return {std::move(heading), style, std::vector<std::string>(rows), std::vector<double>(rows, unknown),
          source};
}

void add_axes(std::vector<GridColumn>& grid, const std::vector<Row>& rows, size_t index) {
  const auto first = static_cast<ptrdiff_t>(grid.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const Coordinate& coordinate : std::get<Point>(rows[row][index])) {
      auto column =
          std::ranges::find(grid.begin() + first, grid.end(), coordinate.axis, &GridColumn::heading);
      if (column == grid.end())
        column = grid.insert(column, blank_column(coordinate.axis, Style::number, rows.size(), index));
      column->texts[row] = coordinate.shown_value();
      column->numbers[row] = coordinate.number().value_or(unknown);
      if (!known(column->numbers[row])) column->style = Style::text;
    }
  }
}

void add_metrics(std::vector<GridColumn>& grid, const std::vector<Row>& rows, size_t index) {
  std::map<std::string_view, GridColumn> by_name;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [name, value] : std::get<Metrics>(rows[row][index])) {
      if (!by_name.contains(name))
        by_name.emplace(name, blank_column(name, Style::metric, rows.size(), index));
      by_name[name].texts[row] = std::isnan(value) ? "nan" : shown(value, Style::metric);
      by_name[name].numbers[row] = value;
    }
  }
  for (auto& [name, column] : by_name) grid.push_back(std::move(column));
}

}  // namespace

void KeptTable::add_row(Row cells, double error, std::vector<std::string> targets) {
  rows.push_back(std::move(cells));
  errors.push_back(error);
  links.push_back(std::move(targets));
}

std::vector<GridColumn> grid_of(const KeptTable& table) {
  const auto& [columns, rows, errors, links] = table;
  std::vector<GridColumn> grid;
  for (size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    if (column.heading.empty()) continue;
    if (column.style == Style::axes) {
      add_axes(grid, rows, index);
      continue;
    }
    if (!rows.empty() && std::holds_alternative<Metrics>(rows.front()[index])) {
      add_metrics(grid, rows, index);
      continue;
    }
    GridColumn laid_out = blank_column(column.heading, column.style, rows.size(), index);
    for (size_t row = 0; row < rows.size(); ++row) {
      const Cell& cell = rows[row][index];
      laid_out.texts[row] = shown(cell, column.style, errors[row]);
      if (const auto* number = std::get_if<double>(&cell)) laid_out.numbers[row] = *number;
      if (const auto* digits = std::get_if<Digits>(&cell))
        laid_out.numbers[row] = parse_real(digits->text).value_or(unknown);
    }
    if (!std::ranges::all_of(laid_out.texts, &std::string::empty)) grid.push_back(std::move(laid_out));
  }
  return grid;
}

}  // namespace tunedb
