#include "report/terminal_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "util/text.hpp"
#include "util/unicode.hpp"

namespace tunedb {
namespace {

constexpr size_t gap_between_columns = 2;

// A column with the width that it gets.
struct SizedColumn {
  const GridColumn* column;
  size_t width = 1;
  size_t least_width = 1;  // Numbers and words are not broken, unless they are very long.
};

SizedColumn at_natural_width(const GridColumn& column, size_t longest_word) {
  SizedColumn sized{&column};
  const auto take_in = [&](const std::string& text, bool may_wrap) {
    sized.width = std::max(sized.width, width_on_terminal(text));
    for (const std::string_view word : may_wrap ? split(text, ' ') : std::vector<std::string_view>{text})
      sized.least_width = std::max(sized.least_width, std::min(width_on_terminal(word), longest_word));
  };
  take_in(column.heading, true);
  for (const std::string& text : column.texts) take_in(text, !column.is_numeric());
  // A sentence in a very narrow column would take a line for each word.
  constexpr size_t least_for_sentences = 24;
  sized.least_width =
      std::max(sized.least_width,
               column.is_numeric() ? 0 : std::min({sized.width, least_for_sentences, longest_word}));
  return sized;
}

size_t total_width(std::span<const SizedColumn> columns, size_t SizedColumn::* width) {
  size_t total = gap_between_columns * (columns.size() - 1);
  for (const SizedColumn& column : columns) total += column.*width;
  return total;
}

std::vector<std::string> wrapped_lines(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  while (width_on_terminal(text) > width) {
    size_t end = 0;
    for (size_t used = 0; end < text.size();) {
      const Character character = first_character(text.substr(end));
      used += character.columns;
      if (used > width) break;
      end += character.bytes;
    }
    if (const size_t space = text.rfind(' ', end); space != std::string_view::npos && space > 0) end = space;
    lines.emplace_back(text.substr(0, end));
    text = trim(text.substr(end));
  }
  lines.emplace_back(text);
  return lines;
}

template <class TextOf>
std::string lines_of_row(std::span<const SizedColumn> columns, bool has_colour, TextOf text_of) {
  std::vector<std::vector<std::string>> cells;
  size_t height = 0;
  for (const SizedColumn& sized : columns)
    height = std::max(height, cells.emplace_back(wrapped_lines(text_of(sized), sized.width)).size());
  std::string lines;
  for (size_t line = 0; line < height; ++line) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const GridColumn& column = *columns[i].column;
      const std::string text = line < cells[i].size() ? cells[i][line] : "";
      const size_t padding = columns[i].width - width_on_terminal(text);
      lines.append(column.is_numeric() ? padding : 0, ' ')
          .append(has_colour && column.style == Style::status ? with_verdict_colour(text) : text)
          .append((column.is_numeric() ? 0 : padding) + gap_between_columns, ' ');
    }
    lines.erase(lines.find_last_not_of(' ') + 1).push_back('\n');
  }
  return lines;
}

std::string table_of_columns(std::vector<SizedColumn> columns, const Terminal& terminal) {
  while (total_width(columns, &SizedColumn::width) > terminal.columns) {
    SizedColumn& loosest =
        *std::ranges::max_element(columns, {}, [](const SizedColumn& c) { return c.width - c.least_width; });
    if (loosest.width == loosest.least_width) break;
    --loosest.width;
  }
  std::string table =
      lines_of_row(columns, false, [](const SizedColumn& c) { return c.column->heading; }) +
      lines_of_row(columns, false, [](const SizedColumn& c) { return std::string(c.width, '-'); });
  for (size_t row = 0; row < columns.front().column->texts.size(); ++row)
    table += lines_of_row(columns, terminal.has_colour,
                          [&](const SizedColumn& c) { return c.column->texts[row]; });
  return table;
}

}  // namespace

std::string with_verdict_colour(const std::string& text) {
  const char* const code = text == "FAST"   ? "1;36"
                           : text == "SLOW" ? "1;31"
                           : text == "AMBG" ? "33"
                                            : nullptr;
  return code == nullptr ? text : fmt::format("\033[{}m{}\033[0m", code, text);
}

std::string table_fitted_to(const Terminal& terminal, const std::vector<GridColumn>& grid) {
  // A column must have room for a wide character.
  const size_t longest_word = std::max<size_t>(2, terminal.columns * 3 / 4);
  std::vector<SizedColumn> all =
      mapped(grid, [&](const GridColumn& column) { return at_natural_width(column, longest_word); });
  if (total_width(all, &SizedColumn::least_width) <= terminal.columns) return table_of_columns(all, terminal);

  GridColumn numbers{"#", Style::count};
  for (size_t row = 1; row <= grid.front().texts.size(); ++row) numbers.texts.push_back(std::to_string(row));
  std::vector<std::string> tables;
  for (size_t next = 0; next < all.size();) {
    std::vector part = {at_natural_width(numbers, longest_word), all[next++]};
    while (next < all.size() &&
           total_width(part, &SizedColumn::least_width) + gap_between_columns + all[next].least_width <=
               terminal.columns) {
      part.push_back(all[next++]);
    }
    tables.push_back(table_of_columns(std::move(part), terminal));
  }
  return join(tables, "\n");
}

}  // namespace tunedb
