#pragma once

#include "report/grid.hpp"

namespace tunedb {

// Keeps what a report writes, to be shown as HTML and as Markdown.
class Document : public Output {
public:
  enum class Kind { heading, paragraph, item, verbatim, table };

  // A piece of text, or a table.
  struct Block {
    Kind kind;
    std::string text;
    KeptTable table;
  };

  void columns(std::vector<Column> columns) override;
  void precision(double error) override { error_ = error; }
  void row(Row cells) override;
  void finish() override { is_in_table_ = false; }
  bool is_for_people() const override { return true; }
  void heading(const std::string& text) override { add(Kind::heading, text); }
  void paragraph(const std::string& text) override { add(Kind::paragraph, text); }
  void item(const std::string& text) override { add(Kind::item, text); }
  void verbatim(const std::string& text) override { add(Kind::verbatim, text); }

  std::string markdown() const;

  std::vector<Block> blocks;

private:
  void add(Kind kind, const std::string& text);

  double error_ = unknown;
  std::vector<Column> columns_;
  bool is_in_table_ = false;
};

// Safe as text, and in a quoted attribute.
std::string html_escaped(std::string_view text);

// A table without rows gives nothing.
std::string html_of(const KeptTable& table);
std::string html_of(const Document& document);

}  // namespace tunedb
