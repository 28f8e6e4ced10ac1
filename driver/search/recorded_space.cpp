#include "driver/search/recorded_space.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <ranges>
#include <set>

#include "util/csv_table.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// The parameters and times in a CSV file, as they are spelled there, but for decimal commas.
struct RecordedTable {
  struct Row {
    size_t line = 0;
    std::vector<std::string> values;
    std::optional<double> time;  // seconds
  };

  std::vector<std::string> parameters;
  std::vector<Row> rows;

  // Throws Error.
  static RecordedTable read(const fs::path& path);
};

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

RecordedTable RecordedTable::read(const fs::path& path) {
  const std::string text = read_text(path, most_bytes);
  for (const char separator : {',', ';', '\t'}) {
    CsvRows rows(text, separator);
    if (reach_header(rows)) return TableReader(path, rows, separator).read();
  }
  throw Error("{}:1: no column is named time_ms; start with a header such as ipt,tpb,time_ms", path.string());
}

using Variants = std::map<Variant, RecordedVariant>;

// The number that stands for each spelling in a column: its value if all are whole, else its rank, with
// numbers before words. In that case it lists them in `parameter`.
std::map<std::string_view, int64_t> codes_of_column(const RecordedTable& table, size_t column,
                                                    Parameter& parameter) {
  std::map<std::string_view, int64_t> codes;
  for (const auto& row : table.rows) codes.try_emplace(row.values[column]);
  const auto order = [](std::string_view spelling) {
    const auto number = parse_real(spelling);
    return std::pair(number.value_or(HUGE_VAL), number ? "" : spelling);
  };
  std::map<std::pair<double, std::string_view>, int64_t> ranks;
  for (const auto& [spelling, code] : codes) ranks.try_emplace(order(spelling));
  int64_t count = 0;
  bool are_whole = true;
  for (auto& [key, rank] : ranks) {
    rank = count++;
    are_whole = are_whole && std::abs(key.first) < 0x1p53 && key.first == std::floor(key.first);
  }
  for (auto& [spelling, code] : codes) {
    code = are_whole ? static_cast<int64_t>(order(spelling).first) : ranks.at(order(spelling));
  }
  if (are_whole) return codes;
  parameter.last = count - 1;
  parameter.listed.resize(ranks.size());
  for (const auto& [spelling, code] : codes)
    parameter.listed[static_cast<size_t>(code)] = parse_value(spelling);
  return codes;
}

RecordedSpace space_of(Variants variants, Space names) {
  RecordedSpace space{{}, std::make_shared<const Variants>(std::move(variants)), std::move(names)};
  for (size_t i = 0; i < space.variants->begin()->first.size(); ++i) {
    if (!space.names.parameters[i].listed.empty()) {
      space.domain.parameters.emplace_back(space.names.parameters[i]);
      continue;
    }
    std::set<int64_t> values;
    for (const auto& [variant, recorded] : *space.variants) values.insert(variant[i]);
    space.domain.parameters.emplace_back(std::vector(values.begin(), values.end()));
  }
  space.domain.allows = [all = space.variants](const Variant& variant) { return all->contains(variant); };
  if (space.domain.size() > 100 * static_cast<double>(space.variants->size())) {
    const auto all = std::views::keys(*space.variants);
    space.domain.listed = std::make_shared<const std::vector<Variant>>(all.begin(), all.end());
  }
  return space;
}

}  // namespace

RecordedSpace RecordedSpace::read(const fs::path& path) {
  const RecordedTable table = RecordedTable::read(path);
  std::vector<std::map<std::string_view, int64_t>> codes(table.parameters.size());
  Space names;
  for (size_t i = 0; i < codes.size(); ++i)
    codes[i] = codes_of_column(table, i, names.parameters.emplace_back(Parameter{"", table.parameters[i]}));
  Variants variants;
  for (const auto& row : table.rows) {
    Variant variant;
    RecordedVariant recorded{"", row.time};
    for (size_t i = 0; i < codes.size(); ++i) {
      variant.push_back(codes[i].at(row.values[i]));
      recorded.label.append(i > 0 ? "." : "").append(table.parameters[i]).append("_").append(row.values[i]);
    }
    if (variants.try_emplace(std::move(variant), recorded).first->second.time != row.time) {
      throw Error("{}:{}: {} has another time on an earlier line; keep one row for each variant",
                  path.string(), row.line, one_line(recorded.label));
    }
  }
  return space_of(std::move(variants), std::move(names));
}

RecordedSpace RecordedSpace::of(const std::vector<RecordedVariant>& recorded, const Space& space) {
  const auto labels =
      mapped(recorded, [](const RecordedVariant& one) { return std::string_view(one.label); });
  Space names = space.widened(labels);
  Variants variants;
  for (const RecordedVariant& entry : recorded) {
    if (entry.label == base_label) continue;
    const auto variant = names.variant(entry.label);
    if (!variant) {
      throw Error("variant '{}' lacks the parameters of the others; replay one revision at a time",
                  one_line(entry.label));
    }
    if (variants.try_emplace(*variant, entry).first->second.time != entry.time) {
      throw Error("variant '{}' has two results; replay one workload at a time", one_line(entry.label));
    }
  }
  if (variants.empty()) throw Error("there are no variants to replay; record some with 'tunedb run'");
  return space_of(std::move(variants), std::move(names));
}

std::vector<RecordedVariant> replay(const RecordedSpace& space, const StrategyFactory& make_strategy,
                                    const ReplayOptions& options) {
  const auto strategy = make_strategy({.domain = space.domain, .seed = options.seed});
  std::vector<RecordedVariant> steps;
  std::deque<Variant> in_flight;
  while (steps.size() < options.max_variants) {
    auto variant = strategy->ask();
    if (!variant) break;
    steps.push_back(space.at(*variant));
    in_flight.push_back(std::move(*variant));
    if (in_flight.size() < options.jobs) continue;
    strategy->tell(in_flight.front(), space.at(in_flight.front()).time);
    in_flight.pop_front();
  }
  return steps;
}

}  // namespace tunedb
