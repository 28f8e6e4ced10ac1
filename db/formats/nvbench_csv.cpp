#include "db/formats/nvbench_json.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "db/formats/nvbench_namesakes.hpp"
#include "db/formats/profiler/tables.hpp"
#include "util/csv_table.hpp"
#include "util/error.hpp"
#include "util/log.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb::nvbench {
namespace {

constexpr std::string_view pow2_title = " (pow2)";

// One state, as it is written.
struct CsvLine {
  size_t number = 0;
  std::vector<std::string> cells;
};

// A header and the lines below it. Files that were appended to each other have several.
struct CsvTable {
  std::vector<std::string> titles;
  std::vector<std::string> keys;  // The titles in lower case.
  std::vector<CsvLine> lines;

  size_t column(std::string_view key) const { return index_of(keys, key); }
};

std::optional<CsvTable> table_headed(std::vector<std::string> cells) {
  while (cells.back().empty()) cells.pop_back();
  CsvTable table{cells, cells};
  std::ranges::transform(cells, table.keys.begin(), lowercase);
  for (const char* key : {"benchmark", "device", "device name", "skipped"}) {
    if (table.column(key) == cells.size()) return std::nullopt;
  }
  return table;
}

// Returns 0 if the text has no header.
char separator_of_header(std::string_view text) {
  for (const std::string_view line : profiler::lines_of(text)) {
    for (const char separator : {',', ';', '\t'}) {
      if (CsvRows rows(line, separator); rows.next() && table_headed(rows.cells())) return separator;
    }
  }
  return 0;
}

std::vector<CsvTable> tables_in(const fs::path& path, std::string_view text, char separator) {
  std::vector<CsvTable> tables;
  size_t number = 0;
  for (const std::string_view line : profiler::lines_of(text)) {
    ++number;
    const std::string plain = replace_all(line, "\u00a0", " ");
    CsvRows rows(plain, separator);
    if (!rows.next()) {
      if (!rows.has_bad_quote() || tables.empty()) continue;
      throw Error("{}:{}: a quote is out of place; mend it, or use NVBench's --json", path.string(), number);
    }
    std::vector<std::string> cells = rows.cells();
    if (auto table = table_headed(cells)) {
      // Only the order of the columns tells axes from summaries, and which time a count or noise belongs to.
      for (const char* time : {"cpu time (sec)", "gpu time (sec)", "batch gpu (sec)"}) {
        if (table->column(time) > table->column("skipped")) continue;
        throw Error("{}:{}: a time stands before Skipped; put the columns back in NVBench's order",
                    path.string(), number);
      }
      tables.push_back(std::move(*table));
      continue;
    }
    if (tables.empty()) continue;
    const size_t width = tables.back().titles.size();
    const size_t written = cells.size();
    while (cells.back().empty()) cells.pop_back();
    // A note has one cell. So has a row that was cut off, but then the file ends in it.
    if (cells.size() == 1 && (line.end() != text.end() || contains(cells.front(), " "))) continue;
    if (written < width || cells.size() > width) {
      throw Error(
          "{}:{}: {} under a header of {}; the file is cut off, or a value has a comma, which NVBench does "
          "not quote; mend the line, or use NVBench's --json",
          path.string(), number, count_of(written, "cell"), width);
    }
    cells.resize(width);
    tables.back().lines.push_back({number, std::move(cells)});
  }
  return tables;
}

bool is_summary_title(std::string_view key) {
  const auto ends_it = [&](std::string_view unit) { return key.ends_with(unit); };
  return key == "samples" || key == "noise" || key == "batch" || key == "bwutil" || key == "bwpeak" ||
         std::ranges::any_of(std::array{"(sec)", "/sec)", "(bytes)", "(%)", "(hz)"}, ends_it);
}

// Adds the states of one table to a result.
class CsvStates {
public:
  CsvStates(const fs::path& path, const CsvTable& table, char separator)
      : path_(path), table_(table), skipped_(table.column("skipped")), mark_(decimal_mark(separator)) {
    std::map<std::string, std::vector<const CsvLine*>> by_benchmark;
    for (const CsvLine& line : table.lines) by_benchmark[cell(line, "benchmark")].push_back(&line);
    for (const auto& [name, lines] : by_benchmark) axis_columns_[name] = axis_columns(name, lines);
  }

  void add_to(Result& result, UniqueNames& names) const {
    for (const CsvLine& line : table_.lines) {
      try {
        add_state(line, result, names);
      } catch (const Error& cause) {
        throw Error("{}:{}: {}", path_, line.number, cause.what());
      }
    }
  }

private:
  const std::string& cell(const CsvLine& line, std::string_view key) const {
    return line.cells[table_.column(key)];
  }

  char decimal_mark(char separator) const {
    profiler::DecimalMarks marks;
    for (size_t i = 0; i < table_.keys.size(); ++i) {
      if (!is_summary_title(table_.keys[i])) continue;
      for (const CsvLine& line : table_.lines) marks.see(line.cells[i]);
    }
    if (marks.point != marks.comma) return marks.point ? '.' : ',';
    return separator == ',' && !marks.comma ? '.' : 0;
  }

  // NVBench adds a column when it first needs it. So the first benchmark's axes stand before "Skipped", and
  // those of the others among the summaries. There, an axis is known by telling states apart.
  std::vector<size_t> axis_columns(const std::string& benchmark,
                                   const std::vector<const CsvLine*>& lines) const {
    std::vector<size_t> axes;
    std::vector<std::string> states =
        mapped(lines, [&](const CsvLine* line) { return cell(*line, "device"); });
    const auto distinct = [](const std::vector<std::string>& all) {
      return std::set(all.begin(), all.end()).size();
    };
    const auto is_in_skipped_state = [&](size_t column) {
      return std::ranges::any_of(lines, [&](const CsvLine* line) {
        return !line->cells[column].empty() && lowercase(line->cells[skipped_]) == "yes";
      });
    };
    for (size_t i = 0; i < table_.keys.size(); ++i) {
      const std::string& key = table_.keys[i];
      const bool is_fixed = i == skipped_ || i == table_.column("benchmark") ||
                            i == table_.column("device") || i == table_.column("device name");
      const bool repeats_pow2 = i > 0 && table_.keys[i - 1] == key + std::string(pow2_title);
      if (is_fixed || repeats_pow2 || key.empty()) continue;
      std::vector<std::string> values = mapped(lines, [&](const CsvLine* line) { return line->cells[i]; });
      if (std::ranges::all_of(values, &std::string::empty)) continue;
      std::vector<std::string> finer = states;
      for (size_t row = 0; row < finer.size(); ++row) finer[row] += '\n' + values[row];
      if (i > skipped_ && !key.ends_with(pow2_title) && !is_in_skipped_state(i)) {
        if (is_summary_title(key)) continue;
        if (distinct(finer) == distinct(states)) {
          if (distinct(values) > 1 || !table_.lines.front().cells[i].empty()) continue;
          log::warn(
              "{}: '{}' is taken for an axis of {}, but may be a summary; NVBench's --json tells them apart",
              path_, one_line(table_.titles[i]), one_line(benchmark));
        }
      }
      axes.push_back(i);
      states = std::move(finer);
    }
    return axes;
  }

  Coordinate coordinate_in(const CsvLine& line, size_t column) const {
    const std::string& title = table_.titles[column];
    const std::string& value = line.cells[column];
    if (table_.keys[column].ends_with(pow2_title)) {
      if (!value.starts_with("2^") || !parse_integer(value.substr(2)))
        throw Error("'{}' under {} is not like 2^20; mend it", one_line(value), one_line(title));
      return {title.substr(0, title.size() - pow2_title.size()), value.substr(2), true};
    }
    // Only a spreadsheet puts a comma in a number.
    const bool is_respelled =
        contains(value, ",") && value.find_first_not_of("-0123456789.,") == std::string::npos;
    return {title, is_respelled ? fmt::format("{}", profiler::number_in(value, mark_)) : value};
  }

  double value_at(const CsvLine& line, size_t column) const {
    if (column >= line.cells.size()) return unknown;
    const std::string_view text = line.cells[column];
    // One sample has the noise "inf".
    if (text.empty() || contains(lowercase(text), "inf") || contains(lowercase(text), "nan")) return unknown;
    if (text.ends_with('%')) return profiler::number_in(trim(text.substr(0, text.size() - 1)), mark_) / 100;
    return profiler::number_in(text, mark_);
  }

  // Titles repeat, as the cold, batch and CPU-only measurements each have their own columns.
  size_t filled_column(const CsvLine& line, std::string_view key) const {
    size_t column = skipped_;
    while (column < line.cells.size() && (table_.keys[column] != key || line.cells[column].empty())) ++column;
    return column;
  }

  // A time has its count before it, and its noise right after it.
  Measurement timing_at(const CsvLine& line, size_t column) const {
    Measurement timing;
    timing.center = timing.mean = value_at(line, column);
    if (contains(line.cells[column], "E-") && line.cells[column].size() <= std::strlen("1.23E-05"))
      log::warn("{} has numbers that a spreadsheet may have rounded; the original is more exact", path_);
    const std::string next = column + 1 < table_.keys.size() ? table_.keys[column + 1] : "";
    if (next == "noise") timing.noise = value_at(line, column + 1);
    size_t counted = column;
    while (counted > skipped_ && (table_.keys[counted] != "samples" || line.cells[counted].empty()))
      --counted;
    // In 2021, a batch's count came after its time.
    if (next == "batch") counted = column + 1;
    timing.count = static_cast<uint32_t>(profiler::whole_count(line.cells[counted]).value_or(0));
    return timing;
  }

  void read_timings(const CsvLine& line, StateResult& state) const {
    const size_t none = line.cells.size();
    const size_t batch = filled_column(line, "batch gpu (sec)");
    if (batch != none) state.batch = timing_at(line, batch);
    size_t time = filled_column(line, "gpu time (sec)");
    // A CPU-only state has no device. Any other's CPU time includes the launch, and is no substitute.
    if (time == none && !state.device) time = filled_column(line, "cpu time (sec)");
    if (time != none) {
      state.summary = timing_at(line, time);
      state.summary.item_rate = value_at(line, filled_column(line, "elem/s (elem/sec)"));
      state.summary.bytes_per_second = value_at(line, filled_column(line, "globalmem bw (bytes/sec)"));
      state.summary.bandwidth = value_at(line, filled_column(line, "bwutil"));
    }
    state.skip_if_untimed();
  }

  // A CSV does not mark the benchmark's own summaries, so they are the columns that are not known otherwise.
  void read_metrics(const CsvLine& line, const std::vector<size_t>& axes, StateResult& state) const {
    static const Regex of_nvbench(
        R"((samples|noise|batch|bwutil|bwpeak|elem/s .*|globalmem bw .*|((min|max) )?(batch gpu|[cg]pu time) .*)$)");
    Metrics metrics;
    if (state.batch) metrics.emplace(batch_time_metric, state.batch->mean);
    if (const double seconds = value_at(line, filled_column(line, "cpu time (sec)"));
        state.device && is_duration(seconds))
      metrics.emplace(cpu_time_metric, seconds);
    for (size_t column = skipped_ + 1; column < line.cells.size(); ++column) {
      const std::string& key = table_.keys[column];
      const std::string& text = line.cells[column];
      const bool is_axis = contains(axes, column) || table_.keys[column - 1] == key + std::string(pow2_title);
      const bool is_number = parse_real(mark_ == ',' ? replace_all(text, ",", ".") : text).has_value();
      if (is_axis || !is_number || of_nvbench.matches(key)) continue;
      const std::string name = metric_named(key.substr(0, key.rfind(" (")));
      if (name.empty() || name == time_metric || !metrics.emplace(name, value_at(line, column)).second)
        continue;
      if (key.ends_with("/sec)")) state.maximized.push_back(name);
    }
    if (!metrics.empty()) state.summary.metrics = std::make_shared<Metrics>(std::move(metrics));
  }

  void add_state(const CsvLine& line, Result& result, UniqueNames& names) const {
    const std::string& benchmark = cell(line, "benchmark");
    const std::string skipped = lowercase(line.cells[skipped_]);
    if (benchmark.empty() || (skipped != "yes" && skipped != "no"))
      throw Error("a state needs a benchmark's name, and Yes or No under Skipped; mend or remove the line");
    StateResult& state = result.states.emplace_back();
    Subbench seen;
    std::string axis_names;
    for (const size_t column : axis_columns_.at(benchmark)) {
      if (line.cells[column].empty()) continue;
      const Coordinate& added = state.point.emplace_back(coordinate_in(line, column));
      seen.axes.push_back({added.axis, AxisKind::unstated, added.pow2, {{added.value}}});
      axis_names += added.axis + '\n';
    }
    state.subbench = seen.name = names.name_for(benchmark, axis_names);
    const auto earlier = std::ranges::find(result.subbenches, seen.name, &Subbench::name);
    if (earlier == result.subbenches.end()) {
      result.subbenches.push_back(seen);
    } else {
      earlier->merge(seen);
    }
    state.device = add_device(line, result.devices);
    if (skipped == "yes") {
      state.skip_reason = "Skipped, for a reason that NVBench's CSV does not give";
    } else {
      read_timings(line, state);
      read_metrics(line, axis_columns_.at(benchmark), state);
    }
  }

  std::optional<int> add_device(const CsvLine& line, std::vector<ListedDevice>& devices) const {
    if (cell(line, "device").empty()) return std::nullopt;
    const double number = value_at(line, table_.column("device"));
    if (!(number >= 0 && number <= INT16_MAX))
      throw Error("'{}' is not a device's number; mend it", one_line(cell(line, "device")));
    const std::string name = replace_all(cell(line, "device name"), "NVIDIA ", "");
    // Files that were appended to each other may give one number to two models.
    for (int index = static_cast<int>(number);; index += INT16_MAX + 1) {
      const auto listed = std::ranges::find(devices, index, &ListedDevice::index);
      if (listed != devices.end() && listed->device.name != name) {
        if (index > INT32_MAX / 2) throw Error("too many models share a device's number; split the file");
        continue;
      }
      if (listed == devices.end()) devices.push_back({index, {name}});
      return index;
    }
  }

  std::string path_;
  const CsvTable& table_;
  size_t skipped_;  // The column of that title.
  char mark_;       // The decimal mark, or 0 if no number shows it.
  std::map<std::string, std::vector<size_t>> axis_columns_;
};

}  // namespace

bool has_csv_header(std::string_view text) { return separator_of_header(text) != 0; }

Result parse_csv(const fs::path& path, std::string_view text) {
  const char separator = separator_of_header(text);
  Result result;
  UniqueNames names;
  for (const CsvTable& table : tables_in(path, text, separator))
    CsvStates(path, table, separator).add_to(result, names);
  return result;
}

}  // namespace tunedb::nvbench
