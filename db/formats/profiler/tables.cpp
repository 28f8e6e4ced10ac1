#include "db/formats/profiler/tables.hpp"

#include <algorithm>

#include "util/csv_table.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb::profiler {
namespace {

using Cells = std::vector<std::string>;
constexpr size_t no_column = SIZE_MAX;
constexpr size_t most_kernels = 10'000;

const std::string& cell_at(const Cells& cells, size_t column) {
  static const std::string empty;
  return column < cells.size() ? cells[column] : empty;
}

size_t filled_cells(const Cells& cells) {
  return cells.size() - static_cast<size_t>(std::ranges::count(cells, ""));
}

// A table has a row for each metric, or a column for each.
struct Header {
  size_t width = 0;
  size_t kernel, device, device_name, capability, launches, type, grid;
  size_t metric, unit, value;
  std::vector<std::pair<size_t, LabelledMetric>> metric_columns;
  Cells units;
};

std::optional<Header> header_in(const Cells& cells) {
  const auto column = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      for (size_t i = 0; i < cells.size(); ++i) {
        if (cells[i].size() == name.size() && lowercase(cells[i]) == name) return i;
      }
    }
    return no_column;
  };
  const size_t kernel = column({"kernel name", "kernel", "demangled name", "function name", "name"});
  if (kernel == no_column) return std::nullopt;
  Header header{.width = cells.size(),
                .kernel = kernel,
                .device = column({"device name", "device"}),
                .device_name = column({device_name_metric}),
                .capability = column({"cc"}),
                .launches = column({"invocations", "calls"}),
                .type = column({"type"}),
                .grid = column({"grid x"}),
                .metric = column({"metric name", "event name"}),
                .unit = column({"metric unit"}),
                .value = column({"metric value", "average", "avg"})};
  if (header.metric != no_column) return header.value != no_column ? std::optional(header) : std::nullopt;
  if (column({"time(%)", "time (%)"}) != no_column && header.value != no_column)
    header.metric_columns.emplace_back(header.value, metric_labelled("duration"));
  for (size_t i = 0; i < cells.size(); ++i) {
    if (auto labelled = metric_labelled(cells[i]); labelled.metric != nullptr)
      header.metric_columns.emplace_back(i, std::move(labelled));
  }
  const bool is_profilers = !header.metric_columns.empty() || column({"context"}) != no_column;
  return is_profilers ? std::optional(header) : std::nullopt;
}

// Finds a profiler's tables among the lines of a file.
class TableScanner {
public:
  explicit TableScanner(char separator) : separator_(separator) {}

  // Line by line: no cell holds a line break, and a stray quote in a program's output must not swallow rows.
  void read_line(std::string_view line) {
    ++line_;
    if (line.starts_with("==") || line.starts_with("\"==")) {
      // Old releases of nvprof list the API's calls in a table like that of the kernels.
      if (contains(line, "API calls:") || contains(line, "Profiling result:"))
        lists_api_calls_ = contains(line, "API calls:");
      return;
    }
    CsvRows rows(line, separator_);
    if (!rows.next()) {
      const bool is_row = header_ && std::ranges::count(line, separator_) > 1;
      if (rows.has_bad_quote() && is_row)
        throw Error("{}: a quote is out of place, or the file is cut off; export it again", line_);
      return;
    }
    if (auto header = header_in(rows.cells())) {
      if (!tables.has_header) tables = {.has_header = true};
      header_ = std::move(header);
      expects_units_ = header_->metric == no_column;
    } else if (!header_) {
      read_pair(rows.cells());
    } else if (!lists_api_calls_) {
      read_row(rows.cells());
    }
  }

  Tables tables;

private:
  void read_pair(const Cells& cells) {
    const auto name = std::ranges::find_if_not(cells, &std::string::empty);
    const auto [metric, unit] = metric_labelled(*name);
    if (metric == nullptr || name + 1 == cells.end()) return;
    if (filled_cells(cells) > (name[1].empty() ? 1 : 2)) {
      throw Error(
          "{}: {} has more than one value, or one out of place; write metric{}value, without thousands "
          "separators",
          line_, metric->name, separator_);
    }
    tables.kernels.resize(1);
    tables.marks.see(without_instances(name[1]));
    tables.readings.push_back({line_, 0, metric, name[1], unit});
  }

  void read_row(const Cells& cells) {
    Header& header = *header_;
    const std::string& signature = cell_at(cells, header.kernel);
    if (std::exchange(expects_units_, false) && signature.empty()) {
      header.units = cells;
      return;
    }
    // A program's own output, or a note below the table.
    if (filled_cells(cells) <= 2 && (signature.empty() || cells.size() < header.width)) return;
    check_shape(cells);
    const bool is_launch = header.grid == no_column || !cell_at(cells, header.grid).empty();
    const bool is_on_gpu =
        header.type == no_column || lowercase(cell_at(cells, header.type)) == "gpu activities";
    if (!is_launch || !is_on_gpu || signature.starts_with('[')) return;

    for (size_t i = 0; i < cells.size(); ++i) {
      if (i != header.capability) tables.marks.see(without_instances(cells[i]));
    }
    const size_t kernel = kernel_of(cells);
    if (lowercase(cell_at(cells, header.metric)) == device_name_metric)
      tables.kernels[kernel].device = cell_at(cells, header.value);
    const size_t launches = launches_in(cells);
    for (const auto& [column, labelled] : header.metric_columns) {
      const std::string& unit = labelled.unit.empty() ? cell_at(header.units, column) : labelled.unit;
      tables.readings.push_back({line_, kernel, labelled.metric, cell_at(cells, column), unit, launches});
    }
    if (const auto [metric, unit] = metric_in(cells); metric != nullptr)
      tables.readings.push_back({line_, kernel, metric, cells[header.value], unit, launches});
  }

  LabelledMetric metric_in(const Cells& cells) const {
    return metric_labelled(cell_at(cells, header_->metric), cell_at(cells, header_->unit));
  }

  void check_shape(const Cells& cells) const {
    const Header& header = *header_;
    size_t needed = header.kernel;
    if (!header.metric_columns.empty()) needed = std::max(needed, header.metric_columns.back().first);
    if (metric_in(cells).metric != nullptr) needed = std::max(needed, header.value);
    const auto surplus = cells.begin() + static_cast<ptrdiff_t>(std::min(header.width, cells.size()));
    if (cells.size() <= needed || filled_cells({surplus, cells.end()}) > 0) {
      throw Error(
          "{}: {} under a header of {}; remove the line if it is no kernel's, or export the file again",
          line_, count_of(cells.size(), "cell"), header.width);
    }
    if (cells[header.kernel].empty())
      throw Error("{}: the row names no kernel; fill that in, or remove the row", line_);
  }

  size_t launches_in(const Cells& cells) const {
    if (header_->launches == no_column) return 1;
    const std::string& cell = cell_at(cells, header_->launches);
    if (const auto count = whole_count(cell)) return *count;
    throw Error("{}: '{}' is not a number of launches; mend it, or export the file again", line_,
                one_line(cell));
  }

  std::string device_in(const Cells& cells) const {
    for (const size_t column : {header_->device_name, header_->device}) {
      // nvprof appends the card's number, and Nsight Compute gives nothing else.
      const std::string& name = cell_at(cells, column);
      if (!name.empty() && !parse_real(name)) return name.substr(0, name.rfind(" ("));
    }
    const auto capability = parse_real(replace_all(cell_at(cells, header_->capability), ",", "."));
    return capability ? fmt::format("CC {:.1f}", *capability) : "";
  }

  size_t kernel_of(const Cells& cells) {
    Tables::Kernel kernel{cells[header_->kernel], device_in(cells)};
    // Some releases of nvprof number each launch after its name.
    if (kernel.signature.ends_with(']'))
      kernel.signature = kernel.signature.substr(0, kernel.signature.rfind(" ["));
    return tables.add_kernel(std::move(kernel), line_);
  }

  char separator_;
  size_t line_ = 0;
  std::optional<Header> header_;
  bool expects_units_ = false;
  bool lists_api_calls_ = false;
};

}  // namespace

size_t Tables::add_kernel(Kernel kernel, size_t line) {
  const auto [entry, is_new] = index_of_kernel.try_emplace({kernel.signature, kernel.device}, kernels.size());
  if (is_new) kernels.push_back(std::move(kernel));
  if (kernels.size() > most_kernels) {
    throw Error("{}: there are more than {}; profile fewer, with ncu's --kernel-name", line,
                count_of(most_kernels, "kernel"));
  }
  return entry->second;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  return split(text, contains(text, "\n") ? '\n' : '\r');
}

Tables scan_tables(std::string_view text, char separator) {
  TableScanner scanner(separator);
  for (const std::string_view line : lines_of(text)) scanner.read_line(replace_all(line, "\u00a0", " "));
  return std::move(scanner.tables);
}

}  // namespace tunedb::profiler
