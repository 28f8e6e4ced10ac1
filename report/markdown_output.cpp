#include <fmt/core.h>

#include <algorithm>
#include <ostream>
#include <utility>

#include "report/terminal_table.hpp"
#include "util/text.hpp"
#include "util/unicode.hpp"

namespace tunedb {
namespace {

// Only what would end a cell, start a tag or upset a terminal is changed, so that names can still be copied.
std::string escaped(std::string text) {
  const auto is_special = [](unsigned char c) { return c < ' ' || c == 0x7f || c == '|' || c == '<'; };
  if (std::ranges::none_of(text, is_special)) return text;
  text = replace_all(one_line(text, text.size()), "|", "\\|");
  for (size_t at = text.find('<'); at != std::string::npos; at = text.find('<', at + 1)) {
    if (text.find_first_of(" =<", at + 1) != at + 1) text.insert(at++, 1, '\\');
  }
  return text;
}

// Returns nothing if a line would be wider than the terminal.
std::string markdown_table(std::vector<GridColumn> grid, const Terminal& terminal) {
  std::vector<std::string> lines(grid.front().texts.size() + 2);
  size_t used = 1;
  for (GridColumn& column : grid) {
    column.texts.insert(column.texts.begin(), {column.heading, ""});
    size_t width = 3;
    for (std::string& text : column.texts)
      width = std::max(width, width_on_terminal(text = escaped(std::move(text))));
    used += width + 3;
    if (terminal.columns > 0 && used > terminal.columns) return "";
    column.texts[1] = std::string(width - 1, '-') + (column.is_numeric() ? ':' : '-');
    for (size_t i = 0; i < lines.size(); ++i) {
      const std::string& text = column.texts[i];
      const size_t gap = width - width_on_terminal(text);
      lines[i]
          .append("| ")
          .append(column.is_numeric() ? gap : 0, ' ')
          .append(terminal.has_colour && column.style == Style::status ? with_verdict_colour(text) : text)
          .append(column.is_numeric() ? 1 : gap + 1, ' ');
    }
  }
  return join(lines, "|\n") + "|\n";
}

std::vector<GridColumn> without_control_characters(std::vector<GridColumn> grid) {
  for (GridColumn& column : grid) {
    column.heading = one_line(column.heading);
    for (std::string& text : column.texts) text = one_line(text, text.size());
  }
  return grid;
}

// Writes results for people, as Markdown.
class MarkdownOutput : public Output {
public:
  MarkdownOutput(std::ostream& stream, const Terminal& terminal) : stream_(stream), terminal_(terminal) {}

  void columns(std::vector<Column> columns) override {
    finish();
    table_.columns = std::move(columns);
    error_ = unknown;
  }
  void precision(double error) override { error_ = error; }
  void row(Row cells) override { table_.add_row(std::move(cells), error_); }
  bool is_for_people() const override { return true; }
  void heading(const std::string& text) override { block("## " + escaped(text) + '\n'); }
  void paragraph(const std::string& text) override { block(escaped(text) + '\n'); }

  void item(const std::string& text) override {
    if (in_list_ && table_.rows.empty()) is_first_ = true;
    block("- " + escaped(text) + '\n');
    in_list_ = true;
  }

  void verbatim(const std::string& text) override {
    std::string fence = "```";
    while (contains(text, fence)) fence += '`';
    std::string lines;
    for (const std::string_view line : split(text, '\n')) lines += one_line(line, line.size()) + '\n';
    lines.erase(lines.find_last_not_of('\n') + 1);
    block(fence + '\n' + lines + '\n' + fence + '\n');
  }

  void finish() override {
    if (table_.rows.empty()) return;
    const KeptTable table = std::exchange(table_, {table_.columns});
    std::vector<GridColumn> grid = grid_of(table);
    if (grid.empty()) return;
    const std::string text = markdown_table(std::move(grid), terminal_);
    block(text.empty() ? table_fitted_to(terminal_, without_control_characters(grid_of(table))) : text);
  }

private:
  void block(const std::string& text) {
    finish();
    stream_ << (std::exchange(is_first_, false) ? "" : "\n") << text;
    in_list_ = false;
  }

  std::ostream& stream_;
  Terminal terminal_;
  KeptTable table_;
  double error_ = unknown;
  bool is_first_ = true;
  bool in_list_ = false;
};

}  // namespace

std::unique_ptr<Output> markdown_output(std::ostream& stream, const Terminal& terminal) {
  return std::make_unique<MarkdownOutput>(stream, terminal);
}

}  // namespace tunedb
