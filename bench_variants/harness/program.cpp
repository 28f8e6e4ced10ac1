#include "program.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <ostream>

#include "result_json.hpp"
#include "runner.hpp"
#include "text.hpp"
#include "turns.hpp"

namespace tunedb::bench {
namespace {

// One line of the table that the executable prints.
struct Row {
  std::vector<std::string> cells;
  std::string note{};  // follows the cells, outside the columns
};

std::string with_prefix(double value, const char* unit) {
  if (value <= 0) return "-";
  constexpr std::array prefixes{" n", " u", " m", " ", " k", " M", " G", " T"};
  std::size_t prefix = 0;
  for (value *= 1e9; value >= 1000 && prefix + 1 < prefixes.size(); value /= 1000) ++prefix;
  return rounded_text(value, 4) + prefixes[prefix] + unit;
}

std::string percent(double fraction) {
  return fraction > 0 && std::isfinite(fraction) ? rounded_text(fraction * 100, 4) + "%" : "-";
}

Row heading(const Job& job) {
  Row row{{"Device"}};
  for (const Axis& axis : job.benchmark.axes) row.cells.push_back(axis.name);
  row.cells.insert(row.cells.end(), {"Samples", "Median", "Noise", "Elements", "Bandwidth", "Of peak"});
  return row;
}

Row state_row(const Job& job, const StateResult& state) {
  Row row{{std::to_string(state.device.id)}};
  for (std::size_t i = 0; i < state.values.size(); ++i) {
    row.cells.push_back(display_text(job.benchmark.axes[i], state.values[i]));
  }
  if (state.skip_reason) {
    row.note = "  skipped: " + *state.skip_reason;
    return row;
  }
  const Summary summary = summarize(state);
  row.cells.insert(row.cells.end(),
                   {std::to_string(state.samples.size()), with_prefix(summary.median, "s"),
                    percent(summary.stdev / summary.mean), with_prefix(summary.item_rate, "/s"),
                    with_prefix(summary.byte_rate, "B/s"), percent(summary.utilization)});
  if (!job.profiling && state.walltime >= job.stopping.timeout) row.note = "  timed out";
  for (const auto& [name, metric] : state.metrics)
    row.note += "  " + name + '=' + rounded_text(metric.value, 6);
  return row;
}

void print_table(std::ostream& out, const JobResult& result) {
  std::vector<Row> rows{heading(result.job)};
  for (const StateResult& state : result.states) rows.push_back(state_row(result.job, state));
  std::vector<int> widths(rows.front().cells.size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      widths[i] = std::max(widths[i], static_cast<int>(row.cells[i].size()));
    }
  }

  out << "# " << result.job.benchmark.name << '\n';
  for (const Device& device : result.job.devices)
    out << "Device " << device.id << ": " << device.name << '\n';
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) out << "  " << std::setw(widths[i]) << row.cells[i];
    out << row.note << '\n';
  }
  out << '\n' << std::flush;
}

void run_benchmarks(const std::vector<std::string>& arguments, const CommandLine& line,
                    const Catalog& catalog, const Backend& backend, std::ostream& out) {
  // Emptied first: a bad path shows at once, and a crash cannot pass an earlier result off as this one's.
  for (const JsonOutput& output : line.outputs) {
    if (output.path != "stdout") write_file(output.path, "");
  }
  const std::vector<Device> devices = backend.devices();
  std::vector<JobResult> results;
  for (const Job& job : plan(catalog, line, devices)) {
    // As with NVBench, the last such line tells whose turn it was when the program died.
    if (catalog.is_batch && !line.quiet) out << "Run:  " << job.benchmark.name << '\n' << std::flush;
    results.push_back(run_job(job, backend));
    if (!line.quiet) print_table(out, results.back());
  }
  if (line.takes_turns) Turns::before_results();
  for (const JsonOutput& output : line.outputs) {
    const std::string text = result_json(arguments, devices, results, output).text() + '\n';
    if (output.path == "stdout") {
      out << text;
    } else {
      write_file(output.path, text);
    }
  }
}

}  // namespace

int run_program(const std::vector<std::string>& arguments, const std::function<void(Suite&)>& declare_suite,
                const Backend& backend, std::ostream& out, std::ostream& err) {
  try {
    const CommandLine line = parse_command_line(arguments);
    Catalog catalog;
    Suite suite(catalog);
    declare_suite(suite);
    switch (line.action) {
      case Action::help:
        out << help_text(arguments.front());
        break;
      case Action::list_benchmarks:
        backend.devices();  // like NVBench, says at the first call that nothing can run here
        out << Json::object({{"benchmarks", benchmarks_json(catalog)}, {"takes_turns", true}}).text() << '\n';
        break;
      case Action::list_devices:
        out << Json::object({{"devices", devices_json(backend.devices())}}).text() << '\n';
        break;
      case Action::run:
        run_benchmarks(arguments, line, catalog, backend, out);
        break;
    }
    return 0;
  } catch (const std::exception& error) {
    err << "error: " << error.what() << '\n';
    return 1;
  }
}

}  // namespace tunedb::bench
