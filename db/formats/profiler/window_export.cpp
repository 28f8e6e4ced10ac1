#include "db/formats/profiler/tables.hpp"

#include <algorithm>
#include <set>

#include "util/csv_table.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb::profiler {
namespace {

// One line of the export: what it tells of, and its value for each launch.
struct LabelledLine {
  size_t number = 0;
  std::string label;
  std::vector<std::string> values;
  bool has_bad_quote = false;
};

// The lines of the launches that stand side by side. Exports that were appended to each other have several.
using LaunchBlock = std::vector<LabelledLine>;

bool is_kernel_label(std::string_view label) {
  const std::string lower = lowercase(label);
  return lower == "function name" || lower == "kernel name";
}

LabelledLine labelled_line(std::string_view line, size_t number, char separator) {
  const std::string plain = replace_all(line, "\u00a0", " ");
  CsvRows rows(plain, separator);
  if (!rows.next()) {
    return {number, rows.cells().empty() ? "" : rows.cells().front(), {}, rows.has_bad_quote()};
  }
  const auto label = std::ranges::find_if_not(rows.cells(), &std::string::empty);
  LabelledLine labelled{number, *label, {label + 1, rows.cells().end()}};
  while (!labelled.values.empty() && labelled.values.back().empty()) labelled.values.pop_back();
  return labelled;
}

std::vector<LaunchBlock> blocks_in(const std::vector<std::string_view>& lines, char separator) {
  std::vector<LaunchBlock> blocks(1);
  std::set<std::string> seen;
  for (size_t i = 0; i < lines.size(); ++i) {
    LabelledLine line = labelled_line(lines[i], i + 1, separator);
    const std::string label = lowercase(line.label);
    if ((label == "id" || is_kernel_label(label)) && !seen.insert(label).second) {
      blocks.emplace_back();
      seen = {label};
    }
    blocks.back().push_back(std::move(line));
  }
  return blocks;
}

// Returns the line with the first of these labels that the block has, or null.
const LabelledLine* line_labelled(const LaunchBlock& block, std::initializer_list<std::string_view> labels) {
  for (const std::string_view label : labels) {
    for (const LabelledLine& line : block) {
      if (!line.values.empty() && lowercase(line.label) == label) return &line;
    }
  }
  return nullptr;
}

// Returns the kernel of each of the block's launches.
std::vector<size_t> add_kernels(const LaunchBlock& block, Tables& tables) {
  const LabelledLine* const names = line_labelled(block, {"demangled name", "function name", "kernel name"});
  const LabelledLine* const devices = line_labelled(block, {"device name", device_name_metric});
  if (names == nullptr || contains(names->values, "")) {
    throw Error("{}: a launch has no Function Name; fill that in, or export the file again",
                (names != nullptr ? *names : block.front()).number);
  }
  std::vector<size_t> kernels;
  kernels.reserve(names->values.size());
  for (size_t i = 0; i < names->values.size(); ++i) {
    const bool has_device = devices != nullptr && i < devices->values.size();
    kernels.push_back(
        tables.add_kernel({names->values[i], has_device ? devices->values[i] : ""}, names->number));
  }
  return kernels;
}

void add_readings(const LaunchBlock& block, Tables& tables) {
  const std::vector<size_t> kernels = add_kernels(block, tables);
  for (const LabelledLine& line : block) {
    const auto [metric, unit] = metric_labelled(line.label);
    // Grid sizes and versions look like numbers, but say nothing of the decimal mark.
    if (metric != nullptr || line.label.ends_with(']')) {
      for (const std::string& value : line.values) tables.marks.see(without_instances(value));
    }
    if (metric == nullptr) continue;
    if (line.has_bad_quote)
      throw Error("{}: a quote is out of place, or the file is cut off; export it again", line.number);
    if (line.values.size() > kernels.size()) {
      throw Error("{}: {} has {} for {}; quote a number that has thousands separators", line.number,
                  metric->name, count_of(line.values.size(), "value"), count_of(kernels.size(), "kernel"));
    }
    for (size_t i = 0; i < line.values.size(); ++i)
      tables.readings.push_back({line.number, kernels[i], metric, line.values[i], unit});
  }
}

}  // namespace

std::optional<Tables> scan_window_export(std::string_view text, char separator) {
  const std::vector<std::string_view> lines = lines_of(text);
  const auto names_kernels = [&](std::string_view line) {
    // Looking at the start of a line spares other layouts a second parsing.
    return contains(lowercase(line.substr(0, 32)), "name") &&
           is_kernel_label(labelled_line(line, 0, separator).label);
  };
  if (std::ranges::none_of(lines, names_kernels)) return std::nullopt;
  const std::vector<LaunchBlock> blocks = blocks_in(lines, separator);
  const auto has_metric = [](const LabelledLine& line) {
    return metric_labelled(line.label).metric != nullptr;
  };
  Tables tables{.has_header = true};
  for (const LaunchBlock& block : blocks) {
    if (std::ranges::any_of(block, has_metric)) add_readings(block, tables);
  }
  if (tables.kernels.empty()) return std::nullopt;
  return tables;
}

}  // namespace tunedb::profiler
