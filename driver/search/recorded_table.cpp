#include "driver/search/recorded_table.hpp"

#include <algorithm>
#include <functional>

#include "util/csv_table.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_bytes = size_t{256} << 20;
constexpr size_t most_parameters = 256;
constexpr size_t most_title_lines = 20;

using Cells = std::vector<std::string>;

bool is_time_heading(const std::string& cell) { return lowercase(cell) == "time_ms"; }

bool reach_header(CsvRows& rows) {
  while (rows.next() && rows.line() <= most_title_lines) {
    if (std::ranges::any_of(rows.cells(), is_time_heading)) return true;
  }
  return false;
}

// Turns the rows from the header on into a table.
class TableReader {
public:
  TableReader(const fs::path& path, CsvRows& rows, char separator)
      : path_(path), rows_(rows), separator_(separator), header_(rows.cells()) {}

  RecordedTable read() {
    RecordedTable table{parameters(), {}};
    while (rows_.next()) {
      if (rows_.cells() != header_) table.rows.push_back(row(table.parameters.size()));
    }
    if (rows_.has_bad_quote()) refuse("a quote is out of place or not closed", "quote whole cells only");
    if (table.rows.empty()) refuse("no variants follow the header", "add a row for each");
    return table;
  }

private:
  [[noreturn]] void refuse(std::string_view cause, std::string_view remedy) const {
    throw Error("{}:{}: {}; {}", path_.string(), rows_.line(), cause, remedy);
  }

  Cells parameters() const {
    Cells names(header_.begin(), std::ranges::find_if(header_, is_time_heading));
    if (names.empty()) refuse("no column comes before time_ms", "put the parameters first");
    if (names.size() > most_parameters) {
      refuse(fmt::format("there are more than {} parameters", most_parameters), "remove the constant ones");
    }
    if (std::ranges::count_if(header_, is_time_heading) > 1) refuse("two columns are time_ms", "keep one");
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty()) refuse(fmt::format("column {} has no name", i + 1), "name it or remove it");
      if (std::ranges::count(names, names[i]) > 1) {
        refuse(fmt::format("two columns are named '{}'", one_line(names[i])), "rename one");
      }
    }
    return names;
  }

  RecordedTable::Row row(size_t parameter_count) {
    const Cells& cells = rows_.cells();
    const auto surplus = cells.begin() + static_cast<ptrdiff_t>(std::min(header_.size(), cells.size()));
    if (cells.size() <= parameter_count ||
        !std::all_of(surplus, cells.end(), std::mem_fn(&std::string::empty))) {
      refuse(fmt::format("{} under a header of {}", count_of(cells.size(), "cell"), header_.size()),
             "give a value for each parameter and then the time, with a decimal point");
    }
    RecordedTable::Row row{rows_.line(), {}, time(cells[parameter_count])};
    for (size_t i = 0; i < parameter_count; ++i) {
      if (cells[i].empty()) {
        refuse(fmt::format("'{}' has no value", one_line(header_[i])), "fill it in or remove the row");
      }
      row.values.push_back(with_decimal_point(cells[i]));
    }
    return row;
  }

  std::optional<double> time(const std::string& cell) {
    if (cell.empty()) return std::nullopt;
    const auto value = parse_real(with_decimal_point(cell));
    if (!value || *value <= 0) {
      refuse(fmt::format("the time '{}' is not a positive number", one_line(cell)),
             "write milliseconds such as 1.25, or nothing for a variant that failed");
    }
    return *value / 1000;
  }

  // Where both marks occur, one of them groups thousands, and nothing says which.
  std::string with_decimal_point(const std::string& cell) {
    if (separator_ == ',') return cell;
    std::string number = replace_all(cell, ",", ".");
    if (!contains(number, ".") || !parse_real(number)) return cell;
    (number == cell ? has_points_ : has_commas_) = true;
    if (has_points_ && has_commas_) {
      refuse(fmt::format("'{}' has another decimal mark than the numbers before it", one_line(cell)),
             "use one mark, and no thousands separators");
    }
    return number;
  }

  const fs::path& path_;
  CsvRows& rows_;
  char separator_;
  Cells header_;
  bool has_points_ = false;
  bool has_commas_ = false;
};

}  // namespace

RecordedTable RecordedTable::read(const fs::path& path) {
  const std::string text = read_text(path, most_bytes);
  for (const char separator : {',', ';', '\t'}) {
    CsvRows rows(text, separator);
    if (reach_header(rows)) return TableReader(path, rows, separator).read();
  }
  throw Error("{}:1: no column is named time_ms; start with a header such as ipt,tpb,time_ms", path.string());
}

}  // namespace tunedb
