#include "report/document.hpp"

#include <fmt/core.h>

#include <sstream>
#include <utility>

#include "model/samples.hpp"
#include "report/units.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Reports put commands between backticks.
std::string html_sentence(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, '`');
  if (parts.size() % 2 == 0) return html_escaped(text);
  std::string html;
  for (size_t i = 0; i < parts.size(); ++i)
    html += i % 2 == 0 ? html_escaped(parts[i]) : "<code>" + html_escaped(parts[i]) + "</code>";
  return html;
}

void append_html_cell(std::string& html, const GridColumn& column, size_t row, const std::string& target) {
  const double number = column.numbers[row];
  const std::string text = html_escaped(column.texts[row]);
  html += column.is_numeric() ? "<td class=n" : text.size() > 48 && target.empty() ? "<td class=long" : "<td";
  html += column.is_numeric() && known(number) ? fmt::format(" data-v={:.9g}>", number) : ">";
  if (column.style == Style::progress && known(number))
    html += fmt::format("<progress value={:.4f}></progress>", number);
  if (!target.empty() && !text.empty()) {
    html.append("<a href=\"").append(html_escaped(target)).append("\">").append(text).append("</a>");
  } else if (!text.empty() && column.style == Style::status) {
    html += fmt::format("<span class=badge data-kind=\"{0}\">{0}</span>", text);
  } else {
    html += text;
  }
}

}  // namespace

void Document::columns(std::vector<Column> columns) {
  finish();
  columns_ = std::move(columns);
  error_ = unknown;
}

void Document::row(Row cells) {
  if (!std::exchange(is_in_table_, true)) blocks.push_back({Kind::table, "", {columns_}});
  blocks.back().table.add_row(std::move(cells), error_);
}

void Document::add(Kind kind, const std::string& text) {
  finish();
  blocks.push_back({kind, text});
}

std::string Document::markdown() const {
  std::ostringstream text;
  const auto out = markdown_output(text);
  for (const Block& block : blocks) {
    if (block.kind == Kind::heading) out->heading(block.text);
    if (block.kind == Kind::paragraph) out->paragraph(block.text);
    if (block.kind == Kind::item) out->item(block.text);
    if (block.kind == Kind::verbatim) out->verbatim(block.text);
    if (block.kind != Kind::table) continue;
    out->columns(block.table.columns);
    for (size_t i = 0; i < block.table.rows.size(); ++i) {
      out->precision(block.table.errors[i]);
      out->row(block.table.rows[i]);
    }
  }
  out->finish();
  return std::move(text).str();
}

std::string html_escaped(std::string_view text) {
  std::string html;
  html.reserve(text.size());
  for (const char c : text) {
    if (c == '&') {
      html += "&amp;";
    } else if (c == '<' || c == '>' || c == '"' || c == '\'') {
      html += fmt::format("&#{};", static_cast<int>(c));
    } else {
      html += c;
    }
  }
  return html;
}

std::string html_of(const KeptTable& table) {
  if (table.rows.empty()) return "";
  const std::vector<GridColumn> grid = grid_of(table);
  std::string html = "<div class=table><div class=scroll><table><thead><tr>";
  for (const GridColumn& column : grid)
    html += fmt::format("<th scope=col{}>{}", column.is_numeric() ? " class=n" : "",
                        html_escaped(column.heading));
  html += "<tbody>";
  for (size_t row = 0; row < table.rows.size(); ++row) {
    html += "<tr>";
    const std::vector<std::string>& links = table.links[row];
    for (const GridColumn& column : grid)
      append_html_cell(html, column, row, column.source < links.size() ? links[column.source] : "");
  }
  return html + "</table></div></div>\n";
}

std::string html_of(const Document& document) {
  using Kind = Document::Kind;
  std::string html;
  bool is_in_list = false;
  for (const Document::Block& block : document.blocks) {
    if (is_in_list != (block.kind == Kind::item)) html += is_in_list ? "</ul>" : "<ul>";
    is_in_list = block.kind == Kind::item;
    if (block.kind == Kind::heading) html += "<h3>" + html_escaped(block.text) + "</h3>";
    if (block.kind == Kind::paragraph) html += "<p>" + html_sentence(block.text) + "</p>";
    if (block.kind == Kind::item) html += "<li>" + html_sentence(block.text);
    if (block.kind == Kind::verbatim) html += "<pre tabindex=0>\n" + html_escaped(block.text) + "</pre>";
    if (block.kind == Kind::table) html += html_of(block.table);
  }
  return is_in_list ? html + "</ul>" : html;
}

}  // namespace tunedb
